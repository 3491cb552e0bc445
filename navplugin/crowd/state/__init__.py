"""The crowd's plain data, and what can be read straight from it."""
