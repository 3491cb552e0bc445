"""A layout as surfaces, clearance and walls, in immutable snapshots; and raycasts on them."""
