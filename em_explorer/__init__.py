"""EM Explorer's app, and the pictures that it draws."""
