"""Links whose far end has no room."""

import math

import pytest
from decks import heard, run, settle
from saving.busy import saved
from ships import box

from navplugin import EventKind, Layout, Settings, World

END = (20.6, 5, 0)


def closet(**options):
    """A slow link leads to a room that holds one."""
    layout = Layout()
    layout.add_room("hall", box(0, 0, 10, 10))
    layout.add_room("closet", box(20, 4.4, 21.2, 5.6))
    layout.add_link("vent", (8, 5), END, 3, **options)
    return World(layout, Settings(lockstep=True))


def under_way(world, count=1):
    agents = [world.add_agent((6 - n, 5)) for n in range(count)]
    orders = [each.go_to(END) for each in agents]
    assert run(world, 4, lambda: agents[0].crossing)
    return agents, orders


@pytest.mark.parametrize(("capacity", "count"), [(1, 1), (1, 3), (3, 3)])
def test_riders_turn_back_from_a_far_end_that_stays_full(capacity, count):
    world = closet(capacity=capacity)
    events = heard(world, EventKind.LINK_ENTERED, EventKind.LINK_LEFT)
    agents, orders = under_way(world, count)
    player = world.add_body(END)
    assert not run(world, 40, lambda: any(math.dist(each.position, END) < 0.79 for each in agents))
    assert {(order.outcome.value, order.blocker) for order in orders} == {("blocked", player)}
    assert all(each.room.name == "hall" and not each.crossing for each in agents)
    kinds = [event.kind.name for event in events if event.agent is agents[0]]
    assert kinds == ["LINK_ENTERED", "LINK_LEFT"] * 2


def test_nobody_sets_off_for_a_far_end_that_is_full():
    world = closet()
    entered, _ = heard(world, EventKind.LINK_ENTERED), world.add_body(END)
    world.add_agent((6, 5)).go_to(END)
    assert (settle(world, 15), entered) == (["blocked"], [])


def test_one_who_fills_the_far_end_gets_out_by_the_same_link():
    world = closet()
    under_way(world)
    world.add_agent(END, team="crew").go_to((2, 2))
    assert settle(world, 40) == ["arrived"] * 2


def test_a_rider_waits_inside_a_one_way_link_but_no_order_hangs():
    world = closet(two_way=False)
    (rider, _), orders = under_way(world, 2)
    player = world.add_body(END)
    assert settle(world, 40) == ["blocked"] * 2
    assert (orders[0].blocker, rider.crossing.progress < 1) == (player, True)
    player.remove()
    assert run(world, 2, lambda: not rider.crossing)
    assert rider.room.name == "closet"


def test_a_rider_with_both_ends_full_comes_out_at_the_first_to_clear():
    world = closet()
    (rider,), (order,) = under_way(world)
    far = world.add_body(END)
    run(world, 2)
    world.add_body((8, 5), radius=2.9)
    assert not run(world, 45, lambda: not rider.crossing)
    assert order.outcome.value == "blocked"
    far.remove()
    assert run(world, 15, lambda: not rider.crossing)
    assert rider.room.name == "closet"


@pytest.mark.parametrize("seconds", [11, 13])
def test_a_game_that_is_saved_as_a_rider_turns_back_carries_on_alike(seconds):
    world = closet(capacity=2)
    under_way(world, 2)
    world.add_body(END)
    run(world, seconds)
    twin = World.load(saved(world))
    assert settle(world, 30) == settle(twin, 30) == ["blocked"] * 2
    assert twin.checksum() == world.checksum()
