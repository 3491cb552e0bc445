"""A baked layout is edited, moved, stored and baked again."""

import random
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import add_thing, block, clutter, ground, joins, leaks, levels, model, node, rectangle, surfaces, two_yards

from navplugin import Layout, NavError, World, bake
from navplugin.grid.live import LiveGrid
from navplugin.layout.files.baked_data import HEADER, floor_data, floor_from_data
from navplugin.layout.layout import store_of
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.parts import map_of
from navplugin.panda.levels import reading

SEEDS = st.integers(0, 2**32)
POSES = pytest.mark.parametrize("pose", [AT_REST, Motion(3.1, -7.3, 1.5, 37), Motion(0.1, 0, -4, 90)])


def posed(layout: Layout, pose: Motion) -> Layout:
    layout.move(list(layout), pose[:3], turn=pose.turn, about=(0, 0))
    return layout


@POSES
def test_an_obstacle_and_an_area_act_on_a_baked_floor(pose: Motion) -> None:
    layout = bake(model(ground(0, 0, 12, 6)))
    layout.add_area("mud", rectangle(5, -1, 7, 4), cost=9)
    world, ends = World(posed(layout, pose)), [pose.of_point((x, 1, 0)) for x in (1, 11)]
    path = world.find_path(*ends)
    assert path
    assert 11.5 < path.length < 13
    layout.add_obstacle("crates", pose.of_outline(tuple(rectangle(3, -1, 4, 7))), z=pose.z)
    assert not joins(world, *ends)


@POSES
@pytest.mark.parametrize("wall", [0.001, 0.25])
def test_a_door_opens_a_baked_wall_and_shuts_tight(pose: Motion, wall: float) -> None:
    layout = bake(model(*two_yards(wall)))
    door = layout.add_door("door", (6, 2, 0), (6, 4, 0))
    world, ends = World(posed(layout, pose)), [pose.of_point((x, 5, 0)) for x in (1, 11)]
    assert joins(world, *ends)
    assert not joins(world, *ends, radius=1.05)
    assert not leaks(layout)
    door.close()
    assert not joins(world, *ends, radius=0.05)
    layout.remove("door")
    assert not joins(world, *ends, radius=0.05)


@POSES
@pytest.mark.parametrize("top", [1.5, 3])
@pytest.mark.parametrize(("line", "is_joined"), [((3, 9), True), ((5, 7), True), ((5.5, 9), False)])
def test_a_corridor_opens_the_baked_walls_it_crosses_or_ends_on(
    pose: Motion, top: float, line: tuple[float, float], is_joined: bool
) -> None:
    layout = bake(model(ground(0, 0, 12, 6), block(5, -1, 7, 7, 0, top)))
    layout.add_corridor("tunnel", [(x, 3) for x in line])
    assert joins(posed(layout, pose), pose.of_point((1, 1, 0)), pose.of_point((11, 1, 0))) == is_joined
    assert not leaks(layout)


@POSES
def test_a_ramp_leads_from_a_baked_floor_to_a_room_above_it(pose: Motion) -> None:
    layout = bake(model(ground(0, 0, 16, 8)))
    layout.add_room("loft", rectangle(10, 2, 16, 6), z=3)
    layout.add_corridor("ramp", [(4, 4, 0), (10, 4, 3)])
    world = World(posed(layout, pose))
    path = world.find_path(pose.of_point((13, 4, 0)), pose.of_point((13, 4, 3)))
    assert path
    assert path.length > 18
    assert not leaks(layout)


@POSES
@pytest.mark.parametrize("z", [0, 4])
def test_a_baked_slope_that_closes_in_on_a_room_walls_off_where_headroom_ends(pose: Motion, z: float) -> None:
    layout = bake(model(ground(0, 0, 16, 8, 0.7, 3.3)))
    layout.add_room("hall", rectangle(1, 1, 15, 7), z)
    assert not leaks(posed(layout, pose))


def test_a_ramp_makes_a_stairwell_in_a_baked_floor() -> None:
    layout = bake(model(ground(0, 0, 16, 8), ground(0, 0, 16, 8, 3)))
    layout.add_corridor("ramp", [(4, 4, 0), (10, 4, 3)])
    assert joins(layout, (1, 1, 0), (1, 1, 3))
    assert levels(layout, 9, 4) == [0, 2.5]
    assert not leaks(layout)


@POSES
def test_a_further_model_joins_at_its_ledges_but_not_through_its_walls(pose: Motion) -> None:
    layout = bake(model(ground(0, 0, 6, 6)))
    annex = model(ground(6, 0, 12, 6, 0.2), block(9, -1, 9.2, 7))
    assert bake(annex, into=layout, name="annex") is layout
    bake(model(ground(8, 0, 11, 6, 0.1)), into=layout, name="footing")
    world = World(posed(layout, pose))
    assert joins(world, pose.of_point((1, 3, 0)), pose.of_point((8, 3, 0.2)))
    assert not joins(world, pose.of_point((1, 3, 0)), pose.of_point((11, 3, 0.2)), radius=0.05)


@pytest.mark.parametrize("cell", [0.1, 0.4])
def test_a_baked_layout_docks_into_one_of_another_cell_size(cell: float) -> None:
    ship = Layout(cell)
    ship.add_room("bay", rectangle(-8, 0, -2, 6), z=1)
    ship.dock("pod", bake(model(*two_yards())), at=(6, -3, 1), turn=90)
    assert not joins(ship, (-5, 1, 1), (3, 1, 1))
    ship.add_corridor("tube", [(-2, 1.5, 1), (0, 1.5, 1)])
    assert joins(ship, (-5, 1, 1), (3, 1, 1))
    assert not joins(ship, (-5, 1, 1), (3, 7, 1))


def test_docked_among_taller_agents_a_floor_is_walled_where_it_is_too_low_for_them() -> None:
    ship = Layout(headroom=3)
    ship.dock("pod", bake(model(ground(0, 0, 12, 6), ground(4, -1, 8, 7, 2.2))))
    assert not joins(ship, (1, 3, 0), (11, 3, 0))
    assert not leaks(ship)


def test_a_sparse_floor_of_tiny_cells_docks_into_a_coarse_layout() -> None:
    ship = Layout(cell_size=2)
    ship.dock("pod", bake(model(ground(-0.1, -0.1, 0.1, 0.1), ground(47.9, 47.9, 48.1, 48.1, 1)), cell_size=0.005))
    assert surfaces(ship)[:, :3].tolist() == [[0, 0, 0], [48, 48, 1]]


@POSES
def test_a_tile_map_can_be_moved_and_turned(pose: Motion) -> None:
    layout = Layout.from_array([[1] * 7, [1] * 7, [0] * 5 + [1] * 2, [1] * 7, [1] * 7], cell_size=0.25)
    ends = (1, 1, 0), (1, 4, 0)
    before = World(layout).find_path(*ends)
    after = World(posed(layout, pose)).find_path(*map(pose.of_point, ends))
    assert before
    assert after
    assert after.length == pytest.approx(before.length, abs=0.05)
    assert set(surfaces(layout)[:, 2]) == {pose.z}
    layout.add_corridor("cut", list(map(pose.of_point, ends)), width=1.5)
    cut = World(layout).find_path(*map(pose.of_point, ends))
    assert cut
    assert cut.length == pytest.approx(3)


def random_edit(layout: Layout, level: Any, chance: random.Random, name: str) -> None:
    pose = map_of(layout["level"]).pose
    x, y, z = pose.of_point((chance.uniform(0, 20), chance.uniform(0, 20), 0))
    dx, dy = (chance.choice([-1, 1]) * chance.uniform(2, 6) for _ in range(2))
    match chance.randrange(7):
        case 0:
            layout.add_corridor(name, [(x, y, z), (x + dx, y + dy, z + chance.choice([0, 0, 2.5]))])
        case 1:
            layout.add_room(name, rectangle(x, y, x + dx, y + dy), z + chance.choice([0, 0.3, 1, 3]))
        case 2:
            layout.add_door(name, (x, y, z), (x + dx, y, z))
        case 3:
            layout.add_obstacle(name, rectangle(x, y, x + 1, y + 1), z)
        case 4:
            layout.move("level", (dx, dy, 0), turn=chance.uniform(0, 360))
        case 5:
            x, y = chance.uniform(0, 20), chance.uniform(0, 20)
            add_thing(level, chance, x, y)
            bake(level, into=layout, region=pose.of_outline(tuple(rectangle(x - 3, y - 3, x + 3, y + 3))))
        case _ if len(list(layout)) > 1:
            layout.remove(chance.choice(list(layout)[1:]))


@given(seed=SEEDS)
def test_any_edits_give_the_same_closed_grid_as_building_afresh(seed: int) -> None:
    chance = random.Random(seed)
    level = clutter(chance)
    layout = bake(level)
    live = LiveGrid(layout)
    for number in range(8):
        live.view()
        random_edit(layout, level, chance, f"part {number}")
    assert np.array_equal(surfaces(live), surfaces(layout))
    assert map_of(layout["level"]).patches == map_of(bake(level)["level"]).patches
    assert not leaks(layout)


def test_baking_again_redoes_only_the_region() -> None:
    level = model(ground(0, 0, 100, 100))
    layout = bake(level)
    live, floor = LiveGrid(layout), layout["level"]
    before = set(live.view().snapshot.chunks)
    node("near", block(50, 50, 52, 52), level)
    node("far", block(10, 10, 12, 12), level)
    steps: list[float] = []
    bake(level, into=layout, region=[(50, 50), (52, 52)], progress=steps.append)
    assert layout["level"] is floor
    assert len(set(live.view().snapshot.chunks) - before) <= 16 < len(before) / 10
    assert len(steps) < 10
    assert (levels(layout, 51, 51), levels(layout, 11, 11)) == ([3], [0])


def test_baking_again_does_not_read_nodes_that_are_far_from_the_region(monkeypatch: pytest.MonkeyPatch) -> None:
    level = model(ground(0, 0, 100, 9), *(block(x, 3, x + 1, 4) for x in range(0, 100, 2)))
    layout = bake(level)
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 200)
    level.get_child(26).set_y(3)
    bake(level, into=layout, region=[(50, 3), (51, 7)])
    assert [levels(layout, 50.5, y) for y in (3.5, 6.5)] == [[0], [3]]
    with pytest.raises(NavError, match="limit of 200 triangles"):
        bake(level)


def test_a_stair_that_is_baked_in_brings_a_pruned_roof_back_even_from_a_file(tmp_path: Path) -> None:
    level = model(ground(0, 0, 60, 10), block(10, 2, 58, 8))
    bake(level, seeds=[(1, 1)]).save(tmp_path / "level.toml")
    world = World(Layout.load(tmp_path / "level.toml"))
    assert not joins(world, (1, 1, 0), (55, 5, 3))
    node("stair", ground(4, 3, 10, 6, 0, 3), level)
    bake(level, into=world.layout, region=[(4, 3), (10, 6)])
    assert joins(world, (1, 1, 0), (55, 5, 3))
    assert np.array_equal(surfaces(world.layout), surfaces(bake(level, seeds=[(1, 1)])))


def test_baking_again_is_all_or_nothing() -> None:
    level = model(ground(0, 0, 12, 6))
    layout = bake(level)
    layout.add_obstacle("gate", rectangle(0, 0, 1, 1))
    before = surfaces(layout)
    node("wall", block(6, -1, 7, 7), level)
    node("gate", block(3, 1, 3.1, 3), level, nav="door")
    with pytest.raises(NavError, match="already a part named 'gate'"):
        bake(level, into=layout, region=[(0, 0), (12, 6)])
    assert np.array_equal(surfaces(layout), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already a part named 'level'"),
        ({"name": "annex", "agent_height": 3}, "the layout's headroom is 2"),
        ({"region": [(0, 0), (1, 1)], "max_step": 0.1}, "was baked with 0.5"),
        ({"region": [(0, 0), (1, 1)], "name": "levle"}, "did you mean 'level'"),
        ({"region": [(0, 0), (1, 1)], "name": "hut"}, "only a baked floor"),
        ({"region": [(0, 0)]}, "region needs 2 or more"),
        ({"region": [(0, 0), (1, 1)], "into": None}, "give that as into"),
    ],
)
def test_a_bake_that_does_not_suit_its_layout_is_refused(options: dict[str, Any], message: str) -> None:
    level = model(*two_yards())
    layout = bake(level)
    layout.add_room("hut", rectangle(20, 0, 22, 2))
    with pytest.raises(NavError, match=message):
        bake(level, **{"into": layout} | options)


@POSES
def test_a_saved_floor_loads_as_the_same_grid(pose: Motion, tmp_path: Path) -> None:
    layout = posed(bake(clutter(random.Random(1)), seeds=[(1, 1)]), pose)
    layout.save(tmp_path / "level.toml")
    assert np.array_equal(surfaces(Layout.load(tmp_path / "level.toml")), surfaces(layout))
    assert (tmp_path / "level.toml").stat().st_size < 2 * len(surfaces(layout))


def test_a_floor_stored_by_the_third_version_still_opens() -> None:
    """From the west: a drop, a low roof, a gap under a beam, a marked room, and a railing beside a wall."""
    world = World(Layout.load(Path(__file__).with_name("third_version.toml")))
    assert [each.kind for each in world.find_path((1, 2, 1.5), "beyond", height=0.8).links] == ["drop", "jump"]
    assert world.find_path((1, 2, 1.5), "beyond") is None
    assert [bool(world.find_path((8.5, 2), "beyond", height=height)) for height in (2.2, 2.65)] == [True, False]
    assert [world.can_see((13, y), (16, y), height=1.7) for y in (1, 3)] == [True, False]


def test_walls_that_were_stored_unmeasured_hide_things_after_another_save_too(tmp_path: Path) -> None:
    Layout.load(Path(__file__).with_name("first_version.toml")).save(tmp_path / "level.toml")
    for file in (Path(__file__).with_name("first_version.toml"), tmp_path / "level.toml"):
        assert not World(Layout.load(file)).can_see((2, 5, 0), (11, 5, 1), height=1.7)


def test_a_floor_of_the_first_version_keeps_its_walls_when_it_is_saved_again(tmp_path: Path) -> None:
    layout = Layout.load(Path(__file__).with_name("first_version.toml"))
    assert np.array(layout.bounds)[:, :2] == pytest.approx(np.array([(0, 0), (12, 6)]), abs=0.1)
    layout.save(tmp_path / "level.toml")
    assert np.array_equal(surfaces(Layout.load(tmp_path / "level.toml")), surfaces(layout))


def test_a_floor_is_packed_once_until_it_is_baked_again(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    packed, compress = [], zlib.compress
    monkeypatch.setattr(zlib, "compress", lambda *given: packed.append(given) or compress(*given))
    layout = bake(level := model(ground(0, 0, 12, 12)))
    layout.save(path := tmp_path / "level.toml")
    posed(layout, Motion(0, 0, 1, 0)).save(path)
    Layout.load(path).save(tmp_path / "copy.toml")
    assert len(packed) == 1
    node("crate", block(5, 5, 7, 7), level)
    bake(level, into=layout, region=[(5, 5), (7, 7)]).save(path)
    assert map_of(Layout.load(path)["level"]).patches == map_of(layout["level"]).patches
    assert len(packed) == 2


def test_a_floor_stored_by_the_first_version_still_opens() -> None:
    layout = Layout.load(Path(__file__).with_name("first_version.toml"))
    assert joins(layout, (1, 1, 0), (11, 1, 1))
    assert [levels(layout, *spot) for spot in ((2, 2), (6, 5), (11, 5))] == [[0], [], [1]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "does not start as"),
        (lambda data: data[:-9], "cut short"),
        (lambda data: data + b"more", "corrupt"),
        (lambda data: data[:40] + bytes([data[40] ^ 4]) + data[41:], "corrupt"),
        (lambda data: data[:4] + b"\2" + data[5:], "version 2.*bake the model again"),
        (lambda data: data[:4] + b"\4" + data[5:], "version 4.*upgrade"),
        (lambda data: data[:6] + struct.pack("<I", 2**31) + data[10:], "the limit is"),
        (lambda data: data[:10] + zlib.compress(bytes(10**7)), "corrupt"),
    ],
)
def test_spoilt_data_is_refused(spoil: Any, message: str) -> None:
    with pytest.raises(NavError, match=message):
        floor_from_data("level", spoil(floor_data(bake(model(*two_yards()))["level"])), AT_REST)


def test_data_with_any_number_changed_is_refused_or_makes_a_grid() -> None:
    data, chance, refused = floor_data(bake(model(*two_yards()), seeds=[(1, 1)])["level"]), random.Random(0), 0
    for _ in range(300):
        body = bytearray(zlib.decompress(data[HEADER.size :]))
        place = chance.choice([range(300), range(len(body)), range(len(body) - 900, len(body))])
        body[chance.choice(place)] = chance.choice([1, 57, 128, 255])
        layout = Layout()
        try:
            store_of(layout).add(floor_from_data("level", data[: HEADER.size] + zlib.compress(body), AT_REST))
        except NavError:
            refused += 1
        else:
            assert np.isfinite(surfaces(layout)).all()
    assert 100 < refused < 300
