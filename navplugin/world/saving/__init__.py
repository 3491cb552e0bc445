"""Saved games: a world as bytes, and back."""
