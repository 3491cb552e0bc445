"""Room events tell of every change of `agent.room`, and a loaded copy sends the same ones."""

import contextlib
import io
import random

import hypothesis
from hypothesis import strategies as st
from ships import box

from navplugin import EventKind, Layout, NavError, Settings, World


def rooms_in(world):
    return {agent.id: agent.room and agent.room.name for agent in world.agents}


class Peer:
    def __init__(self, world):
        self.world, self.log = world, []
        self.rooms = rooms_in(world)
        world.on(EventKind.ROOM_LEFT, self.hear)
        world.on(EventKind.ROOM_ENTERED, self.hear)

    def hear(self, event):
        self.log.append((self.world.tick, event.kind, event.agent.id, event.other.name))
        if event.kind is EventKind.ROOM_LEFT:
            assert self.rooms[event.agent.id] == event.other.name
        self.rooms[event.agent.id] = event.other.name if event.kind is EventKind.ROOM_ENTERED else None

    def act(self, seed):
        chance, layout = random.Random(seed), self.world.layout
        agent, part = chance.choice(self.world.agents), chance.choice(list(layout))
        x, y, z = chance.randrange(2, 14), chance.randrange(2, 14), chance.choice([0, 0.1, 0.3, -0.3, 0.45, 0.9])
        near = [round(each) for each in agent.position[:2]]
        acts = [
            lambda: layout.add_room(f"room {seed}", box(near[0] - 2, near[1] - 2, near[0] + 2, near[1] + 1), z),
            lambda: layout.add_room(f"room {seed}", box(x, y, x + 5, y + 4), z),
            lambda: layout.add_corridor(f"ramp {seed}", [(*near, 0), (x + 0.5, y, 1.5 * z)], 3),
            lambda: part == "hall" or layout.remove(part),
            lambda: layout.move(part, (chance.choice([0, 1]), 0, z / 2)),
            lambda: agent.go_to((x, y)),
            lambda: agent.go_to((agent.position[0] + 0.3, agent.position[1])),
            lambda: agent.teleport((x, y)),
            lambda: agent.push((1, 0)),
            lambda: setattr(agent, "position", (x, y)),
            lambda: [each.stop() for each in self.world.agents],
        ]
        with contextlib.suppress(NavError):
            chance.choice(acts)()

    def run(self, ticks):
        for _ in range(ticks):
            self.world.step(1 / 30)
            assert self.rooms == rooms_in(self.world)


def copy_of(world):
    world.save(file := io.BytesIO())
    return World.load(file.getvalue())


def hall(lockstep):
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 20))
    return World(layout, Settings(lockstep=lockstep))


def test_stepping_up_onto_a_platform_is_entering_it():
    world = hall(lockstep=True)
    agent, peer = world.add_agent((10, 10)), Peer(world)
    world.layout.add_room("platform", box(7, 7, 13, 13), z=0.3)
    peer.run(3)
    agent.go_to((10.3, 10))
    peer.run(30)
    assert [entry[1::2] for entry in peer.log] == [(EventKind.ROOM_LEFT, "hall"), (EventKind.ROOM_ENTERED, "platform")]


@hypothesis.given(st.integers(0, 10**6), st.booleans())
def test_a_loaded_copy_sends_the_events_that_the_original_does(seed, lockstep):
    world, chance = hall(lockstep), random.Random(seed)
    for x in (5, 10, 15):
        world.add_agent((x, 10))
    original = Peer(world)
    for _ in range(8):
        original.log.clear()
        if chance.random() < 0.5:
            original.act(chance.randrange(10**9))
        copy = Peer(copy_of(world))
        copy.rooms = dict(original.rooms)
        acts, ticks = [chance.randrange(10**9) for _ in range(chance.randrange(3))], chance.choice([1, 5, 40, 150])
        for peer in (original, copy):
            for act in acts:
                peer.act(act)
            peer.run(ticks)
        assert (copy.log, copy.world.checksum()) == (original.log, world.checksum())
