"""A stand-in for the player, who fetches the crew, dodges monsters and shuts doors on them."""

import contextlib
import itertools
import math
import random

import numpy as np

from demo_ship import player
from demo_ship.crew import STRAYING, Plight
from demo_ship.game import ARM_REACH, CREW_NEEDED, Game
from demo_ship.geometry import Point, Xyz, between, crossing, direction, middle, moved
from demo_ship.monsters import Mood
from demo_ship.ship import DOOR_KEY, LIFT_KEY, cabin_at, centre, doorway
from navplugin import NavError

THINK_TIME = 0.3  # seconds between routes
ELBOW_ROOM = 0.1  # metres added to the player's radius, so that routes do not scrape the walls
ARRIVAL = 0.45  # metres from a route's point at which the next is headed for
STEER_TIME = 0.07  # seconds over which its wishes are smoothed
LEAST_WISH = 0.35  # below which it stands, rather than shake between its route and a monster
WARINESS = 3.2  # metres within which it steers away from a monster
DREAD = 70.0  # metres that it would walk rather than straight through a monster
FORESIGHT = 16  # metres of a route that are checked for monsters
DETOURS = 3  # weighed at a time: a few keep the frames even, and the bot fallible
LOYALTY, VIA_REACHED = 4.0, 2.5  # metres: credited to the present detour, against dithering; and from its room's middle
EARSHOT = 8.0  # metres within which a monster that is not hunting makes it sneak
POD_DOOR_RANGE = 8.0  # metres from the middle of the pod's room
DOOR_CLEARANCE = 0.9  # metres from a door at which it may be shut
WELL_IN = 0.7  # metres from the middle of a cabin, within which it is clear of the doorway
HARMLESS = (Mood.ASLEEP, Mood.FRIGHTENED)  # monsters that it makes no detour for


class Bot:
    """Plays by the player's rules, but knows where everyone is."""

    def __init__(self, game: Game) -> None:
        self._game, self._think_at = game, 0.0
        self._route: list[Xyz] = []
        self._way: Point = (0, 0)
        self._via: Xyz | None = None
        self._chance = random.Random(game.seed)
        self.is_sneaking = False

    def wish(self, dt: float) -> Point:
        """Act, and return the way to walk in this frame."""
        game, here = self._game, self._game.player.position
        if game.ending or game.player.is_riding:
            return 0, 0
        if game.world.time >= self._think_at:
            self._think_at = game.world.time + THINK_TIME
            self._think(here)
        while self._route and math.dist(here, self._route[0]) < ARRIVAL:
            del self._route[0]
        if any(abs(point[2] - here[2]) > 1 for point in self._route[:2]):
            return self._take_lift(here)
        way = self._dodging(here, direction(here[:2], self._route[0][:2]) if self._route else (0, 0))
        self._way = between(self._way, way, 1 - math.exp(-dt / STEER_TIME))
        return self._way if math.hypot(*self._way) > LEAST_WISH else (0, 0)

    def _take_lift(self, here: Xyz) -> Point:
        """Call the nearest lift, walk into its cabin, and send it off."""
        game = self._game
        lift = min(game.ship.lifts, key=lambda each: math.dist(middle(each.outline), here[:2]))
        cabin = middle(cabin_at(lift, lift.offset))
        is_in = game.player.is_aboard(lift) and math.dist(cabin, here[:2]) < WELL_IN
        if game.player.lift_here([lift]) and (is_in or not game.player.is_aboard(lift)):
            game.use()
            return 0, 0
        is_near = math.dist(self._route[0][:2], here[:2]) < 2 * ARRIVAL or self._route[0][2] != game.player.deck
        return direction(here[:2], cabin if is_near or game.player.is_aboard(lift) else self._route[0][:2])

    def _think(self, here: Xyz) -> None:
        game = self._game
        self._choose_route(here, self._goal(here))
        near = [monster for monster in game.monsters if math.dist(monster.agent.position, here) < EARSHOT]
        hunters = [monster for monster in near if monster.mood is Mood.HUNTING]
        self.is_sneaking = bool(near) and all(monster.mood is Mood.PATROLLING for monster in near)
        if door := game.ship.door_near(here, ARM_REACH):
            legs = zip(self._route, self._route[1:12], strict=False)
            is_ahead = any(crossing((a[:2], b[:2]), doorway(door)) is not None for a, b in legs)
            is_chased = (hunters or game.launch_at) and not game.count(Plight.FOLLOWING, Plight.BOARDING)
            if is_ahead if not door.is_open else is_chased and not is_ahead and self._is_clear_of(centre(door)):
                game.work_door(door)
        if self.is_sneaking:
            with contextlib.suppress(NavError):  # the last one was thrown too lately
                game.throw_lure(moved(here[:2], game.player.facing, -8))

    def _choose_route(self, here: Xyz, goal: Xyz) -> None:
        """Weigh the straight way against a few that go through other rooms, and keep to the cheapest."""
        rooms = [centre(room) for room in self._game.ship.rooms if room.z == self._game.player.deck]
        kept = [self._via] if self._via and math.dist(here, self._via) > VIA_REACHED else []
        best, self._route = math.inf, []
        for via in [*kept, None, *self._chance.sample(rooms, min(DETOURS, len(rooms)))]:
            legs = [self._path(*leg) for leg in itertools.pairwise([here, via, goal] if via else [here, goal])]
            route = [point for leg in legs for point in leg]
            if all(legs) and (cost := self._cost(route) - LOYALTY * (via in kept)) < best:
                best, self._route, self._via = cost, route, via

    def _path(self, start: Xyz, goal: Xyz) -> list[Xyz]:
        path = self._game.world.find_path(
            start, goal, radius=player.RADIUS + ELBOW_ROOM, speed=player.RUN_SPEED, keys=(DOOR_KEY, LIFT_KEY)
        )
        return [(x, y, z) for x, y, z in path.points.tolist()] if path else []

    def _cost(self, route: list[Xyz]) -> float:
        """Return a route's length, and more for each monster that its first stretch passes close to."""
        points = np.array(route)
        walked = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
        ahead = np.stack([np.interp(np.arange(2, FORESIGHT), walked, axis) for axis in points.T], axis=1)
        threats = [monster.agent.position for monster in self._game.monsters if monster.mood not in HARMLESS]
        gaps = [np.linalg.norm(ahead - threat, axis=1).min() for threat in threats]
        return float(walked[-1] + sum(DREAD * max(0, 1 - gap / WARINESS) for gap in gaps))

    def _is_clear_of(self, place: Xyz) -> bool:
        return math.dist(place, self._game.player.position) > DOOR_CLEARANCE

    def _goal(self, here: Xyz) -> Xyz:
        game = self._game
        found = game.count(Plight.FOLLOWING, Plight.BOARDING, Plight.SAVED)
        if game.is_drill:  # a tour, for the monsters to follow
            return centre(game.ship.rooms[int(game.world.time / 6) * 3 % len(game.ship.rooms)])
        strays = [mate.position for mate in game.crew if mate.plight in (*STRAYING, Plight.COCOONED)]
        pod = centre(game.ship.pod)
        if game.launch_at and (door := game.ship.door_near(pod, POD_DOOR_RANGE)):  # where it can keep that shut
            return *moved(centre(door)[:2], direction(centre(door)[:2], pod[:2]), 0.85 * ARM_REACH), pod[2]
        if found >= CREW_NEEDED or not strays:
            return pod

        def distance(place: Xyz) -> float:
            walk = game.world.walking_distance(here, place, radius=player.RADIUS, keys=(DOOR_KEY, LIFT_KEY))
            return math.inf if walk is None else walk

        return min(strays, key=distance)

    def _dodging(self, here: Xyz, way: Point) -> Point:
        """Bend a way round the monsters that are near."""
        for monster in self._game.monsters:
            there = monster.agent.position
            gap = math.dist(here, there) - monster.breed.radius
            if gap < WARINESS and monster.mood is not Mood.FRIGHTENED and self._game.world.can_see(here, there):
                (x, y), push = direction(there[:2], here[:2]), 1.4 * (1 - gap / WARINESS)
                side = math.copysign(1, x * way[1] - y * way[0])
                way = moved(moved(way, (x, y), push), (-y, x), side * push * 0.7)
        return way
