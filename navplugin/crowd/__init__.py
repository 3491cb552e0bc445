"""Cooperative movement: reservations, right of way and the move check."""
