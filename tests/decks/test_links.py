"""Vents, ladders, lifts and drops."""

import itertools
import math
import random

import numpy as np
import pytest
from decks import STEP, heard, run, settle, two_decks
from hypothesis import given
from hypothesis import strategies as st
from ships import box, serpentine

from navplugin import Agent, EventKind, Layout, Link, NavError, Settings, World

LOW, HIGH = (1, 1, 0), (9, 9, 3)


def lift_world(duration: float = 1, delay: float = 0, **options: object) -> tuple[World, Link, Agent]:
    layout = two_decks()
    lift = layout.add_link("lift", (5, 5, 0), (5, 5, 3), duration, **options)
    world = World(layout, Settings(search_delay=delay))
    return world, lift, world.add_agent(LOW)


def board(world: World, agent: Agent) -> None:
    agent.go_to(HIGH)
    assert run(world, 6, lambda: agent.crossing and agent.crossing.progress > 0.3)


def test_a_path_has_both_ends_of_a_link_and_names_it() -> None:
    world, lift, _ = lift_world()
    path = world.find_path(LOW, HIGH)
    assert path.points.tolist() == [[*LOW], [5, 5, 0], [5, 5, 3], [*HIGH]]
    assert (path.links, path.length) == ((lift,), pytest.approx(3 + 8 * math.sqrt(2)))


def test_a_drop_leads_one_way() -> None:
    world, _, _ = lift_world(two_way=False)
    assert world.find_path(LOW, HIGH)
    assert world.find_path(HIGH, LOW) is None


@pytest.mark.parametrize(("duration", "speed", "is_taken"), [(2, 3, True), (7, 3, False), (7, 1, True)])
def test_a_vent_is_taken_only_if_it_is_quicker(duration: float, speed: float, is_taken: bool) -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 30, 6))
    layout.add_link("vent", (1, 3), (25, 3), duration)
    assert bool(World(layout).find_path((3, 3), (24, 3), speed=speed).links) == is_taken


@given(seed=st.integers(0, 10**6))
def test_the_way_found_is_the_quickest_of_all_ways_by_links(seed: int) -> None:
    rng, walkable = random.Random(seed), serpentine(15)
    tiles, bare, layout = (
        np.argwhere(walkable)[:, ::-1] + 0.5,
        World(Layout.from_array(walkable)),
        Layout.from_array(walkable),
    )
    spots = [tuple(tiles[index]) for index in rng.sample(range(len(tiles)), 10)]
    least = np.array([[bare.find_path(a, b).length for b in spots] for a in spots])
    for first in range(2, 10, 2):
        link = layout.add_link(f"vent {first}", *spots[first : first + 2], rng.uniform(0, 4), rng.random() < 0.5)
        for a, b in [(first, first + 1), (first + 1, first)][: 1 + link.two_way]:
            least[a, b] = min(least[a, b], 3 * link.duration)
    for middle in range(10):
        least = np.minimum(least, least[:, middle, None] + least[middle])
    path = World(layout).find_path(*spots[:2])
    cost = path.length + sum(3 * link.duration - math.dist(link.start, link.end) for link in path.links)
    assert cost == pytest.approx(least[0, 1], rel=0.04, abs=1)


@pytest.mark.parametrize("duration", [0, 0.5, 8])
@pytest.mark.parametrize("delay", [0, 1])
def test_a_crossing_takes_its_duration_and_the_agent_walks_straight_on(duration: float, delay: float) -> None:
    world, lift, agent = lift_world(duration, delay)
    times, order = [], agent.go_to(HIGH)
    for kind in (EventKind.LINK_ENTERED, EventKind.LINK_LEFT):
        world.on(kind, lambda event: times.append((world.time, event.other.link)))
    assert run(world, delay + duration + 4.4, lambda: order.outcome)
    assert agent.position == pytest.approx(HIGH)
    assert [link for _, link in times] == [lift, lift]
    assert times[1][0] - times[0][0] == pytest.approx(duration, abs=2 * STEP)
    assert world.stats.searches == 1


def test_progress_tells_where_a_rider_is() -> None:
    world, _, agent = lift_world(2)
    board(world, agent)
    while crossing := agent.crossing:
        assert agent.position[2] == pytest.approx(3 * crossing.progress)
        assert agent.route.points[-1] == pytest.approx(HIGH)
        world.step(0.013)


def test_a_keyed_link_admits_only_holders() -> None:
    world, _, agent = lift_world(keys=["crew"])
    world.add_agent((1, 3), keys=["crew"]).go_to((9, 7, 3))
    agent.go_to(HIGH)
    assert settle(world, 8) == ["unreachable", "arrived"]
    assert world.find_path(LOW, HIGH) is None
    assert world.find_path(LOW, HIGH, keys="crew")


def test_an_agent_waits_for_a_link_that_is_off_and_takes_it_once_it_is_on() -> None:
    world, lift, agent = lift_world()
    order = agent.go_to(HIGH)
    run(world, 0.5)
    lift.disable()
    assert not run(world, 4, lambda: agent.crossing or order.outcome)
    lift.enable()
    assert settle(world, 5) == ["arrived"]


@pytest.mark.parametrize("edit", ["disable", "remove", "move"])
def test_an_agent_changes_links_when_its_own_is_taken_away(edit: str) -> None:
    world, lift, agent = lift_world()
    ladder, entered = world.layout.add_link("ladder", (1, 9, 0), (1, 9, 3), 1), heard(world, EventKind.LINK_ENTERED)
    agent.go_to(HIGH)
    run(world, 0.5)
    {"disable": lift.disable, "remove": lambda: world.layout.remove(lift)}.get(
        edit, lambda: world.layout.move(lift, (40, 0))
    )()
    assert settle(world, 10) == ["arrived"]
    assert [event.other.link for event in entered] == [ladder]


def test_a_crate_beyond_the_link_is_planned_round_before_the_agent_gets_there() -> None:
    world, _, agent = lift_world()
    agent.go_to(HIGH)
    run(world, 0.3)
    straight = agent.route.length
    world.layout.add_obstacle("crate", box(6, 6, 8, 8), z=3)
    run(world, 0.1)
    assert agent.route.length > straight + 0.5
    assert settle(world, 8) == ["arrived"]


@pytest.mark.parametrize("delay", [0, 2])
def test_a_rider_finishes_its_crossing_whatever_it_is_told(delay: float) -> None:
    world, lift, agent = lift_world(delay=delay)
    board(world, agent)
    agent.go_to((1, 9))
    world.layout.remove(lift)
    assert settle(world, 10) == ["arrived"]
    assert agent.position == pytest.approx((1, 9, 3))


def test_a_rider_that_is_stopped_stands_at_the_far_end() -> None:
    world, _, agent = lift_world()
    board(world, agent)
    agent.stop()
    run(world, 3)
    assert agent.position == pytest.approx((5, 5, 3))


@pytest.mark.parametrize("how", ["teleport", "remove"])
def test_a_rider_that_is_taken_off_frees_the_link(how: str) -> None:
    world, _, agent = lift_world(duration=30)
    left = heard(world, EventKind.LINK_LEFT)
    agent.go_to(HIGH)
    assert run(world, 4, lambda: agent.crossing)
    agent.teleport((8, 8, 3)) if how == "teleport" else agent.remove()
    other = world.add_agent((5, 3))
    other.go_to(HIGH)
    assert run(world, 2, lambda: other.crossing)
    assert [event.agent for event in left] == [agent]


def test_an_order_that_is_repeated_every_frame_still_gets_across() -> None:
    world, _, agent = lift_world(delay=0.3)
    assert run(world, 6, lambda: agent.go_to(HIGH) and math.dist(agent.position, HIGH) < 0.1)


def test_a_chaser_follows_its_target_from_deck_to_deck() -> None:
    world, _, agent = lift_world()
    player, reached = world.add_body(HIGH), heard(world, EventKind.TARGET_REACHED)
    agent.chase(player)
    assert run(world, 6, lambda: reached)
    player.position = (9, 1, 0)
    assert run(world, 6, lambda: len(reached) == 2)
    assert agent.position[2] == 0


@pytest.mark.parametrize("duration", [1, 4])
def test_a_rider_comes_out_beside_a_body_that_stands_on_the_far_end(duration: float) -> None:
    world, _, agent = lift_world(duration)
    player = world.add_body((5, 5, 3))
    order = agent.go_to(HIGH)

    def touches() -> bool:
        return not agent.crossing and math.dist(agent.position, player.position) < 0.79

    assert run(world, 10, lambda: touches() or order.outcome)
    assert order.outcome.value == "arrived"


def test_a_body_that_fills_the_far_end_blocks_the_link_and_is_named() -> None:
    layout = Layout()
    layout.add_room("hold", box(0, 0, 10, 10))
    layout.add_room("closet", box(4.4, 4.4, 5.6, 5.6), z=3)
    layout.add_link("lift", (5, 5, 0), (5, 5, 3), 1)
    world = World(layout)
    player, order = world.add_body((5, 5, 3)), world.add_agent(LOW).go_to("closet")
    assert settle(world, 12) == ["blocked"]
    assert order.blocker is player


@pytest.mark.parametrize("z", [0, 3], ids=["near end", "far end"])
def test_an_idler_on_the_link_steps_aside_and_goes_back(z: float) -> None:
    world, _, agent = lift_world()
    idler = world.add_agent((5, 5, z))
    agent.go_to(HIGH)
    assert settle(world, 8) == ["arrived"]
    assert run(world, 3, lambda: math.dist(idler.position, (5, 5, z)) < 0.05)


def test_a_slow_queue_uses_up_no_patience_and_those_in_it_stand_still() -> None:
    world, _, _ = lift_world(duration=7)
    for y in (3, 5, 7):
        world.add_agent((1, y))
    for agent in world.agents:
        agent.go_to((9, agent.position[1], 3), patience=2)
    run(world, 3)
    before = [agent.position for agent in world.agents if not agent.crossing]
    run(world, 2)
    assert [agent.position for agent in world.agents if not agent.crossing] == before
    assert settle(world, 32) == ["arrived"] * 4


def test_the_boss_goes_up_first() -> None:
    world, _, first = lift_world(duration=2)
    rest = [world.add_agent((5 + 2 * math.cos(a), 5 + 2 * math.sin(a))) for a in (0, 1, 2)]
    boss, entered = world.add_agent((9, 1), priority=1), heard(world, EventKind.LINK_ENTERED)
    world.send_group([first, *rest, boss], "upper")
    assert settle(world, 25) == ["arrived"] * 5
    assert boss in [event.agent for event in entered[:2]]


def test_a_long_queue_spills_over_to_another_link() -> None:
    world, _, _ = lift_world(duration=3)
    world.layout.add_link("ladder", (9, 1, 0), (9, 1, 3), 3)
    for x, y in itertools.product((2, 3), (3, 4, 5, 6)):
        world.add_agent((x, y))
    entered = heard(world, EventKind.LINK_ENTERED)
    for agent in world.agents:
        agent.go_to((agent.position[0] + 1, agent.position[1] + 2, 3))
    assert settle(world, 27) == ["arrived"] * 9
    assert {event.other.link.name for event in entered} == {"lift", "ladder"}


@pytest.mark.parametrize("seed", range(3))
def test_both_ways_by_a_ladder_at_the_end_of_narrow_corridors(seed: int) -> None:
    layout = two_decks(6)
    for z in (0, 3):
        layout.add_corridor(f"shaft {z}", [(5, 3, z), (13, 3, z)], width=1.3)
    layout.add_link("ladder", (12.3, 3, 0), (12.3, 3, 3), 1)
    world = World(layout, Settings(seed=seed))
    for y, z in itertools.product((1, 3, 5), (0, 3)):
        world.add_agent((1, y, z)).go_to((2, y, 3 - z))
    assert settle(world, 60) == ["arrived"] * 6


@given(seed=st.integers(0, 10**6))
def test_crowds_get_home_over_three_decks_while_links_flap(seed: int) -> None:
    rng, layout = random.Random(seed), two_decks(12)
    layout.add_room("top", box(0, 0, 12, 12), z=6)
    spots = rng.sample([(x, y) for x in range(1, 12, 2) for y in range(1, 12, 2)], 24)
    links = [
        layout.add_link(f"link {z} {n}", (*spots.pop(), z), (*spots.pop(), z + 3), rng.choice([0, 1, 3]))
        for z in (0, 3)
        for n in range(rng.randint(1, 2))
    ]
    world = World(layout, Settings(seed=seed, search_delay=rng.choice([0, 0.4])))
    for _ in range(rng.randint(1, 8)):
        agent = world.add_agent((*spots.pop(), rng.choice([0, 3, 6])), rng.choice([0.25, 0.45]), rng.choice([2, 4]))
        agent.go_to((*spots.pop(), rng.choice([0, 3, 6])))
    orders = [agent.order for agent in world.agents]
    for link in rng.choices(links, k=3):
        link.disable()
        run(world, rng.uniform(0, 1))
        link.enable()
        run(world, rng.uniform(0.6, 2))
    settle(world, 70)
    assert {order.outcome and order.outcome.value for order in orders} == {"arrived"}


def test_a_link_whose_deck_is_gone_does_not_end_on_another() -> None:
    world, _, _ = lift_world()
    world.layout.add_room("island", box(20, 0, 30, 10))
    world.layout.add_link("vent", (25, 5, 0), (2, 2, 3), 1)
    world.layout.remove("upper")
    assert world.find_path((25, 2), LOW) is None


def test_a_link_without_z_stands_on_the_floor_nearest_zero() -> None:
    layout = Layout()
    layout.add_room("attic", box(0, 0, 9, 9), z=7)
    assert layout.add_link("vent", (1, 1), (8, 8)).end == (8, 8, 7)


@pytest.mark.parametrize(
    ("cause", "options"),
    [
        ("length", {"end": (1, 1)}),
        ("duration", {"duration": -1}),
        ("two_way", {"two_way": "no"}),
        ("keys", {"keys": [1]}),
    ],
)
def test_a_bad_link_names_its_cause(cause: str, options: dict[str, object]) -> None:
    with pytest.raises(NavError, match=cause):
        two_decks().add_link("vent", **{"start": (1, 1), "end": (2, 2), **options})


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_whole_queue_gives_up_on_a_link_that_a_body_stands_on(count: int) -> None:
    world, _, _ = lift_world()
    player = world.add_body((5, 5, 0))
    for y in (3, 5, 7)[: count - 1]:
        world.add_agent((1, y))
    orders = world.send_group(world.agents, HIGH)
    assert settle(world, 30) == ["blocked"] * count
    assert player in [order.blocker for order in orders]


def vent_world() -> tuple[World, Agent]:
    layout = Layout()
    layout.add_room("near", box(0, 0, 10, 10))
    layout.add_room("far", box(20, 0, 30, 10))
    layout.add_link("vent", (8, 5), (22, 5), 2)
    world = World(layout)
    agent = world.add_agent("near")
    agent.go_to("far")
    return world, agent


@pytest.mark.parametrize("how", ["teleport", "remove"])
def test_a_rider_that_is_taken_off_over_the_void_has_lost_no_floor(how: str) -> None:
    world, agent = vent_world()
    lost = heard(world, EventKind.FLOOR_LOST, EventKind.FLOOR_REGAINED)
    assert run(world, 4, lambda: agent.crossing and agent.crossing.progress > 0.5)
    agent.teleport("near") if how == "teleport" else agent.remove()
    world.add_body((1, 1))
    run(world, 0.5)
    assert lost == []


def test_a_link_to_a_room_that_keeps_moving_is_crossed_with_one_search() -> None:
    world, agent = vent_world()
    order = agent.order
    assert run(world, 6, lambda: world.layout.move("far", (0, 0.02)) or order.outcome)
    assert (order.outcome.value, agent.room.name, world.stats.searches) == ("arrived", "far", 1)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_rider_lands_where_the_far_room_has_gone(is_stopped: bool) -> None:
    world, agent = vent_world()
    assert run(world, 4, lambda: agent.crossing and agent.crossing.progress > 0.3)
    agent.stop() if is_stopped else agent.go_to((28, 8))
    world.layout.move("far", (0, 30))
    run(world, 6)
    assert agent.position == pytest.approx((22, 35, 0) if is_stopped else (28, 38, 0))


def test_a_rider_whose_far_room_is_removed_says_so_and_gives_up() -> None:
    world, agent = vent_world()
    assert run(world, 4, lambda: agent.crossing)
    world.layout.remove("far")
    assert settle(world, 9) == ["unreachable"]
    assert not agent.has_floor
