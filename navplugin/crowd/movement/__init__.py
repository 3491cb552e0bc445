"""One tick's step: the preferred velocity, and the move check (PIBT) that keeps it safe."""
