"""Layouts in files: our own format, which is read and written, and other people's, which are only read."""
