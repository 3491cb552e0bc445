"""Models to bake, made of boxes and quads, and checks on what comes of them."""

import contextlib
import json
import math
import random
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    NodePath,
    load_prc_file_data,
    unload_prc_file,
)

from navplugin import Layout, World
from navplugin.grid.live import LiveGrid

BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
FOOT = 4  # the face that a box stands on


def quad(a: Any, b: Any, c: Any, d: Any) -> np.ndarray:
    return np.array([(a, b, c), (a, c, d)], float)


def ground(x0: float, y0: float, x1: float, y1: float, z: float = 0, east_z: float | None = None) -> np.ndarray:
    east_z = z if east_z is None else east_z
    return quad((x0, y0, z), (x1, y0, east_z), (x1, y1, east_z), (x0, y1, z))


def block(x0: float, y0: float, x1: float, y1: float, z0: float = 0, z1: float = 3, *, foot: bool = True) -> np.ndarray:
    corners = np.array([(x, y, z) for x in (x0, x1) for y in (y0, y1) for z in (z0, z1)], float)
    return np.concatenate([quad(*corners[list(face)]) for n, face in enumerate(BOX_FACES) if foot or n != FOOT])


def rectangle(x0: float, y0: float, x1: float, y1: float) -> list[tuple[float, float]]:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def node(name: str, triangles: np.ndarray, parent: NodePath | None = None, **tags: str) -> NodePath:
    data, primitive = GeomVertexData(name, GeomVertexFormat.get_v3(), Geom.UH_static), GeomTriangles(Geom.UH_static)
    writer = GeomVertexWriter(data, "vertex")
    for corner in triangles.reshape(-1, 3):
        writer.add_data3(*corner)
    primitive.add_consecutive_vertices(0, 3 * len(triangles))
    geom, path = Geom(data), NodePath(GeomNode(name))
    geom.add_primitive(primitive)
    path.node().add_geom(geom)
    for key, value in tags.items():
        path.set_tag(key, value)
    if parent is not None:
        path.reparent_to(parent)
    return path


def model(*meshes: np.ndarray) -> NodePath:
    root = NodePath("model")
    for number, mesh in enumerate(meshes):
        node(f"mesh {number}", mesh, root)
    return root


def two_yards(wall: float = 0.25) -> list[np.ndarray]:
    """Ground from (0, 0) to (12, 6), cut in two by a wall at x = 6."""
    return [ground(0, 0, 12, 6), block(6 - wall / 2, -1, 6 + wall / 2, 7)]


def clutter(chance: random.Random, size: float = 20) -> NodePath:
    """Ground with crates, slabs overhead and ramps on it, at any angle."""
    root = model(ground(0, 0, size, size))
    for _ in range(round(size * size / 30)):
        add_thing(root, chance, chance.uniform(0, size), chance.uniform(0, size))
    return root


def add_thing(root: NodePath, chance: random.Random, x: float, y: float) -> NodePath:
    across, along, height = chance.uniform(0.02, 1.5), chance.uniform(0.3, 2.5), chance.uniform(0.2, 3.5)
    shapes = [
        block(-across, -along, across, along, 0, height),
        block(-across, -along, across, along, height, height + 0.2),
        ground(-along, -across, along, across, 0, height),
    ]
    thing = node("thing", chance.choice(shapes), root)
    thing.set_pos_hpr(x, y, 0, chance.choice([0, chance.uniform(0, 360)]), 0, 0)
    return thing


def write_gltf(file: Path, nodes: list[dict[str, Any]], **more: Any) -> Path:
    """Write nodes, whose "mesh" and "translation" have z up, as a .glb or as a .gltf with a .bin beside it."""
    scene: dict[str, Any] = {"asset": {"version": "2.0"}, "nodes": [], "meshes": [], "accessors": [], "bufferViews": []}
    binary = b""
    for each in map(dict, nodes):
        if "translation" in each:
            x, y, z = each["translation"]
            each["translation"] = [x, z, -y]
        if "mesh" in each:
            corners = (each["mesh"].reshape(-1, 3)[:, [0, 2, 1]] * (1, 1, -1)).astype("<f4")
            each["mesh"] = number = len(scene["meshes"])
            scene["meshes"].append({"primitives": [{"attributes": {"POSITION": number}}]})
            scene["accessors"].append(
                {"bufferView": number, "componentType": 5126, "count": len(corners), "type": "VEC3"}
            )
            scene["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": corners.nbytes})
            binary += corners.tobytes()
        scene["nodes"].append(each)
    children = {child for each in nodes for child in each.get("children", ())}
    scene |= {"scene": 0, "scenes": [{"nodes": [n for n in range(len(nodes)) if n not in children]}], **more}
    scene["buffers"] = [{"byteLength": len(binary)}]
    if file.suffix.lower() == ".gltf":
        scene["buffers"][0]["uri"] = "the%20mesh.bin"
        file.with_name("the mesh.bin").write_bytes(binary)
        file.write_text(json.dumps(scene))
    else:
        text = json.dumps(scene).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
        file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return file


@contextlib.contextmanager
def configured(settings: str) -> Iterator[None]:
    page = load_prc_file_data("", settings)
    try:
        yield
    finally:
        unload_prc_file(page)


def surfaces(layout: Layout | LiveGrid) -> np.ndarray:
    """Return x, y, z and clearance of each surface, in order."""
    grid = LiveGrid(layout) if isinstance(layout, Layout) else layout
    return np.array(sorted(grid.view().snapshot.surfaces())).reshape(-1, 4)


def levels(layout: Layout, x: float, y: float) -> list[float]:
    """Return the heights of the grid's surfaces in the column nearest a point."""
    found = surfaces(layout)
    return found[(np.abs(found[:, :2] - (x, y)) <= layout.cell_size / 2).all(1), 2].round(2).tolist()


def joins(layout: Layout | World, start: Any, goal: Any, radius: float = 0.4, within: float = 0.05) -> bool:
    path = (layout if isinstance(layout, World) else World(layout)).find_path(start, goal, radius)
    return path is not None and math.dist(path.points[-1][: len(goal)], goal) < within


def leaks(layout: Layout) -> list[tuple[float, ...]]:
    """Return the surfaces from which an agent could step off its deck, as no wall is in the way of a missing one."""
    columns: dict[tuple[int, int], list[float]] = {}
    cell, found = layout.cell_size, surfaces(layout).tolist()
    for x, y, z, _ in found:
        columns.setdefault((round(x / cell), round(y / cell)), []).append(z)
    return [
        (x, y, z)
        for x, y, z, clearance in found
        for i, j in ((1, 0), (0, 1), (-1, 0), (0, -1))
        if clearance > 1.75 * cell
        and all(
            abs(z - other) >= layout.headroom / 2
            for other in columns.get((round(x / cell) + i, round(y / cell) + j), ())
        )
    ]
