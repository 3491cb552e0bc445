"""The only layer that knows Panda3D: the plugin and its worker."""
