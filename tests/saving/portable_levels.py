"""Layouts from every source, made without any arithmetic that differs between platforms."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from baking.levels import block, ground, node
from panda3d import bullet
from panda3d.core import (
    CollisionCapsule,
    CollisionNode,
    CollisionPlane,
    CollisionSphere,
    GeoMipTerrain,
    LMatrix4,
    LPlane,
    NodePath,
    PNMImage,
)
from saving.busy import ship
from ships import box

from navplugin import BakedFloor, Layout, bake
from navplugin.layout.layout import store_of
from navplugin.layout.parts import map_of
from navplugin.savegame.layouts import tables_of

SAMPLES = Path(__file__).parent.parent / "samples"
FILES = ("version_1.toml", "version_2.toml", "by_hand.toml", "vault.tmx", "vault.tmj", "yard.csv", "yard.map")
TURNS = ((0.6, 0.8), (0.96, -0.28), (-5 / 13, 12 / 13), (1, 0))  # cosines and sines
DOCKED_AT = (14, -12, 0)


def put(path: NodePath, rng: random.Random, x: float, y: float) -> None:
    """Turn and shift a node by a matrix. Given angles, Panda3D would ask the C library."""
    cos, sin = rng.choice(TURNS)
    path.set_mat(LMatrix4(cos, sin, 0, 0, -sin, cos, 0, 0, 0, 0, 1, 0, x, y, 0, 1))


def yard_model(seed: int) -> NodePath:
    """Ground of 12 by 12 with a ramp, a stage, a marked door, and things on it that the seed places."""
    root, rng = NodePath("yard"), random.Random(seed)
    node(
        "ground", np.concatenate([ground(0, 0, 12, 12), ground(3, 0, 8, 2.5, 0, 1.3), block(8, 0, 12, 3, 0, 1.3)]), root
    )
    put(node("wicket", block(-1, -0.1, 1, 0.1), root, nav="door"), random.Random(1), 2, 5)
    solids, body = CollisionNode("solids"), bullet.BulletRigidBodyNode("rocks")
    solids.add_solid(CollisionSphere(0.3, 0, 0.4, 0.7))
    solids.add_solid(CollisionCapsule(0, 0, 0.2, 1.1, 0.7, 1, 0.3))
    rock = bullet.BulletConvexHullShape()
    for _ in range(30):
        rock.add_point((rng.uniform(-0.8, 0.8), rng.uniform(-0.6, 0.6), rng.uniform(0, 1.5)))
    body.add_shape(rock)
    body.add_shape(bullet.BulletCylinderShape(0.4, 4))
    crate = node("crate", block(-0.4, -0.9, 0.4, 0.9, 0, rng.uniform(0.2, 2)), root)
    for thing in (crate, root.attach_new_node(solids), root.attach_new_node(body)):
        put(thing, rng, rng.uniform(5, 10), rng.uniform(5, 10))
    return root


def hills() -> Layout:
    """Terrain between leaning collision planes."""
    image, rng, root = PNMImage(17, 17, 3), random.Random(0), NodePath("hills")
    for x, y in itertools.product(range(17), repeat=2):
        image.set_xel_val(x, y, *(rng.randrange(256) for _ in range(3)))
    terrain, planes = GeoMipTerrain("land"), CollisionNode("planes")
    terrain.set_heightfield(image)
    terrain.set_block_size(8)
    terrain.generate()
    terrain.get_root().reparent_to(root)
    put(terrain.get_root(), rng, 0.3, 0.7)
    for plane in ((1, 0.3, 0.1, 7), (-0.2, 1, 0.2, 2), (0.1, 0, 1, 3)):
        planes.add_solid(CollisionPlane(LPlane(*plane)))
    root.attach_new_node(planes)
    return bake(root, geometry="both")


def pod() -> Layout:
    layout = Layout()
    layout.add_room("cabin", [(-2, 2), (2.5, 2.2), (3, 5), (0, 6.5), (-2.4, 5)])
    layout.add_corridor("tube", [(0, -1), (0.3, 1), (0, 3)], width=1.5)
    layout.add_door("lock", (-1, 1), (1.4, 1.1))
    return layout


def station() -> Layout:
    """The busy ship, with a lift, a ramp, a wide link, tiles, a baked floor and rooms at odd angles."""
    layout = ship()
    layout.add_lift("hoist", box(-3, 2, 0, 5), [(0, 0, 0), (0, 0, 3)], speed=3, wait=0.5)
    layout.add_corridor("ramp", [(23, 9, 0), (23.5, 13, 0), (12, 13.7, 3), (9, 9, 3)], width=1.8)
    layout.add_link("chute", (2, 8, 3), (3, 7, 0), 1, False, capacity=3)
    layout.add_room("annex", box(0, -12, 6, -6))
    layout.move("annex", (0.3, 0.2), turn=23)
    layout.connect("gangway", "west", "annex", width=1.6)
    layout.dock("tiles", Layout.from_array(np.arange(42).reshape(6, 7) % 9 != 4, 1.2), at=(33, 3, 0), turn=-17)
    layout.dock("yard", bake(yard_model(0), cell_size=0.25, geometry="both", max_drop=2, max_jump=1), at=DOCKED_AT)
    return layout


def described(layout: Layout) -> object:
    """Return all of a layout as plain values. A baked floor is given unpacked, since builds of zlib differ."""
    parts = [
        {key: each for key, each in part.items() if key != "data"} for part in tables_of(store_of(layout))["parts"]
    ]
    floors = [map_of(layout[name]) for name in layout if isinstance(layout[name], BakedFloor)]
    return parts, [(sorted(each.patches.items()), each.marks) for each in floors]


def levels() -> Iterator[tuple[str, Layout]]:
    yield from ((name, Layout.load(SAMPLES / name)) for name in FILES)
    yield "hills", hills()
    yield "station", station()
