"""Steps a world in whole ticks, so that nothing in it depends on how a game's time is cut into frames."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from navplugin._kernels import TICK, TICK_RATE
from navplugin.world.stepping import advance

if TYPE_CHECKING:
    from navplugin.world.world import World

MOST_OWED = 8.5  # ticks: a step's worth, so that those left over by callbacks that raise cannot pile up


class Lockstep:
    """Keeps the part of a tick that has passed out of the world. Only nodes are drawn between ticks."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self.owed = 0.0  # ticks
        self.read_nodes: Callable[[], None] = lambda: None

    def step(self, seconds: float, place_nodes: Callable[[], None]) -> None:
        """Run the ticks that are due. Each has its own events."""
        world = self._world
        self.owed = min(self.owed + seconds * TICK_RATE, MOST_OWED)
        while self.owed > 1 - 1e-9 and not world._is_closed:
            self.read_nodes()
            self.owed = max(self.owed - 1, 0.0)
            advance(world, TICK, place_nodes)
            if not world._is_closed:
                world._catch_up()  # now, whether or not reading nodes would
                self.read_nodes()  # those that callbacks have moved, before anyone is drawn walking into them
        if self.owed and not world._is_closed and not world._table.is_asleep():
            world._table.show(self.owed)
            try:
                place_nodes()
            finally:
                world._table.show(0.0)
