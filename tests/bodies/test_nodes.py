"""Nodes of every kind, under any parent and by any clock, in a real ShowBase with no window."""

import inspect
import itertools
import math
import time

import numpy as np
import pytest
from direct.actor.Actor import Actor
from panda3d.core import ClockObject, NodePath, Point3, Vec3

from navplugin import EventKind, Layout, NavError, NavPlugin, Outcome, Settings, World
from navplugin.world.world import simulation_of

BEND = [[1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1]]
START, GOAL = (0.5, 0.5, 0), (0.5, 2.5, 0)  # the walk ends towards -x
FRAME = 1 / 60


class Game:
    def __init__(self, base, **options):
        self.base, self.root = base, base.render.attach_new_node("ship")
        self.nav = NavPlugin(base, Layout.from_array(BEND), root=self.root, **options)

    def node(self, position=START, parent=None):
        node = (parent or self.root).attach_new_node("unit")
        node.set_pos(self.root, self.nav.to_scene(position))
        return node

    def run(self, seconds, until=lambda: False):
        """Run frames, each of which waits for the worker's searches; and say whether something came true."""
        for _ in range(round(seconds / FRAME)):
            if until():
                return True
            self.base.taskMgr.step()
            while simulation_of(self.nav.world).searches.is_busy and not self.nav.world.settings.lockstep:
                simulation_of(self.nav.world).scheduler.wake()
                time.sleep(0.0005)
        return bool(until())

    def walk(self, agent, goal=GOAL, each_frame=lambda: None):
        order = agent.go_to(goal)
        self.run(20, lambda: each_frame() or order.outcome)
        assert order.outcome is Outcome.ARRIVED

    def direction(self, node, axis):
        return tuple(self.root.get_relative_vector(node, axis).normalized())


@pytest.fixture
def start(base):
    games, clock = [], ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(FRAME)

    def started(**options):
        games.append(Game(base, **options))
        return games[-1]

    yield started
    clock.set_mode(ClockObject.M_normal)
    for game in games:
        game.nav.destroy()
        game.root.remove_node()


@pytest.fixture
def game(start):
    return start()


PARENTS = {
    "the root": None,
    "a plain group": ((0, 0, 0), (0, 0, 0), (1, 1, 1)),
    "turned and scaled": ((3, 4, 5), (70, 0, 0), (2, 2, 2)),
    "stretched": ((3, 4, 5), (70, 0, 0), (2, 0.5, 3)),
    "tilted": ((3, 4, 5), (70, 30, -20), (2, 2, 2)),
    "mirrored": ((1, 0, 0), (20, 0, 0), (-1, 1, 1)),
}
AXES = {"x": (1, 0, 0), "-x": (-1, 0, 0), "y": (0, 1, 0), "-y": (0, -1, 0), "z": (0, 0, 1), "-z": (0, 0, -1)}


@pytest.mark.parametrize("parent", PARENTS)
@pytest.mark.parametrize(("up", "forward"), [("z", "y"), ("z", "-y"), ("y", "x"), ("-y", "z"), ("-z", "-x")])
def test_a_model_walks_face_first_and_upright_with_its_scale_and_shear_untouched(start, up, forward, parent):
    game, holder = start(up=up), None
    if PARENTS[parent]:
        holder = game.root.attach_new_node("holder")
        position, angles, scale = PARENTS[parent]
        holder.set_pos_hpr_scale(position, angles if "z" in up else angles[::-1], scale)  # turned about `up` first
    node = game.node(parent=holder)
    if parent == "tilted":
        node.set_hpr(game.root, 0, 0, 0)
    node.set_scale(0.5, 0.7, 0.9)
    shape = tuple(node.get_scale()), tuple(node.get_shear())
    agent = game.nav.add_agent(node, speed=8, forward=forward)
    game.walk(agent)
    assert game.nav.to_layout(node) == pytest.approx(GOAL, abs=1e-4)
    heading = math.radians(agent.heading)
    assert agent.heading == pytest.approx(90, abs=5)
    ahead = game.nav.to_scene((-math.sin(heading), math.cos(heading)))
    assert game.direction(node, AXES[forward]) == pytest.approx(tuple(ahead), abs=1e-3)
    assert game.direction(node, AXES[up]) == pytest.approx(AXES[up], abs=1e-3)
    assert (tuple(node.get_scale()), tuple(node.get_shear())) == shape


@pytest.mark.parametrize(
    ("up", "scene"), [("z", (1, 2, 3)), ("y", (1, 3, -2)), ("-y", (1, -3, 2)), ("-z", (1, -2, -3))]
)
def test_points_convert_both_ways(start, up, scene):
    nav = start(up=up).nav
    assert (tuple(nav.to_scene((1, 2, 3))), nav.to_layout(Vec3(*scene))) == (scene, (1, 2, 3))


def test_a_node_does_as_a_place_but_a_vector_in_other_axes_is_refused(start):
    game = start(up="-y")
    agent, flag = game.nav.add_agent(game.node(), speed=10), game.node(GOAL)
    for misuse in (
        agent.go_to,
        agent.teleport,
        agent.push,
        game.nav.world.add_body,
        lambda p: game.nav.world.can_see(START, p),
    ):
        with pytest.raises(NavError, match="to_layout"):
            misuse(flag.get_pos())
    with pytest.raises(NavError, match="the offset"):
        agent.push(flag)
    assert game.nav.world.find_path(agent.node, flag).length > 10
    game.walk(agent, flag)
    assert tuple(agent.node.get_pos()) == pytest.approx((0.5, 0, 2.5))


@pytest.mark.parametrize("order", ["chase", "follow", "flee"])
def test_an_agent_with_no_node_takes_a_node_as_its_target_too(game, order):
    target = game.node(GOAL)
    given = getattr(game.nav.world.add_agent(START), order)(target)
    target.remove_node()
    assert game.run(0.1, lambda: given.outcome is Outcome.LOST)


def test_a_refused_flight_gives_no_node_a_body(game):
    agent, threat = game.nav.add_agent(game.node()), game.node(GOAL)
    for others, distance in ([], -1), (["nowhere"], 5), ([agent], 5), ([agent.node], 5), ([NodePath()], 5):
        with pytest.raises(NavError):
            agent.flee([threat, *others], distance=distance)
    assert (game.nav.world.bodies, agent.order) == ([], None)


def test_the_world_refuses_a_node_that_it_would_not_follow(start):
    game = start()
    for name in ("add_agent", "add_body"):
        with pytest.raises(NavError, match=f"use nav.{name}"):
            getattr(game.nav.world, name)(game.node())
    assert not game.nav.world.agents and not game.nav.world.bodies


def test_every_query_answers_for_nodes_as_for_their_points(start):
    game = start(up="-y")
    world, points = game.nav.world, (START, (3.5, 0.5, 0), GOAL)

    def answers(here, near, far):
        pairs = (world.can_see, world.raycast, world.walking_distance, world.slide, world.hiding_spot)
        return [
            *(ask(here, there) for ask in pairs for there in (near, far)),
            world.nearest_point(far, reachable_from=here),
            world.noise(here, 20).loudness_at(far),
        ]

    assert answers(*map(game.node, points)) == answers(*points)


def test_an_obstacle_takes_its_shape_from_a_node_in_the_xz_plane(start):
    game = start(up="-y")
    crate = game.base.loader.load_model("models/box").copy_to(game.root)
    crate.set_pos_hpr_scale((2, -1, 1), (0, 0, 0), (2, 1, 0.5))
    obstacle = game.nav.add_obstacle("crate", crate)
    assert np.array(obstacle.outline) == pytest.approx(np.array([(2, 1), (4, 1), (4, 1.5), (2, 1.5)]), abs=0.02)
    crate.set_r(90)  # clockwise on the screen
    game.run(FRAME)
    assert obstacle.outline[1] == pytest.approx((2, -1), abs=0.02)


def test_a_model_starts_facing_as_it_stands(game):
    node = game.node()
    node.set_h(30)
    agent = game.nav.add_agent(node, forward="-y")
    game.run(0.1)
    assert (agent.heading, node.get_h()) == pytest.approx((-150, 30), abs=1e-3)


def test_a_sprite_is_moved_but_not_turned_and_keeps_its_origin_above_the_floor(game):
    node = game.node((0.5, 0.5, 0.7))
    node.set_hpr(10, 20, 30)
    agent = game.nav.add_agent(node, speed=10, turns=False, origin_height=0.7)
    game.walk(agent)
    assert (*node.get_pos(), *node.get_hpr()) == pytest.approx((0.5, 2.5, 0.7, 10, 20, 30))
    assert agent.position == pytest.approx(GOAL)


def test_nodes_outside_a_rolling_root_ride_it_even_at_rest(game):
    nodes = [game.node((x + 0.5, 0.5, 0), game.base.render) for x in range(3)]
    for node in nodes:
        game.nav.add_agent(node)
    assert game.run(10, simulation_of(game.nav.world).table.is_asleep)
    for _ in range(100):
        game.root.set_pos_hpr(game.root, 1, 0, 0, 3, 2, 1)
        game.run(FRAME)
    for x, node in enumerate(nodes):
        assert (*node.get_pos(game.root), *node.get_hpr(game.root)) == pytest.approx(
            (x + 0.5, 0.5, 0, 0, 0, 0), abs=0.01
        )
        node.remove_node()


@pytest.mark.parametrize("reparent", [NodePath.reparent_to, NodePath.wrt_reparent_to])
def test_reparenting_in_mid_walk_leaves_the_track_and_the_lean_as_they_were(requests, game, reparent):
    holder, node, track = game.root.attach_new_node("holder"), game.node(), []
    holder.set_pos_hpr_scale((9, 9, 1), (40, 0, 0), (2, 2, 2))
    node.set_p(15)

    def shuffle():
        track.append(tuple(node.get_pos(game.root)))
        if len(track) % 25 == 0:
            reparent(node, game.root if node.get_parent() == holder else holder)

    game.walk(game.nav.add_agent(node), each_frame=shuffle)
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() < 3 * FRAME + 1e-4
    assert (node.get_p(game.root), len(requests)) == pytest.approx((15, 1), abs=0.01)


def test_a_lean_that_the_game_gives_a_walking_node_is_kept(game):
    node, rolls = game.node(), []
    game.walk(game.nav.add_agent(node, speed=8), each_frame=lambda: rolls.append(node.set_r(node.get_r() + 0.5)))
    assert (*node.get_pos(), node.get_r()) == pytest.approx((*GOAL, len(rolls) / 2))


def test_a_team_that_the_game_moves_is_planned_for_on_the_worker(game):
    game.nav.world.layout.add_room("hall", [(10, 0), (22, 0), (22, 12), (10, 12)])
    ring = [5 * np.array([math.cos(angle), math.sin(angle), 0]) for angle in np.arange(10) * math.pi / 5]
    agents = [game.nav.add_agent(game.node(np.add(p, (16, 6, 0))), moved_by_game=True) for p in ring]
    orders = [agent.go_to((16, 6, 0) - p) for agent, p in zip(agents, ring, strict=True)]
    while not all(order.outcome for order in orders):
        game.run(FRAME)
        for agent in agents:
            agent.node.set_pos(agent.node.get_pos() + Vec3(*agent.desired_velocity) * FRAME * 0.8)
        assert min(a.node.get_distance(b.node) for a, b in itertools.combinations(agents, 2)) > 0.65
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert game.nav.world.stats.worker_seconds["planning"] > 0


def test_a_parent_that_shrinks_to_nothing_for_a_while_does_no_harm(game):
    holder = game.root.attach_new_node("holder")
    agent = game.nav.add_agent(game.node(parent=holder), speed=8)
    agent.go_to(GOAL)
    holder.set_scale(0)
    game.run(0.3)
    holder.set_scale(1)
    game.walk(agent)
    assert tuple(agent.node.get_pos()) == pytest.approx(GOAL)


@pytest.mark.parametrize("is_walking", [False, True])
def test_setting_the_position_of_a_node_puts_its_agent_there(game, is_walking):
    node = game.node()
    agent = game.nav.add_agent(node)
    order = agent.go_to(GOAL) if is_walking else None
    game.run(0.5 if is_walking else 5)
    node.set_pos(3.5, 2.9, 1)  # a little in the wall, and in the air
    game.run(FRAME)
    assert agent.position == pytest.approx((3.5, 2.6, 0), abs=0.06)
    assert tuple(node.get_pos()) == pytest.approx(agent.position)
    game.run(1.5)
    assert order.outcome is Outcome.ARRIVED if order else agent.position == pytest.approx((3.5, 2.6, 0), abs=0.01)


def test_setting_the_position_of_a_body_moves_its_node(game):
    body = game.nav.add_body(game.node((0.5, 0.5, 1)), origin_height=1)
    body.position = GOAL
    game.run(0.1)
    assert (body.position, tuple(body.node.get_pos())) == (GOAL, (0.5, 2.5, 1))


def test_a_walker_whose_height_the_game_sets_in_every_frame_is_not_slowed(game):
    worker = simulation_of(game.nav.world).scheduler
    worker.routing_seconds = lambda _waiting: math.inf  # or a slow build starts some of them late
    game.nav.world.layout.add_room("hall", [(900, 0), (940, 0), (940, 20), (900, 20)])
    agents = [game.nav.add_agent(game.node((901, 1 + y / 3, 0)), radius=0.1) for y in range(50)]
    for agent in agents:
        agent.go_to((939, agent.position[1]))
    game.run(2, lambda: agents[0].node.set_z(0.3))
    assert agents[0].position[0] == pytest.approx(agents[20].position[0], abs=0.3)
    assert agents[0].position[0] > 905


def test_a_node_that_is_put_off_the_floor_stays_there_until_it_is_put_back(game):
    node, heard = game.node(), []
    agent = game.nav.add_agent(node, speed=10)
    for kind in (EventKind.FLOOR_LOST, EventKind.FLOOR_REGAINED):
        game.nav.on(kind, lambda event: heard.append((event.kind, round(node.get_x()))))
    for x in (50, 2):
        node.set_x(x)
        game.run(0.2)
    assert heard == [(EventKind.FLOOR_LOST, 50), (EventKind.FLOOR_REGAINED, 2)]
    game.walk(agent)


@pytest.mark.parametrize("are_walking", [False, True])
def test_a_node_that_is_moved_in_a_large_crowd_and_sent_off_starts_from_there(game, are_walking):
    game.nav.world.layout.add_room("hall", [(10, 0), (30, 0), (30, 20), (10, 20)])
    agents = [game.nav.add_agent(game.node((11 + x, 1 + y, 0))) for x in range(15) for y in range(10)]
    for agent in agents[::50] if are_walking else ():
        agent.go_to((29, 1))
    game.run(0.5)
    for index, agent in enumerate(agents[::50]):
        agent.node.set_pos(12 + 3 * index, 18, 0)
        agent.go_to((12 + 3 * index, 19))
    game.run(1.2)
    assert [agent.node.get_y() for agent in agents[::50]] == pytest.approx([19] * 3)


@pytest.mark.parametrize("remove", [NodePath.remove_node, NodePath.detach_node])
def test_removing_an_ancestor_removes_agents_and_bodies(game, remove):
    squad = game.root.attach_new_node("squad")
    rank = squad.attach_new_node("rank")
    orders = [game.nav.add_agent(game.node((x, 0.5, 0), rank)).go_to(GOAL) for x in (0.5, 1.5)]
    game.nav.add_body(game.node((3.5, 2.5, 0), rank))
    game.run(0.2)
    remove(squad)
    game.run(FRAME)
    assert [order.outcome for order in orders] == [Outcome.CANCELLED] * 2
    assert game.nav.world.agents == game.nav.world.bodies == []


@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_walker_in_a_large_crowd_is_removed_with_its_node_in_the_next_frame(game, is_grouped):
    game.nav.world.layout.add_room("hall", [(10, 0), (30, 0), (30, 20), (10, 20)])
    parent = game.root.attach_new_node("group") if is_grouped else game.root
    agents = [game.nav.add_agent(game.node((11 + x, 1 + y, 0), parent)) for x in range(15) for y in range(10)]
    orders = [agent.go_to((agent.position[0] + 3, agent.position[1] + 8)) for agent in agents]
    game.run(0.5)
    for index in range(0, 150, 30):
        agents[index].node.detach_node()
        parent.attach_new_node("stand-in")
        game.run(FRAME)
        assert orders[index].outcome is Outcome.CANCELLED
    assert len(game.nav.world.agents) == 145


def test_an_agent_that_the_game_throws_to_infinity_is_removed_with_one_error(game):
    order = (agent := game.nav.add_agent(game.node(), moved_by_game=True)).go_to(GOAL)
    agent.node.set_z(-1e30)
    with pytest.raises(NavError, match="no longer followed"):
        game.nav.step(FRAME)
    game.nav.step(FRAME)
    assert (game.nav.world.agents, order.outcome) == ([], Outcome.CANCELLED)


def test_hiding_or_stashing_a_node_or_detaching_the_root_removes_nobody(game):
    nodes = [game.node((x, 0.5, 0), game.root.attach_new_node("holder")) for x in (0.5, 1.5)]
    agents = [game.nav.add_agent(node, speed=10) for node in nodes]
    nodes[0].hide()
    nodes[1].stash()
    game.root.detach_node()
    game.walk(agents[1])
    assert game.nav.world.agents == agents


@pytest.mark.parametrize("end", [Actor.cleanup, Actor.delete])
def test_cleaning_an_actor_up_removes_its_agent(game, end):
    actor = Actor("models/panda-model")
    actor.reparent_to(game.node())
    order = game.nav.add_agent(actor).go_to(GOAL)
    game.run(0.2)
    end(actor)
    game.run(FRAME)
    assert (order.outcome, game.nav.world.agents) == (Outcome.CANCELLED, [])


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_node_that_the_game_moves_is_followed_turned_and_carried_over_links(start, lockstep):
    game = start(settings=Settings(lockstep=lockstep))
    game.nav.world.layout.add_link("vent", (2.5, 0.5), (2.5, 2.5), 0.3)
    node, crossed = game.node((0.5, 0.5, 0.9)), []
    agent = game.nav.add_agent(node, moved_by_game=True)
    game.nav.on(EventKind.LINK_LEFT, crossed.append)
    agent.go_to(GOAL)
    game.run(0.5)
    assert tuple(node.get_pos()) == pytest.approx((0.5, 0.5, 0.9))
    game.walk(agent, each_frame=lambda: node.set_pos(node.get_pos() + Vec3(*agent.desired_velocity[:2], 0) * FRAME))
    assert (*node.get_pos(), len(crossed)) == pytest.approx((0.5, 2.5, 0.9, 1), abs=0.1)
    assert node.get_h() == pytest.approx(90, abs=10)
    agent.teleport(START)
    assert tuple(node.get_pos()) == pytest.approx((0.5, 0.5, 0.9))


def test_a_loaded_game_binds_a_node_that_was_chased_before_it_had_an_agent(game, tmp_path):
    quarry = game.node(GOAL)
    game.nav.add_agent(game.node()).chase(quarry)
    number = game.nav.add_agent(quarry).id
    nodes = {each.id: each.node for each in (*game.nav.world.agents, *game.nav.world.bodies)}
    game.nav.save(tmp_path / "game")
    game.nav.destroy()
    game.nav = NavPlugin.load(game.base, tmp_path / "game", game.root)
    chaser, *_ = [game.nav.bind(*pair) for pair in nodes.items()]
    order = chaser.chase(quarry)
    game.nav.world[number].remove()
    assert order.outcome is Outcome.LOST


def test_a_pause_stops_time_but_not_orders_or_the_watch_on_nodes(game):
    walker, driven, doomed = (
        game.nav.add_agent(game.node((x, 0.5, 0)), moved_by_game=x == 1.5) for x in (3.5, 1.5, 0.5)
    )
    walker.go_to((5.5, 0.5))
    driven.go_to(GOAL)
    game.run(0.3)
    assert driven.desired_velocity[0] > 0
    game.nav.pause()
    before = game.nav.world.time, Point3(walker.node.get_pos())
    order = walker.go_to(GOAL, patience=0.5)
    doomed.node.remove_node()
    game.run(2)
    assert (game.nav.world.time, walker.node.get_pos()) == before
    assert (driven.desired_velocity, game.nav.world.agents) == ((0, 0, 0), [walker, driven])
    game.nav.resume()
    game.run(4)
    assert order.outcome is Outcome.ARRIVED


@pytest.mark.parametrize("scale", [0, 0.1, 3, 100])
def test_the_time_scale_is_kept_to_in_full(game, scale):
    game.run(FRAME)
    game.nav.time_scale, before = scale, game.nav.world.time
    game.run(0.1)
    assert game.nav.world.time - before == pytest.approx(0.1 * scale, abs=1e-4)


def test_a_clock_that_is_stopped_stops_the_agents(game):
    agent, clock = game.nav.add_agent(game.node()), ClockObject.get_global_clock()
    agent.go_to(GOAL)
    game.run(0.5)
    clock.set_mode(ClockObject.M_slave)
    game.run(FRAME)  # it had ticked once more
    before = agent.node.get_x()
    game.run(0.5)
    assert agent.node.get_x() == before
    clock.set_frame_time(clock.get_frame_time() + 0.1)
    game.run(0.5)
    assert agent.node.get_x() == pytest.approx(before + 0.3, abs=0.01)


def test_a_clock_of_the_games_own_counts_only_when_it_ticks(start):
    clock = ClockObject(ClockObject.M_non_real_time)
    clock.set_dt(0.1)
    game = start(clock=clock)
    game.run(FRAME)
    before = game.nav.world.time
    for _ in range(3):
        clock.tick()
        game.run(0.1)
    assert game.nav.world.time - before == pytest.approx(0.3)


MISUSES = [
    ("up must", lambda game: NavPlugin(game.base, Layout(), up="x")),
    ("ClockObject", lambda game: NavPlugin(game.base, Layout(), clock=time.time)),
    ("forward must", lambda game: game.nav.add_agent(game.node(), forward="z")),
    ("forward must", lambda game: game.nav.add_agent(game.node(), forward=[0, 1, 0])),
    ("turns", lambda game: game.nav.add_agent(game.node(), turns="no")),
    ("moved_by_game", lambda game: game.nav.add_agent(game.node(), moved_by_game=None)),
    ("origin_height", lambda game: game.nav.add_body(game.node(), origin_height=math.nan)),
    ("time_scale", lambda game: setattr(game.nav, "time_scale", -1)),
    ("time_scale", lambda game: setattr(game.nav, "time_scale", 101)),
    ("the point", lambda game: game.nav.to_scene("hall")),
]


@pytest.mark.parametrize(("cause", "misuse"), MISUSES, ids=[cause for cause, _ in MISUSES])
def test_misuse_names_its_cause_and_changes_nothing(game, cause, misuse):
    with pytest.raises(NavError, match=cause):
        misuse(game)
    assert (simulation_of(game.nav.world).registry.by_row, game.nav.time_scale) == ({}, 1)


def test_the_plugin_takes_every_option_of_an_agent_that_a_world_does():
    plain, with_node = (list(inspect.signature(each.add_agent).parameters.values())[2:] for each in (World, NavPlugin))
    assert [each for each in plain if each not in with_node] == []
