"""The state machine's edits."""

import contextlib
import math
import tempfile
from pathlib import Path

from machine_base import UPPER, Base, act

from benchmarks.soak.ship import square
from benchmarks.soak.walls import shapes_of
from navplugin import Door, Layout, Lift, Link, Module, Obstacle, Room


class LayoutRules(Base):
    def movable(self):
        """The referee cannot follow a floor that shows no outline."""
        return self.one_of(name for name in self.layout if name not in self.known)

    @act
    def add_room(self):
        room = self.layout.add_room(self.name(), *self.outline(2, 8), height=self.ceiling())
        x, y = (sum(each) / 4 for each in zip(*room.outline, strict=True))
        assert self.layout.room_at((x, y, room.z)) is room

    @act
    def add_corridor(self):
        start = self.point()
        self.layout.add_corridor(
            self.name(), [start, self.point_near(start, 2, 10)], self.chance.uniform(0.5, 3), height=self.ceiling()
        )

    @act
    def connect(self):
        with self.may_refuse():
            self.layout.connect(self.name(), self.one_of(self.parts(Room)), self.one_of(self.parts(Room)))

    @act
    def add_door(self):
        start = self.point()
        door = self.layout.add_door(
            self.name(), start, self.point_near(start, 1, 6), self.keys(), self.patience(), height=self.ceiling()
        )
        if self.chance.random() < 0.5:
            door.close()

    @act
    def flip_door(self):
        if door := self.one_of(self.parts(Door)):
            was_open = door.is_open
            door.close() if was_open else door.open()
            assert door.is_open != was_open

    @act
    def add_obstacle(self):
        self.layout.add_obstacle(self.name(), *self.outline(0.2, 3), height=self.chance.choice([0.8, 1, 2]))

    @act
    def add_area(self):
        outline, z = self.outline(1, 6)
        self.layout.add_area(self.name(), outline, self.chance.choice([self.chance.uniform(1, 9), math.inf]), z)

    @act
    def hang_obstacle(self):
        outline, z = self.outline(0.2, 3)
        self.layout.add_obstacle(self.name(), outline, z + 0.7, 0.1)

    @act
    def add_link(self):
        ends, is_two_way = (self.point(), self.point()), self.chance.random() < 0.7
        with self.may_refuse():
            options = {"keys": self.keys()[1:], "capacity": self.chance.choice([1, 1, 3, 0])}
            self.layout.add_link(self.name(), *ends, self.patience(), is_two_way, **options)

    @act
    def add_lift(self):
        outline, z = self.outline(1, 4)
        stops = [
            (0, 0, z),
            *(self.chance.choice([(0, 0, UPPER - z), self.point_near((0, 0, z), 4, 8)]) for _ in range(2)),
        ]
        with self.may_refuse():
            self.layout.add_lift(
                self.name(), outline, stops[: self.chance.randint(1, 3)], 4, self.patience(), self.keys()[1:]
            )

    @act
    def call_lift(self):
        if lift := self.one_of(self.parts(Lift)):
            lift.call(stop := self.chance.randrange(len(lift.stops)))
            assert stop in lift.calls or lift.offset == lift.stops[stop]

    @act
    def flip_link(self):
        for link in filter(None, (self.one_of(self.parts(kind)) for kind in (Link, Lift))):
            if link.name not in self.layout:
                continue
            link.disable()
            assert not link.is_enabled
            self.play(self.chance.randrange(3), 0.25)
            if self.chance.random() < 0.7 and link.name in self.layout:
                link.enable()

    @act
    def remove_part(self):
        if name := self.one_of(self.layout):
            self.layout.remove(name)
            assert name not in self.layout

    @act
    def move_part(self):
        if name := self.movable():
            shift = self.point_near((0, 0, self.chance.choice([0, 0, 0, UPPER, -UPPER])), 0, 3)
            turn = self.chance.choice([0, 90, self.chance.uniform(-40, 40)])
            self.layout.move(name, shift, turn=turn, about=self.chance.choice([None, self.point()]))

    @act
    def add_module(self):
        with self.may_refuse():
            self.layout.add_module(self.name(), [self.movable(), self.movable()])

    @act
    def dock(self):
        pod = Layout(self.layout.cell_size, self.layout.headroom)
        pod.add_room("cabin", square(0, 4, 4))
        pod.add_corridor("tube", [(0, -1), (0, 3)], width=1.5)
        self.layout.dock(self.name(), pod, at=self.point(), turn=self.chance.choice([0, 90, 37]))

    @act
    def undock(self):
        if module := self.one_of(self.parts(Module)):
            assert len(list(self.layout.undock(module))) >= len(module.parts)

    @act
    def take_edits_back(self):
        before = shapes_of(self.layout, self.known)
        with contextlib.suppress(ZeroDivisionError), self.layout.edit():
            self.layout.add_obstacle(self.name(), *self.outline(1, 6))
            self.layout.move(self.movable(), (1, 2), turn=20)
            self.layout.remove(self.one_of(self.parts(Room | Obstacle | Door | Link | Lift)))
            with self.may_refuse():
                self.world.find_path(self.point(), self.point())
            raise ZeroDivisionError
        assert shapes_of(self.layout, self.known) == before

    @act
    def save_and_load_layout(self):
        with tempfile.TemporaryDirectory() as folder:
            self.layout.save(Path(folder, "ship.toml"))
            twin = Layout.load(Path(folder, "ship.toml"))
        assert list(twin) == list(self.layout)
        assert shapes_of(twin, self.known) == shapes_of(self.layout, self.known)

    @act
    def copy_layout(self):
        twin, before = self.layout.copy(), shapes_of(self.layout, self.known)
        assert (list(twin), shapes_of(twin, self.known), twin.bounds) == (list(self.layout), before, self.layout.bounds)
        if name := self.one_of(twin):
            twin.remove(name)
        assert shapes_of(self.layout, self.known) == before

    @act
    def measure_layout(self):
        for room in self.parts(Room):
            low, high = self.layout.bounds
            assert all(low[0] <= x <= high[0] and low[1] <= y <= high[1] for x, y in room.outline)
            assert low[2] <= room.z <= high[2]
