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
from navplugin.layout.parts import Area, BakedFloor, Corridor, Door, Lift, Link, Module, Obstacle, Room, TileFloor

if TYPE_CHECKING:
    # Freezers read these lines too. From 2.3, numpy imports this only within its extension, where they cannot see it.
    import numpy._core._exceptions  # noqa: F401

    from navplugin.panda.levels.background import Baking
    from navplugin.panda.levels.baking import bake
    from navplugin.panda.nodes import NodeAgent, NodeBody
    from navplugin.panda.plugin import NavPlugin
    from navplugin.sim.activity import Activity
    from navplugin.sim.events import EventKind
    from navplugin.sim.outcomes import Order, Outcome
    from navplugin.sim.settings import Settings
    from navplugin.sim.stats import Stats
    from navplugin.sim.transits import Crossing
    from navplugin.world.agents import Agent
    from navplugin.world.answers import Hit, Noise
    from navplugin.world.bodies import Body
    from navplugin.world.events import Event
    from navplugin.world.paths import Path
    from navplugin.world.world import World
else:
    _HOMES = {
        "Activity": "sim.activity",
        "Agent": "world.agents",
        "Baking": "panda.levels.background",
        "Body": "world.bodies",
        "Crossing": "sim.transits",
        "Event": "world.events",
        "EventKind": "sim.events",
        "Hit": "world.answers",
        "NavPlugin": "panda.plugin",
        "NodeAgent": "panda.nodes",
        "NodeBody": "panda.nodes",
        "Noise": "world.answers",
        "Order": "sim.outcomes",
        "Outcome": "sim.outcomes",
        "Path": "world.paths",
        "Settings": "sim.settings",
        "Stats": "sim.stats",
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
    "Lift",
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
