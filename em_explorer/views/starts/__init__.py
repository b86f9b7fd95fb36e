"""The views of the Starts page."""
