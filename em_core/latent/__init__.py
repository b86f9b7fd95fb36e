"""How the hidden labels are drawn: each on its own, or along a chain."""
