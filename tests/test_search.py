"""The assessor: budgeted, resumable and shared."""

import gc
import itertools
import math
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import Scene
from ships import box, serpentine

from navplugin import Layout, Outcome, World
from navplugin._kernels import (
    Assessor,
    GridView,
    Lineage,
    MeshLock,
    Polyline,
    Question,
    RegionMesh,
    RouteView,
    assess,
    first_blocked_leg,
    measure_mesh,
    smooth,
)
from navplugin.errors import Xyz
from navplugin.grid.live import PLAIN, LiveGrid
from navplugin.search.meshes import Meshes
from navplugin.search.queue import UNLIMITED, Request, SearchQueue
from navplugin.world.world import simulation_of

START, GOAL = (0.5, 0.5, 0.0), (0.5, 40.5, 0.0)


def view_of(layout: Layout) -> GridView:
    grid = LiveGrid(layout)
    return grid.view()


def mesh_of(layout: Layout) -> RegionMesh:
    mesh = RegionMesh(view_of(layout), 0.4, Lineage(MeshLock(threading.Lock())))
    mesh.advance(UNLIMITED)
    return mesh


def points_of(question: Question) -> list[tuple[float, float, float]]:
    return [point for _, line in question.reply.walks() for point in line.to_list()]


def ask(assessor: Assessor, start: tuple[float, float, float]) -> list[tuple[float, float, float]]:
    question = Question(assessor, start, 0.4)
    assess([question], UNLIMITED)
    return points_of(question)


@pytest.mark.parametrize("budget", [1, 7])
def test_a_search_in_slices_keeps_to_its_budget_and_gives_the_same_answer(budget: int) -> None:
    mesh = mesh_of(Layout.from_array(serpentine(41)))
    whole, sliced = Assessor(mesh, GOAL, 0.4, 3), Assessor(mesh, GOAL, 0.4, 3)
    question = Question(sliced, START, 0.4)
    while not question.is_answered():
        before = sliced.expanded()
        assess([question], budget)
        assert sliced.expanded() - before <= budget
    assert points_of(question) == ask(whole, START)
    assert sliced.expanded() == whole.expanded() > 30


def test_a_queue_worked_in_crumbs_gives_the_same_answer() -> None:
    view, answers = view_of(Layout.from_array(serpentine(41))), []
    for budget in (1, UNLIMITED):
        queue, request = SearchQueue(0.5), Request(view, START, GOAL, 0.4, 3)
        queue.submit(request)
        while queue.is_busy:
            queue.work(budget)
        assert request.answer
        answers.append(request.answer.to_list())
    assert answers[0] == answers[1]


def test_the_search_runs_backwards_so_a_start_on_the_way_is_already_answered() -> None:
    assessor = Assessor(mesh_of(Layout.from_array(serpentine(41))), GOAL, 0.4, 3)
    ask(assessor, START)
    settled = assessor.expanded()
    answer = ask(assessor, (20.5, 20.5, 0))
    assert (answer[0], answer[-1]) == ((20.5, 20.5, 0), GOAL)
    assert assessor.expanded() == settled


def test_unreachable_needs_no_search() -> None:
    walkable = serpentine(41)
    walkable[21] = False
    assessor = Assessor(mesh_of(Layout.from_array(walkable)), GOAL, 0.4, 3)
    assert ask(assessor, START) == []
    assert assessor.expanded() == 0
    assert ask(assessor, (20.5, 30.5, 0))


@pytest.mark.parametrize("seed", range(12))
def test_a_shared_assessor_gives_routes_as_short_as_separate_ones(seed: int) -> None:
    walkable = np.random.default_rng(seed).random((40, 40)) > 0.2
    world, tiles = World(Layout.from_array(walkable)), (np.argwhere(walkable)[:, ::-1] + 0.5).tolist()
    goal, *others = sorted(tiles, key=lambda tile: math.dist(tile, (20, 20)))
    assessor, walker = Assessor(mesh_of(world.layout), (*goal, 0), 0.4, 3), RouteView(view_of(world.layout), 0.4, 3)
    for start in others[::-50] + others[:100]:
        if path := world.find_path(start, goal):
            shared = Polyline(ask(assessor, (*start, 0)))
            smooth([(shared, walker)])
            assert shared.length() < 1.04 * path.length + 0.2


def test_agents_share_a_search_only_if_theirs_would_be_identical() -> None:
    world = World(Layout.from_array(np.ones((12, 12))))
    world.layout.add_door("door", (6, 0), (6, 9), keys=["red", "master"]).close()
    kinds = [(0.4, []), (0.4, ["blue"]), (0.4, ["red"]), (0.4, ["master"]), (0.9, [])]
    for number, (radius, keys) in enumerate(kinds):
        world.add_agent((1, 1 + 2 * number), radius, keys=keys).go_to((10, 2))
    world.step(0.25)
    assert world.stats.searches == 3


def test_a_failed_search_is_repeated_only_once_something_changes(scene: Scene, requests: list[Request]) -> None:
    world, (agent,) = scene("A...1")
    door = world.layout.add_door("door", (2.5, 0), (2.5, 1))
    door.close()
    order = agent.go_to(scene["1"], patience=60)
    scene.run(20)
    assert (len(requests), order.outcome) == (1, None)
    door.open()
    assert scene.run(5, lambda: order.outcome is Outcome.ARRIVED)
    assert len(requests) == 2


def test_a_withdrawn_request_does_not_spoil_the_next() -> None:
    view, queue = view_of(Layout.from_array(serpentine(41))), SearchQueue(0.5)
    first, second = (Request(view, start, GOAL, 0.4, 3) for start in (START, (9.5, 2.5, 0)))
    queue.submit(first)
    queue.submit(second)
    while not first.question or not first.question.assessor.expanded():
        queue.work(5)
    first.withdrawn = True
    queue.work(UNLIMITED)
    assert list(queue.answered) == [second]
    assert second.answer
    assert second.answer.to_list()[0] == second.start


def test_a_backlog_is_answered_before_more_meshes_are_built_for_it() -> None:
    view, queue, most_held = view_of(Layout.from_array(serpentine(41))), SearchQueue(0.5), 0
    requests = [Request(view, START, GOAL, 0.4, 3, avoid=[(x, 20.5, 0, 0.1)]) for x in range(5, 35)]  # a mesh each
    for request in requests:
        queue.submit(request)
    while queue.is_busy:
        queue.work(200)
        most_held = max(most_held, sum(request.question is not None for request in requests))
    assert list(queue.answered) == requests
    assert most_held <= 2


@pytest.mark.parametrize(("cost", "goes_round"), [(1.1, False), (5, True)])
def test_an_area_is_avoided_only_if_that_is_cheaper(cost: float, goes_round: bool) -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 10))
    layout.add_area("mud", box(8, 0, 12, 8), cost)
    path = World(layout).find_path((2, 2), (18, 2))
    assert path
    assert (path.points[:, 1].max() > 7.8) == goes_round
    assert path.length < (21.5 if goes_round else 16.1)


def lets_other_threads_run(work: Callable[[], object]) -> bool:
    """Say whether some work gives up the GIL. No thread is made to, so a kernel that holds it is never interrupted."""
    interval, progress = sys.getswitchinterval(), []

    def repeat() -> None:
        for _ in range(2000):
            if not progress:
                work()
        progress.append("worker")

    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=repeat)
        thread.start()
        progress.append("main")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    return progress[0] == "main"


def test_kernels_release_the_gil() -> None:
    mesh = mesh_of(Layout.from_array(serpentine(121)))
    assert not lets_other_threads_run(lambda: sum(range(100)))
    assert lets_other_threads_run(
        lambda: RegionMesh(mesh.view, 0.4, Lineage(MeshLock(threading.Lock()))).advance(UNLIMITED)
    )
    assert lets_other_threads_run(lambda: ask(Assessor(mesh, (0.5, 120.5, 0), 0.4, 3), START))


def cluttered(seed: int) -> tuple[Layout, list[tuple[Xyz, Xyz]]]:
    rng = np.random.default_rng(seed)
    walkable = rng.random((70, 70)) > rng.uniform(0.02, 0.25)
    tiles = np.argwhere(walkable)[:, ::-1] + 0.5
    return Layout.from_array(walkable), [((*a, 0), (*b, 0)) for a, b in rng.choice(tiles, (30, 2)).tolist()]


def found(world: World, start: Xyz, goal: Xyz, radius: float = 0.4) -> list[list[float]] | None:
    path = world.find_path(start, goal, radius)
    return path.points.tolist() if path else None


@pytest.mark.parametrize("seed", range(6))
def test_a_path_does_not_depend_on_what_was_asked_before(seed: int) -> None:
    layout, trips = cluttered(seed)
    seasoned = World(layout)
    for trip in trips:
        found(seasoned, *trip)
    assert [found(seasoned, *trip) for trip in trips] == [found(World(layout), *trip) for trip in trips]


@pytest.mark.parametrize(("seed", "radius"), [(0, 0.1), (1, 0.4), (2, 0.4), (3, 0.7)])
def test_a_path_does_not_depend_on_what_was_edited_before(seed: int, radius: float) -> None:
    (layout, trips), rng = cluttered(seed), np.random.default_rng(seed)
    doors = [layout.add_door(f"door {x}", (x, y), (x + 0.3, y + 25)) for x, y in rng.uniform(0, 45, (6, 2)).tolist()]
    crate, world = layout.add_obstacle("crate", box(5, 30, 9, 36)), World(layout)
    lift = layout.add_link("lift", trips[0][0], trips[1][0], duration=1)
    for door in doors * 2:
        door.close() if door.is_open else door.open()
        assert found(world, *trips[0], radius) == found(World(layout), *trips[0], radius)
        lift.enable() if rng.random() < 0.5 else lift.disable()
        layout.move(crate, (4.1, 0))
        fresh = World(layout)
        assert [found(world, *trip, radius) for trip in trips] == [found(fresh, *trip, radius) for trip in trips]


def test_a_mesh_that_is_searched_often_gets_quicker_to_search() -> None:
    mesh, settled = mesh_of(warren()), []
    for _ in range(3):
        assessor = Assessor(mesh, (92.5, 60.5, 0), 0.4, 3)
        assert ask(assessor, (4.5, 4.5, 0))
        settled.append(assessor.expanded())
        measure_mesh(mesh, UNLIMITED)
    assert settled[-1] < settled[0] / 2


def test_a_first_search_past_slanting_walls_looks_only_where_it_can_go() -> None:
    y, x = np.mgrid[:120, :120]
    walkable = abs(x % 40 - 20) + abs(y % 40 - 20) > 12  # each diamond's sides are stairs of corners
    mesh = mesh_of(Layout.from_array(walkable))
    question = Question(Assessor(mesh, (118.5, 100.5, 0), 0.4, 3), (1.5, 20.5, 0), 0.4)
    work = UNLIMITED - assess([question], UNLIMITED)
    assert points_of(question)
    assert work < 600  # whole looks from the same corners take 1,755


@pytest.mark.parametrize("seed", range(6))
def test_paths_are_as_short_as_those_through_every_corner(seed: int) -> None:
    rng, layout = np.random.default_rng(seed), Layout(cell_size=0.1)
    layout.add_room("hall", box(0, 0, 24, 24))
    corners = [(0.7, 0.7), (23.3, 23.3)]
    for x, y in itertools.product(range(2, 22, 5), repeat=2):
        left, bottom, right, top = np.add((x, y, x + 2, y + 2), rng.uniform(0, 1.8, 4)).tolist()
        layout.add_obstacle(f"crate {x} {y}", box(left, bottom, right, top))
        corners += box(left - 0.21, bottom - 0.21, right + 0.21, top + 0.21)
    world = World(layout)
    walker, lengths = RouteView(view_of(world.layout), 0.2, 3), np.full((len(corners),) * 2, np.inf)
    for (i, a), (j, b) in itertools.product(enumerate(corners), repeat=2):
        if first_blocked_leg(Polyline([(*a, 0), (*b, 0)]), walker) < 0:
            lengths[i, j] = math.dist(a, b)
    for via in range(len(corners)):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    for index, corner in enumerate(corners[1:], 1):
        path = world.find_path(corners[0], corner, 0.2)
        assert path
        assert first_blocked_leg(Polyline(map(tuple, path.points)), walker) == -1
        assert path.length <= 1.005 * lengths[0, index]


@pytest.mark.parametrize("radius", [0.05, 0.2, 0.6])
def test_a_path_turns_round_the_tip_of_a_thin_wall(radius: float) -> None:
    layout = Layout(cell_size=0.5)
    layout.add_room("hall", box(0, 0, 10, 10))
    layout.add_door("screen", (5.25, 0), (5.25, 7.25)).close()
    path = World(layout).find_path((4.25, 1.25), (6.25, 1.25), radius)
    assert path
    assert path.points[:, 1].max() == pytest.approx(7.25 + 1.03 * radius, abs=0.02)
    assert path.length < 2 * math.hypot(1, 6) + 3.4 * radius


def test_a_goal_that_an_edit_has_cut_off_is_given_up_without_searching_everything() -> None:
    walkable = np.random.default_rng(0).random((100, 100)) > 0.1
    walkable[2, 2] = walkable[90, 90] = True
    layout = Layout.from_array(walkable)
    grid, meshes = LiveGrid(layout), Meshes(0.5)
    meshes.mesh_now(grid.view(), 0.4)
    layout.add_obstacle("barricade", box(10, -1, 12, 101))
    assessor = Assessor(meshes.mesh_now(grid.view(), 0.4), (90.5, 90.5, 0), 0.4, 3)
    assert ask(assessor, (2.5, 2.5, 0)) == []
    assert assessor.expanded() < 200


def test_two_threads_can_search_one_mesh() -> None:
    layout, trips = cluttered(0)

    def answers(mesh: RegionMesh) -> list[list[Xyz]]:
        return [ask(Assessor(mesh, goal, 0.4, 3), start) for start, goal in trips]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(answers, [mesh_of(layout)] * 2)) == [answers(mesh_of(layout))] * 2


def test_a_mesh_that_has_long_been_unused_does_not_keep_its_old_grid_alive():
    def meshes_alive():
        gc.collect()
        return sum(type(each) is RegionMesh for each in gc.get_objects())

    layout, before = Layout(), meshes_alive()
    layout.add_room("hold", [(0, 0), (12, 0), (12, 6), (0, 6)])
    world = World(layout)
    world.find_path((1, 1), (11, 1), keys=["rare"])
    for turn in range(40):
        layout.add_obstacle(f"crate {turn}", [(5, 0), (6, 0), (6, 2), (5, 2)])
        assert world.find_path((1, 1), (11, 1)).length > 10.1
    assert meshes_alive() == before + 1
    assert world.find_path((1, 1), (11, 1), keys=["rare"]).length > 10.1


def warren() -> Layout:
    walkable = np.ones((97, 97), bool)
    walkable[::8] = walkable[:, ::8] = False
    walkable[2::8, 8:-1:8] = walkable[8:-1:8, 3::8] = True
    return Layout.from_array(walkable)


def settled_across(world: World) -> int:
    """Return how many vertices a search across a warren settles, on the world's own mesh."""
    sim = simulation_of(world)
    assessor = Assessor(sim.meshes.mesh_now(sim.grid.view(), 0.4), (92.5, 60.5, 0), 0.4, 3)
    assert ask(assessor, (4.5, 4.5, 0))
    return assessor.expanded()


def season(world: World) -> None:
    for _ in range(20):
        world.find_path((4.5, 92.5), (92.5, 4.5))


def test_landmarks_outlive_edits_that_only_close_things() -> None:
    world = World(warren())
    season(world)
    world.layout.add_obstacle("crate", box(42, 42, 44, 44))
    world.layout.add_door("door", (48.5, 26), (48.5, 27)).close()
    world.layout.add_area("mud", box(10, 90, 12, 92))
    assert settled_across(world) < settled_across(World(world.layout)) / 2


def test_landmarks_that_were_outdated_once_outlive_every_door_and_obstacle() -> None:
    layout = warren()
    doors = [layout.add_door(f"door {x}", (x + 0.5, 26), (x + 0.5, 27)) for x in (40, 48)]
    crate, world = layout.add_obstacle("crate", box(42, 42, 44, 44)), World(layout)
    for door in doors:
        door.close()
    season(world)
    doors[0].open()
    assert settled_across(world) == settled_across(World(layout))
    season(world)
    doors[1].open()
    layout.move(crate, (1, 1))
    assert settled_across(world) < settled_across(World(layout)) / 2


@pytest.mark.parametrize("seed", range(4))
def test_old_landmarks_never_change_a_path(seed: int) -> None:
    (layout, trips), rng = cluttered(seed), np.random.default_rng(seed)
    world = World(layout)
    for turn in range(12):
        x, y, side = *rng.uniform(0, 60, 2).tolist(), rng.uniform(1, 12)
        add = (layout.add_obstacle, layout.add_area, layout.add_obstacle, layout.add_room)[turn % 4]
        for trip in trips * 2:
            found(world, *trip)
        add(f"part {turn}", [(x, y), (x + side, y + 1), (x + side - 1, y + side), (x - 1, y + 3)])
        if turn % 3 == 2:
            layout.remove(f"part {turn - 2}")
        assert [found(world, *trip) for trip in trips] == [found(World(layout), *trip) for trip in trips]


def plaza(seed: int) -> Layout:
    """Return open ground with buildings of tiles, which leave many corners in line; by turns also other parts."""
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:64, :64]
    walkable = rng.random(x.shape) > 0.01
    for across, up, reach, slant in rng.integers((0, 0, 2, 0), (64, 64, 8, 3), (10, 4)):
        walkable &= np.maximum(abs(x - across), abs(y - up)) + slant * np.minimum(abs(x - across), abs(y - up)) > reach
    layout = Layout.from_array(walkable)
    for number, (left, bottom, right, top) in enumerate(rng.uniform(2, 54, (3 * (seed % 4), 4)).tolist()):
        if number % 3 == 0:
            layout.add_door(f"screen {number}", (left, bottom), (left + top / 8, bottom + right / 8)).close()
        elif seed % 4 == 3 and number % 3 == 1:
            layout.add_link(f"link {number}", (left, bottom), (right, top), duration=2)
        elif seed % 4 > 1:
            layout.add_area(f"mud {number}", [(left, bottom), (left + 9, bottom + 2), (left + 4, bottom + 8)], cost=3)
    return layout


def indexed(layout: Layout) -> RegionMesh:
    mesh = mesh_of(layout)
    for x in range(2, 62, 3):
        ask(Assessor(mesh, (63 - x, 61, 0), 0.4, 3), (x, 2, 0))
    measure_mesh(mesh, UNLIMITED)
    return mesh


def test_open_ground_that_is_searched_often_needs_no_more_looks_from_the_ends() -> None:
    def work(mesh: RegionMesh) -> int:
        questions = [Question(Assessor(mesh, (60, y, 0), 0.4, 3), (3, 63 - y, 0), 0.4) for y in range(2, 62)]
        return UNLIMITED - assess(questions, UNLIMITED)

    mesh = indexed(plaza(0))
    with_landmarks_alone = RegionMesh(mesh.view, 0.4, mesh)
    with_landmarks_alone.finish()
    assert work(mesh) < 0.7 * work(with_landmarks_alone)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("spacing", [1e-9, 0.25, 0.5])  # anywhere, in line with corners, and on columns
def test_a_beam_index_never_changes_a_path(seed: int, spacing: float) -> None:
    layout, rng = plaza(seed), np.random.default_rng(seed)
    mesh, plain = indexed(layout), mesh_of(layout)
    for goal, *starts in (np.round(rng.uniform(0, 64, (8, 9, 3)) / spacing) * spacing * (1, 1, 0)).tolist():
        shared = Assessor(mesh, tuple(goal), 0.4, 3)
        for start in map(tuple, starts):
            expected = ask(Assessor(plain, tuple(goal), 0.4, 3), start)
            assert ask(Assessor(mesh, tuple(goal), 0.4, 3), start) == expected
            assert ask(shared, start) == expected


@pytest.mark.parametrize("seed", range(4))
def test_floor_on_new_ground_changes_no_path_but_by_itself(seed: int) -> None:
    layout, rng = plaza(seed), np.random.default_rng(seed)
    world, trips = World(layout), (rng.uniform((-10, 0), 64, (12, 2, 2))).tolist()
    for turn, (x, y) in enumerate([(-20, 5), (-90, 30), (-18, 40), (30, -19), (60, 20)]):
        layout.add_room(f"annex {turn}", box(x, y, x + 22, y + 22))
        if turn % 2:
            layout.remove(f"annex {turn - 1}")
        fresh = World(layout)
        assert [found(world, *trip) for trip in trips] == [found(fresh, *trip) for trip in trips]


def test_what_vertices_see_outlives_floor_on_new_ground() -> None:
    def work(mesh: RegionMesh) -> int:
        return UNLIMITED - assess([Question(Assessor(mesh, (62, 60, 0), 0.4, 3), (1, 3, 0), 0.4)], UNLIMITED)

    layout, meshes = plaza(0), Meshes(0.5)
    grid = LiveGrid(layout)
    first = work(meshes.mesh_now(grid.view(), 0.4))
    layout.add_room("annex", box(-90, 0, -80, 10))
    assert work(meshes.mesh_now(grid.view(), 0.4)) < first / 2


def test_floor_on_new_ground_costs_a_mesh_no_more_on_a_larger_level() -> None:
    def work(side: int) -> int:
        layout = Layout.from_array(np.ones((side, side)))
        mesh = RegionMesh((grid := LiveGrid(layout)).view(), 0.4, Lineage(MeshLock(threading.Lock())))
        mesh.advance(UNLIMITED)
        layout.add_room("annex", box(-90, 0, -80, 10))
        return UNLIMITED - RegionMesh(grid.view(), 0.4, mesh).advance(UNLIMITED)

    assert 0 < work(40) == work(200)


def grown_westwards() -> tuple[World, World]:
    """Return a world of pillars whose chunks were numbered from the north-east, and a new one of the same layout."""
    world, corners = World(layout := Layout(0.5)), [(x, y) for x in (52, 36, 20, 4) for y in (52, 36, 20, 4)]
    for x, y in [(-60, 4), *corners]:
        layout.add_room(f"peg {x} {y}", box(x, y, x + 4, y + 4))
        assert world.find_path((x + 1, y + 1), (x + 3, y + 3), 0.2)
    layout.dock("pillars", Layout.from_array(((np.indices((62, 62)) + 2) % 16 >= 4).any(axis=0)))
    for x, y in [(-60, 4), *corners]:
        layout.remove(f"peg {x} {y}")
    return world, World(layout)


def test_no_tie_depends_on_the_order_in_which_floor_came() -> None:
    def answers(world: World) -> list:
        pillars = [(x, y) for x in (16, 32, 48) for y in (16, 32, 48)]  # each on a corner of four chunks
        paths = [found(world, (x - a, y - b), (x + a, y + b)) for x, y in pillars for a, b in ((5, 0), (0, 5), (5, 5))]
        return [paths, [world.nearest_point(each) for each in pillars]]

    edited, fresh = map(answers, grown_westwards())
    assert all(edited[0])
    assert edited == fresh


def test_no_random_point_depends_on_the_order_in_which_floor_came() -> None:
    def drawn(world: World) -> list:
        return [world.random_point(start, radius=0.2) for start in [(8, 8), None] * 5]

    edited, fresh = map(drawn, grown_westwards())
    assert all(edited)
    assert edited == fresh


def test_agents_and_queries_share_a_mesh() -> None:
    world = World(warren())
    world.add_agent((4.5, 4.5)).go_to((92.5, 60.5))
    world.step(0.1)
    sim = simulation_of(world)
    (searched,) = sim.meshes._kept.values()
    assert sim.meshes.mesh_now(sim.grid.view(), 0.4) is searched
    assert sim.meshes.mesh_now(sim.grid.view(), 0.2) is not searched


def test_a_query_can_finish_the_mesh_that_a_worker_has_begun() -> None:
    grid, meshes = LiveGrid(warren()), Meshes(0.5)
    assert meshes.build(grid.view(), 0.4, PLAIN, 300) == (None, 0)
    mesh = meshes.mesh_now(grid.view(), 0.4)
    assert meshes.build(grid.view(), 0.4, PLAIN, 300) == (mesh, 300)


def pillar_field(side: int, cell_size: float = 0.5) -> Layout:
    walkable = np.ones((side, side), bool)
    walkable[1::2, 1::2] = False
    return Layout.from_array(walkable, cell_size=cell_size)


def test_the_work_of_crossing_a_field_of_pillars_grows_no_faster_than_the_field() -> None:
    def work(side: int) -> int:
        assessor = Assessor(mesh_of(pillar_field(side)), (side - 0.5, side - 0.5, 0), 0.4, 3)
        return UNLIMITED - assess([Question(assessor, START, 0.4)], UNLIMITED)

    assert work(193) < 4.3 * work(97)


@pytest.mark.parametrize("goal", [(64.5, 64.5), (64.5, 0.5), (40.5, 64.5), (64.5, 13.5)])
def test_a_path_through_a_field_of_pillars_is_as_short_as_one_that_meets_no_border(goal) -> None:
    path = World(pillar_field(65)).find_path(START, goal)
    fine = World(pillar_field(65, 0.25)).find_path(START, goal)  # too few to a chunk for a thicket
    assert path.length == pytest.approx(fine.length, rel=0.005)
