"""All that a visitor has: data, choices, names and running work."""
