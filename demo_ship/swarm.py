"""Hundreds of harmless hatchlings, to show what a crowd costs."""

import random

from panda3d.core import NodePath

from demo_ship import monsters
from demo_ship.ship import Ship, centre
from navplugin import Agent, NavPlugin

BROOD, MOST = 200, 600  # added at a time, and in all
HATCHED_A_FRAME = 10  # so that adding them causes no hitch
RADIUS, SPEED = 0.18, 1.8  # metres, and metres a second
NEST, RANGE = 4.0, 14.0  # metres round the middle of a room in which they hatch, and in which they roam


class Swarm:
    """Mites, which wander. They are on the monsters' team, and so make way for them."""

    def __init__(self, nav: NavPlugin, root: NodePath, ship: Ship, seed: int) -> None:
        self._nav, self._ship, self._chance = nav, ship, random.Random(seed)
        self.node = root.attach_new_node("swarm")
        self.mites: list[Agent] = []
        self._wanted = 0

    @property
    def is_full(self) -> bool:
        """Whether there are as many as there can be, or soon will be."""
        return self._wanted >= MOST

    def grow(self) -> None:
        """Add a brood; or, if the swarm is full, remove them all."""
        self._wanted = 0 if self.is_full else self._wanted + BROOD
        if not self._wanted:
            while self.mites:
                self.mites.pop().remove()
            self.node.get_children().detach()

    def update(self) -> None:
        """Hatch some of those that are wanted."""
        for _ in range(min(HATCHED_A_FRAME, self._wanted - len(self.mites))):
            nest = centre(self._chance.choice(self._ship.rooms))
            if place := self._nav.world.random_point(nest, radius=RADIUS, within=NEST):
                node = self.node.attach_new_node("mite")
                node.set_pos(*place)
                self.mites.append(self._nav.add_agent(node, RADIUS, SPEED, monsters.TEAM, priority=-1))
                self.mites[-1].wander(within=RANGE, wait=1)
