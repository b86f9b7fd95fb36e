"""The parts of the Choose K page."""
