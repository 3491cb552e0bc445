"""Whatever in a Tiled map or its project says that something blocks, or is locked, is heard."""

import json

import pytest
from layouts import drawing, loaded, refusal, tile_layer, tmj, tmx

from navplugin import World

GROUND, BLOCKED, OPEN = [1, 2, 1, 1, 1, 1], ".#. ...", "... ..."
NO_WALLS = tile_layer("walls", [0] * 6)
LINE = {"name": "gate", "x": 24, "y": 0, "polyline": [{"x": 0, "y": 0}, {"x": 0, "y": 32}]}


def prop(name, value, **more):
    return {"name": name, "value": value, **more}


def project(folder, *types, name="game"):
    (folder / f"{name}.tiled-project").write_text(json.dumps({"propertyTypes": types}))


def klass(name, *members, **more):
    return {"type": "class", "name": name, "members": members, **more}


def ground(folder, tile=None, **tileset):
    """Draw a map with one tile that has something to say."""
    tilesets = [{"firstgid": 1, "tiles": [{"id": 1, **(tile or {})}], **tileset}]
    return drawing(loaded(folder / "a.tmj", tmj(tile_layer("ground", GROUND), NO_WALLS, tilesets=tilesets)), 3, 2)


def things(*objects):
    return tmj(NO_WALLS, {"type": "objectgroup", "objects": objects})


@pytest.mark.parametrize("name", ["collides", "Collide", "collision", "SOLID ", "blocked"])
@pytest.mark.parametrize(("yes", "no"), [(True, False), (1, 0), (1.0, 0.0), ("True", "false"), ("yes", "0")])
def test_each_name_of_the_property_takes_each_spelling(tmp_path, name, yes, no):
    assert [ground(tmp_path, {"properties": [prop(name, value)]}) for value in (yes, no)] == [BLOCKED, OPEN]


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ([prop("solid", "top")], "solid must be true or false, not 'top'"),
        ([prop("solid", True), prop("collides", False)], "solid is true but collides is false"),
        ([prop("collision", 1, type="int", propertytype="Kind")], "no .tiled-project in or above"),
        ([prop("body", {}, type="class", propertytype="Body")], "'Body' may say what blocks, and no .tiled-project"),
    ],
)
def test_a_property_that_is_unclear_is_refused(tmp_path, properties, cause):
    text = tmj(tile_layer("ground", GROUND), tilesets=[{"tiles": [{"id": 1, "properties": properties}]}])
    assert cause in refusal(tmp_path / "a.tmj", text)


@pytest.mark.parametrize(
    ("name", "blocks"),
    [
        *((name, True) for name in ("Walls and decorations", "No-go obstacles", "Collision (do not edit)")),
        *((name, True) for name in ("collisionlayer", "Wall No 2", "solid decor", "north_walls", "Walls & shadows")),
        *((name, False) for name in ("wall decor", "walls (no collision)", "collision off", "not a wall", "shadows")),
    ],
)
def test_a_layers_name_is_read_as_a_phrase(tmp_path, name, blocks):
    layout = loaded(tmp_path / "a.tmj", tmj(NO_WALLS, tile_layer(name, [0, 1, 0, 0, 0, 0])))
    assert drawing(layout, 3, 2) == (BLOCKED if blocks else OPEN)


@pytest.mark.parametrize("name", ["decorated walls", "collision, no walls", "treesnocollision"])
def test_a_name_that_can_be_read_both_ways_needs_the_property(tmp_path, name):
    layer = tile_layer(name, [0, 1, 0, 0, 0, 0])
    assert "leaves it unclear whether it blocks" in refusal(tmp_path / "a.tmj", tmj(layer))
    assert drawing(loaded(tmp_path / "a.tmj", tmj(layer | {"properties": [prop("collides", True)]})), 3, 2) == BLOCKED


def test_a_tileset_that_has_grown_does_not_speak_for_the_next(tmp_path):
    grown = {"firstgid": 1, "tilecount": 9, "tiles": [{"id": 1, "properties": [prop("collides", False)]}]}
    text = tmj(tile_layer("walls", [0, 2, 0, 0, 0, 0]), tilesets=[{"firstgid": 2}, grown])
    assert drawing(loaded(tmp_path / "a.tmj", text), 3, 2) == BLOCKED


def test_a_tile_takes_the_defaults_of_its_class_from_a_project_further_up(tmp_path):
    (maps := tmp_path / "maps").mkdir()
    project(tmp_path, klass("Rock", prop("collides", True), useAs=["tile"]))
    assert ground(maps, {"type": "Rock"}) == ground(maps, {"class": "Rock"}) == BLOCKED
    assert ground(maps, {"type": "Rock", "properties": [prop("collides", False)]}) == OPEN


LAKE = '<layer name="lake"{}><data encoding="csv">0,1,0,0,0,0</data></layer>'


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ('<objectgroup name="lake">\n<object type="Water" x="16" width="16" height="16"/></objectgroup>', 5),
        ('<tileset firstgid="1">\n<tile id="0" type="Water"/></tileset>\n' + LAKE.format(""), 5),
        (LAKE.format(' class="Water"'), 4),
        (f'<group class="Water">{LAKE.format("")}</group>', 4),
    ],
    ids=["object", "tile", "layer", "group"],
)
def test_a_class_that_may_block_is_refused_without_the_project(tmp_path, body, line):
    text, file = tmx('<objectgroup name="walls"/>\n' + body), tmp_path / "a.tmx"
    assert refusal(file, text).startswith(f", line {line}: the class 'Water' may say what blocks in layer")
    assert World(loaded(file, text, blocking=["walls"])).can_see((0.5, 0.5), (2.5, 0.5))
    for types, is_open in (([], True), ([klass("Water", prop("collides", True))], False)):
        project(tmp_path, *types)
        assert World(loaded(file, text)).can_see((0.5, 0.5), (2.5, 0.5)) == is_open


def test_a_class_needs_no_project_where_it_cannot_hide_a_wall(tmp_path):
    box, passes = {"type": "Coin", "width": 8, "height": 8}, {"properties": [prop("collides", False)]}
    layers = [{"objects": [box | passes, {"type": "Spawn", "point": True}]}, {"objects": [box], **passes}]
    layers.append({"name": "walls", "objects": [box | {"name": "rock"}]})
    text = tmj(*(each | {"type": "objectgroup"} for each in layers))
    assert list(loaded(tmp_path / "a.tmj", text)) == ["tiles", "rock"]


def test_a_property_of_a_class_counts_by_its_members_and_their_defaults(tmp_path):
    project(tmp_path, klass("Body", prop("solid", True)))
    tiles = [{"properties": [prop("body", value, type="class", propertytype="Body")]} for value in ({}, {"solid": 0})]
    assert [ground(tmp_path, tile) for tile in tiles] == [BLOCKED, OPEN]


def test_the_class_of_a_property_is_not_missed_if_its_defaults_would_not_count(tmp_path):
    body = prop("body", {"solid": True}, type="class", propertytype="Body")
    assert ground(tmp_path, {"properties": [body]}) == BLOCKED
    assert ground(tmp_path, {"properties": [body | {"value": {}}, prop("collides", False)]}) == OPEN


def test_a_tile_does_as_its_terrain_or_its_tileset_says(tmp_path):
    solid, passing = [prop("collides", True)], [prop("collides", False)]
    wang = {"colors": [{}, {"properties": solid}], "wangtiles": [{"tileid": 1, "wangid": [0, 1, 0, 2, 0, 1, 0, 1]}]}
    assert ground(tmp_path, wangsets=[wang]) == BLOCKED
    assert ground(tmp_path, {"terrain": [0, 0, -1, -1]}, terrains=[{"properties": solid}]) == BLOCKED
    assert ground(tmp_path, {"properties": passing}, properties=solid) == "#.# ###"


def test_layers_and_objects_take_the_defaults_of_their_classes(tmp_path):
    door = klass("door", prop("keys", "red"), prop("open", False), prop("open_time", 2))
    project(tmp_path, klass("Water", prop("collides", True)), door)
    layout = loaded(tmp_path / "a.tmj", tmj(tile_layer("lake", [0, 1, 0, 0, 0, 0]) | {"class": "Water"}))
    assert drawing(layout, 3, 2) == BLOCKED
    crate = {"name": "pond", "type": "Water", "width": 8, "height": 8}
    layout = loaded(tmp_path / "a.tmj", things(LINE | {"type": "door", "properties": [prop("open_time", 3)]}, crate))
    assert list(layout) == ["tiles", "gate", "pond"]
    assert (layout["gate"].keys, layout["gate"].is_open, layout["gate"].open_time) == ({"red"}, False, 3)


def test_an_old_projects_object_types_are_classes(tmp_path):
    (tmp_path / "a.tiled-project").write_text('{"objectTypesFile": "types.xml"}')
    types = '<objecttypes><objecttype name="Rock"><property name="solid" default="true"/></objecttype></objecttypes>'
    (tmp_path / "types.xml").write_text(types)
    assert ground(tmp_path, {"type": "Rock"}) == BLOCKED


def test_projects_that_disagree_on_a_class_are_refused(tmp_path):
    for name, value in (("new", True), ("old", False)):
        project(tmp_path, klass("Rock", prop("collides", value)), name=name)
    text = tmj(tile_layer("ground", GROUND), tilesets=[{"tiles": [{"id": 1, "type": "Rock"}]}])
    assert "'Rock' is one thing in" in refusal(tmp_path / "a.tmj", text)


@pytest.mark.parametrize(
    "keys",
    [
        prop("keys", "red, blue"),
        prop("keys", "red\nblue\n"),
        prop("keys", [{"type": "string", "value": "red"}, {"type": "string", "value": "blue"}], type="list"),
        prop("keys", [{"type": "list", "value": [{"value": "red"}]}, "blue"], type="list"),
        prop("keys", 5, type="int", propertytype="Key"),
    ],
)
@pytest.mark.parametrize("kind", ["door", "link"])
def test_keys_may_be_a_text_a_list_or_flags(tmp_path, keys, kind):
    project(tmp_path, {"type": "enum", "name": "Key", "values": ["red", "green", "blue"], "valuesAsFlags": True})
    assert loaded(tmp_path / "a.tmj", things(LINE | {"type": kind, "properties": [keys]}))["gate"].keys == {
        "red",
        "blue",
    }


@pytest.mark.parametrize("keys", ['type="list"><item value="red"/><item>blue</item>', ">red\nblue"])
def test_xml_has_lists_and_texts_of_many_lines(tmp_path, keys):
    properties = f'<properties><property name="keys" {keys}</property></properties>'
    door = f'<objectgroup><object name="gate" type="door" width="32" height="4">{properties}</object></objectgroup>'
    assert loaded(tmp_path / "a.tmx", tmx(door))["gate"].keys == {"red", "blue"}
