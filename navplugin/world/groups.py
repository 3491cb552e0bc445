"""Group orders: many agents sent to one point, or spread over a room."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import fits_at
from navplugin.errors import NavError, Xyz, listed, point, time_limit
from navplugin.grid.live import QueryFilter
from navplugin.layout.outlines import Bounds, sides
from navplugin.layout.parts import Area, Door, Part, Room, bounds_of, has_z
from navplugin.sim.outcomes import Order
from navplugin.sim.places import PlaceLike, named_place
from navplugin.sim.records import AgentRecord
from navplugin.sim.simulation import Simulation
from navplugin.sim.spreading import Indices, Points, distances, lattice_within, points_along, rows_near, share_out
from navplugin.world.agents import Agent
from navplugin.world.handles import Resolver

MAX_GROUP = 100_000
ROOM_SPOTS = 1_000  # that a room is sampled at, with SPOTS_PER_AGENT more for each; fewer in a small room
SPOTS_PER_AGENT = 32
SPOT_RADII = 0.37  # the least spacing of spots: six of them are just over ELBOW_ROOM times two radii
ELBOW_ROOM = 1.1  # places are this many times as far apart as their agents' discs need
DOORWAY_RADII = 4.0  # of the largest agent: how much floor is kept clear round a doorway


def send_group(resolver: Resolver, agents: Iterable[Agent], destination: PlaceLike, patience: float) -> list[Order]:
    """Check everything, and only then give each agent its order."""
    resolver.catch_up()
    destination, given = resolver.in_layout(destination), listed("agents", agents, MAX_GROUP)
    group = [resolver.agent_record_of(each, "a group must be agents of this world") for each in given]
    if len(set(group)) < len(group):
        raise NavError("an agent is in the group more than once")
    patience = time_limit("patience", patience)
    if isinstance(destination, str | Part):
        room = named_place(resolver.sim.layout, destination)
        goals = RoomPlaces(resolver.sim, room, group).goals() if group else []
    else:
        point("the destination", destination)
        goals = [destination] * len(group)
    return [agent.go_to(goal, patience=patience) for agent, goal in zip(given, goals, strict=True)]


class RoomPlaces:
    """Chooses a place in a room for each of a group, from a lattice of spots."""

    def __init__(self, sim: Simulation, room: Room | Area, group: list[AgentRecord]) -> None:
        self._sim, self._room = sim, room
        self._starts = np.array([sim.registry.position(agent)[:2] for agent in group])
        self._radii = [agent.radius for agent in group]
        self._bounds = Bounds.around(room.outline)
        sparsest = math.sqrt(self._bounds.area() / (ROOM_SPOTS + SPOTS_PER_AGENT * len(group)))
        self._spacing = max(SPOT_RADII * min(self._radii), sparsest)
        self._spots = lattice_within(room.outline, self._spacing)
        self._kinds: list[tuple[list[int], Indices]] = []  # those who could swap places, and the spots open to them
        self._sort_into_kinds(group)

    def goals(self) -> list[Xyz]:
        """Return each agent's place, or the room's middle for those that it has no place for."""
        floor = self._spots[np.unique(np.concatenate([spots for _, spots in self._kinds]))]
        if not len(floor):
            return self._in_room(np.tile(np.mean(self._room.outline, axis=0), (len(self._starts), 1)))
        middle, in_doorway = floor[distances(floor, floor.mean(axis=0)).argmin()], self._doorways()
        clear = self._spots[np.unique(np.concatenate([spots[~in_doorway[spots]] for _, spots in self._kinds]))]
        chosen = self._choose(share_out(clear if len(clear) else floor, self._starts), in_doorway)
        if sum(map(len, chosen)) < len(self._starts):
            chosen = max(chosen, self._choose(None, np.zeros_like(in_doorway)), key=lambda each: sum(map(len, each)))
        goals = np.tile(middle, (len(self._starts), 1))
        for (members, _), places in zip(self._kinds, chosen, strict=True):
            if places:
                nearest = np.array(members)[distances(self._starts[members], middle).argsort(kind="stable")]
                goals[nearest[: len(places)]] = share_out(self._spots[places], self._starts[nearest[: len(places)]])
        return self._in_room(goals)

    def _in_room(self, points: Points) -> list[Xyz]:
        return [(x, y, self._room.z) for x, y in points.tolist()]

    def _sort_into_kinds(self, group: list[AgentRecord]) -> None:
        """Find the spots where each agent fits and can get to, for the largest first."""
        alike: defaultdict[tuple[float, QueryFilter], list[int]] = defaultdict(list)
        for index in sorted(range(len(group)), key=lambda index: -self._radii[index]):
            alike[group[index].radius, group[index].query_filter].append(index)
        spots = self._in_room(self._spots)
        for (radius, query_filter), members in alike.items():
            view = self._sim.grid.view(query_filter)
            mesh = self._sim.meshes.mesh_now(view, radius, query_filter)
            islands = np.array([mesh.component_at(p, radius) if fits_at(view, p, radius) else -1 for p in spots], int)
            present, sizes = np.unique(islands[islands >= 0], return_counts=True)
            by_island: defaultdict[int, list[int]] = defaultdict(list)
            for index in members:
                own = mesh.component_at(self._sim.registry.position(group[index]), radius)
                # One that is shut out waits for a way into the room's largest stretch of floor.
                by_island[own if own in present or not len(present) else present[sizes.argmax()]].append(index)
            self._kinds += [(each, np.flatnonzero((islands == key) & (key >= 0))) for key, each in by_island.items()]

    def _doorways(self) -> NDArray[np.bool_]:
        """Say which spots are near a door, or a gap in the room's wall."""
        layout, reach, radius = self._sim.layout, DOORWAY_RADII * max(self._radii), min(self._radii)
        view, spacing = self._sim.grid.view(), max(radius, self._spacing)
        rim = points_along(list(sides(self._room.outline)), spacing)
        gaps = rim[[fits_at(view, each, radius / 2) for each in self._in_room(rim)]]
        doors = [
            (*door.start[:2], *door.end[:2])
            for name in layout
            if isinstance(door := layout[name], Door)
            and bounds_of(door).meets(self._bounds.widened(reach))
            and (not has_z(door) or abs(door.start[2] - self._room.z) < layout.headroom / 2)
        ]
        near = np.zeros(len(self._spots), bool)
        for each in np.concatenate([gaps, points_along(doors, spacing)]):
            near |= distances(self._spots, each) < reach
        return near

    def _choose(self, wishes: Points | None, shunned: NDArray[np.bool_]) -> list[list[int]]:
        """Return spots for each kind that are clear of each other: near their wishes, or else packed row by row."""
        room_at = np.full(len(self._spots), np.inf)  # the largest radius that is clear of the places so far
        reach = 2 * ELBOW_ROOM * max(self._radii) + self._spacing
        chosen: list[list[int]] = []
        for members, spots in self._kinds:
            is_open = np.zeros_like(shunned)
            is_open[spots] = True
            chosen.append([])
            for index in members:
                is_free = is_open & (room_at >= self._radii[index])
                is_free = is_clear if (is_clear := is_free & ~shunned).any() else is_free
                if not is_free.any():
                    break
                spot = int(is_free.argmax()) if wishes is None else self._nearest(is_free, wishes[index])
                chosen[-1].append(spot)
                rows = rows_near(self._spots, self._spots[spot, 1], reach)
                left = distances(self._spots[rows], self._spots[spot]) / ELBOW_ROOM - self._radii[index]
                room_at[rows] = np.minimum(room_at[rows], left)
        return chosen

    def _nearest(self, is_free: NDArray[np.bool_], wish: Points) -> int:
        """Return the nearest free spot, of which there must be one. It is seldom far, so look close by first."""
        reach = self._spacing
        while True:
            rows = rows_near(self._spots, wish[1], reach)
            away = np.where(is_free[rows], distances(self._spots[rows], wish), np.inf)
            if away.min(initial=np.inf) < reach:
                return int(rows.start + away.argmin())
            reach *= 2
