"""The window of `navplugin view`."""
