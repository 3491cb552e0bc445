"""Followers, formations and fugitives."""

import math

import numpy as np
import pytest
from hunts import LIVELY, hall, reached, surges, walk
from promises import Watch, apart, outline, walls_round

from navplugin import Activity, Layout, NavError, Outcome, World

WEDGE = [(-1.5, -1.5), (1.5, -1.5), (-3, -3), (3, -3)]


def place_of(position, heading, offset):
    place = complex(*position[:2]) + complex(*offset) * np.exp(1j * math.radians(heading))
    return place.real, place.imag


@pytest.mark.parametrize("traits", [{}, LIVELY], ids=["unlimited", "lively"])
def test_a_formation_turns_with_its_leader_and_rests_facing_its_way(traits):
    watch = hall()
    leader = watch.world.add_agent((-10, 0), speed=2)
    troop = [watch.world.add_agent((-14, 2 * n - 3), speed=4, **traits) for n in range(4)]
    for each, offset in zip(troop, WEDGE, strict=True):
        each.follow(leader, offset=offset)
    for goal, heading in (((5, 0), -90), ((3, 15), 0), ((3, -3), 180)):
        leader.go_to(goal)
        assert watch.run(10, lambda goal=goal: apart(leader.position, goal) < 2)
        for each, offset in zip(troop, WEDGE, strict=True):
            assert apart(each.position, place_of(leader.position, heading, offset)) < 0.3
    watch.run(4)
    watch.all_stand_still(2)
    assert all(abs(each.heading) > 178 and each.activity is Activity.AT_TARGET for each in troop)


def test_a_place_beside_a_body_is_in_the_frame_of_its_course():
    watch = hall()
    player, page = watch.add_body((0, 0)), watch.world.add_agent((-3, 0), speed=4)
    page.follow(player, offset=(2, 0))
    walk(watch, player, (1.5, 0), 6)
    assert np.subtract(page.position, player.position) == pytest.approx((0, -2, 0), abs=0.2)


def test_a_formation_goes_down_a_corridor_in_file(scene):
    room, passage = "." * 10 + "#" * 12 + "." * 16, "." * 38
    world, _ = scene("\n".join([room] * 4 + [passage] + [room] * 4))
    watch, leader = Watch.of(scene), world.add_agent((5, 4.5), speed=2)
    troop = [world.add_agent((1, 1.5 + 2 * n), speed=3.5) for n in range(4)]
    for each, offset in zip(troop, WEDGE, strict=True):
        each.follow(leader, offset=offset)
    order = leader.go_to((35, 4.5))
    assert watch.run(16, lambda: order.outcome)
    watch.run(3)
    for each, offset in zip(troop, WEDGE, strict=True):
        assert apart(each.position, place_of(leader.position, -90, offset)) < 0.2


@pytest.mark.parametrize("team", ["default", "players", None])
def test_followers_back_out_of_a_dead_end_before_their_leader(scene, team):
    world, troop = scene(".....############ .ABC............. .....############", speed=3.5)
    watch = Watch.of(scene)
    leader = world.add_agent((16, 1.5), speed=2, team=team) if team else watch.add_body((16, 1.5))
    for each in troop:
        each.follow(leader)
    watch.run(10)
    assert leader.position == (16, 1.5, 0)
    if team:
        order = leader.go_to((4, 1.5))
        assert watch.run(7.5, lambda: order.outcome is Outcome.ARRIVED)  # alone, it takes 6 seconds
    else:
        assert walk(watch, leader, (-2, 0), 7.5, lambda: leader.position[0] < 4)


def test_a_follower_steps_out_of_its_leaders_way():
    watch = hall()
    player, dog = watch.add_body((0, 0)), watch.world.add_agent((2, 0))
    dog.follow(player)
    watch.run(1)
    walk(watch, player, (2, 0), 4)
    assert player.position == pytest.approx((8, 0, 0), abs=0.05)
    assert dog.position[0] < 6.5


def test_a_follower_that_is_told_the_same_every_frame_reports_once():
    watch = hall()
    player, dog, events = watch.add_body((0, 0)), watch.world.add_agent((5, 0)), reached(watch.world)
    watch.run(4, lambda: dog.follow(player) is None)
    assert len(events) == 1


@pytest.mark.parametrize("traits", [{}, LIVELY], ids=["unlimited", "lively"])
@pytest.mark.parametrize(("pace", "distance"), [(0.8, 8), (1.8, 8), (2.5, 6)])
def test_a_fugitive_holds_its_distance_at_a_steady_pace(pace, distance, traits):
    watch = hall(60)
    threat, runner = watch.add_body((-55, 0)), watch.world.add_agent((-55 + distance, 0), speed=3.2, **traits)
    runner.flee(threat, distance=distance)
    walk(watch, threat, (pace, 0), 5)
    watch.tracks.clear()
    walk(watch, threat, (pace, 0), 10)
    assert surges(watch.speeds(runner), 3.2) == 0
    assert distance <= apart(runner.position, threat.position) < 1.4 * distance


@pytest.mark.parametrize(
    "offset",
    [(1,), (1, 2, 3), 2, "ab", (math.nan, 1), (1, math.inf), (None, 2), (0, 0), (0.5, 0.5), (1e300, 0)],
    ids=str,
)
def test_a_bad_offset_changes_nothing(offset):
    world = hall().world
    leader, agent = world.add_agent((0, 0)), world.add_agent((5, 5))
    order = agent.go_to((9, 9))
    with pytest.raises(NavError, match="offset"):
        agent.follow(leader, offset=offset)
    assert (agent.order, order.outcome) == (order, None)


@pytest.mark.parametrize("count", [3, 8])
def test_followers_all_get_to_a_leader_that_stands(count):
    watch = hall()
    leader, events = watch.add_body((10, 0)), reached(watch.world)
    crew = [watch.world.add_agent((-8, 1.2 * n - 5)) for n in range(count)]
    for each in crew:
        each.follow(leader)
    watch.run(25)
    watch.all_stand_still(2)
    assert sorted(each.agent.id for each in events) == [each.id for each in crew]


def test_a_formation_rests_though_its_leader_faces_it():
    watch = hall()
    leader, page = watch.world.add_agent((0, 0)), watch.world.add_agent((-5, 0), speed=4)
    page.follow(leader, offset=(0, -2))
    leader.face(page)
    watch.run(10)
    watch.all_stand_still(2)
    assert page.activity is Activity.AT_TARGET


def test_a_quarry_does_not_stop_for_the_hunters_at_its_heels():
    watch = hall()
    quarry, speeds = watch.world.add_agent((-22, 0), speed=2.5, team="crew"), []
    quarry.go_to((28, 0))
    for n in range(4):
        watch.world.add_agent((-28, 1.2 * n - 2), speed=4, acceleration=4, turn_rate=180).chase(quarry)
    watch.run(1)
    watch.run(17, lambda: speeds.append(quarry.current_speed))
    assert min(speeds) > 2


def test_a_resting_fugitive_is_eased_along_a_corridor_and_stays_there():
    layout = Layout(cell_size=0.25)
    layout.add_room("corridor", outline(-2, -0.6, 30, 0.6))
    watch = Watch(World(layout), walls_round(-2, -0.6, 30, 0.6))
    safe, runner, along = watch.world.add_agent((5, 0)), watch.world.add_agent((2, 0)), []
    safe.flee((0, 0), distance=3)
    runner.flee((0, 0), distance=9)
    watch.run(10, lambda: along.append(safe.position[0]))
    watch.all_stand_still(2)
    assert 9 < runner.position[0] < along[-1]
    assert along[-1] == pytest.approx(max(along), abs=0.05)
