"""Waits for a place in a room, and then walks to it: one agent's part in a `send_group`."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from navplugin._kernels import RegionMesh, Spreading, arctan2, unmoved_point
from navplugin.errors import time_limit
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Line, Xy, contains, inner_point, sides
from navplugin.layout.parts import Area, Door, Room, has_z
from navplugin.search.jobs import Job
from navplugin.sim.behaviours.behaviour import Behaviour, Command, HandOver, Placer
from navplugin.sim.behaviours.context import Context, Preparer
from navplugin.sim.places import Anchor, place_of
from navplugin.sim.records import AgentRecord
from navplugin.sim.soundness import require

ROOM_SPOTS = 1_000  # that a room is sampled at, with SPOTS_PER_AGENT more for each; fewer in a small room
SPOTS_PER_AGENT = 32
SPOT_RADII = 0.37  # the least spacing of spots: six of them are just over the room that two agents are given
DOOR_RADII = 4.0  # of the largest agent: doors any further from the room cannot matter


def frame_of(room: Room | Area) -> Motion:
    """Return a room's first corner, and the direction of its first side."""
    (ax, ay), (bx, by) = room.outline[:2]
    return Motion(ax, ay, 0.0, math.degrees(arctan2(by - ay, bx - ax)))


def doors_near(layout: Layout, room: Room | Area, reach: float) -> list[Line]:
    """Return the doors on a room's deck that may be within reach of it."""
    return [
        (*door.start[:2], *door.end[:2])
        for door in store_of(layout).near(Bounds.around(room.outline).widened(reach))
        if isinstance(door, Door) and (not has_z(door) or abs(door.start[2] - room.z) < layout.headroom / 2)
    ]


@dataclass(eq=False, repr=False, kw_only=True)
class Group(Preparer):
    """Agents that are to spread over a room."""

    room: Anchor
    members: list[AgentRecord]
    places: dict[AgentRecord, Xy] | None = None  # in the room's own frame, so that they move with it

    @classmethod
    def bound_for(
        cls, room: Room | Area, members: list[AgentRecord], present: Mapping[AgentRecord, Behaviour]
    ) -> "Group":
        """Return a group with no places yet; or the same one, if it is told again before all have set out."""
        waiting = next((each for each in map(present.get, members) if isinstance(each, Spread)), None)
        if waiting and waiting.group.room.place == room.name and waiting.group.members == members:
            return waiting.group
        return cls(room=Anchor((*inner_point(room.outline), room.z), room.name), members=members)

    def goal_of(self, context: Context, agent: AgentRecord) -> Anchor | None:
        """Return a member's place, or the room itself if it has none; or None, while they are being chosen."""
        if (room := place_of(context.layout, self.room)) is None:
            return self.room
        if self.places is None:
            self.job = self.job or context.shared(agent, self, lambda: self._start(context, room))
            if not (self.job and self.job.is_done):
                return None
            self.places, self.job = context.result_of(self.job) or {}, None
        if agent not in self.places:
            return self.room
        ((x, y),) = frame_of(room).of_outline((self.places[agent],))
        return Anchor((x, y, room.z)) if contains(room.outline, x, y) else self.room

    def _start(self, context: Context, room: Room | Area) -> Job | None:
        """Begin to choose places, for the largest agents first."""
        members = sorted((each for each in self.members if each.row >= 0), key=lambda each: -each.radius)
        if not members:
            return Job((), dict, is_done=True, made={})
        bands: defaultdict[object, list[AgentRecord]] = defaultdict(list)
        for agent in members:
            bands[context.meshes.size_for(agent.radius), agent.query_filter].append(agent)
        starts = [(band[0].radius, list(map(context.position, band))) for band in bands.values()]
        sparsest = math.sqrt(Bounds.around(room.outline).area() / (ROOM_SPOTS + SPOTS_PER_AGENT * len(members)))
        spacing = max(SPOT_RADII * members[-1].radius, sparsest)
        walls, z, frame = list(sides(room.outline)), room.z, frame_of(room)
        doors = doors_near(context.layout, room, DOOR_RADII * members[0].radius)

        def choose(*meshes: RegionMesh) -> dict[AgentRecord, Xy]:
            spreading = Spreading(walls, z, spacing, doors)
            for mesh, (radius, positions) in zip(meshes, starts, strict=True):
                spreading.add(mesh, radius, positions)
            places = (unmoved_point(x, y, frame, 1.0) for x, y in spreading.choose())
            agents = (agent for band in bands.values() for agent in band)
            return dict(zip(agents, places, strict=False))

        return context.start([context.mesh_wanted(band[0]) for band in bands.values()], choose)


@dataclass(eq=False, repr=False, kw_only=True)
class Spread(Behaviour):
    """Becomes a plain `go_to`, once its group has places."""

    kind = "go_to"

    group: Group
    patience: float  # seconds

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Set out, if it knows where to."""
        goal = self.group.goal_of(context, agent)
        return HandOver(context.goal_at(agent, goal), self.patience) if goal else None

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return those of `Agent.go_to`, for the room itself."""
        return {"goal": place(self.group.room), "patience": self.patience, "partial": False}

    def takes_over(self, old: Behaviour) -> bool:
        """Keep its turn, so that a game that sends a group every frame starves none of it."""
        self.due = old.due if isinstance(old, Spread) else self.due
        return False

    def check(self) -> None:
        """Refuse what `World.send_group` would."""
        time_limit("patience", self.patience)
        require(not self.is_walking, "an agent walks to a place that it has yet to be given")
