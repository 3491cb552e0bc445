"""Corners that only touch, awkward spawns, and edits and motion that are none of an agent's business."""

import itertools
import math

import numpy as np
import pytest
from promises import apart, gap

from navplugin import EventKind, Layout, Outcome, Settings, World

pytest_plugins = ["stages"]

TICK = 1 / 30  # seconds; in lockstep, positions change by whole ticks
RADII = [1e-9, 0.01, 0.1, 0.3, 0.49]
YARD = """
    1........
    ...###...
    ...###...
    ...###...
    ........2
"""


@pytest.mark.parametrize("turn", [0, 90, 45, 17])
@pytest.mark.parametrize("cell_size", [None, 1, 0.3])
def test_tiles_that_touch_at_a_corner_give_no_route_and_no_sight(turn, cell_size):
    layout = Layout.from_array([[1, 0], [0, 1]], cell_size=cell_size)
    layout.move("tiles", turn=turn, about=(1, 1))
    world, away = World(layout), math.sqrt(0.5) * np.exp(1j * math.radians(turn + 45))
    first, second = ((1 + sign * away.real, 1 + sign * away.imag) for sign in (-1, 1))
    for radius in RADII:
        assert world.find_path(first, second, radius) is None
        assert world.find_path(second, first, radius) is None
    for radius, ends in itertools.product([0, *RADII], [(first, second), (second, first)]):
        assert not world.can_see(*ends, radius=radius)
        assert world.raycast(*ends, radius=radius).distance < math.sqrt(0.5) + 1e-6
    assert cell_size == 1 or world.find_path(first, first, 0.1)  # a turned tile can miss every column that coarse


@pytest.mark.parametrize("radius", RADII)
def test_nobody_slips_through_a_corner_to_a_goal_or_a_target(stage, radius):
    play = stage("""
        1##3#
        #2##4
    """)
    walker, chaser = (play.add_agent(play[mark], radius=radius, speed=30) for mark in "13")
    order = walker.go_to(play["2"], patience=0.5)
    chaser.chase(play.add_body(play["4"], 0.01), reach=0)
    play.run(1.5)
    assert order.outcome is Outcome.UNREACHABLE
    assert max(walker.position[1], chaser.position[1]) <= 1


def test_a_door_that_toggles_far_away_leaves_a_patrol_as_it_was(stage):
    def track(period):
        play = stage("\n".join(row + "." * 40 for row in YARD.split()), Settings(lockstep=True))
        door, agent = play.world.layout.add_door("far", (45, 0), (45, 5)), play.add_agent(play["1"])
        posts = itertools.cycle("21")
        play.world.on(EventKind.ARRIVED, lambda _: agent.go_to(play[next(posts)]))
        agent.go_to(play[next(posts)])
        for frame in range(240):
            if period and frame % period == 0:
                door.close() if door.is_open else door.open()
            play.step(TICK)
        assert len(play.events) >= 2
        return play.tracks[agent]

    undisturbed = track(0)
    assert track(1) == undisturbed
    assert track(7) == undisturbed


@pytest.mark.parametrize("teams", [1, 2, 6])
def test_agents_spawned_on_one_spot_walk_apart(stage, teams):
    play = stage("...... ...... ..1... ...... ......")
    agents = [play.add_agent(play["1"], team=str(number % teams)) for number in range(6)]
    assert play.run(6, lambda: min(itertools.starmap(gap, itertools.combinations(agents, 2))) > -0.01)


def test_agents_spawned_on_one_spot_all_get_to_their_goals(stage):
    play = stage("a....b ...... ..1... ...... c....d")
    for mark in "abcd":
        play.add_agent(play["1"], team="ac" if mark in "ac" else "bd").go_to(play[mark])
    play.all_get_home(play.marks, "abcd", 8)


@pytest.mark.parametrize("spawn", [(3.2, 2.5, 0), (3, 2.5, 0), (2.9, 2.5, 0), (3.1, 1.1, 0), (-0.2, 2.5, 0)])
def test_an_agent_spawned_in_a_wall_walks_out_by_the_near_side(stage, spawn):
    play = stage(YARD)
    agent = play.add_agent(spawn)
    play.run(1.5)
    corners = np.array(play.walls)
    at = np.array(agent.position[:2])
    assert np.linalg.norm(at - at.clip(corners[:, :2], corners[:, 2:]), axis=1).min() > 0.39
    assert at[0] > 0 and apart(at, spawn) < 0.9
    agent.go_to(play["2"])
    play.all_get_home(play.marks, "2", 6)


@pytest.mark.parametrize("height", [0.001, 0.3, 1.5, -0.2])
def test_an_agent_spawned_off_the_floors_height_stands_on_it(stage, height):
    play = stage(YARD)
    agent = play.add_agent((0.5, 0.5, height))
    play.step()
    assert agent.position == play["1"]
    assert not hasattr(agent, "node") or agent.node.get_z() == 0
    agent.go_to((8.5, 4.5, height))
    play.all_get_home(play.marks, "2", 6)


@pytest.mark.parametrize("search_delay", [0, 2])
def test_an_order_to_where_it_stands_arrives_at_once(stage, search_delay):
    play = stage(YARD, Settings(search_delay=search_delay))
    agent = play.add_agent(play["1"])
    heading, order = agent.heading, agent.go_to(agent.position)
    assert play.run(0.125, lambda: order.outcome is Outcome.ARRIVED)
    assert (agent.position, agent.heading, play.kinds()) == (play["1"], heading, [EventKind.ARRIVED])
    assert play.world.find_path(play["1"], play["1"]).length == 0


@pytest.mark.parametrize("is_nested", [False, True], ids=["children", "grandchildren"])
def test_a_ship_that_flies_and_rolls_far_from_the_origin_has_the_tracks_of_one_at_rest(plugin_stage, is_nested):
    def tracks(distance):
        play = plugin_stage(YARD, Settings(lockstep=True))
        walker, chaser, body = play.add_agent(play["1"]), play.add_agent((0.5, 4.5, 0)), play.add_body((7.3, 2.1, 0))
        crate = play.node((7.7, 0.3, 0))
        play.nav.attach(play.world.layout.add_obstacle("crate", [(7.5, 0), (8, 0), (8, 0.5)]), crate)
        nodes = [walker.node, chaser.node, body.node, crate]
        if is_nested:
            deck = play.node((1.1, 2.3, 0.7))
            deck.set_h(30)
            for node in nodes:
                node.wrt_reparent_to(deck)
        walker.go_to(play["2"])
        chaser.chase(body.node)
        seen = []
        for frame in range(150):
            if distance:  # float32 has steps of a whole unit here
                play.root.set_pos_hpr(distance + 50 * frame * TICK, -distance, distance, frame, 2 * frame, 5 * frame)
            play.step(TICK)
            seen.append([walker.position, chaser.position, *((*node.get_pos(), *node.get_hpr()) for node in nodes)])
        assert play.kinds().count(EventKind.ARRIVED) == 1
        assert play.world.layout["crate"].outline == ((7.5, 0), (8, 0), (8, 0.5))
        play.close()
        return seen

    assert tracks(1e7) == tracks(0)
