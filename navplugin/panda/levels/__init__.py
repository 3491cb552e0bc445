"""Reads models and scenes, and bakes them."""
