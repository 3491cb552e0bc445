"""The way that agents face."""

import io
import math

import pytest
from hunts import LIVELY, flicks, hall, off_by, walk
from promises import STEP, outline

from navplugin import Activity, NavError, Outcome, World


@pytest.mark.parametrize("traits", [{}, LIVELY, {"turn_rate": 90}], ids=str)
def test_an_agent_faces_what_it_is_told_to_and_walks_as_fast(traits):
    watch = hall()
    player, guard = watch.add_body((0, 8)), watch.world.add_agent((-6, 0), **traits)
    guard.face(player)
    watch.run(1)
    order = guard.go_to((6, 0))
    assert not watch.run(4.5, lambda: off_by(guard, player.position) > 3)
    assert order.outcome is Outcome.ARRIVED
    guard.face(None)
    guard.go_to((6, -6))
    watch.run(3)
    assert abs(guard.heading) == pytest.approx(180, abs=5)


@pytest.mark.parametrize("is_point", [False, True])
def test_one_that_has_long_stood_still_turns_to_it(is_point):
    watch = hall()
    player, guard = watch.add_body((0, 8)), watch.world.add_agent((0, 0))
    guard.face(None if is_point else player)
    watch.run(10)
    walk(watch, player, (4, -4), 2)
    if is_point:
        guard.face((8, 0))
    watch.run(0.5)
    assert (guard.heading, guard.position) == (pytest.approx(-90, abs=1), (0, 0, 0))


def test_a_faced_body_that_is_removed_is_forgotten():
    watch = hall()
    player, guard = watch.world.add_body((0, 8)), watch.world.add_agent((0, 0))
    guard.face(player)
    order = guard.go_to((9, 0))
    player.remove()
    watch.world.add_body((0, -8))  # which takes its row
    watch.run(1)
    assert (guard.heading, order.outcome) == (pytest.approx(-90), None)


def test_a_faced_point_moves_with_its_floor():
    world = hall(10).world
    guard = world.add_agent((0, 0))
    guard.face((0, 5))
    world.layout.move("hall", (4, 0))
    world.step(1)
    assert guard.heading == pytest.approx(0)


def test_a_heading_is_set_at_once_and_a_paused_agent_does_not_turn():
    watch = hall()
    guard = watch.world.add_agent((0, 0), turn_rate=10)
    guard.heading = 450
    assert guard.heading == pytest.approx(90)
    guard.face((5, 0))
    guard.pause()
    watch.run(1)
    assert guard.heading == pytest.approx(90)


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("goal", [(0, 0), (0, 3)])
@pytest.mark.parametrize("turn_rate", [None, 30])
def test_an_order_with_a_heading_arrives_once_it_has_turned(turn_rate, goal, partial):
    watch = hall()
    guard, seen = watch.world.add_agent((0, 0), turn_rate=turn_rate), set()
    order = guard.go_to(goal, heading=170, patience=1, partial=partial)
    watch.run(0.1)
    guard.pause()
    guard.resume()
    assert watch.run(9, lambda: order.outcome or seen.add(guard.activity))
    assert (order.outcome, guard.heading) == (Outcome.ARRIVED, pytest.approx(170, abs=0.01))
    assert turn_rate is None or Activity.TURNING in seen
    guard.go_to((25, goal[1]))
    watch.all_arrive(20)
    assert guard.heading == pytest.approx(-90, abs=10)


def test_headings_do_not_twitch_in_a_crowd():
    watch, headings = hall(), []
    for n in range(24):
        x, y = 8 * math.cos(n * math.pi / 12), 8 * math.sin(n * math.pi / 12)
        watch.world.add_agent((x, y)).go_to((-x, -y))
    watch.run(12, lambda: headings.append([each.heading for each in watch.world.agents]))
    times = [n * STEP for n in range(len(headings))]
    assert sum(flicks(times, each) for each in zip(*headings, strict=True)) <= 24


@pytest.mark.parametrize(
    "deed",
    [
        lambda agent: agent.face(agent),
        lambda agent: agent.face(3),
        lambda agent: agent.face("nowhere"),
        lambda agent: agent.face((math.nan, 0)),
        lambda agent: agent.face(hall().add_body((0, 0))),
        lambda agent: setattr(agent, "heading", math.inf),
        lambda agent: setattr(agent, "heading", "north"),
        lambda agent: agent.go_to((1, 1), heading=math.nan),
        lambda agent: agent.go_to((1, 1), heading=(0, 1), partial=True),
        lambda agent: agent.chase(None, flank="yes"),
        lambda agent: agent.chase((1, 1)),
    ],
)
def test_a_bad_target_or_heading_changes_nothing(deed):
    world = hall().world
    agent = world.add_agent((5, 5))
    agent.face(world.add_body((0, 0)))
    agent.go_to((9, 9), heading=10)
    world.save(before := io.BytesIO())
    with pytest.raises(NavError):
        deed(agent)
    world.save(after := io.BytesIO())
    assert after.getvalue() == before.getvalue()


def test_a_place_may_be_faced():
    world = hall().world
    world.layout.add_area("altar", outline(4, -1, 6, 1))
    agent = world.add_agent((0, 0))
    agent.face("altar")
    world.step(0.25)
    world.save(file := io.BytesIO())
    world = World.load(file.getvalue())
    for _ in range(4):
        world.step(0.25)
    assert world[agent.id].heading == pytest.approx(-90, abs=1)
