"""Step 1: bytes become a grid of cells, whatever the format."""
