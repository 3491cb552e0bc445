"""Which events are told, and when."""

import pytest
from conftest import Scene

from navplugin import Event, EventKind, NavError, Outcome, World


def recorded(world: World) -> list[Event]:
    events: list[Event] = []
    for kind in EventKind:
        world.on(kind, events.append)
    return events


def test_each_ending_is_told_once_and_a_cancellation_never(scene: Scene) -> None:
    world, (arriving, cut_off, blocked, chaser, stopped) = scene("A..a#B#b#C.1.c#D..2#E..e")
    events, orders = recorded(world), [agent.order for agent in world.agents]
    blocker, target = world.add_body(scene["1"]), world.add_body(scene["2"])
    chase = chaser.chase(target)
    target.remove()
    stopped.stop()
    scene.run(15)
    assert len(events) == 4
    assert set(events) == {
        Event(EventKind.ARRIVED, arriving, orders[0]),
        Event(EventKind.UNREACHABLE, cut_off, orders[1]),
        Event(EventKind.BLOCKED, blocked, orders[2], blocker),
        Event(EventKind.LOST, chaser, chase, target),
    }


def test_opening_a_door_is_told(scene: Scene) -> None:
    world, (agent,) = scene("A...a", keys=["red"])
    door, events = world.layout.add_door("door", (2.5, 0), (2.5, 1), keys="red"), recorded(world)
    door.close()
    scene.run(4)
    assert [(each.kind, each.agent, each.other) for each in events] == [
        (EventKind.DOOR_OPENING, agent, door),
        (EventKind.DOOR_OPENED, agent, door),
        (EventKind.ARRIVED, agent, None),
    ]


def test_a_callback_cannot_step_its_world(scene: Scene) -> None:
    world, (agent,) = scene("A.1")
    order = agent.go_to(scene["1"])
    world.on(EventKind.ARRIVED, lambda _: world.step(0.1))
    with pytest.raises(NavError, match="callbacks"):
        scene.run(3)
    world.step(0.1)
    assert order.outcome is Outcome.ARRIVED
