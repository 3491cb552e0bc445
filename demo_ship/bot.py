"""A stand-in for the player, who flees, shuts doors and drops crates."""

import itertools
import math
import random

from demo_ship import player
from demo_ship.game import SKITTER, Game
from demo_ship.geometry import Point, between, crossing, direction, distance_to
from demo_ship.ship import doorway

THINK_TIME = 0.6  # seconds between choices of a room to run to
ROOMS_WEIGHED = 4  # besides the present goal; a few at a time keeps the frames even, and the bot fallible
LOYALTY = 1.0  # seconds of lead that the present goal is credited with, against dithering
ELBOW_ROOM = 0.1  # metres added to the player's radius, so that routes do not scrape the walls
ARRIVAL = 0.15  # metres from a route's point at which the next is headed for
ALARM = 14.0  # metres: with a monster this near, doors are shut and crates dropped
DOOR_CLEARANCE = 0.8  # metres past a door at which it is shut
DOOR_TIME = 9.0  # seconds until a door is opened again, or the bot would end up sealed in
CRATE_TIME = 4.0  # seconds between crates
CRATES_KEPT = 4  # likewise: more would plug every corridor


class Bot:
    """Plays by the player's rules, but for opening doors and clearing crates from afar, as a click does."""

    def __init__(self, game: Game, seed: int) -> None:
        self._game, self._random = game, random.Random(seed)
        self._goal = self._last_position = game.player.position
        self._route: list[Point] = []
        self._passed: str | None = None  # doors go by name, since reloading the ship replaces them
        self._reopen_at: dict[str, float] = {}
        self._think_at = self._crate_at = 0.0

    def wish(self) -> Point:
        """Act, and return the way to walk in this frame."""
        now, here = self._game.nav.world.time, self._game.player.position
        self._work_doors(now, here)
        self._work_crates(now, here)
        if now >= self._think_at:
            self._think_at = now + THINK_TIME
            self._choose_route(here)
        while self._route and math.dist(here, self._route[0]) < ARRIVAL:
            del self._route[0]
        return direction(here, self._route[0]) if self._route else (0, 0)

    def _choose_route(self, here: Point) -> None:
        spots = list(self._game.ship.plan.spots.values())
        others = self._random.sample(spots, min(ROOMS_WEIGHED, len(spots)))
        best, self._route = -math.inf, []
        for goal, bonus in [(self._goal, LOYALTY), *((spot, 0.0) for spot in others)]:
            path = self._game.nav.world.find_path(here, goal, radius=player.RADIUS + ELBOW_ROOM)
            if path and path.length > ARRIVAL * 2:
                route = [(float(x), float(y)) for x, y, _ in path.points]
                if (lead := self._lead(route) + bonus) > best:
                    best, self._goal, self._route = lead, goal, route

    def _lead(self, route: list[Point]) -> float:
        """Return the least time, in seconds, by which the bot would beat the monsters to a point of a route."""
        walked, least = 0.0, math.inf
        for start, end in itertools.pairwise(route):
            metres = math.ceil(math.dist(start, end))
            for step in range(1, metres + 1):
                walked += math.dist(start, end) / metres
                theirs = self._game.danger_distance(between(start, end, step / metres)) / SKITTER.speed
                least = min(least, theirs - walked / player.SPEED / 2)  # halved, since walls hold them up as well
        return least

    def _work_doors(self, now: float, here: Point) -> None:
        stride, self._last_position = (self._last_position, here), here
        doors = self._game.ship.doors
        if math.dist(*stride) < DOOR_CLEARANCE:  # more is a beam to safety
            crossed = (name for name, door in doors.items() if crossing(stride, doorway(door)) is not None)
            self._passed = next(crossed, self._passed)
        if (name := self._passed) and name in doors and distance_to(doorway(doors[name]), here) > DOOR_CLEARANCE:
            self._passed = None
            if doors[name].is_open and self._game.danger_distance(here) < ALARM:
                self._game.toggle_door(doors[name])
                self._reopen_at[name] = now + DOOR_TIME
        for name in [name for name, due in self._reopen_at.items() if due <= now and name in doors]:
            doors[name].open()
            del self._reopen_at[name]

    def _work_crates(self, now: float, here: Point) -> None:
        if now >= self._crate_at and self._game.danger_distance(here) < ALARM:
            self._crate_at = now + (CRATE_TIME if self._game.drop_crate_behind() else THINK_TIME)
            if len(self._game.ship.crates) > CRATES_KEPT:
                self._game.ship.remove_crate(next(iter(self._game.ship.crates)))
