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
from navplugin.layout.parts import Area, BakedFloor, Corridor, Door, Link, Module, Obstacle, Room, TileFloor

if TYPE_CHECKING:
    # Freezers read these lines too. From 2.3, numpy imports this only within its extension, where they cannot see it.
    import numpy._core._exceptions  # noqa: F401

    from navplugin.panda.levels.background import Baking
    from navplugin.panda.levels.baking import bake
    from navplugin.panda.nodes import NodeAgent, NodeBody
    from navplugin.panda.plugin import NavPlugin
    from navplugin.world.activity import Activity
    from navplugin.world.agents import Agent
    from navplugin.world.answers import Hit, Noise
    from navplugin.world.crossings import Crossing
    from navplugin.world.events import Event, EventKind
    from navplugin.world.handles import Body
    from navplugin.world.orders import Order, Outcome
    from navplugin.world.paths import Path
    from navplugin.world.settings import Settings
    from navplugin.world.stats import Stats
    from navplugin.world.world import World
else:
    _HOMES = {
        "Activity": "world.activity",
        "Agent": "world.agents",
        "Baking": "panda.levels.background",
        "Body": "world.handles",
        "Crossing": "world.crossings",
        "Event": "world.events",
        "EventKind": "world.events",
        "Hit": "world.answers",
        "NavPlugin": "panda.plugin",
        "NodeAgent": "panda.nodes",
        "NodeBody": "panda.nodes",
        "Noise": "world.answers",
        "Order": "world.orders",
        "Outcome": "world.orders",
        "Path": "world.paths",
        "Settings": "world.settings",
        "Stats": "world.stats",
        "World": "world.world",
        "bake": "panda.levels.baking",
    }

    def __getattr__(name: str) -> Any:
        """Import the world only for those who use one, and Panda3D only for those who use the plugin, or bake."""
        if name not in _HOMES:
            raise AttributeError(f"module 'navplugin' has no attribute {name!r}")
        found = globals()[name] = getattr(importlib.import_module(f"navplugin.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})


__all__ = [
    "Activity",
    "Agent",
    "Area",
    "BakedFloor",
    "Baking",
    "Body",
    "Corridor",
    "Crossing",
    "Door",
    "Event",
    "EventKind",
    "Hit",
    "Layout",
    "Link",
    "Module",
    "NavError",
    "NavPlugin",
    "NodeAgent",
    "NodeBody",
    "Noise",
    "Obstacle",
    "Order",
    "Outcome",
    "Path",
    "Room",
    "Settings",
    "Stats",
    "TileFloor",
    "World",
    "bake",
]
