"""The `navplugin` command: bake, check and view."""
