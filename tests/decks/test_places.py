"""Rooms by name, room events, each agent's own costs, and keeping to one deck."""

import math
import random

import pytest
import shapely
from decks import heard, run, settle, two_decks
from hypothesis import given
from hypothesis import strategies as st
from ships import box, turned

from navplugin import EventKind, Layout, NavError, World
from navplugin.world.world import simulation_of


def ship() -> Layout:
    layout = Layout()
    layout.add_room("bridge", box(0, 0, 8, 8))
    layout.add_room("galley", [(14, 0), (24, 0), (24, 10), (21, 10), (21, 3), (17, 3), (17, 10), (14, 10)])
    layout.connect("spine", "bridge", "galley")
    return layout


def test_orders_and_queries_take_a_room_or_its_name() -> None:
    world = World(ship())
    agent, galley = world.add_agent("bridge"), world.layout["galley"]
    assert agent.position == (4, 4, 0)
    assert world.layout.room_at(world.find_path("bridge", galley).points[-1]) is galley
    agent.go_to("galley")
    assert settle(world, 9) == ["arrived"]
    assert agent.room is galley
    agent.teleport("bridge")
    assert agent.room.name == "bridge"


@pytest.mark.parametrize("fence", [box(2, 2, 6, 6), box(2, -1, 2.5, 9), box(5, -1, 5.5, 9)])
def test_a_room_is_reached_though_its_middle_is_covered_or_fenced_off(fence: list[tuple[float, float]]) -> None:
    world = World(ship())
    world.layout.add_obstacle("fence", fence)
    agent = world.add_agent("galley")
    agent.go_to("bridge")
    assert settle(world, 12) == ["arrived"]
    assert agent.room.name == world.layout.room_at(world.find_path("galley", "bridge").points[-1]).name == "bridge"


def test_a_sealed_room_is_unreachable() -> None:
    world = World(ship())
    world.layout.remove("spine")
    world.add_agent("bridge").go_to("galley")
    assert settle(world, 6) == ["unreachable"]
    assert world.find_path("bridge", "galley") is None


@pytest.mark.parametrize(("name", "cause"), [("gally", "did you mean 'galley'"), ("spine", "corridor .spine. is none")])
def test_a_name_that_is_no_room_is_refused_and_the_order_stands(name: str, cause: str) -> None:
    agent = World(ship()).add_agent("bridge")
    order = agent.go_to((1, 1))
    with pytest.raises(NavError, match=cause):
        agent.go_to(name)
    assert agent.order is order


def test_agents_report_the_rooms_that_they_leave_and_enter() -> None:
    layout = ship()
    layout.add_room("loft", box(0, 0, 30, 10), z=3)
    world = World(layout)
    agent, events = world.add_agent("bridge"), heard(world, EventKind.ROOM_ENTERED, EventKind.ROOM_LEFT)
    agent.go_to("galley")
    settle(world, 9)
    agent.teleport("loft")
    run(world, 0.1)
    assert [(event.kind.name[5:], event.other.name) for event in events] == [
        ("LEFT", "bridge"),
        ("ENTERED", "galley"),
        ("LEFT", "galley"),
        ("ENTERED", "loft"),
    ]


@given(seed=st.integers(0, 10**6))
def test_events_agree_with_the_room_at_every_step(seed: int) -> None:
    rng, world = random.Random(seed), World(ship())
    agent, inside = world.add_agent("bridge", speed=rng.choice([3, 30])), [world.layout["bridge"]]
    world.on(EventKind.ROOM_ENTERED, lambda event: inside.append(event.other))
    world.on(EventKind.ROOM_LEFT, lambda event: inside.remove(event.other))
    for _ in range(3):
        agent.go_to(rng.choice(["bridge", "galley", (23, 9)]))
        assert not run(world, rng.uniform(0, 4), lambda: inside != [agent.room] * (agent.room is not None))
        world.layout.move(list(world.layout), (rng.uniform(-1, 1), 0), turn=rng.uniform(-9, 9))
        world.step(0)


@given(seed=st.integers(0, 10**6))
def test_connect_joins_any_two_rooms_and_opens_no_third(seed: int) -> None:
    rng, layout = random.Random(seed), Layout()
    plots = rng.sample([(x, y) for x in (0, 18, 36) for y in (0, 18)], 3)
    for name, plot, z in zip("abc", plots, (0, rng.choice([0, 0, 3]), 0), strict=True):
        layout.add_room(
            name, turned(box(-3, -3, rng.uniform(1, 4), 3), rng.choice([0, rng.uniform(0, 90)]), 1, plot), z
        )
    layout.connect("way", "a", "b", width=rng.uniform(1.4, 2.5))
    world = World(layout)
    assert world.find_path("a", "b")
    assert world.find_path("a", "c") is None


@pytest.mark.parametrize("outline", [box(8, 2, 14, 9), box(11, 5, 17, 14)], ids=["touching", "offset"])
def test_connect_runs_straight_between_walls_that_face_each_other(outline: list[tuple[float, float]]) -> None:
    layout = Layout()
    first, second = layout.add_room("a", box(0, 0, 8, 8)), layout.add_room("b", outline)
    start, end = layout.connect("way", first, second).points
    assert start[1] == pytest.approx(end[1])
    assert World(layout).find_path("a", "b")


@pytest.mark.parametrize(
    ("second", "third"),
    [(box(12, 12, 14, 18), [(13.8, 6.2), (20, 6), (15, 0)]), (box(20, 6, 26, 8), box(10, 7.98, 16, 14))],
    ids=["with the corner of a bend", "along its side"],
)
def test_connect_cuts_no_sliver_from_a_third_room(
    second: list[tuple[float, float]], third: list[tuple[float, float]]
) -> None:
    layout = Layout()
    for name, outline in (("a", box(0, 6, 8, 8)), ("b", second), ("c", third)):
        layout.add_room(name, outline)
    way = layout.connect("way", "a", "b")
    floor = shapely.LineString([each[:2] for each in way.points]).buffer(1, cap_style="flat", join_style="mitre")
    assert floor.intersection(shapely.Polygon(third)).area == 0
    assert World(layout).find_path("a", "b")
    assert World(layout).find_path("a", "c", radius=0.1) is None


def test_connect_names_the_room_that_was_probably_meant() -> None:
    with pytest.raises(NavError, match=r"corridor 'duct' leads to 'gally', but no room .*did you mean 'galley'"):
        ship().connect("duct", "bridge", "gally")


def burning_hold() -> World:
    layout = Layout()
    layout.add_room("hold", box(0, 0, 20, 12))
    layout.add_area("fire", box(8, 0, 12, 9), cost=10)
    layout.add_area("light", box(0, 10, 20, 12), cost=1)
    return World(layout)


def test_an_area_costs_each_agent_its_own_price() -> None:
    world = burning_hold()
    plain, fireproof = world.add_agent((2, 2)), world.add_agent((2, 3), costs={"fire": 1})
    plain.go_to((18, 2))
    fireproof.go_to((18, 3))
    run(world, 0.1)
    assert fireproof.route.length <= 16 < 20 < plain.route.length
    shy = world.find_path((2, 11), (18, 11), costs={"light": 5})
    assert shy.points[:, 1].min() < 10
    assert world.find_path((2, 11), (18, 11)).length == 16


def test_costs_can_change_under_way_any_number_of_times() -> None:
    world = burning_hold()
    agent, other = world.add_agent((2, 2)), world.add_agent((2, 5), costs={"fire": 1})
    agent.go_to((18, 2))
    for cost in range(60, 0, -1):
        agent.costs = {"fire": cost}
    other.go_to((18, 5))
    run(world, 0.1)
    assert max(agent.route.length, other.route.length) < 16
    assert len(simulation_of(world).registry.filters) < 30


def test_own_costs_hold_for_an_area_that_comes_later_or_moves() -> None:
    world = burning_hold()
    assert world.find_path((2, 2), (2, 9), costs={"gas": 20}).length == 7
    gas = world.layout.add_area("gas", box(0, 5, 4, 6), cost=1)
    assert world.find_path((2, 2), (2, 9), costs={"gas": 20}).length > 8
    world.layout.move(gas, (14, 0))
    assert world.find_path((2, 2), (2, 9), costs={"gas": 20}).length == 7


def test_an_agent_turns_aside_from_a_fire_that_breaks_out_on_its_route() -> None:
    world = burning_hold()
    world.layout.remove("fire")
    agent = world.add_agent((2, 2))
    agent.go_to((18, 2))
    run(world, 0.5)
    world.layout.add_area("fire", box(8, 0, 12, 9), cost=10)
    assert not run(world, 9, lambda: 8.3 < agent.position[0] < 11.7 and agent.position[1] < 8.7)


@pytest.mark.parametrize("costs", [{"fire": 0.5}, {"fire": "high"}, {3: 2}, ["fire"], 0])
def test_bad_costs_are_refused(costs: object) -> None:
    with pytest.raises(NavError, match="cost"):
        burning_hold().add_agent((2, 2), costs=costs)


def test_a_goal_whose_deck_is_removed_is_not_met_on_the_deck_below() -> None:
    world = World(two_decks())
    world.layout.add_link("lift", (5, 5, 0), (5, 5, 3))
    world.add_agent((1, 1)).go_to((9, 9, 3))
    run(world, 0.5)
    world.layout.remove("upper")
    assert settle(world, 12) == ["unreachable"]


def test_a_goal_slightly_in_a_wall_of_the_upper_deck_stays_on_it() -> None:
    layout = Layout()
    layout.add_room("hangar", box(0, 0, 20, 20))
    layout.add_room("gallery", box(0, 0, 10, 10), z=3)
    world = World(layout)
    assert world.find_path((1, 1, 3), (10.3, 5, 3)).points[-1] == pytest.approx((9.6, 5, 3), abs=0.05)
    agent = world.add_agent((10.3, 5, 3))
    agent.go_to((5, 10.3, 3))
    assert settle(world, 5) == ["arrived"]
    assert math.dist(agent.position, (5, 9.6, 3)) < 0.05


def test_a_point_without_z_is_on_whatever_floor_is_there() -> None:
    layout = Layout()
    layout.add_room("hangar", box(0, 0, 20, 20), z=-3)
    layout.add_room("gallery", box(0, 0, 10, 10))
    layout.add_link("ladder", (1, 1, 0), (1, 1, -3))
    world = World(layout)
    assert world.find_path((5, 5), (10.3, 5)).points[[0, -1], 2].tolist() == [0, -3]
    assert world.find_path((10.3, 5), (15, 5)).points[0].tolist() == [10.3, 5, -3]
    assert world.add_agent((10.3, 5)).position == (10.3, 5, -3)


def test_an_order_to_an_area_follows_it() -> None:
    world = burning_hold()
    pad, agent = world.layout.add_area("pad", box(5, 5, 7, 7), cost=1), world.add_agent((1, 1))
    agent.go_to(pad)
    run(world, 0.5)
    world.layout.move(pad, (-4, 2))
    assert settle(world, 4) == ["arrived"]
    assert agent.position == pytest.approx((2, 8, 0))


@pytest.mark.parametrize("degrees", [0, 5, 40])
def test_connect_joins_stacked_rooms_or_says_that_it_cannot(degrees: float) -> None:
    layout = Layout()
    layout.add_room("a", box(-4, -4, 4, 4))
    layout.add_room("b", turned(box(-4, -4, 4, 4), degrees), z=3)
    try:
        layout.connect("stairs", "a", "b")
    except NavError:
        assert list(layout) == ["a", "b"]
    else:
        assert World(layout).find_path("a", "b")
