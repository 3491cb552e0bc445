"""The monsters. Each mood is one order; the plugin does the rest, doors, ducts and lifts included."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from panda3d.core import NodePath

from demo_ship.geometry import Xyz, direction, heading_of, turn_between
from demo_ship.ship import DOOR_KEY, LIFT_KEY
from navplugin import NavPlugin, Noise

TEAM = "monsters"
CLAW_REACH, CLAW_ARC = 0.2, 60.0  # metres from rim to rim, and degrees across: where prey can be struck
CHASE_GAP = 0.15  # metres, rim to rim: inside the claws' reach
FIELD_OF_VIEW = 100.0  # degrees
WHISKERS = 1.6  # metres within which prey is noticed in any direction
CALL_RANGE = 20.0  # metres within which one that flanks calls the others: less than from deck to deck
SEARCH_TIME, SEARCH_RANGE = 5.0, 4.0  # seconds and metres: round the place of a noise, or where the prey was lost
APPROACH_TIME = 12.0  # seconds after which it gives up on reaching a noise
FRIGHT_TIME, FRIGHT_RANGE = 4.5, 12.0  # seconds and metres
PATROL_PAUSE = 1.5  # seconds in each room, and before it skips one that is shut off


@dataclass(frozen=True)
class Breed:
    """A kind of monster. Units are metres, seconds and degrees."""

    name: str
    radius: float
    speed: float
    turn_rate: float
    sight: float
    hearing: float  # the least loudness that it heeds
    keys: tuple[str, ...]
    memory: float = 2.5  # for which a hunt goes on after the prey is out of sight
    flanks: bool = False
    height: float | None = None
    mass: float = 1  # the crew's is 1, and twice that shoves them aside


SKITTER = Breed("skitter", 0.3, speed=3.6, turn_rate=720, sight=5.5, hearing=0.45, keys=(), height=0.6)
STALKER = Breed(
    "stalker", 0.48, speed=3.1, turn_rate=480, sight=7, hearing=0.05, keys=(LIFT_KEY,), memory=5, flanks=True
)
BRUTE = Breed("brute", 0.75, speed=2.4, turn_rate=270, sight=6, hearing=0.3, keys=(DOOR_KEY,), mass=5)


class Mood(enum.Enum):
    """What a monster is about."""

    ASLEEP = enum.auto()
    PATROLLING = enum.auto()
    INVESTIGATING = enum.auto()
    SEARCHING = enum.auto()
    HUNTING = enum.auto()
    FRIGHTENED = enum.auto()


PACES = {Mood.PATROLLING: 0.45, Mood.INVESTIGATING: 0.75, Mood.SEARCHING: 0.5}  # shares of its full speed


class Prey(Protocol):
    """The player, or one of the crew."""

    node: NodePath
    radius: float

    @property
    def position(self) -> Xyz:
        """Where its feet are."""


class Monster:
    """Once woken, it patrols, goes to see about noises, and hunts what it sees."""

    def __init__(self, nav: NavPlugin, node: NodePath, breed: Breed, beat: Sequence[Xyz]) -> None:
        self.node, self.breed, self._world = node, breed, nav.world
        self.agent = nav.add_agent(
            node,
            breed.radius,
            breed.speed,
            TEAM,
            breed.keys,
            turn_rate=breed.turn_rate,
            priority=breed.radius,
            height=breed.height,
            mass=breed.mass,
        )
        self.prey: Prey | None = None
        self.beat = beat
        self._become(Mood.ASLEEP, math.inf)

    def think(self, prey: Sequence[Prey]) -> None:
        """Look about, and change its mood if it is time to."""
        seen = [each for each in prey if self.sees(each)]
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
        is_free = self.mood not in (Mood.ASLEEP, Mood.HUNTING, Mood.FRIGHTENED)
        if is_free and noise.loudness_at(self.agent.position) > self.breed.hearing:
            self._become(Mood.INVESTIGATING, APPROACH_TIME)
            self.agent.go_to(source, partial=True)

    def hunt(self, prey: Prey) -> None:
        """Chase someone, for as long as it remembers them."""
        is_new = prey is not self.prey
        self._become(Mood.HUNTING, self.breed.memory, prey)
        if is_new:
            self.agent.chase(prey.node, reach=CHASE_GAP, flank=self.breed.flanks)

    def call(self, pack: Sequence["Monster"], prey: Prey) -> None:
        """If it flanks, and has its prey in sight, bring in the others that do. The plugin shares out the ways."""
        if self.breed.flanks and self.prey is prey and self.sees(prey):
            for other in pack:
                is_free = other.breed.flanks and other.mood is not Mood.FRIGHTENED
                if is_free and math.dist(self.agent.position, other.agent.position) < CALL_RANGE:
                    other.hunt(prey)

    def sees(self, prey: Prey) -> bool:
        """Say whether it notices someone."""
        distance = self._distance_to(prey)
        if self.mood is Mood.FRIGHTENED or self.agent.crossing or distance > self.breed.sight:
            return False
        is_in_view = distance < WHISKERS or self._faces(prey, FIELD_OF_VIEW)
        return is_in_view and self._world.can_see(self.agent.position, prey.position)

    def can_strike(self, prey: Prey) -> bool:
        """Say whether someone is in front of its claws. A chaser turns to its target by itself.

        TARGET_REACHED would not do: it comes once for each approach, and may come before the turn is over.
        """
        gap = self._distance_to(prey) - self.breed.radius - prey.radius
        return gap < CLAW_REACH and self._faces(prey, CLAW_ARC) and self.sees(prey)

    def frighten(self, threat: Prey) -> None:
        """Run from where someone is, for a while."""
        self._become(Mood.FRIGHTENED, FRIGHT_TIME)
        self.agent.flee([threat.position], distance=FRIGHT_RANGE)

    def _become(self, mood: Mood, seconds: float, prey: Prey | None = None) -> None:
        self.mood, self._until, self.prey = mood, self._world.time + seconds, prey
        if (speed := self.breed.speed * PACES.get(mood, 1)) != self.agent.speed:
            self.agent.speed = speed

    def _faces(self, prey: Prey, arc: float) -> bool:
        bearing = heading_of(direction(self.agent.position[:2], prey.position[:2]))
        return abs(turn_between(self.agent.heading, bearing)) < arc / 2

    def _distance_to(self, prey: Prey) -> float:
        return math.dist(self.agent.position, prey.position)
