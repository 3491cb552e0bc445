"""Reports agents entering and leaving rooms."""

import weakref

from navplugin._kernels import RoomControls
from navplugin.grid.chunks import packed
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.outlines import Outline, sides
from navplugin.layout.parts import Room, bounds_of
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.registry import Registry


class RoomWatch:
    """Follows which room each of a world's agents is in."""

    def __init__(self, layout: Layout, registry: Registry, events: Dispatcher) -> None:
        self._layout, self._registry, self._events = layout, registry, events
        self._rooms: list[Room] = []
        self._controls: RoomControls | None = None
        self._packed: weakref.WeakKeyDictionary[Room, tuple[Outline, bytes, bytes]] = weakref.WeakKeyDictionary()

    def forget(self) -> None:
        """Note that rooms have been added, removed or moved."""
        self._controls = None

    def report(self) -> None:
        """Post an event for each room that an agent has left or entered."""
        if self._controls is None:
            self._controls = self._pack_rooms()
        for row, number in self._controls.changes():
            agent, room = self._registry.agent_at(row), self._rooms[number] if number >= 0 else None
            before, agent.last_room = agent.last_room, room
            for kind, each in ((EventKind.ROOM_LEFT, before), (EventKind.ROOM_ENTERED, room)):
                if each and before is not room:
                    self._events.post(kind, agent, each)

    def _pack_rooms(self) -> RoomControls:
        layout = self._layout
        self._rooms = [part for part in store_of(layout).parts.values() if isinstance(part, Room)]
        for room in self._rooms:
            if self._packed.get(room, (None,))[0] is not room.outline:
                shape = packed([(*bounds_of(room), room.z, len(room.outline))])
                self._packed[room] = room.outline, shape, packed(sides(room.outline))
        rows = [self._packed[room] for room in self._rooms]
        shapes, lines = b"".join(row[1] for row in rows), b"".join(row[2] for row in rows)
        return RoomControls(self._registry.table, shapes, lines, layout.headroom)
