"""Navigation for Panda3D: agents that find their way through a changing level, and make way for each other."""

import importlib.util
from typing import TYPE_CHECKING, Any

if importlib.util.find_spec("navplugin._kernels") is None:
    raise ImportError(
        "navplugin's kernels are not compiled. In the checkout, run: python -m pip install -e ."
        " (or import navplugin from outside the checkout, if it is installed already)"
    )

from navplugin.errors import NavError
from navplugin.layout.layout import Layout
from navplugin.layout.parts import Area, Corridor, Door, Link, Module, Obstacle, Room
from navplugin.world.events import Event, EventKind
from navplugin.world.handles import Agent, Body
from navplugin.world.orders import Order, Outcome
from navplugin.world.paths import Path
from navplugin.world.settings import Settings
from navplugin.world.world import Stats, World

if TYPE_CHECKING:
    from navplugin.panda.plugin import NavPlugin
else:

    def __getattr__(name: str) -> Any:
        """Import Panda3D only for those who use the plugin."""
        if name != "NavPlugin":
            raise AttributeError(f"module 'navplugin' has no attribute {name!r}")
        from navplugin.panda.plugin import NavPlugin

        return NavPlugin


__all__ = [
    "Agent",
    "Area",
    "Body",
    "Corridor",
    "Door",
    "Event",
    "EventKind",
    "Layout",
    "Link",
    "Module",
    "NavError",
    "NavPlugin",
    "Obstacle",
    "Order",
    "Outcome",
    "Path",
    "Room",
    "Settings",
    "Stats",
    "World",
]
