"""The compiled classes through which Python drives the crowd, and reads it."""
