"""The mathematics of the Learn pages, and of showing the work."""
