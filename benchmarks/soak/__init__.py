"""Plays a busy game for a long time, and checks that every promise holds and that nothing leaks."""
