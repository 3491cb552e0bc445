"""Reading scenes and files, their marks, and what is said of those that will not do."""

import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from levels import block, configured, ground, joins, levels, model, node, surfaces, two_yards, write_gltf
from panda3d.core import (
    CollisionBox,
    CollisionCapsule,
    CollisionFloorMesh,
    CollisionNode,
    CollisionPolygon,
    CollisionSphere,
    Filename,
    Geom,
    GeomNode,
    GeomTristrips,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    Loader,
    LODNode,
    Multifile,
    NodePath,
    Point3,
    VirtualFileSystem,
    compress_file,
    get_model_path,
)

import navplugin
from navplugin import Area, Door, Link, NavError, Obstacle, World, bake
from navplugin.panda.levels import reading

YARD = np.concatenate([ground(0, 0, 12, 6), block(5, 1, 7, 3)])


def write_model(file: Path) -> Path:
    kind, corners = file.suffix.lower(), YARD.reshape(-1, 3)
    if kind in (".glb", ".gltf"):
        write_gltf(file, [{"mesh": YARD}])
    elif kind == ".bam":
        model(YARD).write_bam_file(Filename.from_os_specific(str(file)))
    elif kind == ".obj":
        faces = [f"f {n + 1} {n + 2} {n + 3}" for n in range(0, len(corners), 3)]
        file.write_text("\n".join([*(f"v {x} {z} {-y}" for x, y, z in corners), *faces, ""]))
    elif kind == ".pz":
        plain = write_model(file.with_suffix(""))
        compress_file(Filename.from_os_specific(str(plain)), Filename.from_os_specific(str(file)), 6)
        plain.unlink()
    else:
        pool = " ".join(f"<Vertex> {n} {{ {x} {y} {z} }}" for n, (x, y, z) in enumerate(corners))
        faces = [
            f"<Polygon> {{ <VertexRef> {{ {n} {n + 1} {n + 2} <Ref> {{ v }} }} }}" for n in range(0, len(corners), 3)
        ]
        file.write_text(
            f"<CoordinateSystem> {{ Z-Up }} <VertexPool> v {{ {pool} }} <Group> yard {{ {' '.join(faces)} }}"
        )
    return file


def is_the_yard(layout: navplugin.Layout) -> bool:
    return np.array_equal(surfaces(layout), surfaces(bake(model(YARD))))


def test_importing_navplugin_does_not_import_panda3d() -> None:
    code = "import sys, navplugin; assert 'panda3d' not in sys.modules; navplugin.bake; assert 'panda3d' in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=Path(navplugin.__file__).parents[1], check=True)


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("kind", ["glb", "gltf", "egg", "egg.pz", "bam", "obj"])
def test_each_kind_of_file_bakes_alike(kind: str, case: Any, tmp_path: Path) -> None:
    file = write_model(tmp_path / f"the yärd.{case(kind)}")
    assert is_the_yard(bake(file, up="y" if kind == "obj" else "z"))


@pytest.mark.parametrize("form", [str, lambda file: Filename.from_os_specific(str(file)), lambda file: file.name])
def test_a_file_is_named_in_any_way(form: Any, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    assert is_the_yard(bake(form(write_model(tmp_path / "yard.glb"))))


@pytest.mark.parametrize("name", ["yard.gltf", "yard.egg", "yard"])
def test_a_file_is_found_in_a_multifile_on_the_model_path(name: str, tmp_path: Path) -> None:
    pack, files = Multifile(), VirtualFileSystem.get_global_ptr()
    pack.open_read_write(Filename.from_os_specific(str(tmp_path / "pack.mf")))
    for file in (write_model(tmp_path / "yard.gltf"), write_model(tmp_path / "yard.egg"), tmp_path / "the mesh.bin"):
        pack.add_subfile(f"levels/{file.name}", Filename.binary_filename(Filename.from_os_specific(str(file))), 6)
    pack.flush()
    files.mount(pack, "/packed", VirtualFileSystem.MF_read_only)
    get_model_path().append_directory("/packed")
    try:
        assert is_the_yard(bake(f"levels/{name}"))
    finally:
        get_model_path().clear_local_value()
        files.unmount(pack)


@pytest.mark.parametrize("kind", ["glb", "gltf", "egg", "bam", "obj", "txt"])
@pytest.mark.parametrize("share", [0, 0.04])
def test_a_broken_file_is_refused_by_name(kind: str, share: float, tmp_path: Path) -> None:
    file = write_model(tmp_path / f"yard.{kind}")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(NavError, match=rf"yard\.{kind} cannot be baked"):
        bake(file)


@pytest.mark.parametrize("filler", [b"", b"\0"], ids=["cut", "zeroed"])
def test_a_bam_file_that_has_lost_its_end_is_refused(filler: bytes, tmp_path: Path) -> None:
    whole = (file := write_model(tmp_path / "yard.bam")).read_bytes()
    for lost in (1, 5, *range(9, len(whole), 53)):
        file.write_bytes(whole[:-lost] + filler * lost)
        with pytest.raises(NavError, match="it is cut short or damaged"):
            bake(file)


def test_a_changed_byte_in_a_packed_bam_file_is_noticed(tmp_path: Path) -> None:
    packed = bytearray(zlib.compress(write_model(tmp_path / "yard.bam").read_bytes(), 0))
    (file := tmp_path / "yard.bam.pz").write_bytes(packed)
    assert is_the_yard(bake(file))
    packed[len(packed) // 2] ^= 1
    file.write_bytes(packed)
    with pytest.raises(NavError, match="damaged"):
        bake(file)


def test_a_missing_file_and_a_compressed_one_say_so(tmp_path: Path) -> None:
    with pytest.raises(NavError, match=r"there is no file .*nowhere\.glb"):
        bake(tmp_path / "nowhere.glb")
    file = write_gltf(tmp_path / "tight.glb", [{"mesh": YARD}], extensionsRequired=["EXT_meshopt_compression"])
    with pytest.raises(NavError, match="compressed with meshopt"):
        bake(file)


@pytest.mark.parametrize(
    ("inner", "cause"),
    [
        ("<File> { gone.egg }", r"walls\.egg includes .*gone\.egg"),
        ("<Instance> again { <file> { ../level } }", "includes itself"),
        ("<Group> {", "is not a sound egg"),
    ],
)
def test_an_egg_is_refused_if_a_file_that_it_includes_would_be_left_out(inner: str, cause: str, tmp_path: Path) -> None:
    (tmp_path / "parts").mkdir()
    write_model(tmp_path / "parts" / "yard.egg")
    (file := tmp_path / "level.egg").write_text("// <File> { no.egg }\n<Instance> a { <File> { parts/walls.egg } }")
    (tmp_path / "parts" / "walls.egg").write_text("<Instance> b { <File> { yard.egg } }")
    assert levels(bake(file), 6, 2) == [3]
    (tmp_path / "parts" / "walls.egg").write_text(inner)
    with pytest.raises(NavError, match=cause):
        bake(file)


def test_a_name_without_an_extension_means_the_file_that_the_loader_takes(tmp_path: Path) -> None:
    write_model(tmp_path / "yard.egg")
    model(ground(0, 0, 3, 3)).write_bam_file(Filename.from_os_specific(str(tmp_path / "yard.bam")))
    with configured("default-model-extension .egg"):
        assert is_the_yard(bake(tmp_path / "yard"))
    with configured("default-model-extension .bam"):
        assert not is_the_yard(bake(tmp_path / "yard"))


def test_nested_transforms_and_instances_are_baked_where_they_are_drawn() -> None:
    level, crate = model(ground(0, 0, 20, 20)), node("crate", block(0, 0, 1, 1, 0, 1))
    wing = level.attach_new_node("wing")
    wing.set_pos_hpr_scale(10, 2, 0, 90, 0, 0, 2, 2, 3)
    for x in (1, 5):
        stand = wing.attach_new_node("stand")
        stand.set_x(x)
        crate.instance_to(stand)
    layout = bake(level)
    assert [levels(layout, 9, y) for y in (5, 9, 13)] == [[3], [0], [3]]


@pytest.mark.parametrize("kind", [Geom.NT_float32, Geom.NT_float64, Geom.NT_int16])
def test_vertices_in_any_format_and_strips_are_read(kind: int) -> None:
    columns = GeomVertexArrayFormat()
    columns.add_column("shade", 1, Geom.NT_uint8, Geom.C_other)
    columns.add_column("vertex", 3, kind, Geom.C_point)
    columns.set_stride(columns.get_stride() + 8)
    data = GeomVertexData("strip", GeomVertexFormat.register_format(columns), Geom.UH_static)
    writer, strip, mesh = GeomVertexWriter(data, "vertex"), GeomTristrips(Geom.UH_static), GeomNode("strip")
    for corner in ((0, 6, 1), (0, 0, 1), (9, 6, 1), (9, 0, 1)):
        writer.add_data3(*corner)
    strip.add_consecutive_vertices(0, 4)
    strip.close_primitive()
    geom = Geom(data)
    geom.add_primitive(strip)
    mesh.add_geom(geom)
    assert np.array_equal(surfaces(bake(NodePath(mesh))), surfaces(bake(model(ground(0, 0, 9, 6, 1)))))


def test_a_mirrored_node_keeps_its_floor(tmp_path: Path) -> None:
    mirrored = model(YARD)
    mirrored.set_sx(-1)
    file = write_gltf(tmp_path / "mirrored.glb", [{"scale": [-1, 1, 1], "children": [1]}, {"mesh": YARD}])
    for layout in (bake(mirrored), bake(file)):
        assert (levels(layout, -1, 1), levels(layout, -6, 2)) == ([0], [3])


def test_a_node_is_baked_in_the_space_of_the_top_of_its_graph_or_of_root() -> None:
    ship, level = NodePath("sky").attach_new_node("ship"), model(YARD)
    ship.set_pos(100, 0, 7)
    level.reparent_to(ship)
    assert levels(bake(level), 101, 1) == [7]
    assert is_the_yard(bake(level, root=ship))


def test_what_is_not_drawn_is_not_baked() -> None:
    level = model(YARD)
    node("hidden", block(1, 1, 2, 2), level).hide()
    node("stashed", block(3, 1, 4, 2), level).stash()
    node("child", block(8, 1, 9, 2), node("ignored", block(9, 4, 10, 5), level, nav="ignore"), nav="door")
    detail = level.attach_new_node(LODNode("tree"))
    for far, near, mesh in ((900, 50, block(1, 4, 2, 5)), (50, 0, ground(1, 4, 2, 5))):
        detail.node().add_switch(far, near)
        node("tree", mesh, detail)
    level.hide()
    layout = bake(level)
    assert is_the_yard(layout)
    assert list(layout) == ["level"]


def test_collision_solids_are_baked_with_meshes_or_alone() -> None:
    level, solids, floor = model(ground(0, 0, 24, 6, -5)), CollisionNode("solids"), CollisionFloorMesh()
    for x, y in ((12, 0), (12, 6), (24, 3)):
        floor.add_vertex(Point3(x, y, 0))
    floor.add_triangle(0, 1, 2)
    trigger = CollisionBox((1, 3, 1), 1, 1, 2)
    trigger.set_tangible(False)
    for solid in (
        CollisionPolygon(Point3(0, 0, 0), Point3(12, 0, 0), Point3(12, 6, 0), Point3(0, 6, 0)),
        CollisionBox((4, 3, 1), 1, 1, 2),
        CollisionSphere(7, 3, 0, 1.5),
        CollisionCapsule((10, 3, 0), (10, 3, 3), 1),
        floor,
        trigger,
    ):
        solids.add_solid(solid)
    level.attach_new_node(solids)
    layout = bake(level, geometry="collision")
    assert [np.round(levels(layout, x, 3), 1).tolist() for x in (1, 4, 7, 10, 15)] == [[0], [3], [1.5], [4], [0]]
    assert (levels(bake(level, geometry="visible"), 1, 3), levels(bake(level), 1, 3)) == ([-5], [-5, 0])
    with pytest.raises(NavError, match='no collision geometry; try geometry="visible"'):
        bake(model(YARD), geometry="collision")


def test_extras_mark_doors_obstacles_areas_links_and_seeds(tmp_path: Path) -> None:
    walls = np.concatenate([block(6, 0, 6.5, 2), block(6, 4, 6.5, 6), block(9, 0, 12, 2), block(0, 4, 2, 6)])
    door = {"nav": "Door", "nav_keys": ["red", "master"], "nav_open_time": 1.5, "nav_closed": True}
    ladder = {"nav": "link", "nav_to": "Roof", "nav_duration": 3, "nav_two_way": 0}
    nodes = [
        {"mesh": np.concatenate([ground(0, 0, 12, 6), walls])},
        {"name": "Gate", "mesh": block(6.2, 2, 6.3, 4, -0.3, 2.5), "extras": door},
        {"name": "Crate", "mesh": block(3, 0, 4, 1, 0, 1.5), "extras": {"nav": "obstacle", "author": "me"}},
        {"name": "Mud", "translation": [4, 4, 0], "extras": {"nav": "area", "nav_cost": 4}},
        {"name": "Ladder", "translation": [10, 3, 0.3], "extras": ladder},
        {"name": "Roof", "translation": [10, 1, 3]},
        {"name": "Start", "translation": [1, 1, 1], "extras": {"nav": "seed"}},
    ]
    layout = bake(write_gltf(tmp_path / "marked.glb", nodes))
    gate, crate, mud, link = (layout[name] for name in ("Gate", "Crate", "Mud", "Ladder"))
    assert [type(layout[name]) for name in list(layout)[1:]] == [Door, Obstacle, Area, Link]
    assert [*gate.start, *gate.end] == pytest.approx([6.25, 2, 0, 6.25, 4, 0])
    assert (gate.keys, gate.open_time, gate.is_open) == ({"red", "master"}, 1.5, False)
    assert (sorted(crate.outline), crate.height) == ([(3, 0), (3, 1), (4, 0), (4, 1)], 1.5)
    assert (sorted(mud.outline), mud.z, mud.cost) == ([(3, 3), (3, 5), (5, 3), (5, 5)], 0, 4)
    assert (link.start, link.end, link.duration, link.two_way) == ((10, 3, 0), (10, 1, 3), 3, False)
    assert (levels(layout, 10, 1), levels(layout, 1, 5)) == ([3], [])
    assert not joins(layout, (1, 1), (8, 5))
    gate.open()
    world = World(layout)
    climber = world.add_agent((1, 1))
    climber.go_to((11, 1, 3))
    for _ in range(40):
        world.step(0.25)
    assert climber.position == pytest.approx((11, 1, 3))


def test_seeds_reach_through_a_door_that_is_marked_on_a_whole_wall() -> None:
    level = model(*two_yards())
    assert levels(bake(level, seeds=[(1, 1)]), 11, 1) == []
    node("gate", block(5.9, 2, 6.1, 4), level, nav="door")
    assert joins(bake(level, seeds=[(1, 1)]), (1, 1), (11, 1))


def test_instances_of_a_marked_model_get_names_and_ends_of_their_own() -> None:
    level, vent = model(ground(0, 0, 20, 9)), NodePath("prefab")
    vent.attach_new_node("exit").set_y(5)
    start = vent.attach_new_node("vent")
    start.set_tag("nav", "link")
    start.set_tag("nav_to", "exit")
    for x in (3, 12):
        stand = level.attach_new_node("stand")
        stand.set_pos(x, 1, 0)
        vent.instance_to(stand)
    layout = bake(level)
    assert [layout[name].end for name in ("vent", "vent.2")] == [(3, 6, 0), (12, 6, 0)]


def test_baking_again_brings_the_regions_marks_up_to_date_and_leaves_the_rest() -> None:
    level = model(ground(0, 0, 40, 6))
    doors = {x: node(f"at {x}", block(x, 0, x + 0.1, 6), level, nav="door") for x in (2, 4, 6, 30)}
    ship = navplugin.Layout()
    ship.dock("pod", bake(level), at=(0, 10, 0))
    ship["pod/at 2"].close()
    doors[4].set_x(1)
    doors[6].remove_node()
    doors[30].remove_node()
    node("crate", block(8, 1, 9, 2), level, nav="obstacle")
    bake(level, into=ship, name="pod/level", region=[(0, 10), (10, 16)])
    assert sorted(ship["pod"].parts) == ["pod/at 2", "pod/at 30", "pod/at 4", "pod/crate", "pod/level"]
    assert not ship["pod/at 2"].is_open
    assert ship["pod/at 4"].start == pytest.approx((5.05, 10, 0))


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({"nav": "dor"}, "node 'thing' has nav = 'dor'.*did you mean 'door'"),
        ({"nav": "area", "nav_cost": "high"}, "nav_cost of area 'thing' must be a number"),
        ({"nav": "area", "nav_cost": "0.5"}, "nav_cost of area 'thing' must be 1 or more"),
        ({"nav": "door", "nav_key": "red"}, "door 'thing' has the tag 'nav_key'.*did you mean 'nav_keys'"),
        ({"nav": "door", "nav_closed": "perhaps"}, "nav_closed of door 'thing' must be true or false"),
        ({"nav": "link"}, "link 'thing' has no end"),
        ({"nav": "link", "nav_to": "moon"}, "link 'thing' leads to 'moon', but no node"),
    ],
)
def test_a_bad_tag_is_refused_with_its_nodes_name(tags: dict[str, str], message: str) -> None:
    level = model(YARD)
    node("thing", block(1, 1, 2, 2), level, **tags)
    with pytest.raises(NavError, match=message):
        bake(level)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell_size": 0}, "cell_size must be greater than zero"),
        ({"agent_height": "tall"}, "agent_height must be a finite number"),
        ({"max_step": 1}, "less than half of agent_height"),
        ({"max_slope": 90}, "max_slope is in degrees"),
        ({"up": "x"}, "up must be 'z' or 'y'"),
        ({"geometry": True}, "geometry must be 'visible' or"),
        ({"seeds": (1, 1, 0)}, "seeds is a list of points"),
        ({"root": "render"}, "root must be a NodePath"),
        ({"name": ""}, "name must be a string"),
        ({"into": "ship"}, "into must be a Layout"),
        ({"progress": 3}, "progress must be a function"),
        ({"source": None}, "must be a NodePath or a file's name"),
        ({"source": NodePath()}, "empty NodePath"),
        ({"source": model(YARD * (1, 1, np.nan))}, "node 'mesh 0' has a vertex that is not finite"),
    ],
)
def test_a_bad_option_is_refused(options: dict[str, Any], message: str) -> None:
    with pytest.raises(NavError, match=message):
        bake(**{"source": model(YARD)} | options)


@pytest.mark.parametrize(
    ("mesh", "options", "cure"),
    [
        (YARD * 1000, {}, "too large at cell_size 0.25.*centimetres, scale it down"),
        (YARD / 100, {}, "measures only 0.12 x 0.06 x 0.03.*scale the model up"),
        (YARD + 1e9, {}, "move it nearer"),
        (ground(0, 0, 9, 9)[..., [0, 2, 1]] * (1, 1, -1), {}, 'try up="y"'),
        (ground(0, 0, 9, 9), {"up": "y"}, 'try up="z"'),
        (ground(0, 0, 9, 9, 0, 12), {}, "steeper than max_slope"),
        (np.concatenate([ground(0, 0, 3, 3, 3 * n) for n in range(31)]), {}, "limit of 30 floors"),
        (np.concatenate([ground(0, 0, 900, 900)] * 40), {}, "under all triangles together"),
    ],
)
def test_a_model_that_cannot_be_baked_gets_a_cure(mesh: np.ndarray, options: dict[str, Any], cure: str) -> None:
    with pytest.raises(NavError, match=cure):
        bake(model(mesh), **options)


def test_a_level_on_its_side_that_has_some_floor_gets_a_warning() -> None:
    with pytest.warns(UserWarning, match=r'seems to lie on its side; try up="y".*set_p') as caught:
        bake(model(YARD[..., [0, 2, 1]] * (1, 1, -1)))
    assert caught[0].filename == __file__


def test_a_level_in_centimetres_gets_a_warning() -> None:
    with pytest.warns(UserWarning, match=r"measures 1200 x 600 x 300.*if it is in centimetres"):
        bake(model(YARD * 100), cell_size=4, max_slope=5)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_an_obj_on_its_side_is_refused_before_the_work_unless_it_is_said_to_be_right(
    is_loaded: bool, tmp_path: Path
) -> None:
    file = Filename.from_os_specific(str(write_model(tmp_path / "yard.obj")))
    source, shares = NodePath(Loader.get_global_ptr().load_sync(file)) if is_loaded else file, []
    with pytest.raises(NavError, match=r'seems to lie on its side; try up="y".*give up="z"'):
        bake(source, progress=shares.append)
    assert max(shares) == 0
    with pytest.warns(UserWarning, match="seems to lie on its side"):
        assert list(bake(source, up="z")) == ["level"]
    if is_loaded:
        source.set_p(90)
        assert levels(bake(source), 6, 2) == [3]


def test_a_house_in_centimetres_is_refused_before_the_work() -> None:
    shares = []
    with pytest.raises(NavError, match=r"measures 1200 x 600 x 300.*if it is in centimetres"):
        bake(model(YARD * 100), progress=shares.append)
    assert max(shares) == 0


@pytest.mark.filterwarnings("error")
def test_a_doubt_comes_before_the_work_and_a_tower_or_a_mountain_raises_none() -> None:
    shares = []
    with pytest.raises(UserWarning, match="centimetres"):
        bake(model(YARD * 100), agent_height=2, progress=shares.append)
    assert max(shares) == 0
    assert list(bake(model(block(0, 0, 4, 4, 0, 30)[:, ::-1]))) == ["level"]
    assert list(bake(model(ground(0, 0, 800, 210, 0, 210)), cell_size=1)) == ["level"]


def test_too_many_triangles_are_refused_counting_instances(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 100)
    level, yard = NodePath("level"), model(YARD)
    for _ in range(8):
        yard.instance_to(level.attach_new_node("stand"))
    with pytest.raises(NavError, match="limit of 100 triangles"):
        bake(level)


def test_progress_rises_to_one_and_what_it_raises_stops_the_bake() -> None:
    level, shares = model(ground(0, 0, 60, 60)), []
    world = World(bake(level, progress=shares.append))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).max() < 0.2
    with pytest.raises(ZeroDivisionError):
        bake(level, into=world.layout, name="again", progress=lambda share: 1 / (share < 0.5))
    assert list(world.layout) == ["level"]


LATIN_EGG = """
<CoordinateSystem> { Z-up }
<VertexPool> p { <Vertex> 0 { 0 0 0 } <Vertex> 1 { 9 0 0 } <Vertex> 2 { 9 9 0 } <Vertex> 3 { 0 9 0 } }
<Group> "carré" { <Polygon> { <VertexRef> { 0 1 2 3 <Ref> { p } } } }
<Group> "échelle" { <Tag> nav { link } <Tag> nav_to { "là" } <Tag> note { "é" } <Transform> { <Translate> { 2 2 0 } } }
<Group> "là" { <Model> { 1 } <Transform> { <Translate> { 6 6 0 } } }
"""


def test_names_and_tags_that_are_not_utf8_are_read_with_escapes(tmp_path: Path) -> None:
    (file := tmp_path / "old.egg").write_text(LATIN_EGG, encoding="latin-1")
    assert bake(file)[r"\xe9chelle"].end == pytest.approx((6, 6, 0), abs=0.01)
    assert list(bake(NodePath(Loader.get_global_ptr().load_sync(Filename.from_os_specific(str(file)))).get_child(0)))
    file.write_text(LATIN_EGG.replace("note", '"noté"'), encoding="latin-1")
    with pytest.raises(NavError, match="has a tag whose name is not UTF-8"):
        bake(file)


def test_the_command_passes_on_the_loaders_errors_except_about_textures(tmp_path: Path) -> None:
    egg, obj = write_model(tmp_path / "painted.egg"), write_model(tmp_path / "yard.obj")
    egg.write_text("<Texture> t { gone.png }" + egg.read_text().replace("<Polygon> {", "<Polygon> { <TRef> { t }"))
    obj.write_text("mtllib gone.mtl\n" + obj.read_text())
    said = [
        subprocess.run(
            [sys.executable, "-m", "navplugin", "bake", *words],
            cwd=Path(navplugin.__file__).parents[1],
            capture_output=True,
            text=True,
            check=True,
        ).stderr
        for words in ([egg], [obj, "--up", "y"])
    ]
    assert ["gone." in each for each in said] == [False, True]
