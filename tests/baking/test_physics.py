"""What physics stops at, agents stop at. Bullet's own rays say where its shapes are."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from levels import block, ground, joins, levels, model, node, rectangle, surfaces
from panda3d import bullet
from panda3d.core import (
    CollisionInvSphere,
    CollisionNode,
    CollisionPlane,
    CollisionPolygon,
    Filename,
    LPlane,
    LPoint3,
    NodePath,
    PNMImage,
    PTA_float,
    PTA_LVecBase3f,
    TransformState,
)
from panda3d.physics import ActorNode

import navplugin
from navplugin import Area, NavError, bake
from navplugin.baking.hulls import hull_triangles

WEST, EAST = (1, 3), (11, 3)


def yard() -> NodePath:
    return model(ground(0, 0, 12, 6))


def body(parent: NodePath, *shapes: bullet.BulletShape, kind: type = bullet.BulletRigidBodyNode) -> NodePath:
    path = parent.attach_new_node(kind("body"))
    for shape in shapes:
        path.node().add_shape(shape)
    return path


def wall(level: NodePath, kind: type = bullet.BulletRigidBodyNode) -> NodePath:
    path = body(level, bullet.BulletBoxShape((0.5, 4, 2)), kind=kind)
    path.set_pos(6, 3, 1)
    return path


def planes(parent: NodePath, *equations: tuple[float, ...]) -> NodePath:
    solids = CollisionNode("planes")
    for each in equations:
        solids.add_solid(CollisionPlane(LPlane(*each)))
    return parent.attach_new_node(solids)


def hull() -> bullet.BulletShape:
    shape, chance = bullet.BulletConvexHullShape(), random.Random(1)
    for _ in range(80):
        shape.add_point((chance.uniform(-2, 3), chance.uniform(-1, 2), chance.uniform(-1, 1)))
    return shape


def mesh(*, dynamic: bool = False) -> bullet.BulletShape:
    triangles = bullet.BulletTriangleMesh()
    for corners in ground(-2, -1, 3, 2, 0, 1)[:, ::-1]:
        triangles.add_triangle(*map(tuple, corners))
    return bullet.BulletTriangleMeshShape(triangles, dynamic=dynamic)


def heightfield(up: int = bullet.ZUp) -> bullet.BulletShape:
    picture, chance = PNMImage(7, 5, 1, 65535), random.Random(2)
    for x, y in np.ndindex(7, 5):
        picture.set_gray(x, y, x / 12 + y / 16 + chance.uniform(0, 0.15))
    return bullet.BulletHeightfieldShape(picture, 2, up)


def balls() -> bullet.BulletShape:
    return bullet.BulletMultiSphereShape(PTA_LVecBase3f([(-1, 0, 0), (2, 1, 0)]), PTA_float([1.5, 1]))


SHAPES = {  # and the pitch and roll at which each has floor on top
    "box": (lambda: bullet.BulletBoxShape((2, 1, 0.5)), 10, 5),
    "sphere": (lambda: bullet.BulletSphereShape(2), 0, 0),
    "capsule": (lambda: bullet.BulletCapsuleShape(1.5, 2, bullet.YUp), 5, 0),
    "cylinder": (lambda: bullet.BulletCylinderShape(2, 1, bullet.ZUp), 5, 0),
    "lying cylinder": (lambda: bullet.BulletCylinderShape(2, 3, bullet.XUp), 5, 0),
    "hull": (hull, 5, 0),
    "mesh": (mesh, 5, 0),
    "gimpact": (lambda: mesh(dynamic=True), 5, 0),
    "heightfield": (heightfield, 0, 5),
    "y-up heightfield": (lambda: heightfield(bullet.YUp), 90, 0),
    "x-up heightfield": (lambda: heightfield(bullet.XUp), 0, -90),
    "balls": (balls, 0, 0),
}


@pytest.mark.parametrize("is_offset", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_the_floor_on_a_shape_is_where_bullet_has_it(name: str, is_offset: bool) -> None:
    (make, pitch, roll), level, world = SHAPES[name], NodePath("level"), bullet.BulletWorld()
    thing = body(level)
    thing.node().add_shape(make(), TransformState.make_pos_hpr((1, 0.5, 0) if is_offset else (0, 0, 0), (0, 0, 0)))
    thing.set_pos_hpr((5, 7, 1), (30, pitch, roll))
    thing.set_scale(1 if name in ("gimpact", "balls") else 1.5)  # Bullet scales those only in part
    world.attach(thing.node())
    found = surfaces(bake(level))
    found = found[found[:, 3] > 0.3]
    assert len(found) > 20
    for x, y, z, _ in found[:: len(found) // 20]:
        assert world.ray_test_closest((x, y, 20), (x, y, -20)).get_hit_pos().z == pytest.approx(z, abs=0.12)


@pytest.mark.parametrize(("up", "pitch"), [(bullet.ZUp, 0), (bullet.YUp, 90)])
def test_a_cone_stands_on_its_base(up: int, pitch: float) -> None:
    cone = body(NodePath("level"), bullet.BulletConeShape(4, 2, up))
    cone.set_p(pitch)
    assert [levels(bake(cone), x, 0) for x in (1, 3)] == [[0.5], [-0.5]]


@given(
    st.lists(st.tuples(*[st.integers(-3, 3) | st.floats(-3, 3, width=16)] * 3), min_size=2, max_size=60, unique=True)
)
@example([(x, y, 0) for x in range(-3, 4) for y in range(-3, 4)] + [(0, 0, 1)])
def test_a_hull_is_closed_and_holds_its_points(points: list) -> None:
    faces = hull_triangles(np.array(points, float))
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    sides = [(tuple(face[n]), tuple(face[n - 1])) for face in faces for n in range(3)]
    assert sorted(sides) == sorted((b, a) for a, b in sides)
    assert (np.array(points) @ normals.T - (normals * faces[:, 0]).sum(1)).max() < 1e-4


def test_a_static_body_is_a_wall_also_from_a_file_and_the_body_is_left_as_it_was(tmp_path: Path) -> None:
    level = yard()
    shape = wall(level).node().get_shape(0)
    level.write_bam_file(file := Filename.from_os_specific(str(tmp_path / "yard.bam")))
    assert [joins(bake(each), WEST, EAST) for each in (level, file)] == [False, False]
    assert joins(bake(level, geometry="visible"), WEST, EAST)
    assert shape.half_extents_with_margin == (0.5, 4, 2)


@pytest.mark.parametrize(("setting", "value"), [("mass", 5), ("kinematic", True)])
def test_a_moving_body_and_its_meshes_are_no_wall_unless_it_is_what_is_baked(setting: str, value: object) -> None:
    level = yard()
    crate = wall(level)
    node("looks", block(-0.5, -4, 0.5, 4, -2, 2), crate)
    setattr(crate.node(), setting, value)
    assert joins(bake(level), WEST, EAST)
    assert levels(bake(crate), 6, 3) == [3]


def test_ghosts_triggers_characters_and_actors_are_no_walls() -> None:
    level = yard()
    wall(level, bullet.BulletGhostNode)
    wall(level).node().set_collision_response(False)
    wall(level).set_collide_mask(0)
    planes(level, (-1, 0, 0, 6)).node().modify_solid(0).set_tangible(False)
    player = bullet.BulletCharacterControllerNode(bullet.BulletCapsuleShape(1, 1), 0.4, "player")
    for mover in (player, ActorNode("thrown")):
        node("looks", block(5, -1, 6, 7), level.attach_new_node(mover))
    assert np.array_equal(surfaces(bake(level)), surfaces(bake(yard())))


def test_a_marked_ghost_gives_its_shape_to_the_mark() -> None:
    level = yard()
    wall(level, bullet.BulletGhostNode).set_tag("nav", "area")
    area = bake(level)["body"]
    assert isinstance(area, Area)
    assert sorted(area.outline) == [(5.5, -1), (5.5, 7), (6.5, -1), (6.5, 7)]


def test_a_shape_that_cannot_be_read_is_refused_by_name() -> None:
    level, parts = yard(), (bullet.BulletSphereShape(1), bullet.BulletSphereShape(2))
    body(level, bullet.BulletMinkowskiSumShape(*parts))
    with pytest.raises(NavError, match=r"node 'body'.*BulletMinkowskiSumShape"):
        bake(level)


def test_an_eggs_barrier_is_a_wall_with_floor_on_both_sides(tmp_path: Path) -> None:
    corners = (0, 0, 0), (12, 0, 0), (12, 6, 0), (0, 6, 0), (6, 0, 0), (6, 6, 0), (6, 6, 3), (6, 0, 3)
    pool = " ".join(f"<Vertex> {n} {{ {x} {y} {z} }}" for n, (x, y, z) in enumerate(corners))
    (file := tmp_path / "yard.egg").write_text(
        f"<CoordinateSystem> {{ Z-up }} <VertexPool> p {{ {pool} }}"
        "<Group> ground { <Polygon> { <VertexRef> { 0 1 2 3 <Ref> { p } } } }"
        "<Group> fence { <Collide> { Polyset descend } <Polygon> { <VertexRef> { 4 5 6 7 <Ref> { p } } } }"
    )
    layout = bake(file)
    assert (joins(layout, WEST, EAST), levels(layout, *WEST), levels(layout, *EAST)) == (False, [0], [0])


def test_a_hidden_mesh_is_a_wall_if_it_has_a_collide_mask() -> None:
    level = yard()
    barrier = node("barrier", block(5, -1, 6, 7), level)
    barrier.hide()
    assert joins(bake(level), WEST, EAST)
    barrier.set_collide_mask(1)
    assert not joins(bake(level), WEST, EAST)


@pytest.mark.parametrize("is_bullet", [False, True])
@pytest.mark.parametrize("degrees", [0, 35])
def test_the_floor_ends_at_a_plane(is_bullet: bool, degrees: float) -> None:
    level = yard()
    fence = body(level, bullet.BulletPlaneShape((-1, 0, 0), -1)) if is_bullet else planes(level, (-1, 0, 0, 1))
    fence.set_pos_hpr(5, 3, 0, degrees, 0, 0)
    found = surfaces(bake(level))
    assert max(fence.get_relative_point(level, tuple(each[:3])).x for each in found) == pytest.approx(0.95, abs=0.1)


def test_a_plane_is_the_ground_round_what_stands_on_it_and_no_further_than_ground_that_lies_on_it() -> None:
    level = model(block(5, 0, 6, 6))
    planes(level, (0, 0, 1, 0))
    assert joins(bake(level), WEST, EAST)
    node("ground", ground(0, 0, 12, 6), level)
    assert not joins(bake(level), WEST, EAST)


@pytest.mark.parametrize(("reach", "is_floor"), [(1, False), (0, True), (-1, True)])
def test_a_sheet_under_the_whole_level_leaves_its_holes_open_and_a_bridge_does_not(reach: int, is_floor: bool) -> None:
    level, solids = model(ground(0, 0, 5, 6), ground(7, 0, 12, 6)), CollisionNode("sheet")
    corners = rectangle(-reach, -reach, 12 + reach, 6 + reach)
    solids.add_solid(CollisionPolygon(*(LPoint3(x, y, 0) for x, y in corners)))
    level.attach_new_node(solids)
    layout = bake(level)
    assert joins(layout, WEST, EAST) == is_floor
    before = surfaces(layout)
    assert np.array_equal(surfaces(bake(level, into=layout, region=[(6, 3), (6.1, 3.1)])), before)


def test_an_arena_of_planes_alone_has_floor_within_them() -> None:
    level = NodePath("level")
    planes(level, (0, 0, 1, 0))
    with pytest.raises(NavError, match="only collision planes"):
        bake(level)
    planes(level, (1, 0, 0, 0), (-1, 0, 0, 12), (0, 1, 0, 0), (0, -1, 0, 6))
    assert np.array(bake(level).bounds) == pytest.approx(np.array([(0, 0, 0), (12, 6, 0)]), abs=0.05)


def test_a_region_on_a_plane_bakes_again_as_the_whole_does() -> None:
    level = model(block(0, 0, 1, 1), block(60, 20, 61, 21))
    planes(level, (0, 0, 1, 0))
    layout = bake(level)
    node("crate", block(30, 10, 31, 11), level)
    bake(level, into=layout, region=[(30, 10), (31, 11)])
    assert np.array_equal(surfaces(layout), surfaces(bake(level)))


def test_an_inverted_sphere_keeps_agents_inside() -> None:
    level, solids = yard(), CollisionNode("dome")
    solids.add_solid(CollisionInvSphere(0, 0, 0, 2))
    level.attach_new_node(solids).set_pos_hpr_scale(2, 3, 1, 0, 0, 0, 3, 3, 3)
    assert np.hypot(*(surfaces(bake(level))[:, :2] - (2, 3)).T).max() == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("system", ["zup-right", "yup-left"])
def test_solids_have_floor_on_top_in_either_hand(system: str) -> None:
    code = f"""if True:
        from panda3d.core import *
        load_prc_file_data("", "coordinate-system {system}")
        from navplugin import bake
        solids, up, ahead = CollisionNode("solids"), LVector3.up(), LVector3.forward()
        corners = [LPoint3(x, 0, 0) + ahead * y for x, y in ((5, 0), (9, 0), (9, 4), (5, 4))]
        solids.add_solid(CollisionPolygon(*corners[:: 1 if CollisionPolygon(*corners).normal.dot(up) > 0 else -1]))
        solids.add_solid(CollisionBox((0, 0, 0), 2, 2, 2))
        low, high = bake(NodePath(solids)).bounds
        print(round(high[0]), round(low[2]), round(high[2]))
    """
    folder = Path(navplugin.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).split() == ["9", "0", "2"]
