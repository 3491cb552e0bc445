"""Reports agents entering and leaving rooms."""

from navplugin._kernels import CHUNK, ROOM_SHAPE, OwnedShape, RoomControls
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Fields, Part, Room, age_of, bounds_of, rise_of
from navplugin.layout.store import Watcher
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.registry import Registry


class RoomWatch(Watcher):
    """Follows which room each of a world's agents is in."""

    def __init__(self, layout: Layout, registry: Registry, events: Dispatcher) -> None:
        self._registry, self._events, store = registry, events, store_of(layout)
        self._headroom = layout.headroom
        self._rooms: dict[int, Room] = {}  # by age
        self._controls = RoomControls(registry.table, CHUNK / 2 * layout.cell_size, layout.headroom)
        for part in store.parts.values():
            if isinstance(part, Room):
                self.part_changed(part, None, bounds_of(part), {}, False)
        store.watchers.add(self)

    def part_changed(self, part: Part, was: Bounds | None, now: Bounds | None, former: Fields, is_local: bool) -> None:
        """Note that a room has been added, moved or removed."""
        if isinstance(part, Room):
            age = age_of(part)
            top = part.z + rise_of(part, self._headroom)
            self._controls.put(age, now and OwnedShape(ROOM_SHAPE, age, part.outline, part.z).reaching(top))
            if now:
                self._rooms[age] = part
            else:
                del self._rooms[age]

    def report(self) -> None:
        """Post an event for each room that an agent has left or entered."""
        for row, age in self._controls.changes():
            agent, room = self._registry.agent_at(row), self._rooms.get(age)
            before, agent.last_room = agent.last_room, room
            for kind, each in ((EventKind.ROOM_LEFT, before), (EventKind.ROOM_ENTERED, room)):
                if each and before is not room:
                    self._events.post(kind, agent, each)
