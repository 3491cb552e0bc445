"""Group orders."""

import io
import itertools
import math

import numpy as np
import pytest
from ships import box

from navplugin import Agent, Layout, NavError, Outcome, Settings, World
from navplugin.world.world import simulation_of


def muster(count: int, side: float = 10, radii: tuple[float, ...] = (0.4,)) -> tuple[World, list[Agent]]:
    """Return agents in a hall, with a door at (12, 1) to (12, 3) into a square bay."""
    layout = Layout()
    layout.add_room("hall", box(0, 0, 12, 12))
    layout.add_room("bay", box(12, 0, 12 + side, side))
    layout.add_door("door", (12, 1), (12, 3))
    world = World(layout)
    return world, [world.add_agent((1 + n % 6 * 1.5, 1 + n // 6 * 1.5), radii[n % len(radii)]) for n in range(count)]


def goals(world: World, agents: list[Agent]) -> list[tuple[float, float]]:
    world.step(1 / 30)
    return [simulation_of(world).registry.by_id[agent.id].goal[:2] for agent in agents]


def settle(world: World) -> None:
    for _ in range(400):
        if any(agent.order for agent in world.agents):
            world.step(0.25)


def test_a_group_settles_round_a_point() -> None:
    world, agents = muster(6)
    orders = world.send_group(iter(agents), (17, 5))
    assert orders == [agent.order for agent in agents]
    settle(world)
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert max(math.dist(agent.position, (17, 5, 0)) for agent in agents) < 2.5


@pytest.mark.parametrize("radii", [(0.4,), (0.25, 0.6)])
def test_a_group_spreads_over_a_room_clear_of_obstacles_and_the_door(radii: tuple[float, ...]) -> None:
    world, agents = muster(12, radii=radii)
    world.layout.add_obstacle("crate", box(16, 4, 18, 6))
    orders = world.send_group(agents, world.layout["bay"])
    places = goals(world, agents)
    assert min(math.dist(a, b) for a, b in itertools.combinations(places, 2)) > 1.5
    assert min(math.dist(each, (12, 2)) for each in places) > 1.6
    assert len({(x > 17, y > 5) for x, y in places}) == 4
    settle(world)
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert max(math.dist(agent.position[:2], place) for agent, place in zip(agents, places, strict=True)) < 0.3


def test_a_group_keeps_its_order_from_left_to_right() -> None:
    world, agents = muster(4)
    world.layout.add_room("gallery", box(0, 12, 12, 14))
    world.send_group(agents[::-1], "gallery")
    assert goals(world, agents) == sorted(goals(world, agents))


def test_nobody_is_sent_behind_a_barrier() -> None:
    world, agents = muster(8)
    world.layout.add_obstacle("barrier", box(16, -1, 16.2, 11))
    world.send_group(agents, "bay")
    assert max(x for x, _ in goals(world, agents)) < 16


def test_a_group_that_is_shut_out_waits_to_spread() -> None:
    world, agents = muster(4)
    world.layout["door"].close()
    orders = world.send_group(agents, "bay", patience=math.inf)
    world.step(0.25)
    world.layout["door"].open()
    assert len(set(goals(world, agents))) == 4
    settle(world)
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


def test_those_that_a_room_cannot_hold_gather_round_its_middle() -> None:
    world, agents = muster(24, side=4)
    world.send_group(agents, "bay")
    places = goals(world, agents)
    assert len(set(places)) >= 14
    assert max(places, key=places.count) == pytest.approx((14, 2), abs=0.2)


def test_a_room_with_no_floor_to_stand_on_is_unreachable() -> None:
    world, agents = muster(2)
    world.layout.add_obstacle("cargo", box(12, 0, 22, 10))
    orders = world.send_group(agents, "bay", patience=0)
    settle(world)
    assert {order.outcome for order in orders} == {Outcome.UNREACHABLE}


def test_the_same_group_gets_the_same_places() -> None:
    def places() -> list[tuple[float, float]]:
        world, agents = muster(9, radii=(0.3, 0.5))
        world.send_group(agents, "bay")
        return goals(world, agents)

    assert places() == places()


def test_bad_input_changes_nothing() -> None:
    (world, (agent, gone)), (other, (stranger,)) = muster(2), muster(1)
    gone.remove()
    order = agent.go_to((5, 5))
    for group in (agent, None, [agent, gone], [agent, stranger], [agent, agent], [agent, world.add_body((9, 9))]):
        with pytest.raises(NavError):
            world.send_group(group, "bay")
    for destination in ("nowhere", "door", world.layout["door"], other.layout["bay"], None, (1, math.nan)):
        with pytest.raises(NavError):
            world.send_group([agent], destination)
    for patience in (-1, np.array([1, 2])):
        with pytest.raises(NavError):
            world.send_group([agent], "bay", patience=patience)
    assert agent.order is order
    assert world.send_group([], "bay") == []


def test_places_move_with_a_room_that_moves_before_its_group_sets_out() -> None:
    world, agents = muster(4)
    agents[0].pause()
    world.send_group(agents, "bay")
    places = goals(world, agents[1:])
    world.layout.move("bay", (0, -0.5))
    agents[0].resume()
    (late,) = goals(world, agents[:1])
    other, twins = muster(4)
    other.send_group(twins, "bay")
    expected = goals(other, twins)
    assert places == expected[1:]
    assert late == pytest.approx((expected[0][0], expected[0][1] - 0.5))


def test_a_large_group_sets_out_over_several_ticks_even_if_it_is_sent_in_each() -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 40, 40))
    world = World(layout)
    agents = [world.add_agent((1 + n % 20, 1 + n // 20)) for n in range(200)]
    records, counts = [simulation_of(world).registry.by_id[agent.id] for agent in agents], []
    for _ in range(6):
        world.send_group(agents, "hall")
        world.step(1 / 30)
        counts.append(len({record.goal for record in records} - {None}))
    assert counts[0] < 100
    assert counts[-1] == 200


@pytest.mark.parametrize("ticks", range(5))
def test_a_group_that_is_saved_while_it_waits_for_places_carries_on_exactly(ticks: int) -> None:
    world = World(muster(0)[0].layout, Settings(lockstep=True))
    world.send_group([world.add_agent((1 + n, 5)) for n in range(5)], "bay")
    world.agents[0].remove()
    for _ in range(ticks):
        world.step(1 / 30)
    world.save(file := io.BytesIO())
    loaded = World.load(file.getvalue())
    for each in (world, loaded):
        settle(each)
    assert loaded.checksum() == world.checksum()
    assert min(agent.position[0] for agent in loaded.agents) > 12


def test_a_group_whose_room_is_removed_at_once_does_not_hang() -> None:
    world, agents = muster(2)
    orders = world.send_group(agents, "bay", patience=0)
    world.layout.remove("bay")
    settle(world)
    assert {order.outcome for order in orders} == {Outcome.UNREACHABLE}
