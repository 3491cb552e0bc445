"""Walls stand where Tiled draws them, whatever a tile's size, offset or flips."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import contents, drawing, loaded, refusal, tile_layer, tmj, tmx

from navplugin import World
from navplugin.layout.parts import bounds_of

ACROSS, DOWN, DIAGONAL = 2**31, 2**30, 2**29
TALL = {"tilewidth": 16, "tileheight": 32}
LARGE = {"tilewidth": 32, "tileheight": 32}
TRUNK = [{"id": 0, "objectgroup": {"objects": [{"x": 2, "y": 18, "width": 12, "height": 12}]}}]


def one_tile(tmp_path, tileset, gid=1, **layer):
    """Load a map of 3 by 3 with a wall tile in the middle."""
    walls = tile_layer("walls", [0, 0, 0, 0, gid, 0, 0, 0, 0], **layer)
    return loaded(tmp_path / "a.tmj", tmj(walls, height=3, tilesets=[{"firstgid": 1, **tileset}]))


def with_object(tmp_path, body, tileset="", **options):
    text = tmx(f'<tileset firstgid="1" {tileset or "/>"}<objectgroup name="walls">{body}</objectgroup>')
    return loaded(tmp_path / "a.tmx", text, **options)


@pytest.mark.parametrize(
    ("tileset", "gid", "drawn"),
    [
        (LARGE, 1, ".## .## ..."),
        (TALL, 1, ".#. .#. ..."),
        (TALL, 1 | DIAGONAL, "... .## ..."),
        (LARGE | {"tileoffset": {"x": -16, "y": 16}}, 1, "... ##. ##."),
        (LARGE | {"tilerendersize": "grid"}, 1, "... .#. ..."),
        (LARGE | {"tiles": [{"id": 0, "image": "a.png", "imagewidth": 32, "imageheight": 16}]}, 1, "... .## ..."),
        ({"tiles": [{"id": 0, "image": "a.png", "imagewidth": 99, "width": 16, "height": 32}]}, 1, ".#. .#. ..."),
        (LARGE | {"tiles": TRUNK}, 1, "... .#. ..."),
        (LARGE | {"tiles": TRUNK}, 1 | ACROSS, "... ..# ..."),
        (LARGE | {"tiles": TRUNK}, 1 | DOWN, ".#. ... ..."),
        (LARGE | {"tiles": TRUNK}, 1 | DIAGONAL, "..# ... ..."),
        (LARGE | {"tiles": TRUNK}, 1 | DIAGONAL | ACROSS, ".#. ... ..."),
    ],
)
def test_a_tile_blocks_where_it_is_drawn(tmp_path, tileset, gid, drawn):
    assert drawing(one_tile(tmp_path, tileset, gid), 3, 3) == drawn


@given(st.integers(1, 4), st.integers(1, 4), st.lists(st.integers(-3, 3), min_size=4, max_size=4))
def test_sizes_and_offsets_of_quarter_tiles_add_up(tmp_path_factory, width, height, shifts):
    x, y, u, v = shifts
    tileset = {"tilewidth": 4 * width, "tileheight": 4 * height, "tileoffset": {"x": 4 * x, "y": 4 * y}}
    layout = one_tile(tmp_path_factory.getbasetemp(), tileset, offsetx=4 * u, offsety=4 * v)
    columns, rows = np.arange(12) - (4 + x + u), (7 + y + v) - np.arange(12)
    expected = ["".join(".#"[bool(0 <= a < width and 0 <= b < height)] for a in columns) for b in rows]
    assert drawing(layout, 12, 12, (0.25, 0.25)).split() == expected


def test_a_picture_that_keeps_its_proportions_is_centred_in_its_square(tmp_path):
    layout = one_tile(tmp_path, TALL | {"tilerendersize": "grid", "fillmode": "preserve-aspect-fit"})
    assert drawing(layout, 4, 1, (0.25, 1), (1, 1)) == ".##."


def test_xml_gives_a_tiles_size_and_shapes_as_json_does(tmp_path):
    tileset = """<tileset firstgid="1" tilewidth="64" tileheight="64"><tileoffset x="-16" y="0"/>
        <tile id="0"><image source="tree.png" width="32" height="32"/>
        <objectgroup><object x="2" y="18" width="12" height="12"/></objectgroup></tile></tileset>"""
    layer = f'<layer name="props"><data encoding="csv">0,0,0,0,{1 | DOWN},0,0,0,0</data></layer>'
    assert drawing(loaded(tmp_path / "a.tmx", tmx(tileset + layer, height=3)), 3, 3) == "#.. ... ..."


def test_a_tile_object_blocks_by_its_tiles_shapes_at_its_own_size(tmp_path):
    shapes = '<objectgroup><object x="2" y="18" width="12" height="12"/></objectgroup>'
    tileset = f'tilewidth="32" tileheight="32"><tile id="0">{shapes}</tile></tileset>'
    layout = with_object(tmp_path, f'<object name="tree" gid="{1 | ACROSS}" y="32" width="48" height="16"/>', tileset)
    assert tuple(bounds_of(layout["tree"])) == (1.5, 1.5, 3, 2)


@pytest.mark.parametrize(("shape", "area"), [("", 3), ("<capsule/>", 2 + np.pi / 4), ("<ellipse/>", 3 * np.pi / 4)])
def test_round_shapes_keep_their_area(tmp_path, shape, area):
    layout = with_object(tmp_path, f'<object name="log" width="48" height="16">{shape}</object>')
    x, y = np.transpose(layout["log"].outline)
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(area, rel=0.03)


@pytest.mark.parametrize("size", [0.1, 1, 16])
@pytest.mark.parametrize(
    "wall",
    ['<object x="16" width="16" height="32"/>', '<object x="24"><polyline points="0,0 0,32"/></object>'],
)
def test_an_object_hides_what_a_wall_tile_does_at_any_scale(tmp_path, wall, size):
    world = World(with_object(tmp_path, wall, tile_size=size))
    for height in (0.5, 1.9):
        assert not world.can_see((size / 2, size), (2.5 * size, size), height=height * size)
    assert world.can_see((size / 2, size / 2), (size / 2, 1.5 * size), height=size)


def test_what_only_changes_the_look_changes_nothing(tmp_path):
    ids, look = [0, 1, 0, 0, 0, 0], {"visible": False, "opacity": 0, "mode": "multiply", "tintcolor": "#ff0000"}
    sky = [{"type": "imagelayer", "name": "sky", "image": "a.png"}, tile_layer("clouds", [1] * 6, parallaxx=0.5)]
    fancy = tmj(*sky, tile_layer("walls", ids, **look), renderorder="left-up", parallaxoriginx=9)
    assert contents(loaded(tmp_path / "a.tmj", fancy)) == contents(
        loaded(tmp_path / "a.tmj", tmj(tile_layer("walls", ids)))
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tmj(tile_layer("walls", [1, 0] * 3), orientation="oblique", skewx=8), "only orthogonal"),
        (tmj({"type": "group", "parallaxy": 2, "layers": [tile_layer("walls", [1, 0] * 3)]}), "no fixed place"),
        (tmj({"type": "imagelayer", "name": "collision", "image": "mask.png"}), "it is an image"),
        (tmj({"type": "voxels", "name": "walls"}), "unknown type 'voxels'"),
        ('{"type": "world", "maps": []}', "load each of its maps"),
        (
            tmj(tile_layer("walls", [1, 0] * 3), tilesets=[LARGE | {"tiles": [{"id": 0, "image": "a.png"}]}]),
            "the size of this tile's image is missing",
        ),
    ],
    ids=lambda value: "" if "{" in value else value,
)
def test_walls_whose_place_cannot_be_told_are_refused(tmp_path, text, cause):
    assert cause in refusal(tmp_path / "a.tmj", text)
