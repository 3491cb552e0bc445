"""Handles on rows of a world's crowd: bodies, and what agents have in common with them."""

import math
from typing import TYPE_CHECKING, NamedTuple

from navplugin._kernels import CrowdTable, discs_near, slide_disc
from navplugin.errors import (
    NavError,
    PointLike,
    Xyz,
    point,
)
from navplugin.world.orders import Outcome

if TYPE_CHECKING:
    from navplugin.world.agents import Agent
    from navplugin.world.world import World


class NodeOptions(NamedTuple):
    """How a game's node sits on an agent or a body. A world only keeps this, for its saves."""

    forward: str | None = None
    turns: bool = True
    origin_height: float = 0


class _Handle:
    """What agents and bodies have in common."""

    def __init__(self, world: "World", radius: float) -> None:
        self._world, self._radius = world, radius
        self._row = -1  # until the world gives it one, and again once it is removed
        self._id = 0
        self._chasers: dict[Agent, None] = {}
        self._watchers: dict[Agent, None] = {}  # who face it
        self._stands_for: _Handle = self  # a body that keeps a rider's place stands for the rider
        self._node_options: NodeOptions | None = None

    @property
    def id(self) -> int:
        """A number that no other in its world ever has. It is the same in a saved game, and `world[id]` finds it."""
        return self._id

    @property
    def radius(self) -> float:
        """The radius of its disc."""
        return self._radius

    def remove(self) -> None:
        """Take it out of the world. Chases after it end LOST. Removing it again does nothing."""
        if self._row >= 0:
            self._table()
            for chaser in list(self._chasers):
                if not self._world._roster.goes_on_without(chaser, self):
                    chaser._finish(Outcome.LOST, self)
            for watcher in list(self._watchers):
                watcher.face(None)
            self._world._vacate(self)

    def _table(self) -> CrowdTable:
        """Return the crowd, if this handle may be used."""
        self._world._check_usable()
        if self._row < 0:
            raise NavError(f"this {'body' if isinstance(self, Body) else 'agent'} has been removed from its world")
        return self._world._table


class Body(_Handle):
    """A disc that the game moves, such as the player. Agents never push it, and go round it."""

    @property
    def position(self) -> Xyz:
        """Where it is. Set this to move it."""
        return self._table().position(self._row)

    @position.setter
    def position(self, position: PointLike) -> None:
        self._displace(position)

    def slide_to(self, end: PointLike) -> Xyz:
        """Move it towards a point, sliding along walls and round agents and bodies; and return where it gets to."""
        world, here = self._world, self.position
        there = point("the end", world._in_layout(end), here[2])
        others = discs_near(self._table(), self._row, here, math.dist(here[:2], there[:2]) + self._radius)
        self.position = where = slide_disc(world._grid.view().avoiding(others), here, there, self._radius)
        return where

    def _displace(self, position: PointLike) -> None:
        self._table().put(self._row, self._world._body_position(position, self._radius))
