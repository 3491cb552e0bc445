"""What the tests of files share: comparing layouts, reading their tiles, and making sample files."""

import base64
import dataclasses
import gzip
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from navplugin import Layout, NavError
from navplugin.layout.layout import store_of
from navplugin.layout.parts import levels_at

SAMPLES = Path(__file__).parents[1] / "samples"
SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="other people's levels are not part of the project")

AROUND = ((-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1))


def contents(layout):
    """Return all that a layout holds, as plain data."""
    parts = [layout[name] for name in layout]
    fields = [
        (type(part), {each.name: getattr(part, each.name) for each in dataclasses.fields(part)}) for part in parts
    ]
    return layout.cell_size, layout.headroom, store_of(layout).origin, fields


def drawing(layout, columns, rows, tile=(1, 1), corner=(0, 0)):
    """Return the floor at the middle of each tile, as rows of "." and "#" with spaces between."""
    xs, ys = (corner[axis] + (np.arange(count) + 0.5) * tile[axis] for axis, count in enumerate((columns, rows)))
    return " ".join("".join("." if levels_at(layout["tiles"], x, y) else "#" for x in xs) for y in ys)


def loaded(file, text, **options):
    """Write a file, and load it."""
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Layout.load(file, **options)


def refusal(file, text, **options):
    """Write a file, and return why it is refused, from after its name."""
    with pytest.raises(NavError) as caught:
        loaded(file, text, **options)
    assert str(caught.value).startswith(str(file))
    return str(caught.value).removeprefix(str(file))


def navmesh(rows, tile=(1, 1), corner=(0, 0, 0), swapped=False, names=lambda cell, near: near):
    """Return a square drawing as PandAI's CSV. `names` says which cell a cell lists in place of one that is near it."""
    rows = rows.split()
    lines = [f"Grid Size,{len(rows)}", "NULL,NodeType,GridX,GridY,Length,Width,Height,PosX,PosY,PosZ"]

    def line(kind, x, y):
        if not (0 <= x < len(rows) and 0 <= y < len(rows) and rows[y][x] == "."):
            return "1,1,0,0,0,0,0,0,0,0"
        place = corner[0] + (x + 0.5) * tile[0], corner[1] + (y + 0.5) * tile[1], corner[2]
        return ",".join(f"{each:g}" for each in (0, kind, *((y, x) if swapped else (x, y)), *tile[::-1], 0, *place))

    for y, x in np.ndindex(len(rows), len(rows)):
        listed = [names((x, y), (x + dx, y + dy)) or (-1, -1) for dx, dy in AROUND if rows[y][x] == "."]
        lines += [line(0, x, y), *(line(1, *each) for each in listed)]
    return "\n".join([*lines, ""])


def packed(ids, compression=""):
    """Return tile ids as Tiled's base64."""
    data = struct.pack(f"<{len(ids)}I", *ids)
    if compression == "zstd":
        try:
            from compression import zstd
        except ImportError:
            zstd = pytest.importorskip("backports.zstd")
        return base64.b64encode(zstd.compress(data)).decode()
    return base64.b64encode({"": bytes, "zlib": zlib.compress, "gzip": gzip.compress}[compression](data)).decode()


def tmx(body, **attributes):
    """Return a Tiled map of 3 by 2 tiles as XML. The body begins on line 3."""
    given = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16} | attributes
    spelled = " ".join(f'{key}="{value}"' for key, value in given.items())
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<map {spelled}>\n{body}\n</map>\n'


def tmj(*layers, **fields):
    """Return a Tiled map of 3 by 2 tiles as JSON."""
    given = {"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return json.dumps(given | fields | {"layers": layers}, indent=1)


def tile_layer(name, data, **fields):
    """Return a layer for `tmj`."""
    return {"type": "tilelayer", "name": name, "data": data, **fields}
