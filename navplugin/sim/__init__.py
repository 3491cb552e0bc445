"""The systems that run a world, round its crowd."""
