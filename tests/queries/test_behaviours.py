"""Standing orders, partial orders and pauses."""

import io
import math
import random

import numpy as np
import pytest
from decks import heard, run, two_decks
from promises import Watch
from ships import Ship, box

from navplugin import Activity, EventKind, Layout, NavError, Outcome, Settings, World
from navplugin.world.world import simulation_of

ENDINGS = (EventKind.ARRIVED, EventKind.UNREACHABLE, EventKind.BLOCKED, EventKind.LOST)


def hall(size=20, **settings):
    layout = Layout()
    layout.add_room("hall", box(0, 0, size, size))
    return World(layout, Settings(**settings))


def two_rooms():
    layout = Layout()
    layout.add_room("west", box(0, 0, 8, 6))
    layout.add_room("east", box(8, 0, 16, 6))
    return World(layout), layout.add_door("door", (8, 2), (8, 4))


def track(world, agent, seconds, each_step=lambda: None):
    points = []
    for _ in range(round(seconds * 30)):
        each_step()
        world.step(1 / 30)
        points.append(agent.position)
    return np.array(points)


def steps_of(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def reversals(points):
    """Count the times that a track doubles back, with or without a stop."""
    moves = np.diff(points, axis=0)
    moves = moves[np.linalg.norm(moves, axis=1) > 0.01]
    return int(((moves[1:] * moves[:-1]).sum(axis=1) < 0).sum())


def starts(points):
    is_moving = steps_of(points) > 1e-3
    return int((is_moving[1:] & ~is_moving[:-1]).sum() + is_moving[0])


@pytest.mark.parametrize(("back_and_forth", "posts"), [(False, [0, 1, 2, 0, 1, 2]), (True, [0, 1, 2, 1, 0, 1])])
def test_a_patrol_is_one_order_with_an_event_at_each_post(back_and_forth, posts):
    world, places = hall(), [(2, 2), (8, 2), (8, 8)]
    guard, endings, reached = world.add_agent((1, 1)), heard(world, *ENDINGS), []
    order = guard.patrol(places, back_and_forth=back_and_forth)
    world.on(EventKind.POST_REACHED, lambda event: reached.append((event.other, event.order, guard.position)))
    assert run(world, 30, lambda: len(reached) == 6)
    assert [number for number, _, _ in reached] == posts
    assert all(each is order and math.dist(at[:2], places[number]) < 0.11 for number, each, at in reached)
    assert (order.outcome, guard.order, endings) == (None, order, [])


def test_a_patrol_wakes_from_a_long_wait():
    world, times = hall(), []
    world.add_agent((2, 2)).patrol([(2, 2), (5, 2)], wait=20)
    world.on(EventKind.POST_REACHED, lambda _: times.append(world.time))
    run(world, 25)
    assert times[1] - times[0] == pytest.approx(21.2, abs=0.3)


def test_a_patrol_skips_a_shut_off_post_and_fails_with_none_left():
    world, door = two_rooms()
    door.close()
    reached = heard(world, EventKind.POST_REACHED)
    skipping = world.add_agent((1, 1)).patrol([(2, 1), "east", (6, 1)], patience=1)
    failing = world.add_agent((1, 5)).patrol([(2, 5), "east"], patience=1)
    run(world, 7)
    assert (skipping.outcome, failing.outcome) == (None, Outcome.UNREACHABLE)
    assert [event.other for event in reached if event.order is skipping][:3] == [0, 2, 0]


def test_a_post_off_the_floor_is_reported_and_skipped_until_floor_comes():
    world = hall()
    events = heard(world, EventKind.POST_REACHED, EventKind.POST_SKIPPED)
    world.add_agent((1, 1)).patrol([(2, 2), (40, 2), (6, 2)], patience=1)
    assert run(world, 10, lambda: len(events) == 3)
    assert [(each.kind.name, each.other) for each in events] == [
        ("POST_REACHED", 0),
        ("POST_SKIPPED", 1),
        ("POST_REACHED", 2),
    ]
    world.layout.add_corridor("pier", [(19, 2), (42, 2)])
    assert run(world, 30, lambda: len(events) == 5)
    assert (events[4].kind, events[4].other) == (EventKind.POST_REACHED, 1)


def test_a_far_door_does_not_change_a_patrol():
    def patrolled(toggles):
        world, door = two_rooms()
        guard = world.add_agent((1, 1))
        guard.patrol([(1, 1), (5, 1), (3, 5)], wait=(0, 0.5))
        return track(world, guard, 12, lambda: toggles and (door.close if door.is_open else door.open)())

    assert (patrolled(True) == patrolled(False)).all()


def test_a_patrol_crosses_links_and_survives_a_teleport():
    layout = two_decks()
    layout.add_link("lift", (5, 5, 0), (5, 5, 3), duration=1)
    world = World(layout)
    guard, reached = world.add_agent((1, 1)), heard(world, EventKind.POST_REACHED)
    guard.patrol([(2, 2, 0), (8, 8, 3)])
    assert run(world, 20, lambda: len(reached) == 3 and guard.crossing)
    guard.teleport((9, 1, 0))
    assert run(world, 20, lambda: len(reached) == 5)
    assert [event.other for event in reached] == [0, 1, 0, 1, 0]


def test_duties_and_pauses_move_with_their_room():
    world = hall(10)
    guard, rambler, coward, sleeper = (world.add_agent((x, 5)) for x in (1, 3, 5, 9))
    reached, orders = heard(world, EventKind.POST_REACHED), [guard.patrol([(1, 1), (1, 9)])]
    orders += [rambler.wander(within=2, wait=0), coward.flee((5, 1), distance=3)]
    errand = sleeper.go_to((9, 9))
    sleeper.pause()
    run(world, 1)
    world.layout.move("hall", (0, 50))
    coward.teleport((5, 52))
    sleeper.resume()
    run(world, 12)
    assert [order.outcome for order in orders] == [None] * 3
    assert len(reached) >= 4
    assert math.dist(rambler.position, (3, 55, 0)) < 2.5
    assert math.dist(coward.position, (5, 51, 0)) >= 3
    assert (errand.outcome, sleeper.position) == (Outcome.ARRIVED, pytest.approx((9, 59, 0)))


def test_a_place_to_flee_from_is_not_moved_by_an_earlier_move_of_its_room():
    world = hall()
    coward = world.add_agent((5, 5))
    world.layout.move("hall", (10, 0))
    coward.flee((16, 5), distance=4)
    run(world, 3)
    assert math.dist(coward.position, (16, 5, 0)) >= 4


def test_a_wanderer_covers_its_ground_and_no_more_and_repeats_by_seed():
    def wandered(seed):
        world = hall(seed=seed)
        agent = world.add_agent((10, 10))
        order, points = agent.wander(within=4, wait=0), track(world, agent, 40)
        assert order.outcome is None
        return points

    points = wandered(0)
    assert np.linalg.norm(points - (10, 10, 0), axis=1).max() <= 4.01
    assert (np.ptp(points[:, :2], axis=0) > 5).all()
    assert (points == wandered(0)).all()
    assert (points != wandered(1)).any()


def test_a_wanderer_keeps_to_its_room_and_off_costly_floor():
    world, _ = two_rooms()
    world.layout.add_area("fire", box(0, 0, 3, 6), cost=10)
    agent = world.add_agent((6, 3))
    agent.wander("west", wait=0)
    points = track(world, agent, 40)
    assert 2.8 < points[:, 0].min() < 4
    assert 7 < points[:, 0].max() < 8


def test_a_wanderer_carries_on_round_a_crate_that_lands_on_its_home():
    world = hall()
    agent = world.add_agent((10, 10))
    order = agent.wander(within=5, wait=0, patience=0.5)
    world.layout.add_obstacle("crate", box(7, 7, 13, 13))
    assert steps_of(track(world, agent, 10)).sum() > 15
    assert order.outcome is None


def test_a_wanderer_takes_no_link_that_it_cannot_come_back_by():
    layout = two_decks(4)
    layout.add_link("chute", (2, 2, 3), (2, 2, 0), two_way=False)
    world = World(layout)
    agent = world.add_agent((1, 1, 3))
    agent.wander(wait=0)
    assert track(world, agent, 20)[:, 2].min() == 3


def test_a_wanderer_that_is_shut_out_says_so():
    world, door = two_rooms()
    door.close()
    order = world.add_agent((1, 1)).wander("east", patience=0.5)
    assert run(world, 3, lambda: order.outcome is Outcome.UNREACHABLE)


@pytest.mark.parametrize("delay", [0, 0.5])
def test_a_chased_agent_runs_without_a_stop_and_rests_when_safe(delay):
    world = hall(80, search_delay=delay)
    runner, hunter = world.add_agent((25, 40)), world.add_agent((20, 40), speed=2.5, team="hunters")
    order = runner.flee(hunter, distance=10)
    hunter.chase(runner)
    points = track(world, runner, 6)
    assert (starts(points), reversals(points)) == (1, 0)
    assert math.dist(runner.position, hunter.position) > 5
    hunter.stop()
    run(world, 5)
    assert 10 <= math.dist(runner.position, hunter.position) < 15
    assert (steps_of(track(world, runner, 2)).sum(), order.outcome) == (0, None)


def test_fleeing_passes_a_dead_end_for_an_open_way(scene):
    _, (runner,) = scene("""
        ######.########################
        ######.########################
        ######.########################
        .t..A..........################
        ######.########################
        ######.########################
        ######.........................
    """)
    runner.flee(scene["t"], distance=9)
    scene.run(8)
    assert runner.position[1] > 6


def test_a_quicker_agent_keeps_ahead_round_a_ring_and_out_of_its_dead_end():
    corners = [(0, 0), (18, 0), (18, 16), (0, 16)]
    rooms = [*(box(x, y, x + 12, y + 10) for x, y in corners), box(34, 3, 38, 7)]
    lines = [[(12, 5), (18, 5)], [(24, 10), (24, 16)], [(12, 21), (18, 21)], [(6, 10), (6, 16)], [(30, 5), (34, 5)]]
    world = World(Ship(rooms, [(line, 2) for line in lines]).layout())
    runner, hunter = world.add_agent((21, 5)), world.add_agent((15, 5), speed=2.5, team="hunters")
    runner.flee(hunter, distance=8)
    hunter.chase(runner)
    assert not run(world, 25, lambda: math.dist(runner.position, hunter.position) < 4)


def test_the_cornered_stand_still_and_never_run_at_the_threat(scene):
    world, runners = scene("""
        ..............................A.B.
        .........................t....C.D.
    """)
    threat = world.add_body(scene["t"])
    orders = [runner.flee(threat) for runner in runners]
    scene.run(5)
    places = [runner.position for runner in runners]
    scene.run(3)
    assert places == [runner.position for runner in runners]
    assert min(x for x, _, _ in places) > 31
    assert [order.outcome for order in orders] == [None] * 4


def test_a_wavering_threat_does_not_make_it_dither(scene):
    world, (runner,) = scene(
        "\n".join(["." * 61, "." * 30 + "A" + "." * 30, *["#" * 29 + "..." + "#" * 29] * 4]), speed=1.5
    )
    threat = world.add_body((30.5, 4))
    runner.flee(threat)

    def waver():
        threat.position = (30.5 + math.sin(5 * world.time), 4)

    assert reversals(track(world, runner, 8, waver)) == 0
    assert abs(runner.position[0] - 30.5) > 8


def test_fleeing_several_ends_lost_with_the_last():
    world = hall(40)
    runner, threats = world.add_agent((20, 20)), [world.add_body((17, 20)), world.add_body((23, 20))]
    order = runner.flee(threats, distance=6)
    run(world, 5)
    assert min(math.dist(runner.position, each.position) for each in threats) >= 6
    threats[0].remove()
    run(world, 1)
    assert order.outcome is None
    threats[1].remove()
    assert order.outcome is Outcome.LOST


def test_a_shut_door_is_safety_and_a_lift_a_way_out():
    world, door = two_rooms()
    world.layout.add_room("loft", box(0, 0, 30, 6), z=3)
    world.layout.add_link("lift", (14, 3, 0), (14, 3, 3))
    door.close()
    runner = world.add_agent((10, 3))
    runner.flee((7, 3), distance=12)
    assert steps_of(track(world, runner, 2)).sum() == 0
    door.open()
    run(world, 8)
    assert runner.position[2] == 3


def test_a_follower_keeps_pace_and_ignores_fidgeting():
    world = hall(40)
    player, dog = world.add_body((5, 5)), world.add_agent((3, 5))
    order = dog.follow(player, distance=2)

    def stroll():
        player.position = (5 + 1.5 * world.time, 5)

    def fidget():
        player.position = (14 + 0.2 * math.sin(7 * world.time), 5)

    points = track(world, dog, 6, stroll)
    assert (starts(points), reversals(points)) == (1, 0)
    assert 30 * steps_of(points)[-60:] == pytest.approx(1.5, abs=0.05)
    run(world, 2)
    assert math.dist(dog.position, player.position) == pytest.approx(2, abs=0.05)
    assert steps_of(track(world, dog, 4, fidget)).sum() == 0
    player.remove()
    assert order.outcome is Outcome.LOST


@pytest.mark.parametrize(
    "give", [lambda other, player: other.flee(player), lambda other, player: (other.follow(player), other.pause())]
)
def test_a_follower_leaves_no_room_in_the_file_for_those_who_flee_or_are_paused(give):
    world = hall(40)
    player, dog, other = world.add_body((5, 5)), world.add_agent((3, 5)), world.add_agent((5, 7), moved_by_game=True)
    dog.follow(player, distance=2)
    give(other, player)

    def stroll():
        player.position, other.position = ((5 + 1.5 * world.time, y) for y in (5, 7))

    track(world, dog, 8, stroll)
    assert math.dist(dog.position, player.position) == pytest.approx(2 + 0.75 * 1.5, abs=0.2)


def test_several_follow_across_a_link_and_come_to_rest():
    layout = two_decks()
    layout.add_link("lift", (8, 8, 0), (8, 8, 3), duration=0.5)
    world = World(layout)
    leader, pack = world.add_agent((5, 5)), [world.add_agent((1, y)) for y in range(1, 6)]
    for each in pack:
        each.follow(leader)
    leader.go_to((2, 2, 3))
    run(world, 25)
    places = [each.position for each in pack]
    run(world, 2)
    assert places == [each.position for each in pack]
    assert all(z == 3 and 1.5 < math.dist((x, y), (2, 2)) < 3.5 for x, y, z in places)


def pack_in_a_bend(count, distance, seed, team):
    """Return a leader that has just stopped round the bend of a corridor, and those who follow it."""
    rng, world = random.Random(seed), hall(12, seed=seed)
    world.layout.add_corridor("bend", [(11, 6), (20, 6), (20, 50)], width=1.6)
    leader = world.add_agent((9, 6), team=team)
    pack = [world.add_agent(spot) for spot in rng.sample([(x, y) for x in range(1, 8) for y in range(1, 12)], count)]
    for each in pack:
        each.follow(leader, distance=distance)
    order = leader.go_to((20, 8.5))
    assert run(world, 30, lambda: order.outcome)
    return world, leader, pack


@pytest.mark.parametrize("team", ["default", "players"])
@pytest.mark.parametrize(("count", "distance", "seed"), [(8, 2, 0), (8, 2, 1), (8, 1, 1), (20, 2, 0)])
def test_a_pack_comes_to_rest_in_file_round_a_corner_and_all_set_off_again(count, distance, seed, team):
    world, leader, pack = pack_in_a_bend(count, distance, seed, team)
    run(world, 40)
    places = [each.position for each in world.agents]
    run(world, 5)
    assert places == [each.position for each in world.agents]
    assert math.dist(leader.position, (20, 8.5, 0)) < 2
    leader.go_to((20, 49))
    assert run(world, 90, lambda: min(each.position[1] for each in pack) > 15)


def test_a_file_of_followers_closes_up_when_those_in_front_are_removed():
    world, leader, pack = pack_in_a_bend(8, 2, 0, "players")
    run(world, 15)
    *others, last = sorted(pack, key=lambda each: world.walking_distance(each, leader))
    assert not world.can_see(last, leader)
    for each in others:
        each.remove()
    run(world, 5)
    assert math.dist(last.position, leader.position) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("is_moved_by_game", [False, True])
def test_a_follower_keeps_up_with_an_idle_team_mate_whose_position_is_set(is_moved_by_game):
    world = hall(40)
    player, dog = world.add_agent((5, 5), moved_by_game=is_moved_by_game), world.add_agent((3, 5))
    dog.follow(player, distance=2)

    def stroll():
        player.position = (5 + 1.5 * world.time, 5)

    assert starts(track(world, dog, 8, stroll)) == 1
    assert math.dist(dog.position, player.position) == pytest.approx(2 + 0.75 * 1.5, abs=0.2)


def test_a_follower_reports_each_time_that_it_catches_up():
    world = hall()
    player, dog, reached = world.add_body((10, 5)), world.add_agent((3, 5)), heard(world, EventKind.TARGET_REACHED)
    order = dog.follow(player)
    run(world, 8)
    player.position = (10, 15)
    run(world, 8)
    assert [(event.order, event.other) for event in reached] == [(order, player)] * 2


def test_a_follower_has_its_own_speed_back_for_its_next_order():
    world = hall()
    dog = world.add_agent((2, 5))
    dog.follow(world.add_body((4.5, 5)))
    run(world, 0.3)
    dog.go_to((2, 18))
    assert 30 * steps_of(track(world, dog, 1)).max() == pytest.approx(3)


def test_a_follower_does_not_trap_the_player(scene):
    world, (dog,) = scene("p.A...........")
    player = world.add_body(scene["p"])
    dog.follow(player)
    track(world, dog, 6, lambda: player.slide_to((player.position[0] + 2 / 30, 0.5)))
    assert player.position[0] > 8


@pytest.mark.parametrize("order", ["flee", "follow", "partial"])
def test_an_order_that_is_given_every_frame_still_gets_on(order):
    world = hall(search_delay=0.2)
    world.layout.add_obstacle("wall", box(12, 3, 13, 17))
    agent, other = world.add_agent((10, 10)), world.add_body((8, 10) if order == "flee" else (18, 10))
    give = {"flee": agent.flee, "follow": agent.follow, "partial": lambda _: agent.go_to((30, 10), partial=True)}[order]
    assert steps_of(track(world, agent, 3, lambda: give(other))).sum() > 7


def test_a_partial_order_waits_as_near_as_it_can_and_then_fails():
    world, door = two_rooms()
    door.close()
    agent = world.add_agent((1, 1))
    order = agent.go_to((12, 5), partial=True, patience=2)
    assert not run(world, 4, lambda: order.outcome)
    assert agent.position == pytest.approx((7.6, 5, 0), abs=0.02)
    assert run(world, 1.5, lambda: order.outcome is Outcome.UNREACHABLE)


@pytest.mark.parametrize("goal", [(12, 3), "east"])
def test_a_partial_order_follows_a_door_that_shuts_and_opens(goal):
    world, door = two_rooms()
    agent, endings = world.add_agent((1, 3)), heard(world, *ENDINGS)
    agent.go_to(goal, partial=True)
    run(world, 0.5)
    door.close()
    run(world, 5)
    assert agent.position[0] == pytest.approx(7.6, abs=0.02)
    door.open()
    run(world, 3)
    assert [event.kind for event in endings] == [EventKind.ARRIVED]
    assert agent.position == pytest.approx((12, 3, 0))


ORDERS = {
    "go_to": lambda agent, _: agent.go_to((18, 10), patience=1),
    "partial": lambda agent, _: agent.go_to((30, 10), patience=1, partial=True),
    "chase": lambda agent, other: agent.chase(other),
    "follow": lambda agent, other: agent.follow(other),
    "flee": lambda agent, _: agent.flee((1, 10)),
    "patrol": lambda agent, _: agent.patrol([(18, 10), (18, 18)], patience=1),
    "wander": lambda agent, _: agent.wander((16, 10), within=2, patience=1),
}


@pytest.mark.parametrize("name", ORDERS)
def test_an_order_says_which_call_gave_it_also_once_it_has_ended_or_been_saved(name):
    world, kind = hall(), name.replace("partial", "go_to")
    agent = world.add_agent((3, 10))
    order = ORDERS[name](agent, world.add_body((19, 12)))
    run(world, 0.5)
    world.save(file := io.BytesIO())
    agent.stop()
    assert order.kind == World.load(file.getvalue())[agent.id].order.kind == kind


@pytest.mark.parametrize("is_given_first", [True, False])
@pytest.mark.parametrize("give", ORDERS.values(), ids=ORDERS)
def test_a_paused_agent_stands_and_then_carries_on(give, is_given_first):
    world = hall()
    agent, other = world.add_agent((3, 10), acceleration=5), world.add_body((19, 12))
    if is_given_first:
        order = give(agent, other)
        run(world, 0.7)
    agent.pause()
    if not is_given_first:
        order = give(agent, other)
    place = agent.position
    run(world, 6)
    assert (agent.position, agent.order, agent.is_paused, agent.activity) == (place, order, True, Activity.PAUSED)
    agent.resume()
    run(world, 2)
    assert math.dist(agent.position, place) > 3
    assert (agent.order, agent.is_paused) == (order, False)


def test_one_that_is_paused_on_the_post_of_an_idler_stays_there(scene):
    world, (walker, idler) = scene("A.B.......")
    walker.go_to((6.5, 0.5))
    assert run(world, 5, lambda: walker.position[0] > 2.4)
    walker.pause()
    place = walker.position
    run(world, 3)
    assert walker.position == place
    walker.stop()
    walker.resume()
    run(world, 10)
    assert steps_of(track(world, idler, 3)).sum() == 0


@pytest.mark.parametrize("gap", [0, 0.3, 0.58])
def test_a_paused_agent_that_is_put_on_another_steps_off_and_leaves_it_be(scene, gap):
    world, (first, newcomer) = scene("....... .A...B. .......", radius=0.3)
    first.pause()
    newcomer.pause()
    world.step(0.1)
    place = first.position
    newcomer.teleport((place[0] + gap, place[1]))
    track(world, newcomer, 2)
    assert (first.position, newcomer.is_paused) == (place, True)
    assert 0.6 <= math.dist(newcomer.position, place) < 0.7
    assert steps_of(track(world, newcomer, 2)).sum() == 0


def test_team_mates_go_round_a_paused_agent_or_wait_for_it(scene):
    _, (first, second, walker) = scene("""
        C.A...
        ......
        ####.#
        ####B#
        ####c#
    """)
    first.pause()
    second.pause()
    order = walker.order
    scene.run(4)
    assert (first.position, second.position, order.outcome) == (scene["A"], scene["B"], None)
    assert walker.position[0] > 4
    second.resume()
    assert scene.run(20, lambda: order.outcome is Outcome.ARRIVED)


def test_a_queue_gives_up_on_a_paused_team_mate_on_its_link_as_on_a_stranger():
    def queue_behind(team, is_paused):
        layout = two_decks()
        layout.add_link("lift", (8, 5, 0), (8, 5, 3))
        world = World(layout)
        sleeper = world.add_agent((8, 5, 0), team=team)
        if is_paused:
            sleeper.pause()
        orders = [world.add_agent((2, y, 0)).go_to((2, 5, 3)) for y in range(2, 8)]
        assert run(world, 90, lambda: all(order.outcome is Outcome.BLOCKED for order in orders))
        return world.time

    assert queue_behind("default", True) < 1.5 * queue_behind("others", False)


def test_a_pause_stops_the_wait_at_a_post_and_lets_a_crossing_finish():
    layout = two_decks()
    layout.add_link("lift", (5, 5, 0), (5, 5, 3))
    world = World(layout)
    guard = world.add_agent((4, 5))
    guard.patrol([(4, 5, 0), (8, 8, 3)], wait=2)
    run(world, 1)
    guard.pause()
    run(world, 3)
    guard.resume()
    assert steps_of(track(world, guard, 0.9)).sum() == 0
    assert run(world, 2, lambda: guard.crossing)
    guard.pause()
    run(world, 5)
    assert guard.position == pytest.approx((5, 5, 3))
    guard.resume()
    assert run(world, 3, lambda: math.dist(guard.position, (8, 8, 3)) < 0.01)


@pytest.mark.parametrize("give", [lambda agent: agent.flee((4, 5)), lambda agent: agent.go_to((15, 5), partial=True)])
def test_one_that_is_moved_late_in_a_long_pause_sets_off_as_soon_as_it_is_resumed(give):
    world = hall()
    agent = world.add_agent((5, 5))
    give(agent)
    agent.pause()
    run(world, 10)
    agent.teleport((6, 5))
    agent.resume()
    assert steps_of(track(world, agent, 1)).sum() > 2


def test_the_patience_of_a_partial_order_starts_afresh_after_a_pause():
    world = hall()
    agent = world.add_agent((19.5, 5))
    order = agent.go_to((30, 5), partial=True, patience=3)
    run(world, 2.5)
    agent.pause()
    agent.resume()
    assert not run(world, 2.5, lambda: order.outcome)
    assert run(world, 1.5, lambda: order.outcome is Outcome.UNREACHABLE)


def test_duties_do_not_depend_on_the_frame_rate():
    def played(rate):
        world = hall()
        agents = [world.add_agent((2 + 2 * n, 5)) for n in range(4)]
        agents[0].patrol([(2, 2), (18, 18)], wait=(0, 1))
        agents[1].wander()
        agents[2].follow(agents[0])
        agents[3].flee(agents[0], distance=5)
        for _ in range(15 * rate):
            world.step(1 / rate)
        return np.array([each.position for each in agents])

    assert played(5) == pytest.approx(played(120), abs=1e-6)


def test_a_crowd_sets_off_over_several_ticks_and_nobody_is_left_out():
    world = hall(60)
    agents = [world.add_agent((5 + 3 * (n % 15), 5 + 3 * (n // 15))) for n in range(150)]
    places = [each.position for each in agents]
    for each in agents:
        each.wander(wait=0)
    world.step(1 / 30)
    assert 0 < world.stats.searches < 40
    for _ in range(45):
        world.step(1 / 30)
    assert all(each.position != place for each, place in zip(agents, places, strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_random_duties_keep_the_promises_and_leave_nothing_behind(scene, seed):
    drawing = "A..#....B. .C.#..#... ......#.D. ##.####... E..#...... .....#..F."
    world, _ = scene(drawing, settings=Settings(seed=seed, search_delay=0.2 * (seed % 2)), radius=0.3)
    watch, rng, orders, endings = Watch.of(scene), random.Random(seed), [], heard(world, *ENDINGS)
    door, tiles = (
        world.layout.add_door("door", (2, 3.5), (3, 3.5)),
        (np.argwhere(scene.walkable)[:, ::-1] + 0.5).tolist(),
    )

    def has_room(agent):
        """Tell whether it is clear of the door and of the others: if not, even a paused agent steps out."""
        gaps = [math.dist(agent.position, other.position) for other in world.agents if other is not agent]
        return agent.position[1] > 4 and min(gaps) >= 2 * agent.radius

    deeds = [
        lambda agent, _: agent.patrol(rng.sample(tiles, 3), wait=(0, 1), patience=1),
        lambda agent, _: agent.wander(within=5, wait=(0, 1), patience=1),
        lambda agent, others: agent.flee([*others, rng.choice(tiles)][: rng.randint(1, 3)], distance=4),
        lambda agent, others: agent.follow(others[0], distance=rng.uniform(0, 3)),
        lambda agent, others: agent.chase(others[0]),
        lambda agent, _: agent.go_to(rng.choice(tiles), partial=rng.random() < 0.5, patience=1),
        lambda agent, _: agent.pause(),
        lambda agent, _: agent.resume(),
        lambda agent, _: agent.teleport(rng.choice(tiles)),
        lambda agent, _: agent.remove() or world.add_agent(rng.choice(tiles), radius=0.3).stop(),
        lambda *_: door.close() if door.is_open else door.open(),
    ]
    for _ in range(100):
        agent, *others = rng.sample(world.agents, 3)
        orders.append(rng.choice(deeds)(agent, others))
        paused = {each: each.position for each in world.agents if each.is_paused and has_room(each)}
        watch.run(rng.uniform(0, 0.4))
        assert all(each.position == place for each, place in paused.items())
    records = simulation_of(world).registry.agents()
    for agent in world.agents:
        agent.remove()
    world.step(0.1)
    ended = [order for order in orders if order and order.outcome is not Outcome.CANCELLED]
    assert sorted(id(event.order) for event in endings) == sorted(map(id, ended))
    assert not simulation_of(world).orders.behaviours
    assert not any(each.chasers or each.pause for each in records)


@pytest.mark.parametrize(
    ("give", "message"),
    [
        (lambda agent: agent.patrol([(1, 1)]), "two or more"),
        (lambda agent: agent.patrol("hall"), "must be a list"),
        (lambda agent: agent.patrol([(1, 1), "nowhere"]), "nowhere"),
        (lambda agent: agent.patrol([(1, 1), (2, 2)], wait=(2, 1)), "wait"),
        (lambda agent: agent.wander(wait="long"), "wait"),
        (lambda agent: agent.wander(within=0), "within"),
        (lambda agent: agent.flee([]), "one or more"),
        (lambda agent: agent.flee(None), "threat"),
        (lambda agent: agent.flee(agent), "another agent"),
        (lambda agent: agent.flee((1, 1), distance=math.nan), "distance"),
        (lambda agent: agent.follow((1, 1)), "another agent"),
        (lambda agent: agent.follow(hall().add_body((1, 1))), "same world"),
    ],
)
def test_a_bad_order_leaves_the_old_one(give, message):
    agent = hall().add_agent((5, 5))
    order = agent.go_to((9, 9))
    with pytest.raises(NavError, match=message):
        give(agent)
    assert (agent.order, order.outcome) == (order, None)
