"""The monsters. Each mood is one order; the plugin does the rest, doors, vents and lifts included."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from panda3d.core import NodePath

from demo_ship.geometry import Xyz, direction, heading_of, turn_between
from demo_ship.ship import DOOR_KEY, LIFT_KEY, VENT_KEY
from navplugin import NavPlugin, Noise

TEAM = "monsters"
CLAW_REACH = 0.15  # metres, rim to rim
FIELD_OF_VIEW = 100.0  # degrees
WHISKERS = 1.6  # metres within which prey is noticed in any direction
MEMORY = 2.5  # seconds for which a hunt goes on after the prey is out of sight
SEARCH_TIME, SEARCH_RANGE = 5.0, 4.0  # seconds and metres: round the place of a noise, or where the prey was lost
APPROACH_TIME = 12.0  # seconds after which it gives up on reaching a noise
FRIGHT_TIME, FRIGHT_RANGE = 4.5, 12.0  # seconds and metres
PATROL_PAUSE = 1.5  # seconds in each room, and before it skips one that is shut off


@dataclass(frozen=True)
class Breed:
    """A kind of monster. Units are metres, seconds and degrees; `hearing` is the least loudness that it heeds."""

    name: str
    radius: float
    speed: float
    turn_rate: float
    sight: float
    hearing: float
    keys: tuple[str, ...]


SKITTER = Breed("skitter", 0.3, speed=3.6, turn_rate=720, sight=5.5, hearing=0.45, keys=(VENT_KEY,))
STALKER = Breed("stalker", 0.48, speed=3.1, turn_rate=480, sight=7, hearing=0.05, keys=(LIFT_KEY,))
BRUTE = Breed("brute", 0.75, speed=2.4, turn_rate=270, sight=6, hearing=0.3, keys=(DOOR_KEY,))


class Mood(enum.Enum):
    """What a monster is about."""

    PATROLLING = enum.auto()
    INVESTIGATING = enum.auto()
    SEARCHING = enum.auto()
    HUNTING = enum.auto()
    FRIGHTENED = enum.auto()


PACES = {Mood.PATROLLING: 0.45, Mood.INVESTIGATING: 0.75, Mood.SEARCHING: 0.5}  # shares of its full speed


class Prey(Protocol):
    """The player, or one of the crew."""

    node: NodePath

    @property
    def position(self) -> Xyz:
        """Where its feet are."""


class Monster:
    """Patrols, goes to see about noises, and hunts what it sees."""

    def __init__(self, nav: NavPlugin, node: NodePath, breed: Breed, beat: Sequence[Xyz]) -> None:
        self.node, self.breed, self._world = node, breed, nav.world
        self.agent = nav.add_agent(
            node, breed.radius, breed.speed, TEAM, breed.keys, turn_rate=breed.turn_rate, priority=breed.radius
        )
        self.prey: Prey | None = None
        self.beat = beat
        self.patrol()

    def think(self, prey: Sequence[Prey]) -> None:
        """Look about, and change its mood if it is time to."""
        seen = [] if self.mood is Mood.FRIGHTENED else [each for each in prey if self._sees(each)]
        if seen:
            self.hunt(self.prey if self.prey in seen else min(seen, key=self._distance_to))
        elif self.prey and self.prey not in prey:
            self.patrol()
        elif self._world.time > self._until or self.agent.order is None:
            if self.mood in (Mood.HUNTING, Mood.INVESTIGATING):
                self._become(Mood.SEARCHING, SEARCH_TIME)
                self.agent.wander(within=SEARCH_RANGE, wait=0.6)
            else:
                self.patrol()

    def patrol(self) -> None:
        """Go round its beat."""
        self._become(Mood.PATROLLING, math.inf)
        self.agent.patrol(self.beat, wait=PATROL_PAUSE, patience=PATROL_PAUSE)

    def hear(self, noise: Noise, source: Xyz) -> None:
        """Go to where a noise came from, or as near as it can, if that is loud enough here."""
        is_free = self.mood not in (Mood.HUNTING, Mood.FRIGHTENED)
        if is_free and noise.loudness_at(self.agent.position) > self.breed.hearing:
            self._become(Mood.INVESTIGATING, APPROACH_TIME)
            self.agent.go_to(source, partial=True)

    def hunt(self, prey: Prey) -> None:
        """Chase someone, for as long as it remembers them."""
        is_new = prey is not self.prey
        self._become(Mood.HUNTING, MEMORY, prey)
        if is_new:
            self.agent.chase(prey.node, reach=CLAW_REACH)

    def frighten(self, threat: Prey) -> None:
        """Run from where someone is, for a while."""
        self._become(Mood.FRIGHTENED, FRIGHT_TIME)
        self.agent.flee([threat.position], distance=FRIGHT_RANGE)

    def _become(self, mood: Mood, seconds: float, prey: Prey | None = None) -> None:
        self.mood, self._until, self.prey = mood, self._world.time + seconds, prey
        if (speed := self.breed.speed * PACES.get(mood, 1)) != self.agent.speed:
            self.agent.speed = speed

    def _sees(self, prey: Prey) -> bool:
        here, distance = self.agent.position, self._distance_to(prey)
        if self.agent.crossing or distance > self.breed.sight:
            return False
        aside = abs(turn_between(self.agent.heading, heading_of(direction(here[:2], prey.position[:2]))))
        return (distance < WHISKERS or aside < FIELD_OF_VIEW / 2) and self._world.can_see(here, prey.position)

    def _distance_to(self, prey: Prey) -> float:
        return math.dist(self.agent.position, prey.position)
