"""From an answer to a route: trail, splice, string-pull and improve, each alone and then together."""

import math
from typing import Any

import numpy as np
import pytest
from conftest import Scene
from ships import Ship, box, distances, tile_walls, turns

from navplugin import Layout, Outcome, Settings, World
from navplugin._kernels import Polyline, RouteView, first_blocked_leg, improve, route_cost, smooth, splice, string_pull
from navplugin.grid.live import LiveGrid, QueryFilter
from navplugin.route.finish import finish_route
from navplugin.sim import router, routes

PILLAR = Ship([box(0, 0, 12, 12)], crates=[box(4, 0, 8, 6)])


def line(*points: tuple[float, float]) -> Polyline:
    return Polyline((x, y, 0) for x, y in points)


def walker(layout: Layout, *keys: str) -> RouteView:
    return RouteView(LiveGrid(layout).view(QueryFilter(frozenset(keys))), 0.4, 3)


def test_splice_puts_the_trail_reversed_in_front() -> None:
    joined = splice(line((0, 0), (1, 0), (1, 1)), line((0, 0), (5, 5)))
    assert joined.to_list() == line((1, 1), (1, 0), (0, 0), (5, 5)).to_list()


def test_splice_without_a_trail_changes_nothing() -> None:
    assert splice(line(), line((0, 0), (5, 5))).to_list() == line((0, 0), (5, 5)).to_list()


def test_pulling_removes_the_walk_back_along_the_trail() -> None:
    pulled = string_pull(line((6, 9), (4, 9), (2, 9), (4, 9.5), (10, 9)), walker(PILLAR.layout()))
    assert pulled.to_list() == line((6, 9), (10, 9)).to_list()


@pytest.mark.parametrize(("y", "points"), [(6.39, 3), (6.41, 2)])
def test_pulling_casts_a_ray_as_wide_as_the_agent(y: float, points: int) -> None:
    assert len(string_pull(line((1, y), (6, 10), (11, y)), walker(PILLAR.layout()))) == points


def test_pulling_never_adds_cost() -> None:
    layout = PILLAR.layout()
    layout.add_area("mud", box(4, 6, 8, 8), cost=4)
    assert len(string_pull(line((1, 7), (6, 10), (11, 7)), walker(layout))) == 3
    assert route_cost(line((1, 7), (11, 7)), walker(layout)) == pytest.approx(6 + 4 * 4, abs=1)


@pytest.mark.parametrize(("open_time", "points"), [(0, 2), (5, 3)])
def test_pulling_counts_the_time_that_a_door_takes(open_time: float, points: int) -> None:
    layout = PILLAR.layout()
    layout.add_door("door", (6, 6), (6, 8), keys=["red"], open_time=open_time).close()
    assert len(string_pull(line((1, 7), (6, 10), (11, 7)), walker(layout, "red"))) == points


@pytest.mark.parametrize("points", [[], [(1, 1)], [(1, 1), (1, 1)], [(1, 1), (2, 2)]])
def test_lines_too_short_to_bend_are_left_alone(points: list[tuple[float, float]]) -> None:
    found, view = line(*points), walker(PILLAR.layout())
    smooth([(found, view)])
    finished = finish_route(found, line(), view)
    assert finished.to_list() == line(*dict.fromkeys(points)).to_list()


def test_improving_pulls_a_line_taut_at_the_radius_and_rounds_it() -> None:
    improved = improve(line((2, 1), (1, 11), (11, 11), (10, 1)), walker(PILLAR.layout()))
    corners = distances(improved.to_list(), [(4, 6), (8, 6)])
    assert 0.4 <= distances(improved.to_list(), PILLAR.walls()).min() <= corners.max() < 0.43
    assert turns(improved.to_list()).max() < 31
    assert turns(improved.to_list()).min() > 0.1
    assert improved.length() < 2 * math.hypot(2, 5) + 4 + 1.1


def test_improving_rounds_a_turn_that_no_wall_holds() -> None:
    layout = Ship([box(0, 0, 12, 12)]).layout()
    layout.add_area("mud", box(0, 0, 8, 8), cost=9)
    improved = improve(line((1, 8.5), (8.5, 8.5), (8.5, 1)), walker(layout))
    assert turns(improved.to_list()).max() < 31


@pytest.mark.parametrize(("start", "goal"), [((8, 9), (12, 1)), ((6, 1), (14, 9)), ((9.5, 9), (10.5, 9))])
def test_doors_are_taken_squarely(start: tuple[float, float], goal: tuple[float, float]) -> None:
    ship = Ship([box(0, 0, 10, 10), box(10, 0, 20, 10)], doors=[((10, 4), (10, 6), True)])
    path = World(ship.layout()).find_path(start, goal)
    assert path
    beyond = int(np.argmax(path.points[:, 0] > 10))
    dx, dy, _ = path.points[beyond] - path.points[beyond - 1]
    assert abs(math.degrees(math.atan2(dy, dx))) <= 30
    assert distances(path.points, ship.walls()).min() >= 0.4


def test_a_path_over_a_ramp_lies_on_the_floor() -> None:
    layout = Layout()
    layout.add_corridor("hump", [(0, 0, 0), (10, 0, 0), (14, 0, 3), (20, 0, 3), (24, 0, 0), (30, 0, 0)])
    path = World(layout).find_path((1, 0), (29, 0))
    assert path
    along = np.linspace(1, 29, 100)
    floor = np.interp(along, [10, 14, 20, 24], [0, 3, 3, 0])
    assert np.interp(along, path.points[:, 0], path.points[:, 2]) == pytest.approx(floor, abs=0.1)
    assert len(path.points) <= 10
    assert path.length == pytest.approx(30, abs=0.1)


def test_the_first_blocked_leg_is_found() -> None:
    view = walker(PILLAR.layout())
    assert first_blocked_leg(line((1, 9), (1, 1), (11, 1)), view) == 1
    assert first_blocked_leg(line((1, 1), (1, 9), (11, 9)), view) == -1


def test_a_late_answer_costs_one_search_and_is_joined_on_by_the_trail(
    scene: Scene, monkeypatch: pytest.MonkeyPatch
) -> None:
    world, (agent,) = scene(
        """
        1...A...
        #######.
        a.......
        """,
        settings=Settings(search_delay=2.5),
    )
    assert scene.run(5, lambda: agent.position[0] > 5)
    seen: list[Any] = []

    def watched(found: Polyline, trail: Polyline, view: RouteView) -> Polyline:
        seen.extend([found.to_list(), trail.to_list(), finish_route(found, trail, view), view])
        return finish_route(found, trail, view)

    monkeypatch.setattr(routes, "finish_route", watched)
    before, track = world.stats, [agent.position]
    order = agent.go_to(scene["1"])
    while not seen:
        world.step(1 / 60)
        track.append(agent.position)
    found, trail, route, view = seen

    assert found[0] == trail[0]
    assert math.dist(found[0], track[0]) < 0.31
    assert distances(track, trail).max() < 0.05
    assert route.to_list()[0] == trail[-1]
    assert trail[-1][1] > 2, "it kept to its old path, round the wall"
    assert first_blocked_leg(Polyline([trail[-1], *found]), view) == 0, "the answer alone is out of its reach"
    assert distances(route.to_list(), tile_walls(scene.walkable)).min() >= 0.4
    assert scene.run(10, lambda: order.outcome is Outcome.ARRIVED)
    assert (world.stats.searches, world.stats.splices) == (before.searches + 1, before.splices + 1)


def test_an_agent_with_no_old_path_holds_its_place_until_the_answer(scene: Scene) -> None:
    world, (agent,) = scene("A....a", settings=Settings(search_delay=1))
    scene.run(0.9)
    assert agent.position == scene["A"]
    assert scene.run(4, lambda: agent.order is None)
    assert world.stats.splices == 0


def test_a_late_answer_does_not_turn_an_agent_round(scene: Scene) -> None:
    _, (agent,) = scene(
        """
        A..............a
        ...............1
        """,
        settings=Settings(search_delay=1),
    )
    scene.run(2)
    order, track = agent.go_to(scene["1"]), []
    assert scene.run(9, lambda: track.append(agent.position[0]) or order.outcome)  # type: ignore[func-returns-value]
    assert np.diff(track).min() >= 0


def test_an_agent_does_not_walk_back_along_its_trail_to_where_it_asked(scene: Scene) -> None:
    world, (agent,) = scene(
        """
        ....#...#A
        ...a...#..
        ..#1......
        ..........
        """,
        settings=Settings(search_delay=2),
    )
    scene.run(2.2)
    direct = world.walking_distance(agent.position, scene["1"])
    order, track = agent.go_to(scene["1"]), [agent.position]
    assert scene.run(20, lambda: track.append(agent.position) or order.outcome is Outcome.ARRIVED)
    assert world.stats.splices == 1
    assert sum(map(math.dist, track, track[1:])) < 1.25 * direct


@pytest.mark.parametrize("walked", [0, 1, 12, 40])
def test_only_the_head_of_a_long_answer_is_worked_on_again(walked: int) -> None:
    walkable = np.ones((61, 9), bool)
    walkable[1::4, :-1] = walkable[3::4, 1:] = False
    layout = Layout.from_array(walkable)
    path, view = World(layout).find_path((0.5, 0.5), (0.5, 60.5)), walker(layout)
    points = [tuple(each) for each in path.points.tolist()]
    found, trail = Polyline(points), Polyline(points[: walked + 1])
    route, whole = finish_route(found, trail, view), improve(string_pull(splice(trail, found), view), view)
    assert route.to_list()[0] == points[walked]
    assert route.to_list()[-len(points) // 3 :] == points[-len(points) // 3 :]
    assert first_blocked_leg(route, view) == -1
    assert route.length() == pytest.approx(whole.length(), rel=0.002)


def test_a_tick_takes_only_so_many_answers(scene: Scene, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(router, "POINTS_PER_TICK", 1)
    _, agents = scene("A......a B......b C......c")
    assert scene.run(1, lambda: agents[0].route.length > 1)
    assert agents[2].route.length < 1
    assert scene.run(5, lambda: not any(agent.order for agent in agents))
