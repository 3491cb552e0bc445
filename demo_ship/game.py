"""The rules: who hunts the player, what the player can do about it, and what a catch means."""

import functools
import itertools
import math
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from demo_ship import player
from demo_ship.geometry import Point, contains, distance_to, edges, moved, rectangle
from demo_ship.ship import CRATE_SIZE, CROWBAR, SHIP_FILE, Ship
from demo_ship.watching import FileWatch
from navplugin import Agent, Door, Event, EventKind, NavError, NavPlugin, Settings

CLAW_REACH = 0.15  # metres, rim to rim
HEAD_START = 16.0  # metres from the player within which no monster starts
MAX_DT = 0.25  # seconds: the world drops the rest of a longer frame, so the player must too
CRATE_THROWS = (1.45, 1.9, 2.4)  # metres behind the player at which a dropped crate may land, best first
START_ROOM = "mess"  # in a ship that has none, the first room

# Sent to Panda3D's messenger, for whoever draws the game.
CAUGHT = "ship-caught"
REFUSED = "ship-refused"  # with the reason
RELOADED = "ship-reloaded"


@dataclass(frozen=True)
class Breed:
    """A kind of monster. Units are metres, seconds and degrees."""

    model: str
    radius: float
    speed: float
    turn_rate: float
    keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class Monster:
    """A node, and the agent that moves it."""

    breed: Breed
    node: NodePath
    agent: Agent

    @property
    def position(self) -> Point:
        """Where it is on the deck."""
        return self.agent.position[:2]


SKITTER = Breed("skitter", radius=0.42, speed=3.3, turn_rate=720)
BRUTE = Breed("brute", radius=0.75, speed=2.3, turn_rate=360, keys=(CROWBAR,))
PACK = (SKITTER, SKITTER, SKITTER, SKITTER, BRUTE, BRUTE)


class Game:
    """A game in progress. It draws nothing and reads no keys."""

    def __init__(self, base: ShowBase, seed: int, file: Path = SHIP_FILE) -> None:
        self._watch = FileWatch(file)
        self.ship = Ship(file)
        self.fault = ""  # why the file could not be reloaded, until it can
        spots = list(self.ship.plan.spots.values())
        start = self.ship.plan.spots.get(START_ROOM, spots[0])
        self.root = base.render.attach_new_node("ship")
        self.player = player.Player(self.root.attach_new_node("player"), start)
        self.tally: Counter[str] = Counter()
        self._messenger = base.messenger
        self._is_caught = False

        self.nav = NavPlugin(base, self.ship.layout, root=self.root, settings=Settings(seed=seed))
        self.nav.add_body(self.player.node, radius=player.RADIUS)
        self.nav.on(EventKind.TARGET_REACHED, self._on_reached)
        self.nav.on(EventKind.DOOR_OPENED, self._on_pried)
        lairs = [spot for spot in spots if math.dist(spot, start) > HEAD_START]
        lairs = lairs or [max(spots, key=lambda spot: math.dist(spot, start))]
        random.Random(seed).shuffle(lairs)
        self.monsters = [self._release(breed, lair) for breed, lair in zip(PACK, itertools.cycle(lairs))]

    def _release(self, breed: Breed, lair: Point) -> Monster:
        node = self.root.attach_new_node(breed.model)
        node.set_pos(*lair, 0)
        agent = self.nav.add_agent(node, breed.radius, breed.speed, keys=breed.keys, turn_rate=breed.turn_rate)
        agent.chase(self.player.node, reach=CLAW_REACH)  # the only order that it ever needs
        return Monster(breed, node, agent)

    def update(self, wish: Point, dt: float) -> None:
        """Play the player's part of a frame. The plugin moves the monsters by itself."""
        if self._watch.was_saved(dt):
            self._reload()
        if self._is_caught:
            self._beam_to_safety()
        walls = [(line, 0.0) for line in self.ship.barriers()]
        discs = [((monster.position, monster.position), monster.breed.radius) for monster in self.monsters]
        self.player.walk(wish, min(dt, MAX_DT), walls + discs)

    def toggle_door(self, door: Door) -> None:
        """Shut an open door, or open a shut one."""
        if door.is_open:
            door.close()
            self.tally["doors shut"] += 1
        else:
            door.open()

    def drop_crate(self, *places: Point) -> bool:
        """Drop a crate on the first of some places that has room, and say whether one had."""
        for centre in places:
            outline, here = rectangle(centre, CRATE_SIZE, CRATE_SIZE), self.player.position
            on_player = contains(outline, here) or any(distance_to(e, here) < player.RADIUS for e in edges(outline))
            if not on_player and self.ship.has_room_for_crate(centre):
                self.ship.add_crate(centre)
                self.tally["crates dropped"] += 1
                return True
        self._messenger.send(REFUSED, ["No room for a crate there"])
        return False

    def drop_crate_behind(self) -> bool:
        """Drop a crate in the player's wake, and say whether there was room."""
        return self.drop_crate(*(moved(self.player.position, self.player.facing, -throw) for throw in CRATE_THROWS))

    def danger_distance(self, point: Point) -> float:
        """Return how far the nearest monster is from a point, walls or no walls."""
        return min((math.dist(point, monster.position) for monster in self.monsters), default=math.inf)

    def close(self) -> None:
        """Stop the plugin and its worker, and empty the scene."""
        self.nav.destroy()
        self.root.remove_node()

    def _reload(self) -> None:
        """Take in the ship's file. Monsters keep their orders, and only those who have lost their floor are moved."""
        try:
            self.ship.reload()
        except NavError as error:
            self.fault = str(error)
            return
        self.fault, plan = "", self.ship.plan
        for monster in self.monsters:
            if not plan.is_clear(monster.position):
                monster.agent.teleport(max(plan.spots.values(), key=functools.partial(math.dist, self.player.position)))
        if not plan.is_clear(self.player.position):
            self._put_in_safest_room()
        self._messenger.send(RELOADED)

    def _on_reached(self, _event: Event) -> None:
        self._is_caught = True  # several monsters may arrive in one frame, and that is one catch

    def _on_pried(self, _event: Event) -> None:
        self.tally["doors pried"] += 1

    def _beam_to_safety(self) -> None:
        self._is_caught = False
        self.tally["catches"] += 1
        self._put_in_safest_room()
        self._messenger.send(CAUGHT)

    def _put_in_safest_room(self) -> None:
        refuge = max(self.ship.plan.spots.values(), key=self.danger_distance)
        while crate := self.ship.crate_near(refuge, CRATE_SIZE + player.RADIUS):
            self.ship.remove_crate(crate)
        self.player.put(refuge)
