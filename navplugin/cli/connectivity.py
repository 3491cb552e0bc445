"""Works out which parts of a layout's floor are joined, for agents of any size."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from navplugin._kernels import RegionMesh, fits_at, ground
from navplugin.cli.samples import Sampler
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout, layout_of, store_of
from navplugin.layout.parts import Area, Corridor, Door, Fields, Lift, Link, Part, Room, changed, takes_radius
from navplugin.native.matrices import Floats
from navplugin.panda.viewer.surfaces import on_its_deck
from navplugin.search.meshes import SIZES_PER_CELL
from navplugin.world.agents import Agent
from navplugin.world.bodies import Body
from navplugin.world.handles import Resolver
from navplugin.world.main_floor import Stretches
from navplugin.world.paths import Path
from navplugin.world.world import World, simulation_of, world_of

NOWHERE = -1  # in place of an island, where the agent does not fit
UNLOCKED: dict[type[Part], Fields] = {
    Room: {"height": None},
    Corridor: {"height": None},
    Area: {"cost": 1.0},
    Door: {"is_open": True, "height": None},
    Link: {"is_enabled": True, "keys": frozenset(), "two_way": True},
    Lift: {"is_enabled": True, "keys": frozenset(), "is_moving": False},
}


class Connectivity:
    """A layout as it is with every door open, every link usable both ways, and no heights or costs given.

    Attributes:
        doors: Each at the height of its deck.
        thin: The least radius that searches tell apart.
        samples: Points spread evenly over the floor.
        rooms: Points in each room, the clearest first.
    """

    def __init__(self, layout: Layout) -> None:
        parts = store_of(layout).parts.values()
        twin = layout_of(store_of(layout).with_parts(changed(part, UNLOCKED.get(type(part), {})) for part in parts))
        self.layout, self.world = layout, World(twin)
        self.sim = simulation_of(self.world)
        grid = self.sim.grid
        self.thin, self._view = layout.cell_size / SIZES_PER_CELL, grid.view()
        self.links = [part for part in parts if isinstance(part, Link)]
        self._rides = list(grid.lifts.named_rides().values())
        self.doors = [on_its_deck(part, grid) for part in store_of(twin).parts.values() if isinstance(part, Door)]
        self._islands: dict[float, Islands] = {}
        self._meshed = self.thin

        sampler = Sampler(self._view.snapshot, grid.scale)
        self.samples = sampler.spread()
        self.rooms = {part: sampler.in_room(part) for part in parts if isinstance(part, Room)}

    def fits(self, point: Xyz, radius: float) -> bool:
        """Say whether an agent can stand at a point."""
        return fits_at(self._view, point, radius)

    def rides_for(self, radius: float) -> list[tuple[Xyz, Xyz]]:
        """Return the two landings of each way by a lift that an agent can take."""
        roomy = (ride for ride in self._rides if takes_radius(ride, radius))
        return [ends for ride in roomy if (ends := ride.landings(self._view, radius))]

    def floor_near(self, point: Xyz, within: float = math.inf) -> Xyz | None:
        """Return a point on the nearest deck, if that is within some height of it."""
        found = ground(self._view, point, self.thin)
        return found if found and abs(found[2] - point[2]) < within else None

    def mesh(self, radius: float) -> RegionMesh:
        """Return the mesh for one size of agent. Only the last is kept, so finish with one size before the next."""
        if radius != self._meshed:
            self._meshed = radius
            self.sim.meshes.forget_meshes()
            self.world = world_of(Resolver(self.sim, Agent, Body))  # with nothing cached
        return self.sim.meshes.mesh_now(self._view, radius)

    def path(self, start: Xyz, goal: Xyz, radius: float) -> Path | None:
        """Return the route that an agent would take."""
        self.mesh(radius)
        return self.world.find_path(start, goal, radius)

    def islands(self, radius: float) -> "Islands":
        """Return the floor's islands for one size of agent."""
        if radius not in self._islands:
            self._islands[radius] = Islands(self, radius)
        return self._islands[radius]


class Islands:
    """The sets of places between which one size of agent can get, on foot or by links.

    Attributes:
        link_islands: The pieces at the ends of each link that it can use.
    """

    def __init__(self, connectivity: Connectivity, radius: float) -> None:
        self._survey, self._radius = connectivity, radius
        links = (link for link in connectivity.links if takes_radius(link, radius))
        ends = {link: (self.piece_under(link.start), self.piece_under(link.end)) for link in links}
        self.link_islands = {link: pair for link, pair in ends.items() if NOWHERE not in pair}
        self._leaders: dict[int, int] = {}
        rides = [(self.piece_under(start), self.piece_under(end)) for start, end in connectivity.rides_for(radius)]
        pairs = [*self.link_islands.values(), *(pair for pair in rides if NOWHERE not in pair)]
        steps = steps_of(pair[::way] for pair in pairs for way in (1, -1))
        for piece in steps:
            if piece not in self._leaders:
                self._leaders |= dict.fromkeys(reached_from(piece, steps), piece)

    @property
    def _mesh(self) -> RegionMesh:
        return self._survey.mesh(self._radius)

    def piece_under(self, point: Xyz) -> int:
        """Return a number shared by the points that can be walked between, for a point on or beside the floor."""
        on_deck = self._survey.floor_near(point, self._survey.layout.headroom / 2)
        return self._mesh.component_at(on_deck, self._radius) if on_deck else NOWHERE

    def at(self, point: Xyz) -> int:
        """Return the island at, or just beside, a point."""
        piece = self._mesh.component_at(point, self._radius)
        return self._leaders.get(piece, piece)

    def among(self, points: Iterable[Xyz]) -> dict[int, Floats]:
        """Sort the points on which the agent can stand by island, the island with the most first."""
        found: defaultdict[int, array[float]] = defaultdict(lambda: array("d"))
        for point in points:
            if self._survey.fits(point, self._radius) and (island := self.at(point)) != NOWHERE:
                found[island].extend(point)
        ranked = sorted(found, key=lambda island: -len(found[island]))
        return {island: np.frombuffer(found[island]).reshape(-1, 3) for island in ranked}

    def chief(self, islands: Iterable[int]) -> int:
        """Return the one of some islands with the most floor, where roofs and the tops of walls count for little."""
        pieces = steps_of((leader, piece) for piece, leader in self._leaders.items())
        stretches = Stretches(self._survey.layout, self._mesh)
        chief = stretches.chief({island: pieces.get(island, [island]) for island in islands})
        return NOWHERE if chief is None else chief


def points_of(rows: Floats) -> Iterator[Xyz]:
    """Yield rows as points."""
    return ((x, y, z) for x, y, z in map(np.ndarray.tolist, rows))


def steps_of(pairs: Iterable[tuple[int, ...]]) -> dict[int, list[int]]:
    """Return where each piece leads, given pairs of a start and an end."""
    steps = defaultdict(list)
    for start, end in pairs:
        steps[start].append(end)
    return dict(steps)


def reached_from(start: int, steps: dict[int, list[int]]) -> set[int]:
    """Return the pieces that some steps lead to from one, and itself."""
    found, pending = {start}, [start]
    while pending:
        new = set(steps.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found
