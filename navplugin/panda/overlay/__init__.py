"""The debug overlay, which is imported only once it is shown."""
