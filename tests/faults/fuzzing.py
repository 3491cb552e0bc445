"""Damages files of each kind that is read, and uses whatever is made of them.

For a long run: `python tests/faults/fuzzing.py FOLDER ROUNDS [SEED]`. The last file tried stays in the folder.
"""

import base64
import json
import random
import re
import sys
import warnings
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from navplugin import Layout, NavError, World, bake
from navplugin._kernels import CHUNK
from navplugin.layout.files.baked_data import HEADER
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Flooring, bounds_of, pieces_of

SAMPLES = Path(__file__).parents[1] / "samples"
BAKED = Path(__file__).parents[1] / "baking" / "first_version.toml"
ODD_VALUES = ["0", "-1", "0.5", "1e400", "1e-320", "nan", "-inf", "9" * 30, "2147483648", "4294967295", "1e11", "1e-11"]
ODD_VALUES += ["true", "null", "[]", "{}", "[[]]", '""', "", "é", "\\", "<a/>", "1979-05-27"]
MOST_CELLS = 200_000  # a larger level only takes longer


def mutated(data, chance):
    """Return a file with a value, a word, a line or a byte changed, or cut short."""
    words, lines = list(re.finditer(rb'"[^"\n]*"|-?[\w.]+', data)), data.split(b"\n")
    if not words:
        return data
    word, at, line = chance.choice(words), chance.randrange(len(data)), chance.randrange(len(lines))
    odd = chance.choice(ODD_VALUES).encode()
    return chance.choice(
        [
            *(data[: word.start()] + new + data[word.end() :] for new in (odd, b'"%s"' % odd, chance.choice(words)[0])),
            data.replace(word[0], odd),
            data[:at] + bytes([chance.randrange(256)]) + data[at + 1 :],
            data[:at],
            b"\n".join(lines[:line] + lines[line + 1 :]),
            b"\n".join([*lines[:line], chance.choice(lines), *lines[line:]]),
        ]
    )


def with_floor_mutated(data, chance):
    """Return a layout file in which a byte of the baked floor is changed under its compression and its checksum."""
    before, text, after = data.split(b"'''")
    stored = base64.b64decode(text)
    body = bytearray(zlib.decompress(stored[HEADER.size :]))
    at = chance.randrange(len(body))
    body[at] = chance.choice((body[at] + 1, body[at] - 1, body[at] ^ 128, chance.randrange(256))) % 256
    return b"'''".join([before, base64.b64encode(stored[: HEADER.size] + zlib.compress(body)), after])


def marked_model():
    """Return a glTF file with a floor, a door, a link and a seed, a value to a line."""
    data = np.array([(0, 0, 0), (0, 0, 8), (8, 0, 8), (8, 0, 0)], "<f4").tobytes() + bytes([0, 1, 2, 0, 2, 3])
    nodes = [
        {"mesh": 0, "children": [1, 2, 3, 4], "scale": [1, 1, 1], "rotation": [0, 0, 0, 1]},
        {"name": "gate", "translation": [4, 1, 4], "extras": {"nav": "door", "nav_keys": "a", "nav_open_time": 1}},
        {"name": "vent", "translation": [1, 0, 1], "extras": {"nav": "link", "nav_to": "start", "nav_duration": 2}},
        {"name": "start", "translation": [6, 0, 7], "extras": {"nav": "seed"}},
        {"name": "mud", "translation": [2, 0, 6], "extras": {"nav": "area", "nav_cost": 2}},
    ]
    document = {
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 4, "material": 0}]}],
        "materials": [{"doubleSided": True}],
        "accessors": [
            {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 6}],
        "buffers": [{"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }
    return json.dumps(document, indent=0).encode()


LEVELS = ["by_hand.toml", "version_1.toml", "vault.tmj", "vault.tmx", "yard.csv", "yard.map", "yard.txt"]
SEEDS = {name: ((SAMPLES / name).read_bytes(), mutated, Layout.load) for name in LEVELS}
SEEDS["baked.toml"] = (BAKED.read_bytes(), with_floor_mutated, Layout.load)
SEEDS["marked.gltf"] = (marked_model(), mutated, bake)


def play(layout, chance):
    """Build a layout's grid, and search it."""
    floors = [layout[name] for name in layout if isinstance(layout[name], Flooring)]
    pieces = [piece.widened(CHUNK * layout.cell_size / 2) for floor in floors for piece in pieces_of(floor)]
    if floors and sum(piece.area() for piece in pieces) < MOST_CELLS * layout.cell_size**2:
        world, box = World(layout), Bounds.of_all(map(bounds_of, floors))
        ends = [(chance.uniform(box.left, box.right), chance.uniform(box.bottom, box.top)) for _ in range(2)]
        world.find_path(*ends, radius=layout.cell_size, partial=True)


def fuzz(name, folder, rounds, seed):
    """Damage one kind of file again and again. Return how many of them loaded, and how many were refused."""
    (whole, damage, read), chance, file, counts = SEEDS[name], random.Random(seed), folder / name, Counter()
    for _ in range(rounds):
        data = whole
        for _ in range(chance.choice((1, 1, 1, 2, 4))):
            data = damage(data, chance)
        file.write_bytes(data)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.filterwarnings("ignore", ".*may be baked wrongly")
            try:
                layout = read(file)
            except NavError as error:
                assert str(error).startswith(str(file)), error
                counts["refused"] += 1
            else:
                play(layout, chance)
                counts["loaded"] += 1
    return counts


if __name__ == "__main__":
    for kind in SEEDS:
        print(kind, dict(fuzz(kind, Path(sys.argv[1]), int(sys.argv[2]), "".join(sys.argv[3:]))), flush=True)
