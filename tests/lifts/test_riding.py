"""Agents that plan through lifts."""

import math

import pytest
from decks import heard
from decks import run as run_anywhere
from decks import settle as settle_anywhere
from hypothesis import given, settings
from hypothesis import strategies as st
from lifts.shafts import RISE, run, send, settle, tower
from ships import box

from navplugin import Activity, EventKind, Layout, Settings, World


def test_a_plain_order_calls_the_cabin_boards_rides_and_leaves():
    layout, lift = tower()
    world = World(layout)
    events = heard(world, EventKind.LIFT_LEFT, EventKind.LIFT_ARRIVED, EventKind.LINK_ENTERED, EventKind.LINK_LEFT)
    (agent,) = send(world, 1, 1, 0)
    assert run(world, 3, lambda: (agent.activity, agent.waiting_for) == (Activity.QUEUING, lift))
    assert settle(world, 15) == {"arrived"}
    told = ["LIFT_LEFT", "LIFT_ARRIVED", "LINK_ENTERED", "LIFT_LEFT", "LIFT_ARRIVED", "LINK_LEFT"]
    assert [each.kind.name for each in events] == told
    assert (events[0].agent, events[0].other, events[2].agent, events[2].other.kind) == (None, lift, agent, "lift")


@pytest.mark.parametrize(
    ("speed", "stop", "is_taken"), [(4, 0, True), (0.2, 0, False), (0.5, 0, True), (0.5, 1, False)]
)
def test_the_ride_and_the_wait_for_it_are_weighed_against_the_stairs(speed, stop, is_taken):
    layout, lift = tower(speed=speed)
    layout.add_corridor(
        "stairs", [(1, 1, 0), (-12, 1, 0), (-12, 3, 0), (-12, 7, RISE), (-12, 9, RISE), (1, 9, RISE)], 1.5
    )
    world = World(layout)
    lift.call(stop)
    run_anywhere(world, 9 * stop)
    assert bool(world.find_path((10, 5, 0), (10, 5, RISE)).links) == is_taken


@pytest.mark.parametrize("who", [{"radius": 1.3}, {"keys": []}])
def test_one_that_is_too_big_or_has_no_key_plans_without_it(who):
    world = World(tower(side=2.4, keys=["pass"])[0])
    assert world.find_path("deck 0", "deck 1", keys=["pass"])
    assert world.find_path("deck 0", "deck 1", **({"keys": ["pass"]} | who)) is None


def test_as_many_ride_as_fit_and_the_rest_are_fetched():
    world = World(tower(side=2)[0])
    agents, loads = send(world, 10, 0, 1), []
    world.on(EventKind.LIFT_LEFT, lambda _: loads.append(sum(bool(each.crossing) for each in agents)))
    assert settle(world, 60) == {"arrived"}
    assert loads == [4, 0, 4, 0, 2]


def test_those_aboard_get_out_before_others_get_in():
    world = World(tower()[0])
    up, down = send(world, 6, 0, 1), send(world, 6, 1, 0, team="crew")

    def aboard(agents):
        return any(each.position[0] > 12 for each in agents)

    assert not run(world, 25, lambda: aboard(up) and aboard(down))
    assert [each.room.name for each in (*up, *down)] == ["deck 1"] * 6 + ["deck 0"] * 6


def test_strangers_who_ride_on_step_out_for_one_who_is_behind_them():
    world = World(tower(3, side=2)[0])
    send(world, 1, 0, 1)[0].teleport((13.5, 4.5, 0))
    for y in (4, 5, 6):
        world.add_agent((8, y, 0), team="crew").go_to((2, y, 2 * RISE))
    assert settle(world, 25) == {"arrived"}


def test_a_stop_that_full_cabins_pass_is_served_in_the_end():
    world = World(tower(3, side=1.2)[0])
    for first, last in ((0, 2), (2, 0)):
        send(world, 3, first, last)
    (middle,) = send(world, 1, 1, 2)
    order = middle.order
    world.on(EventKind.ARRIVED, lambda e: e.agent.go_to((3, e.agent.position[1], 2 * RISE - e.agent.position[2])))
    assert run(world, 70, lambda: order.outcome)
    assert order.outcome.value == "arrived"


@pytest.mark.parametrize("team", ["default", "crew"])
@pytest.mark.parametrize(("side", "idler_deck"), [(4, 1), (1.2, 0)])
def test_an_idler_rides_along_unless_its_room_is_needed(team, side, idler_deck):
    world = World(tower(side=side)[0])
    idler = world.add_agent((12.6, 5, 0), team=team)
    send(world, 1, 0, 1)
    assert settle(world, 25) == {"arrived"}
    assert idler.position[2] == idler_deck * RISE


def test_an_idler_in_the_doorway_is_sent_out_of_it():
    layout, lift = tower()
    world = World(layout)
    world.add_agent((12, 5, 0), team="crew")
    run(world, 4)
    lift.call(1)
    assert run(world, 5, lambda: lift.offset == (0, 0, RISE))


@pytest.mark.parametrize("is_body", [True, False])
def test_the_cabin_waits_for_whoever_cannot_be_moved_from_its_doorway(is_body):
    layout, lift = tower()
    world = World(layout)
    blocker = world.add_body((12, 3.6, 0)) if is_body else world.add_agent((12, 3.6, 0))
    is_body or blocker.pause()
    orders = [each.order for each in (*send(world, 1, 0, 1), *send(world, 1, 1, 0))]
    assert settle(world, 20) == {"blocked"}
    assert ([each.blocker for each in orders], lift.offset) == ([blocker] * 2, (0, 0, 0))


def test_the_stairs_are_taken_while_somebody_holds_the_cabin():
    layout, _ = tower()
    layout.add_link("ladder", (1, 1, 0), (1, 1, RISE), duration=9)
    world = World(layout)
    world.add_body((12, 3.6, 0))
    send(world, 2, 1, 0)
    assert settle(world, 45) == {"arrived"}


def test_an_order_ends_if_a_shut_door_keeps_its_agent_from_a_busy_lift():
    layout, lift = tower()
    layout.add_door("gate", (12, 3, 0), (12, 7, 0)).close()
    world = World(layout)
    world.on(EventKind.LIFT_ARRIVED, lambda _: lift.call(1 - lift.stop))
    lift.call(1)
    send(world, 1, 0, 1)
    assert settle(world, 6) == {"unreachable"}


@pytest.mark.parametrize("change", ["remove", "teleport", "redirect", "pause", "stop", "grow"])
def test_whatever_becomes_of_one_rider_the_others_arrive(change):
    world = World(tower(speed=1)[0])
    rider, *others = send(world, 4, 0, 1)
    assert run(world, 10, lambda: rider.position[2] > 1)
    acts = {
        "teleport": lambda: rider.teleport((2, 2, 0)),
        "redirect": lambda: rider.go_to((2, 2, 0), patience=1),
        "grow": lambda: setattr(rider, "radius", 0.9),
    }
    (acts.get(change) or getattr(rider, change))()
    if change == "pause":
        assert run(world, 15, lambda: not any(each.order for each in others))
        rider.resume()
    assert settle(world, 40) == {"arrived"}


@pytest.mark.parametrize("seconds", [0.5, 2.5, 5])
def test_no_order_hangs_when_the_lift_is_removed(seconds):
    world = World(tower(3, speed=1)[0])
    send(world, 2, 0, 2), send(world, 2, 1, 0)
    run(world, seconds)
    world.layout.remove("lift")
    assert settle(world, 30) == {"unreachable"}


def test_a_disabled_lift_ends_its_trip_and_then_stays():
    layout, lift = tower(3)
    world = World(layout)
    far, near = send(world, 2, 0, 1)
    far.go_to((2, 2, 2 * RISE), patience=30)
    assert run(world, 10, lambda: lift.is_moving)
    lift.disable()
    lift.call(0)
    run(world, 10)
    assert (lift.offset[2], near.order, far.activity) == (RISE, None, Activity.NO_ROUTE)
    lift.enable()
    assert settle(world, 20) == {"arrived"}


def test_a_goal_in_the_cabin_goes_with_it():
    layout, lift = tower()
    world = World(layout)
    agent = world.add_agent((12.6, 3.6, 0), speed=1)
    agent.go_to((15, 6, 0))
    run(world, 0.2)
    lift.call(1)
    assert settle(world, 10) == {"arrived"}
    assert agent.position == pytest.approx((15, 6, RISE))


def test_a_rider_that_cannot_see_the_landing_from_its_corner_still_gets_out():
    layout, _ = tower()
    layout.add_obstacle("post", box(11, 4.4, 11.4, 4.7), z=RISE)
    world = World(layout)
    world.add_agent((12.5, 3.5, 0), radius=0.3).go_to((10, 9, RISE))
    assert settle(world, 15) == {"arrived"}


def test_a_pack_follows_its_prey_up_and_down():
    world = World(tower()[0])
    (prey,) = send(world, 1, 0, 1, team="crew", speed=4)
    pack = [world.add_agent((1, 2 + n, 0), speed=2) for n in range(3)]
    for each in pack:
        each.chase(prey)
    for deck in (1, 0):
        prey.go_to((3, 5, deck * RISE), patience=30)
        assert run(world, 60, lambda: not prey.order and all(math.dist(a.position, prey.position) < 2 for a in pack))
        assert prey.position[2] == deck * RISE


def test_a_ferry_goes_round_a_bend_and_opens_on_the_side_that_has_floor():
    layout = Layout()
    layout.add_room("near", box(0, 0, 8, 6))
    layout.add_room("far", box(16, 15, 26, 21))
    ferry = layout.add_lift("ferry", box(8, 1, 12, 5), [(0, 0, 0), (10, 0, 0), (10, 10, 0)], speed=5, wait=0)
    world = World(layout)
    world.add_agent((2, 2)).go_to("far"), world.add_agent("far").go_to("near")
    assert not run_anywhere(world, 25, lambda: ferry.offset[0] < 10 and ferry.offset[1] > 0)
    assert [each.room.name for each in world.agents] == ["far", "near"]


def test_nobody_walks_under_a_platform_that_has_left_the_middle_of_a_hall():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 10))
    layout.add_room("gallery", box(0, 7, 20, 10), z=RISE)
    lift = layout.add_lift("platform", box(8, 3, 12, 7), [(0, 0, 0), (0, 0, RISE)])
    world = World(layout)
    assert world.find_path((2, 5, 0), (18, 5, 0)).length < 17
    world.add_agent((2, 2, 0)).go_to((2, 8, RISE))
    assert settle_anywhere(world, 20) == ["arrived"]
    assert lift.stop == 1
    assert math.dist(world.nearest_point((10, 5, 0)), (10, 5, 0)) > 2.39


@settings(max_examples=settings().max_examples // 2)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 3), st.sampled_from([0.3, 0.4, 0.6]), st.sampled_from("ab")),
        min_size=1,
        max_size=14,
    ),
    st.sampled_from([1.6, 2.5, 4]),
    st.sampled_from([0, 1]),
    st.sampled_from([0, 0.5]),
)
def test_any_crowd_gets_between_any_decks_safely(trips, side, wait, delay):
    world = World(tower(4, side, wait=wait)[0], Settings(search_delay=delay))
    for n, (first, last, radius, team) in enumerate(trips):
        x, y = 1 + 2.5 * (n // 5), 1 + 2 * (n % 5)
        world.add_agent((x + 1, y, first * RISE), radius, team=team).go_to((x, y, last * RISE))
    assert settle(world, 240) == {"arrived"}


def test_one_that_leaves_the_queue_at_a_link_for_a_lift_far_off_walks_there():
    layout, lift = tower()
    layout.add_room("hall", box(-40, 0, 0, 10))
    layout.add_corridor("way", [(-1, 5), (1, 5)], 3)
    layout.add_room("pit", box(-40, 0, -30, 10), z=-RISE)
    layout.add_link("ladder", (-36, 5, 0), (-36, 5, -RISE), 10)
    world = World(layout)
    first, second = world.add_agent((-35, 5)), world.add_agent((-33, 5))
    first.go_to((-32, 2, -RISE))
    second.go_to((-32, 8, -RISE))
    run(world, 2)
    assert first.crossing and not second.crossing
    second.go_to((4, 5, RISE))
    assert not run(world, 6, lambda: second.waiting_for is lift)
    assert second.position[0] > -20


def test_one_that_steps_aside_far_from_its_lift_does_not_call_the_cabin_and_wait():
    layout, lift = tower()
    layout.add_room("hall", box(-60, 0, 0, 10), z=RISE)
    layout.add_door("hatch", (0, 4, RISE), (0, 6, RISE))
    world = World(layout)
    walker = world.add_agent((-55, 5, RISE), speed=0.1)
    walker.go_to((2, 5, 0))
    world.add_agent((-55, 5.9, RISE))
    run_anywhere(world, 0.2)
    layout.add_obstacle("crate", box(-58, 5.7, -52, 10), z=RISE)  # on the other, whose way out is past the walker
    run_anywhere(world, 10)
    assert lift.offset == (0, 0, 0) and walker.activity is Activity.MOVING
