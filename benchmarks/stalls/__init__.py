"""Plays every public call and kind of edit on a level, and on one ten times its size."""
