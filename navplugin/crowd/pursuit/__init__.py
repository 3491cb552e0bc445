"""Chasing, following and fleeing: movement whose goal moves."""
