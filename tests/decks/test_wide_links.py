"""Links that take several agents at once."""

import itertools
import math

import pytest
from decks import run, settle
from hypothesis import given, settings
from hypothesis import strategies as st
from saving.busy import saved
from ships import box

from navplugin import Layout, NavError, Settings, World


def gorge(capacity, duration=4, rise=0, settings=None):
    layout = Layout()
    layout.add_room("near", box(0, 0, 12, 12))
    layout.add_room("far", box(20, 0, 32, 12), z=rise)
    layout.add_link("rope", (11, 6), (21, 6, rise), duration, capacity=capacity)
    return World(layout, settings)


def cross(world, count, *, is_back=False, **traits):
    for n in range(count):
        ends = [
            (2 + 1.5 * (n % 4) + 2 * is_back, 1 + 1.5 * (n // 4) + 6 * is_back),
            (24 + 1.5 * (n % 4), 1 + 1.5 * (n // 4) + 6 * is_back),
        ]
        world.add_agent(ends[is_back], **traits).go_to(ends[not is_back])


def riders_of(world):
    riders = [each for each in world.agents if each.crossing]
    assert len({each.crossing.end[0] > 16 for each in riders}) <= 1, "two meet on the link"
    for a, b in itertools.combinations(riders, 2):
        assert math.dist(a.position, b.position) > a.radius + b.radius - 0.01, "two overlap on the link"
    return riders


@pytest.mark.parametrize("seed", range(3))
def test_twelve_follow_each_other_over_and_never_overlap(seed):
    world = gorge(12, settings=Settings(seed=seed))
    cross(world, 12)
    orders = [each.order for each in world.agents]
    for _ in range(19 * 60):
        world.step(1 / 60)
        assert min(math.dist(a.position, b.position) for a, b in itertools.combinations(world.agents, 2)) > 0.79
    assert {each.outcome and each.outcome.value for each in orders} == {"arrived"}


@pytest.mark.parametrize("capacity", [0, -1, 1.5, True, "2", None, 10**9])
def test_a_bad_capacity_is_refused_and_changes_nothing(capacity):
    layout = Layout()
    with pytest.raises(NavError, match="capacity"):
        layout.add_link("rope", (0, 0), (5, 0), capacity=capacity)
    assert not list(layout)


def test_a_stream_one_way_does_not_keep_the_other_end_waiting():
    world = gorge(3)
    cross(world, 12), cross(world, 1, is_back=True)
    assert run(world, 30, lambda: not world.agents[-1].order)
    assert sum(each.position[0] < 12 for each in world.agents[:-1]) >= 3


def test_the_file_closes_up_while_the_far_end_is_shut_in():
    world = gorge(6)
    cross(world, 6)
    assert run(world, 5, lambda: riders_of(world))
    crowd = [world.add_body((20.4 + x, 3 + 0.8 * y), 0.55) for x in range(4) for y in range(9)]
    run(world, 10, lambda: riders_of(world) is None)
    assert len(riders_of(world)) == 6
    for body in crowd:
        body.remove()
    assert settle(world, 20) == ["arrived"] * 6


def test_a_game_saved_with_a_file_on_a_link_carries_on_alike():
    world = gorge(4, settings=Settings(lockstep=True))
    cross(world, 8)
    assert run(world, 10, lambda: len(riders_of(world)) == 4)
    twin = World.load(saved(world))
    run(world, 10), run(twin, 10)
    assert twin.checksum() == world.checksum()


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(1, 8), st.sampled_from([0, 0.5, 3]), st.sampled_from([0, 5]), st.integers(1, 8), st.integers(0, 6))
def test_riders_keep_to_the_capacity_and_to_one_way_and_all_get_over(capacity, duration, rise, there, back):
    world = gorge(capacity, duration, rise)
    cross(world, there, radius=0.5), cross(world, back, is_back=True, radius=0.3, team="crew")
    orders = [each.order for each in world.agents]
    run(world, 90, lambda: riders_of(world) is None or all(each.outcome for each in orders))
    assert {each.outcome and each.outcome.value for each in orders} == {"arrived"}
