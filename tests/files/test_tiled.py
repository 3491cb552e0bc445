"""Tiled's maps."""

import json

import numpy as np
import pytest
from layouts import SAMPLES, SHARED, contents, drawing, loaded, needs_shared, packed, refusal, tile_layer, tmj, tmx

from navplugin import Layout, NavError, World
from navplugin.layout.parts import bounds_of

IDS, DRAWN = [0, 0x80000002, 0, 0, 0, 0x30000001], ".#. ..#"  # both tiles are flipped
WALLS = '<layer name="walls"><data encoding="csv">\n0,2,0,\n0,0,1\n</data></layer>'
GROUND = tile_layer("ground", [1, 0xF0000002, 1, 1, 1, 3])
COLLIDES, PASSES = ([{"name": "collides", "type": "bool", "value": value}] for value in (True, False))


def drawn(tmp_path, text, **options):
    return drawing(loaded(tmp_path / ("map.tmx" if text[0] == "<" else "map.tmj"), text, **options), 3, 2)


def with_objects(tmp_path, *things, name="things", offset=0, **fields):
    layer = {"type": "objectgroup", "name": name, "offsetx": offset, "objects": things}
    return loaded(tmp_path / "map.tmj", tmj(tile_layer("walls", [0] * 6), layer, **fields))


@pytest.mark.parametrize("compression", ["", "zlib", "gzip", "zstd"])
def test_packed_layers_are_read(tmp_path, compression):
    data = packed(IDS, compression)
    xml = f'<layer name="walls"><data encoding="base64" compression="{compression}">\n  {data}\n</data></layer>'
    assert drawn(tmp_path, tmx(xml)) == DRAWN
    assert drawn(tmp_path, tmj(tile_layer("walls", data, encoding="base64", compression=compression))) == DRAWN


def test_plain_layers_are_read(tmp_path):
    elements = "".join(f'<tile gid="{each}"/>' if each else "<tile/>" for each in IDS)
    assert drawn(tmp_path, tmx(f'<layer name="walls"><data>{elements}</data></layer>')) == DRAWN
    assert drawn(tmp_path, tmx(WALLS)) == drawn(tmp_path, tmj(tile_layer("walls", IDS))) == DRAWN


@pytest.mark.parametrize(
    ("name", "blocks"),
    [
        *((name, True) for name in ("Walls", "walls_blocking", "CollisionLayer", "OBSTACLES 2")),
        *((name, False) for name in ("wallpaper", "nonblocking", "non-blocking", "NoCollision", "wall shadows")),
    ],
)
def test_a_layer_blocks_by_its_name(tmp_path, name, blocks):
    assert drawn(tmp_path, tmj(tile_layer("solid", [0] * 6), tile_layer(name, IDS))) == (DRAWN if blocks else "... ...")


def test_properties_outrank_names_and_the_caller_outranks_both(tmp_path):
    tiles = [{"id": 0, "properties": PASSES}, {"id": 2, "properties": COLLIDES}]
    text = tmj(
        GROUND,
        tile_layer("walls", [1, 2, 0, 0, 0, 0]),
        tile_layer("water", [0, 0, 0, 2, 0, 0], properties=COLLIDES),
        tile_layer("high walls", [0, 0, 3, 0, 2, 0], properties=PASSES),
        tilesets=[{"firstgid": 1, "tiles": tiles}],
    )
    assert drawn(tmp_path, text) == ".#. #.#"
    assert drawn(tmp_path, text, blocking=["walls", "high walls"]) == "### .#."
    assert drawn(tmp_path, text, blocking=[]) == "... ..."
    assert "no layer is named 'wals' (did you mean 'walls'?)" in refusal(tmp_path / "a.tmj", text, blocking="wals")


def test_a_group_passes_on_its_offset_and_that_it_blocks(tmp_path):
    inner = {"type": "group", "name": "inner", "layers": [tile_layer("rocks", [1, 0, 1, 0, 0, 0], offsety=16)]}
    text = tmj({"type": "group", "name": "collision", "offsetx": 17, "layers": [inner]})
    assert drawn(tmp_path, text) == drawn(tmp_path, text, blocking="collision/inner") == "... .#."


@pytest.mark.parametrize(
    "tileset",
    [
        '<tileset><tile id="0"><properties><property name="Collides" value="true"/></properties></tile></tileset>',
        '<tileset><tile id="0"><objectgroup><object x="0" y="0" width="9" height="9"/></objectgroup></tile></tileset>',
        json.dumps({"type": "tileset", "tiles": [{"id": 0, "properties": COLLIDES}]}),
        json.dumps({"tileproperties": {"0": {"collides": True}}}),
    ],
)
def test_a_tileset_in_another_folder_says_which_tiles_block(tmp_path, tileset):
    (tmp_path / "maps").mkdir()
    (tmp_path / "stone.set").write_text(tileset)
    assert drawn(tmp_path / "maps", tmj(GROUND, tilesets=[{"firstgid": 2, "source": "..\\stone.set"}])) == ".#. ..."


def test_a_lost_tileset_is_refused_unless_it_is_unused_or_the_caller_says_what_blocks(tmp_path):
    lost, walls = [{"firstgid": 1, "source": "lost.tsx"}], tile_layer("walls", IDS)
    props = {"type": "objectgroup", "objects": [{"gid": 1, "x": 0, "y": 16}]}
    for layers in ([GROUND, walls], [walls], [props]):
        assert "lost.tsx, which is missing" in refusal(tmp_path / "map.tmj", tmj(*layers, tilesets=lost))
    assert drawn(tmp_path, tmj(GROUND, walls, props, tilesets=lost), blocking="walls") == DRAWN
    assert drawn(tmp_path, tmj(walls, tilesets=[{"firstgid": 1}, {"firstgid": 9, "source": "lost.tsx"}])) == DRAWN
    (tmp_path / "lost.tsx").write_text("<tileset>\n<tile>")
    assert "lost.tsx, line 2: this is not valid XML" in refusal(tmp_path / "map.tmj", tmj(GROUND, tilesets=lost))


def test_an_infinite_map_keeps_its_coordinates_and_loses_its_padding(tmp_path):
    chunks = [(-2, -2, [0, 0, 0, 1]), (0, 0, [0, 1, 0, 0])]
    xml = "".join(f'<chunk x="{x}" y="{y}" width="2" height="2">{packed(ids)}</chunk>' for x, y, ids in chunks)
    layout = loaded(
        tmp_path / "a.tmx", tmx(f'<layer name="walls"><data encoding="base64">{xml}</data></layer>', infinite=1)
    )
    assert drawing(layout, 5, 4, corner=(-2, -2)) == "##### ##..# #..## #####"
    listed = [{"x": x, "y": y, "width": 2, "height": 2, "data": ids} for x, y, ids in chunks]
    text = tmj({"type": "tilelayer", "name": "walls", "chunks": listed}, infinite=True)
    assert contents(loaded(tmp_path / "a.tmj", text)) == contents(layout)
    assert drawing(loaded(tmp_path / "a.tmj", text, flip_y=True), 3, 2, corner=(-1, -1)) == "..# #.."


def test_oblong_tiles_keep_their_shape(tmp_path):
    layout = loaded(tmp_path / "a.tmx", tmx(WALLS, tilewidth=32, tileheight=48), tile_size=2)
    assert tuple(bounds_of(layout["tiles"])) == (0, 0, 6, 6)
    assert drawing(layout, 3, 2, (2, 3)) == DRAWN


@pytest.mark.parametrize(("across", "down", "rows"), [(16, 17, 12), (27, 20, 12), (32, 33, 450)])
def test_the_walls_of_oblong_tiles_meet_the_objects_drawn_against_them(tmp_path, across, down, rows):
    walls = tile_layer("walls", [0, 0, 0, 1, 1, 0] * (rows // 2))
    plug = {"type": "obstacle", "x": across, "y": 6 * down, "width": across, "height": down}
    text = tmj(walls, {"type": "objectgroup", "objects": [plug]}, height=rows, tilewidth=across, tileheight=down)
    layout, depth = loaded(tmp_path / "a.tmj", text), down / across
    layout.save(tmp_path / "a.toml")
    assert contents(Layout.load(tmp_path / "a.toml")) == contents(layout)
    world, radius = World(layout), 0.4 * min(1, depth)
    for row in range(2, min(rows, 40), 2):
        middle = (row + 0.5) * depth
        assert [world.raycast((0.5, middle), (0.5, middle + way)).distance for way in (-1, 1)] == pytest.approx(
            [depth / 2] * 2, abs=1e-3
        )
        assert (world.find_path((2.5, 0.5), (0.5, middle), radius) is None) is (row == 6)


def test_objects_become_doors_areas_and_obstacles():
    layout = Layout.load(SAMPLES / "vault.tmx")
    assert contents(Layout.load(SAMPLES / "vault.tmj")) == contents(layout)
    assert list(layout) == ["tiles", "gate", "café", "obstacle 3"]
    assert (layout["gate"].keys, layout["gate"].open_time, layout["café"].cost) == ({"red", "blue"}, 1.5, 4)
    world = World(layout)
    assert world.find_path((1.5, 1.5), (5.5, 1.5)) is None
    layout["gate"].open()
    assert world.find_path((1.5, 1.5), (5.5, 1.5)).length == pytest.approx(4)


def test_flipping_takes_objects_along_with_the_tiles():
    layout = Layout.load(SAMPLES / "vault.tmx", flip_y=True, tile_size=2)
    assert drawing(layout, 7, 5, (2, 2)) == "...#..# ...#... ...#... ....... ...#..."
    assert {layout["gate"].start, layout["gate"].end} == {(7, 6, 0), (7, 8, 0)}


@pytest.mark.parametrize(
    ("shape", "bounds"),
    [
        ({"width": 16, "height": 8}, (2, 1, 3, 1.5)),
        ({"width": 16, "height": 8, "rotation": 90}, (1.5, 1, 2, 2)),
        ({"width": 16, "height": 8, "ellipse": True}, (2, 1, 3, 1.5)),
        ({"width": 16, "height": 8, "gid": 1}, (2, 0.5, 3, 1)),
        ({"width": 16, "height": 8, "gid": 0x80000005}, (1.5, 0.75, 2.5, 1.25)),
        ({"polyline": [{"x": 0, "y": 0}, {"x": 0, "y": 16}]}, (1.975, 0.975, 2.025, 2.025)),
    ],
)
def test_each_shape_on_a_blocking_layer_stands_where_tiled_draws_it(tmp_path, shape, bounds):
    tilesets = [{"firstgid": 1}, {"firstgid": 5, "objectalignment": "center"}]
    layout = with_objects(tmp_path, {"id": 7, "x": 16, "y": 16, **shape}, name="walls", offset=16, tilesets=tilesets)
    assert tuple(bounds_of(layout["obstacle 7"])) == pytest.approx(bounds)


def test_objects_take_after_their_template_and_may_share_a_name(tmp_path):
    things = [{"id": number, "template": "crate.tx", "x": 16 * number, "y": 0} for number in (1, 2)]
    with pytest.raises(NavError, match=r"crate\.tx, which is missing"):
        with_objects(tmp_path, *things)
    (tmp_path / "crate.tx").write_text(
        '<template><object name="crate" class="Obstacle" width="8" height="8"/></template>'
    )
    layout = with_objects(tmp_path, *things)
    assert list(layout) == ["tiles", "crate", "crate 2"]
    assert tuple(bounds_of(layout["crate 2"])) == (2, 0, 2.5, 0.5)


def test_a_tile_object_takes_its_class_and_properties_from_its_tile_also_through_a_template(tmp_path):
    (tmp_path / "game.tiled-project").write_text("{}")
    (tmp_path / "things.tsx").write_text(
        '<tileset><tile id="2" type="door"><properties><property name="keys" value="red"/></properties></tile>'
        '<tile id="3"><properties><property name="collides" type="bool" value="true"/></properties></tile></tileset>'
    )
    (tmp_path / "crate.tx").write_text(
        '<template><tileset firstgid="1" source="things.tsx"/><object gid="4" width="16" height="16"/></template>'
    )
    placed = {"gid": 12, "x": 16, "y": 16, "width": 16, "height": 4}
    layout = with_objects(
        tmp_path,
        {"name": "gate", **placed},
        {"name": "blue gate", **placed, "properties": [{"name": "keys", "value": "blue"}]},
        {"name": "painting", **placed, "type": "scenery"},
        {"name": "crate", "template": "crate.tx", "x": 0, "y": 32},
        tilesets=[{"firstgid": 10, "source": "things.tsx"}],
    )
    assert list(layout) == ["tiles", "gate", "blue gate", "crate"]
    assert (layout["gate"].keys, layout["blue gate"].keys) == ({"red"}, {"blue"})
    assert tuple(bounds_of(layout["crate"])) == (0, 1, 1, 2)


def test_a_line_of_the_class_link_is_a_link(tmp_path):
    properties = [{"name": "two_way", "value": False}, {"name": "duration", "value": 5}]
    line = [{"x": 0, "y": 0}, {"x": 32, "y": 0}]
    link = with_objects(
        tmp_path, {"name": "slide", "type": "link", "x": 8, "y": 8, "polyline": line, "properties": properties}
    )["slide"]
    assert (link.start, link.end, link.two_way, link.duration) == ((0.5, 0.5, 0), (2.5, 0.5, 0), False, 5)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        *((tmx(WALLS, orientation=each), 2, "only orthogonal") for each in ("isometric", "staggered", "hexagonal")),
        (tmx(WALLS, tilewidth=0), 2, "tilewidth must be a whole number of 1 or more"),
        (tmx(WALLS, width=4), 3, "layer 'walls' should have 8 tiles, but has only 6"),
        (tmx(WALLS.replace("0,0,1", "x,0,1")), 5, "has 'x' as tile 4"),
        (tmx(WALLS.replace("csv", "hex")), 3, "only csv and base64"),
        (tmx(WALLS.replace("csv", "base64")), 3, "not valid base64"),
        ("\n\n" + tmx(WALLS.replace("</data>", "")), 8, "not valid XML: mismatched tag"),
        ("<tileset/>", 1, "load a map that uses it"),
        ('{"name": "package"}', 1, "not a Tiled map"),
        ('{"a": 1,\n"b": }', 2, "not valid JSON"),
        (tmj(GROUND, tile_layer("walls", [1] * 7)), 21, "should have 6 tiles, but has more"),
        (tmj(tile_layer("walls", [-1] * 6)), 9, "not a tile's number"),
        (tmj(tile_layer("walls", packed(IDS, "zlib")[:-8], encoding="base64", compression="zlib")), 9, "cut short"),
        (tmj(tile_layer("walls", packed(IDS), encoding="base64", compression="gzip")), 9, "damaged"),
        (tmj(tile_layer("walls", [1] * 6)), 1, "every tile is blocked"),
        (tmx(WALLS + '\n<objectgroup>\n<object type="link" width="1" height="1"/></objectgroup>'), 8, "must be a line"),
        (tmx(WALLS + '\n<objectgroup>\n<object type="door" template="a.tx"/></objectgroup>'), 8, "which is missing"),
    ],
)
def test_a_fault_is_reported_with_its_line_and_cause(tmp_path, text, line, cause):
    message = refusal(tmp_path / "map.tmx", text)
    assert message.startswith(f", line {line}: ")
    assert cause in message


@needs_shared
@pytest.mark.parametrize(
    ("name", "blocking", "side", "blocked", "start", "goal", "steps"),
    [
        ("navmesh_demo.tmx", None, 30, 120, (29, 29), (0, 0), 58),
        ("arcade_dungeon_maze.json", "walls_blocking", 100, 4468, (81, 96), (1, 10), 646),
    ],
)
def test_real_maps_have_their_known_walls_and_distances(name, blocking, side, blocked, start, goal, steps):
    layout = Layout.load(SHARED / "levels" / name, blocking=blocking)
    unseen = {
        (x, y) for y, row in enumerate(drawing(layout, side, side).split()) for x, mark in enumerate(row) if mark == "."
    }
    assert side * side - len(unseen) == blocked
    front, count = {start}, 0
    while front and goal not in front:
        unseen -= front
        front, count = (
            unseen & {(x + dx, y + dy) for x, y in front for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))},
            count + 1,
        )
    assert count == steps
    assert steps / 1.5 < World(layout).find_path(np.add(start, 0.5), np.add(goal, 0.5)).length < steps
