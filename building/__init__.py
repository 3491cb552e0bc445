"""Turns the checkout into a package: weaves and compiles the kernels. None of this is installed."""
