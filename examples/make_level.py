"""Write level.gltf, the yard of baked_level.py: `python examples/make_level.py [FILE]`."""

import base64
import itertools
import json
import math
import struct
import sys
from pathlib import Path
from typing import Any

COLOURS = {"grass": (0.3, 0.5, 0.25), "stone": (0.62, 0.6, 0.55), "wood": (0.6, 0.38, 0.18)}
RAMP = math.degrees(math.atan2(2, 6))
# Each box's name, material, centre, size and tilt about x, with z up.
BOXES = [
    ("ground", "grass", (0, 0, -0.25), (24, 18, 0.5), 0),
    ("terrace", "stone", (4, 6, 1), (16, 6, 2), 0),
    ("ramp", "wood", (9.5, 0.032, 0.905), (4, math.hypot(6, 2), 0.2), RAMP),
    ("wall", "stone", (-1, -2.5, 0.75), (1, 7, 1.5), 0),
    ("crate", "wood", (3.5, -5.5, 0.75), (1.5, 1.5, 1.5), 0),
]


def cube() -> bytes:
    """Return the triangles of a unit cube, as a position and a normal for each vertex."""
    rows = []
    for axis, side in itertools.product(range(3), (-1, 1)):
        for u, v in [(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)][::side]:
            position, normal = [side / 2, u / 2, v / 2], [side, 0, 0]
            rows += [each[(index - axis) % 3] for each in (position, normal) for index in range(3)]
    return struct.pack(f"<{len(rows)}f", *rows)


def level() -> dict[str, Any]:
    """Return the file's contents. In glTF y is up."""
    data, vectors = cube(), {"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}
    nodes = [
        {
            "name": name,
            "mesh": list(COLOURS).index(material),
            "translation": [x, z, -y],
            "scale": [width, height, round(depth, 4)],
            "rotation": [round(math.sin(math.radians(tilt) / 2), 6), 0, 0, round(math.cos(math.radians(tilt) / 2), 6)],
        }
        for name, material, (x, y, z), (width, depth, height), tilt in BOXES
    ]
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "material": index}]}
            for index in range(len(COLOURS))
        ],
        "materials": [
            {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*colour, 1], "metallicFactor": 0}}
            for name, colour in COLOURS.items()
        ],
        "accessors": [{**vectors, "min": [-0.5] * 3, "max": [0.5] * 3}, {**vectors, "byteOffset": 12}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 24}],
        "buffers": [
            {"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
    }


if __name__ == "__main__":
    file = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("level.gltf")
    file.write_text(json.dumps(level()) + "\n", encoding="utf-8")
