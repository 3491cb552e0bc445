"""An infinite cost is a wall to whoever has it."""

import math
import random

import pytest
import shapely
from decks import run, settle
from hypothesis import given, settings
from hypothesis import strategies as st
from ships import box, duct_ship, turned

from navplugin import Layout, NavError, World
from navplugin.grid.live import PLAIN, LiveGrid, QueryFilter

FIRE = box(8, 3, 12, 7)


def hall(outline=FIRE, cost=math.inf):
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 10))
    layout.add_area("fire", outline, cost=cost)
    return layout


def distance(outline, point):
    return shapely.Polygon(outline).distance(shapely.Point(point[:2]))


def test_a_cost_can_forbid_an_area_or_allow_it():
    wall = box(8, -1, 12, 11)
    assert not World(hall(wall)).find_path((2, 5), (18, 5))
    assert World(hall(wall)).find_path((2, 5), (18, 5), costs={"fire": 5}).length == pytest.approx(16, abs=0.05)
    assert not World(hall(wall, 2)).find_path((2, 5), (18, 5), costs={"fire": math.inf})


@settings(max_examples=8)
@given(st.integers(0, 9999))
def test_nobody_is_crowded_or_pushed_on_to_forbidden_floor(seed):
    chance = random.Random(seed)
    fire = turned(box(-2.5, -2.5, 2.5, 2.5), chance.uniform(0, 90), shift=(10, 5))
    world = World(hall(fire, 1))
    agents = [world.add_agent((x, y), costs={"fire": math.inf}) for x in (1, 19) for y in range(2, 9)]
    for agent in agents:
        agent.go_to((20 - agent.position[0], agent.position[1]))
    for _ in range(12):
        x, y, _ = (pushed := chance.choice(agents)).position
        pushed.push((10 - x, 5 - y))
        assert not run(world, 0.5, lambda: min(distance(fire, each.position) for each in agents) < 0.399)
    assert set(settle(world, 30)) <= {"arrived"}


def test_picked_points_keep_off_it():
    world = World(hall())
    points = [world.random_point() for _ in range(200)] + [world.nearest_point((9, 5))]
    assert min(distance(FIRE, each) for each in points) > 0.399
    assert world.nearest_point((9, 5), costs={"fire": 1}) == pytest.approx((9, 5, 0))
    wanderer = world.add_agent((7, 5))
    wanderer.wander(wait=0)
    assert not run(world, 20, lambda: distance(FIRE, wanderer.position) < 0.399)


def test_it_stops_no_sight_noise_or_body():
    world = World(hall(box(8, -1, 12, 11)))
    assert world.can_see((10, 5), (18, 5))
    assert world.noise((2, 5), 32).loudness_at((18, 5)) == pytest.approx(0.5, abs=0.05)
    assert world.add_body((2, 5)).slide_to((10, 5)) == pytest.approx((10, 5, 0))


def test_one_that_is_caught_walks_out_round_the_corners_and_carries_on():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 6, 6))
    layout.add_corridor("bend", [(5, 3), (16, 3), (16, 8), (9, 8)], width=1.5)
    floor = shapely.union(
        shapely.box(0, 0, 6, 6), shapely.LineString([(5, 3), (16, 3), (16, 8), (9, 8)]).buffer(0.75, join_style="mitre")
    )
    world = World(layout)
    agent = world.add_agent((10, 8))
    order = agent.go_to((1, 1))
    world.step(0.1)
    layout.add_area("fire", box(6, 0, 20, 10), cost=math.inf)
    assert not run(world, 12, lambda: floor.boundary.distance(shapely.Point(agent.position[:2])) < 0.399)
    assert order.outcome.value == "arrived"


def test_one_that_is_caught_does_not_get_out_under_a_low_door():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 12, 4))
    layout.add_room("hole", box(12, 0, 16, 4))
    layout.add_door("flap", (12, 1), (12, 3), height=0.5)
    world = World(layout)
    agent = world.add_agent((11, 2))
    layout.add_area("fire", box(4, -1, 12, 5), cost=math.inf)
    run(world, 5)
    assert agent.position[0] < 3.61


def test_it_follows_a_ramp_and_spares_the_deck_above():
    layout = duct_ship()
    layout.add_corridor("ramp", [(3, 15, 0), (3, 27, 4), (3, 30, 4)])
    layout.add_room("loft", box(0, 29, 6, 35), z=4)
    layout.add_room("gallery", box(0, 0, 20, 10), z=4)
    layout.add_area("fire", box(0, 4, 6, 25), cost=math.inf)
    world = World(layout)
    assert world.find_path((3, 2, 4), (3, 8, 4)).length == pytest.approx(6)
    assert world.find_path((3, 32, 4), (3, 18, 1), partial=True).points[-1][1] == pytest.approx(25.4, abs=0.2)


@given(st.integers(0, 9999))
def test_after_any_edits_a_filter_has_the_floor_that_it_would_have_afresh(seed):
    chance, grid = random.Random(seed), LiveGrid(layout := duct_ship(height=1))
    filters = [PLAIN, QueryFilter(height=0.5), QueryFilter(costs=(("0", math.inf), ("1", 1.0)), height=3.0)]
    for _ in range(10):
        name, outline = (
            str(chance.randrange(5)),
            turned(box(0, 0, 5, 3), chance.uniform(0, 90), shift=(chance.uniform(0, 30), 5)),
        )
        if name in layout:
            layout.remove(name) if chance.random() < 0.6 else layout.move(name, (9, 1))
        elif name in "01":
            layout.add_area(name, outline, chance.choice([2, math.inf]))
        elif name == "2":
            layout.add_obstacle(name, outline, z=0.7)
        else:
            layout.add_room(name, outline, chance.choice([0, 2.5]), height=chance.choice([None, 1]))
        grid.view(chance.choice(filters))
    for each in filters:
        assert grid.view(each).snapshot.surfaces() == LiveGrid(layout).view(each).snapshot.surfaces()


def test_a_filter_that_changes_nothing_shares_the_plain_grid():
    grid = LiveGrid(duct_ship(height=2.5))
    assert grid.view(QueryFilter(height=0.5, max_slope=10)) is grid.view()


@pytest.mark.parametrize("cost", [-math.inf, math.nan, "inf"])
def test_other_costs_that_are_no_number_are_refused(cost):
    with pytest.raises(NavError, match="cost"):
        hall(cost=cost)


def test_one_that_is_caught_with_no_way_out_stays_until_there_is_one():
    layout = duct_ship()
    layout.add_door("hatch", (8, 13), (8, 15)).close()
    world = World(layout)
    agent = world.add_agent((3, 8), radius=0.8)
    layout.add_area("fire", box(-1, -1, 7.5, 17), cost=math.inf)
    agent.go_to((18, 8), patience=1)
    assert (settle(world, 3), agent.position, agent.activity.value) == (["unreachable"], (3, 8, 0), "stuck")
    layout["hatch"].open()
    assert run(world, 5, lambda: agent.position[0] > 8.29)
