"""What the Learn pages and Show the work are made of."""
