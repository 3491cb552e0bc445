"""Turns triangles into floor. It knows nothing of where they came from."""
