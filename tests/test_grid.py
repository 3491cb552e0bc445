"""The grid, as paths meet it: what is floor, what is wall, and what an edit rebuilds."""

import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from conftest import Scene
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ships import Ship, Xy, box, distances, flood, stairwell, tile_walls, turned

from navplugin import Layout, World
from navplugin._kernels import DOOR_BARRED, DOOR_OPEN, DOOR_OPENABLE, Polyline, RouteView, first_blocked_leg, route_cost
from navplugin.grid.live import LiveGrid, QueryFilter
from navplugin.search.meshes import Meshes
from navplugin.world.world import simulation_of

SEEDS = st.integers(0, 2**32)
HEALED = 0.03  # cracks between floors are healed, which can shorten a sharp spike of wall by this much


def joins(layout: Layout | World, start: Any, goal: Any, radius: float = 0.4) -> bool:
    path = (layout if isinstance(layout, World) else World(layout)).find_path(start, goal, radius)
    return path is not None and math.dist(path.points[-1][: len(goal)], goal) < 1e-6


def walls_of(grid: LiveGrid) -> list[bytes]:
    return [chunk.floor_walls() for chunk in grid.view().snapshot.chunks]


def two_rooms(apart: float = 0) -> Layout:
    layout = Layout()
    layout.add_room("west", box(0, 0, 6, 6))
    layout.add_room("east", box(6 + apart, 0, 12 + apart, 6))
    return layout


@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.parametrize("degrees", [0, 31])
def test_a_path_goes_round_the_inside_of_a_concave_room(winding: int, degrees: float) -> None:
    ship = Ship([turned([(0, 0), (9, 0), (9, 9), (6, 9), (6, 3), (3, 3), (3, 9), (0, 9)][::winding], degrees)])
    path = World(ship.layout()).find_path(*turned([(1.5, 8), (7.5, 8)], degrees))
    assert path
    assert 0.4 <= distances(path.points, ship.walls()).min() < 0.45
    assert 14 < path.length < 15


@pytest.mark.parametrize("apart", [0, -2, 0.01])
def test_rooms_that_touch_or_overlap_are_walled_off(apart: float) -> None:
    assert not joins(two_rooms(apart), (1, 3), (9, 3), radius=0.01)


def test_a_door_opens_only_its_own_stretch_of_wall() -> None:
    layout = two_rooms()
    layout.add_door("door", (6, 4), (6, 5.5))
    path = World(layout).find_path((3, 1), (9, 1))
    assert path
    assert 4.4 <= path.points[:, 1].max() <= 5.1


@pytest.mark.parametrize("offset", [0, 0.12])
def test_a_shut_door_is_tight_even_a_little_off_its_wall(offset: float) -> None:
    world = World(two_rooms())
    door = world.layout.add_door("door", (6 + offset, 2), (6 + offset, 4))
    assert joins(world, (3, 3), (9, 3))
    door.close()
    assert not joins(world, (3, 3), (9, 3), radius=0.01)
    door.open()
    assert joins(world, (3, 3), (9, 3))
    world.layout.remove("door")
    assert not joins(world, (3, 3), (9, 3))


def test_a_door_may_come_before_its_rooms() -> None:
    world = World(Layout())
    world.layout.add_door("door", (6, 2), (6, 4))
    world.step(0.1)
    world.layout.add_room("west", box(0, 0, 6, 6), z=5)
    world.layout.add_room("east", box(6, 0, 12, 6), z=5)
    assert joins(world, (3, 3, 5), (9, 3, 5))


def test_a_door_in_an_outer_wall_leads_nowhere() -> None:
    layout = two_rooms(apart=1)
    layout.add_door("airlock", (6, 2), (6, 4))
    assert not joins(layout, (3, 3), (9, 3))


def test_a_shut_door_in_the_open_is_walked_round() -> None:
    layout = two_rooms()
    layout.add_door("screen", (3, 1), (3, 5.9)).close()
    path = World(layout).find_path((1, 3), (5, 3))
    assert path
    assert 0.4 <= path.points[:, 1].min() <= 0.6


def test_a_door_shuts_a_corridor() -> None:
    world = World(two_rooms(apart=4))
    world.layout.add_corridor("hall", [(6, 3), (10, 3)])
    door = world.layout.add_door("door", (7.5, 1.5), (8.5, 4.5))
    assert joins(world, (3, 3), (13, 3))
    door.close()
    assert not joins(world, (3, 3), (13, 3))


def test_a_door_shuts_a_gap_in_a_tile_map(scene: Scene) -> None:
    world, _ = scene("""
        ..#..
        1...2
        ..#..
    """)
    door = world.layout.add_door("door", (2.5, 1), (2.5, 2))
    assert joins(world, scene["1"], scene["2"])
    door.close()
    assert not joins(world, scene["1"], scene["2"], radius=0.01)


def test_a_corridor_tunnels_through_blocked_tiles(scene: Scene) -> None:
    world, _ = scene("""
        ..###..
        1.###.2
        ..###..
    """)
    world.layout.add_corridor("tunnel", [(2, 1.5), (5, 1.5)], width=1.4)
    assert joins(world, scene["1"], scene["2"])


@pytest.mark.parametrize(
    ("line", "is_joined"),
    [
        pytest.param([(6, 3), (10, 3)], True, id="ends on the walls"),
        pytest.param([(3, 3), (13, 3)], True, id="crosses the walls"),
        pytest.param([(5, 1.5), (11, 4.5)], True, id="crosses them aslant"),
        pytest.param([(6, 2), (10, 4)], True, id="ends on them aslant"),
        pytest.param([(3, 6), (3, 9), (8, 12), (13, 9), (13, 6)], True, id="bends"),
        pytest.param([(6, 3), (9.9, 3)], False, id="stops short"),
        pytest.param([(0, 7), (16, 7)], False, id="runs alongside"),
        pytest.param([(0, 6.5), (16, 6.5)], True, id="runs along the walls"),
    ],
)
@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_a_corridor_opens_the_walls_it_crosses_or_ends_on(line: list[Xy], is_joined: bool, degrees: float) -> None:
    ship = Ship([turned(box(left, 0, left + 6, 6), degrees) for left in (0, 10)], [(turned(line, degrees), 2)])
    path = World(ship.layout()).find_path(*turned([(1, 1), (15, 1)], degrees), radius=0.25)
    assert (path is not None) == is_joined
    assert not path or distances(path.points, ship.walls()).min() >= 0.25 - 1e-6


def test_corridors_that_cross_are_open_to_each_other_and_shut_at_their_ends() -> None:
    layout = Layout()
    layout.add_corridor("one", [(-5, 0), (5, 0)])
    layout.add_corridor("two", [(-1, -5), (1, 5)])
    path = World(layout).find_path((0.8, 4), (5.2, 0))
    assert path
    assert path.points[-1] == pytest.approx([4.6, 0, 0], abs=0.05)


@pytest.mark.parametrize("z", [0, 0.1, 5000.1, -7e6 - 0.3])
def test_decks_a_headroom_apart_do_not_meet(z: float) -> None:
    world = World(Layout())
    for deck in range(3):
        world.layout.add_room(f"deck {deck}", box(0, 0, 6, 6), z + 2 * deck)
    world.layout.add_obstacle("crate", box(2, 0, 4, 6), z + 2, height=5)
    assert [joins(world, (1, 3, z + up), (5, 3, z + up)) for up in (0, 2, 4)] == [True, False, True]
    assert not joins(world, (1, 3, z), (1, 3, z + 2))


def test_a_door_stays_on_its_own_deck_when_that_is_removed() -> None:
    world = World(two_rooms())
    world.layout.add_room("loft", box(0, 0, 12, 6), z=3)
    world.layout.add_door("door", (6, 2, 3), (6, 4, 3))
    assert not joins(world, (3, 3), (9, 3))
    world.layout.remove("loft")
    assert not joins(world, (3, 3), (9, 3))


@pytest.mark.parametrize("inset", [0, 1, 4, 7])
@pytest.mark.parametrize("degrees", [0, 25])
def test_a_ramp_joins_two_decks_however_far_into_them_it_runs(inset: float, degrees: float) -> None:
    layout = Layout()
    layout.add_room("lower", turned(box(0, 0, 10, 10), degrees))
    layout.add_room("upper", turned(box(16, 0, 26, 10), degrees), z=3.3)
    foot, head, start, goal = turned([(10 - inset, 5), (16 + inset, 5), (9, 1), (17, 9)], degrees)
    layout.add_corridor("ramp", [(*foot, 0), (*head, 3.3)])
    assert joins(layout, (*start, 0), (*goal, 3.3))
    assert joins(layout, (*goal, 3.3), (*start, 0))


def test_a_ramp_between_stacked_rooms_makes_its_own_stairwell() -> None:
    layout = stairwell()
    world = World(layout)
    assert joins(world, (1, 1, 0), (1, 1, 3.3))
    across = world.find_path((8, 1, 3.3), (8, 7, 3.3))
    assert across
    assert distances(across.points, [(8, 4)])[0] > 1.4


@pytest.mark.parametrize("height", [3.3, 4, 4.7])
def test_nobody_walks_through_a_ramp_from_underneath(height: float) -> None:
    layout = Layout()
    layout.add_room("hangar", box(0, 0, 20, 10))
    layout.add_corridor("ramp", [(4, 5, 0), (16, 5, height)])
    world = World(layout)
    under, back = world.find_path((15, 1, 0), (15, 9, 0)), world.find_path((15, 5, 0), (1, 5, 0))
    assert under
    assert under.length == pytest.approx(8)
    assert back
    assert distances(back.points, [(8, 5)])[0] >= 1.4


@given(
    degrees=st.floats(0, 360),
    scale=st.sampled_from([1e-4, 0.03, 1, 70, 1e4]),
    shift=st.sampled_from([0, 5000, 1e7]),
    radius=st.floats(0.02, 3),
    kind=st.sampled_from(["door", "corridor", "crates"]),
)
def test_gaps_are_honest(degrees: float, scale: float, shift: float, radius: float, kind: str) -> None:
    def placed(*points: Xy) -> list[Xy]:
        return turned(points, degrees, scale, (shift * scale, -shift * scale))

    def lets_through(gap: float) -> bool:
        layout, apart = Layout(0.25 * scale, 2 * scale), 2 * (kind == "corridor")
        layout.add_room("west", placed(*box(-8, -4, 0, 4)))
        layout.add_room("east", placed(*box(apart, -4, 10, 4)))
        if kind == "corridor":
            layout.add_corridor("gap", placed((0, 0), (2, 0)), gap * scale)
        elif kind == "door":
            layout.add_door("gap", *placed((0, -gap / 2), (0, gap / 2)))
        else:
            layout.add_door("wide", *placed((0, -4), (0, 4)))
            layout.add_obstacle("north", placed((0, gap / 2), (1, 5), (-1, 5)))
            layout.add_obstacle("south", placed((0, -gap / 2), (1, -5), (-1, -5)))
        return World(layout).find_path(*placed((-4.5, 0.5), (6, -0.5)), radius * scale) is not None

    assert not lets_through(2 * radius * 0.999)
    assert lets_through(2 * radius + 0.5)


@given(
    seed=SEEDS,
    size=st.sampled_from([0.01, 0.3, 1, 64]),
    cell=st.sampled_from([None, 2, 1, 0.4, 0.15]),
    radius=st.sampled_from([1e-9, 0.02, 0.3, 0.499]),
)
def test_an_agent_narrower_than_a_tile_goes_wherever_tiles_connect(
    seed: int, size: float, cell: float | None, radius: float
) -> None:
    rng = np.random.default_rng(seed)
    walkable = rng.random((9, 20)) > 0.3
    world = World(Layout.from_array(walkable, size, cell_size=cell and cell * size))
    labels, walls = flood(walkable), tile_walls(walkable)
    for start, goal in rng.choice(np.argwhere(walkable), (5, 2)):
        path = world.find_path((start[::-1] + 0.5) * size, (goal[::-1] + 0.5) * size, radius * size)
        assert (path is not None) == (labels[tuple(start)] == labels[tuple(goal)])
        if path:
            assert distances(path.points / size, walls).min() >= radius * 0.9999
            samples = np.concatenate([path.points[:1], *np.linspace(path.points[:-1], path.points[1:], 37)]) / size
            assert walkable[samples[:, 1].astype(int), samples[:, 0].astype(int)].all()


def test_the_largest_agent_goes_round_a_pin() -> None:
    layout = Layout()
    layout.add_room("hangar", box(0, 0, 100, 70))
    world = World(layout)
    assert joins(world, (17, 30), (83, 30), radius=16)
    layout.add_obstacle("pin", box(50, 30, 50.01, 30.01))
    path = world.find_path((17, 30), (83, 30), radius=16)
    assert path
    assert 16 <= distances(path.points, [(50, 30)])[0] < 17


@settings(max_examples=settings().max_examples // 2)
@example(seed=78050, cell=0.15, radius=0.06)
@given(seed=SEEDS, cell=st.sampled_from([0.15, 0.25, 0.4]), radius=st.sampled_from([0.06, 0.2, 0.4, 0.7]))
def test_paths_on_any_ship_are_clear_and_exist_when_they_must(seed: int, cell: float, radius: float) -> None:
    rng = random.Random(seed)
    ship = Ship.at_random(rng)
    ship.cell = cell
    world, walls, regions = World(ship.layout()), ship.walls(), ship.regions(radius + cell)
    for here, there in itertools.product(regions[:5], repeat=2):
        start, goal = rng.choice(here), rng.choice(there)
        path = world.find_path(start, goal, radius)
        assert path or here is not there
        if path:
            assert distances(path.points, walls).min() >= radius - HEALED
            assert path.points[[0, -1], :2] == pytest.approx(np.array([start, goal]))


def edit_at_random(layout: Layout, rng: random.Random, name: str) -> None:
    x, y, z = rng.uniform(-9, 9), rng.uniform(-9, 9), rng.choice([0, 0, 0, 3])
    doors = [layout[each] for each in layout if each.startswith("door")]
    match rng.choice(["room", "corridor", "door", "door", "crate", "area", "remove", "remove", "flap", "flap"]):
        case "room":
            layout.add_room(name, turned(box(-4, -3, 4, 3), rng.uniform(0, 90), 1, (x, y)), z)
        case "corridor":
            layout.add_corridor(name, [(x, y, z), (x + 6, y, z), (x + 9, y + 6, rng.choice([0, 3]))])
        case "door":
            layout.add_door(f"door {name}", (0, y), (0, y + 3)).close()
        case "crate":
            layout.add_obstacle(name, box(x, y, x + 1, y + 2), z)
        case "area":
            layout.add_area(name, box(x, y, x + 4, y + 3), 3, z)
        case "remove":
            layout.remove(rng.choice([*layout, *(door.name for door in doors)]))
        case "flap" if doors:
            door = rng.choice(doors)
            door.close() if door.is_open else door.open()


@given(seed=SEEDS)
def test_edits_give_the_same_surfaces_and_paths_as_building_afresh(seed: int) -> None:
    rng = random.Random(seed)
    layout = Ship.at_random(rng).layout()
    layout.add_room("hull", box(-14, -14, 14, 14))
    edited, grid, radii = World(layout), LiveGrid(layout), [0.05, 0.4, 2.2]
    for number in range(9):
        edit_at_random(layout, rng, f"part {number}")
        if rng.random() < 0.7:
            edited.find_path((0, 0), (1, 1), rng.choice(radii))
            grid.view()
    fresh = World(layout)
    for radius in radii * 6:
        start, goal = ((rng.uniform(-12, 12), rng.uniform(-12, 12), rng.choice([0, 0, 3])) for _ in range(2))
        one, other = (world.find_path(start, goal, radius) for world in (edited, fresh))
        assert (one and one.points.tolist()) == (other and other.points.tolist())
    assert grid.view().snapshot.surfaces() == LiveGrid(layout).view().snapshot.surfaces()


def test_an_edit_rebuilds_only_nearby_chunks_and_a_door_swinging_none() -> None:
    layout = Layout.from_array(np.ones((100, 100)))
    grid = LiveGrid(layout)
    door = layout.add_door("door", (20, 20), (20, 22))
    before = grid.view().snapshot
    door.close()
    assert grid.view().snapshot is before
    surfaces = before.surfaces()
    layout.add_obstacle("crate", box(47, 47, 49, 49))
    assert 1 <= len(set(grid.view().snapshot.chunks) - set(before.chunks)) <= 4
    assert before.surfaces() == surfaces


def test_a_diagonal_corridor_replaces_only_the_chunks_along_it() -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 160, 160))
    grid = LiveGrid(layout)
    before = set(grid.view().snapshot.chunks)
    layout.add_corridor("diagonal", [(2, 2), (158, 158)])
    replaced = set(grid.view().snapshot.chunks) - before
    assert {chunk.across for chunk in replaced} >= set(range(20))
    assert max(abs(chunk.across - chunk.up) for chunk in replaced) == 1


def test_a_step_builds_only_the_cells_that_agents_are_on() -> None:
    layout = Layout()
    layout.add_room("barge", box(0, 0, 60, 60))
    world = World(layout)
    agent = world.add_agent((28, 28))
    layout.move("barge", (0.3, 0.1))
    layout.add_obstacle("crate", box(27.5, 27.5, 29, 29))
    for _ in range(60):
        world.step(1 / 60)
    assert not (27.1 < agent.position[0] < 29.4 and 27.1 < agent.position[1] < 29.4)
    chunks = simulation_of(world).grid.view().snapshot.chunks
    assert 1 <= sum(chunk.is_built() for chunk in chunks) <= 9 < len(chunks) / 4


def test_a_moved_obstacle_keeps_the_ground_under_it() -> None:
    layout = two_rooms()
    layout.add_obstacle("crate", box(2, 2, 3, 3))
    grid = LiveGrid(layout)
    before = grid.view().snapshot.chunks
    layout.move("crate", (0.5, 0))
    after = grid.view().snapshot.chunks
    assert before != after
    assert [chunk.bare() for chunk in before] == [chunk.bare() for chunk in after]


def test_cells_are_the_same_whether_or_not_walls_were_read_first() -> None:
    layout = Ship.at_random(random.Random(5)).layout()
    layout.add_obstacle("crate", box(-3, -3, 3, 3))
    layout.add_area("lava", box(-6, -6, -1, -1), math.inf)
    view = LiveGrid(layout).view()
    for y in range(-20, 20, 4):
        for x in range(-20, 20, 4):
            first_blocked_leg(Polyline([(x, y, 0), (x + 4, y, 0)]), RouteView(view, 0.4, 1))
    assert not any(chunk.is_built() for chunk in view.snapshot.chunks)
    assert view.snapshot.surfaces() == LiveGrid(layout).view().snapshot.surfaces()


def test_a_filter_keeps_up_with_low_rooms_that_come_go_and_move_far_apart() -> None:
    layout, chance, tall = Layout(), random.Random(1), QueryFilter(height=1.8)
    grid = LiveGrid(layout)
    for _ in range(60):
        name = str(chance.randrange(5))
        if name not in layout:
            layout.add_room(name, box(-2, -2, 2, 2), 3 * int(name), height=chance.choice([None, 1]))
        if chance.random() < 0.3:
            layout.remove(name)
        else:
            layout.move(name, (chance.randrange(-2, 3) * 64, chance.randrange(-2, 3) * 32))
        surfaces = grid.view(tall).snapshot.surfaces()
        assert [each[:3] for each in surfaces] == [each[:3] for each in grid.view().snapshot.surfaces()]
        assert {z for _, _, z, _ in surfaces} == {layout[each].z for each in layout}
        low = {layout[each].z for each in layout if layout[each].height}
        assert {z for _, _, z, clearance in surfaces if clearance < 0} == low


def test_new_keys_open_just_the_shut_doors_that_they_fit() -> None:
    layout = Layout.from_array(np.ones((8, 8)))
    grid = LiveGrid(layout)
    for number, keys in enumerate([["red"], [], ["blue"], ["red"], ["red"]]):
        layout.add_door(f"door {number}", (2 + number, 1), (2 + number, 3), keys=keys).close()
    layout["door 3"].open()
    layout.remove("door 4")
    states = grid.view(QueryFilter(keys=frozenset(["red"]))).door_states
    assert list(states) == [DOOR_OPENABLE, DOOR_BARRED, DOOR_BARRED, DOOR_OPEN, DOOR_OPEN]


def test_doors_stand_on_the_floor_that_a_long_corridor_brings_and_takes_away() -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 80, 80), z=6)
    doors = [layout.add_door(f"door {n}", (n - 0.5, n + 0.5), (n + 0.5, n - 0.5)) for n in range(4, 76, 4)]
    aside, grid = layout.add_door("aside", (20, 24), (20, 25)), LiveGrid(layout)
    grid.view()
    layout.add_corridor("diagonal", [(2, 2, 3), (78, 78, 3)])
    grid.view()
    assert ({grid.door_heights[door] for door in doors}, grid.door_heights[aside]) == ({3}, 6)
    layout.remove("diagonal")
    grid.view()
    assert set(grid.door_heights.values()) == {6}


def test_threads_that_build_the_same_chunks_at_once_all_read_the_same() -> None:
    layout = Ship.at_random(random.Random(5)).layout()
    layout.add_obstacle("crate", box(-3, -3, 3, 3))
    expected = LiveGrid(layout).view().snapshot.surfaces()
    with ThreadPoolExecutor(3) as pool:
        for _ in range(20):
            view = LiveGrid(layout).view()
            assert all(pool.map(lambda radius, view=view: Meshes(0.25).mesh_now(view, radius), (0.2, 0.4, 0.6)))
            assert view.snapshot.surfaces() == expected


def test_a_grid_takes_on_the_numbers_of_another_with_the_same_parts() -> None:
    layout = Layout.from_array(np.ones((8, 8)))
    grid = LiveGrid(layout)
    for number in range(3):
        layout.add_door(f"door {number}", (2 + number, 1), (2 + number, 3))
        layout.add_link(f"vent {number}", (1, 1 + number), (7, 7))
        grid.view()
    layout.remove("door 0")
    layout.remove("vent 0")
    twin = LiveGrid(layout)
    assert twin.view().links != grid.view().links
    twin.restore(grid.numbers(), grid.noted)
    for each in (grid, twin):
        assert (each.view().number, each.doors.numbers[layout["door 2"]]) == (grid.number, 2)
        assert (each.chunk_count, each.door_heights[layout["door 2"]]) == (len(grid.view().snapshot.chunks), 0)
    assert (twin.view().links, walls_of(twin), twin.changes()) == (grid.view().links, walls_of(grid), grid.changes())
    layout.add_link("vent 3", (1, 5), (7, 7))
    assert twin.links == grid.links


@pytest.mark.parametrize("degrees", [0, 37])
def test_a_long_leg_pays_once_for_each_door_that_it_opens(degrees: float) -> None:
    layout = Layout()
    layout.add_room("hall", turned(box(0, 0, 80, 12), degrees))
    for x in (8, 15.875, 47, 70):  # also on the border of two chunks
        layout.add_door(f"door {x}", *turned([(x, 0), (x, 12)], degrees), keys=["red"], open_time=2).close()
    layout["door 47"].open()
    layout.add_door("beside", *turned([(30, 6.2), (30, 9)], degrees), keys=["red"], open_time=2).close()
    walker = RouteView(LiveGrid(layout).view(QueryFilter(frozenset(["red"]))), 0.1, 3)
    leg = Polyline([(*end, 0) for end in turned([(1, 6), (79, 6)], degrees)])
    assert route_cost(leg, walker) == pytest.approx(78 + 3 * 2 * 3)
