"""Write the demo's glTF models: `python models/make_models.py [FOLDER]`. Every run writes the same bytes.

Models are drawn here as Panda3D sees them: in metres, standing on z = 0 and facing +Y. Fixtures and the crate are one
metre square. The demo leaves parts named "glow" unlit, and slides "left" and "right". It animates each "leg", "arm",
"paddle" (a leg that sticks out sideways) and "tail"; the number after such a name is its side of the stride, 1 or -1.
"""

import itertools
import json
import math
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Xyz = tuple[float, float, float]
Rgb = tuple[float, float, float]

DECIMALS = 4  # kept in the files, so that they do not depend on the last bits of a platform's sine
FLOAT, VERTEX_BUFFER = 5126, 34962  # glTF's codes

DARK, STEEL, PALE = (0.16, 0.18, 0.23), (0.45, 0.5, 0.58), (0.92, 0.94, 0.97)
ORANGE, YELLOW, CYAN = (0.95, 0.5, 0.12), (1.0, 0.85, 0.2), (0.4, 0.95, 1.0)
BLUE, GREEN = (0.15, 0.5, 1.0), (0.25, 0.9, 0.4)


class Part:
    """One node of a model: flat-shaded triangles, which turn about a pivot."""

    def __init__(self, name: str, pivot: Xyz = (0, 0, 0)) -> None:
        self.name, self.pivot = name, pivot
        self.rows: list[list[float]] = []  # for each vertex, its position, normal and colour

    def box(self, centre: Xyz, size: Xyz, colour: Rgb) -> None:
        """Add a box."""
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        self._skin([[np.add(centre, np.multiply((x, y, z), size) / 2) for x, y in corners] for z in (-1, 1)], colour)

    def rod(self, start: Xyz, end: Xyz, radii: Sequence[float], colour: Rgb, sides: int = 8) -> None:
        """Add a round shape, whose radii are spread evenly from start to end."""
        axis = np.subtract(end, start) / math.dist(start, end)
        across = np.cross(axis, (1, 0, 0) if abs(axis[2]) > 0.9 else (0, 0, 1))
        across /= np.linalg.norm(across)
        angles = [math.tau * (side + 0.5) / sides for side in range(sides)]
        spokes = [across * math.cos(angle) + np.cross(axis, across) * math.sin(angle) for angle in angles]
        centres = np.linspace(start, end, len(radii))
        self._skin(
            [[at + spoke * radius for spoke in spokes] for at, radius in zip(centres, radii, strict=True)], colour
        )

    def blob(self, centre: Xyz, size: Xyz, colour: Rgb) -> None:
        """Add an ellipsoid with these radii."""
        rings = []
        for tilt in np.radians([-75, -40, 0, 40, 75]):
            angles = [math.tau * (side + 0.5) / 8 for side in range(8)]
            ring = [(math.cos(a) * math.cos(tilt), math.sin(a) * math.cos(tilt), math.sin(tilt)) for a in angles]
            rings.append(np.add(centre, np.multiply(ring, size)))
        self._skin(rings, colour)

    def _skin(self, rings: Sequence[Any], colour: Rgb) -> None:
        """Join each ring of points to the next, and cap the ends."""
        faces = [list(rings[0])[::-1], list(rings[-1])]
        for low, high in itertools.pairwise(rings):
            faces += [[low[i - 1], low[i], high[i], high[i - 1]] for i in range(len(low))]
        for first, *rest in faces:
            for second, third in itertools.pairwise(rest):
                normal = np.cross(second - first, third - first)
                normal /= np.linalg.norm(normal)
                self.rows += [[*_y_up(each - self.pivot), *_y_up(normal), *colour] for each in (first, second, third)]


def _y_up(vector: Any) -> list[float]:
    return [vector[0], vector[2], -vector[1]]


def encode(parts: Sequence[Part]) -> bytes:
    """Return the contents of a .glb file."""
    data, nodes, meshes, views = b"", list[Any](), list[Any](), list[Any]()
    accessors: list[dict[str, Any]] = []
    for number, part in enumerate(parts):
        rows = (np.round(part.rows, DECIMALS) + 0.0).astype("<f4")  # adding 0 turns -0 into 0
        views.append(
            {"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes, "byteStride": 36, "target": VERTEX_BUFFER}
        )
        data += rows.tobytes()
        attributes = {name: len(accessors) + i for i, name in enumerate(("POSITION", "NORMAL", "COLOR_0"))}
        common = {"bufferView": number, "componentType": FLOAT, "count": len(rows), "type": "VEC3"}
        accessors += [{**common, "byteOffset": offset} for offset in (0, 12, 24)]
        accessors[-3].update(min=rows[:, :3].min(axis=0).tolist(), max=rows[:, :3].max(axis=0).tolist())
        meshes.append({"primitives": [{"attributes": attributes, "material": 0}]})
        nodes.append({"name": part.name, "mesh": number, "translation": _y_up(part.pivot)})
    document = {
        "asset": {"version": "2.0", "generator": "make_models.py"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.8}}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _person(body: Part, suit: Rgb, trim: Rgb) -> Iterator[Part]:
    """Draw a trunk, and yield its limbs."""
    body.rod((0, 0, 0.68), (0, 0, 1.28), [0.2, 0.26, 0.27], suit)
    body.rod((0, 0, 0.72), (0, 0, 0.8), [0.235, 0.24], DARK)
    for side in (-1, 1):
        arm, leg = Part(f"arm {-side}", (0, 0, 1.2)), Part(f"leg {side}", (0, 0, 0.7))
        arm.rod((side * 0.3, 0, 1.28), (side * 0.35, 0.06, 0.8), [0.11, 0.09, 0.08], suit, sides=5)
        arm.box((side * 0.35, 0.08, 0.74), (0.14, 0.15, 0.15), trim)
        leg.rod((side * 0.13, 0, 0.72), (side * 0.13, 0, 0.1), [0.125, 0.1], suit, sides=5)
        leg.box((side * 0.13, 0.05, 0.09), (0.18, 0.32, 0.16), trim)
        yield from (arm, leg)


def player(body: Part, glow: Part) -> Iterator[Part]:
    """An astronaut."""
    body.blob((0, 0, 1.52), (0.28, 0.28, 0.27), PALE)
    body.box((0, -0.27, 1.08), (0.42, 0.22, 0.55), BLUE)
    glow.blob((0, 0.14, 1.55), (0.21, 0.19, 0.15), CYAN)
    glow.box((0, -0.3, 1.36), (0.26, 0.1, 0.03), CYAN)
    yield from _person(body, PALE, BLUE)


def crew(body: Part, glow: Part) -> Iterator[Part]:
    """One of the crew, in overalls and a cap."""
    body.blob((0, 0.02, 1.46), (0.2, 0.2, 0.21), (0.85, 0.62, 0.45))
    body.blob((0, -0.01, 1.58), (0.22, 0.22, 0.13), PALE)
    body.box((0, 0.22, 1.56), (0.26, 0.18, 0.04), GREEN)
    glow.box((0, 0.25, 1.1), (0.16, 0.04, 0.1), PALE)
    yield from _person(body, GREEN, DARK)


def cocoon(body: Part, glow: Part) -> None:
    """What a monster leaves one of the crew in."""
    body.rod((0, 0, 0), (0, 0, 1.35), [0.5, 0.34, 0.44, 0.42, 0.24], (0.8, 0.76, 0.66))
    for z, radius, lean in ((0.45, 0.41, 0.03), (0.75, 0.47, -0.03), (1.05, 0.44, 0.02)):
        glow.rod((-lean / 2, 0, z), (lean / 2, 0, z + 0.07), [radius, radius], (1, 0.4, 0.75))


def skitter(body: Part, glow: Part) -> Iterator[Part]:
    """A small monster on six legs."""
    red, maroon = (1, 0.2, 0.22), (0.55, 0.07, 0.14)
    body.blob((0, -0.13, 0.42), (0.25, 0.3, 0.22), red)
    body.blob((0, 0.22, 0.38), (0.18, 0.18, 0.15), maroon)
    tail = Part("tail 1", (0, -0.3, 0.5))
    tail.rod((0, -0.33, 0.48), (0, -0.5, 0.85), [0.1, 0.07], maroon, sides=5)
    tail.rod((0, -0.52, 0.83), (0, -0.15, 1.05), [0.09, 0.01], PALE, sides=5)
    yield tail
    for side in (-1, 1):
        glow.blob((side * 0.09, 0.31, 0.5), (0.06, 0.06, 0.06), YELLOW)
        body.rod((side * 0.12, 0.32, 0.32), (side * 0.05, 0.55, 0.27), [0.05, 0.01], PALE, sides=4)
        for pair, y in enumerate((-0.26, 0, 0.26)):
            hip, knee = (side * 0.14, y / 2, 0.38), (side * 0.38, y, 0.6)
            leg = Part(f"paddle {(-1) ** pair * side}", hip)
            leg.rod(hip, knee, [0.05, 0.05], maroon, sides=4)
            leg.rod(knee, (side * 0.5, y * 1.4, 0), [0.055, 0.02], red, sides=4)
            yield leg


def stalker(body: Part, glow: Part) -> Iterator[Part]:
    """A lean monster on two legs, with great ears."""
    amber, rust = (1, 0.55, 0.1), (0.55, 0.22, 0.06)
    body.rod((0, -0.4, 0.85), (0, 0.35, 1.25), [0.16, 0.33, 0.3, 0.15], amber)
    body.rod((0, 0.25, 1.38), (0, 0.85, 1.25), [0.15, 0.22, 0.15, 0.06], rust, sides=6)
    for y, z in ((0.1, 1.38), (-0.1, 1.3), (-0.3, 1.12)):
        body.rod((0, y, z), (0, y - 0.2, z + 0.25), [0.08, 0.01], DARK, sides=4)
    tail = Part("tail 1", (0, -0.35, 0.9))
    tail.rod((0, -0.35, 0.88), (0, -1.15, 1.05), [0.16, 0.1, 0.07, 0.01], rust, sides=5)
    yield tail
    for side in (-1, 1):
        glow.blob((side * 0.13, 0.58, 1.46), (0.06, 0.08, 0.06), (0.9, 1, 0.6))
        body.rod((side * 0.1, 0.4, 1.45), (side * 0.55, 0.25, 1.95), [0.05, 0.18, 0.12, 0.01], PALE, sides=4)
        arm, leg = Part(f"arm {-side}", (0, 0.2, 1.15)), Part(f"leg {side}", (0, -0.1, 0.95))
        arm.rod((side * 0.25, 0.2, 1.15), (side * 0.36, 0.3, 0.75), [0.08, 0.06], rust, sides=4)
        arm.rod((side * 0.36, 0.3, 0.78), (side * 0.28, 0.55, 0.5), [0.07, 0.01], PALE, sides=4)
        leg.rod((side * 0.24, -0.15, 1), (side * 0.32, 0.12, 0.55), [0.18, 0.1], amber, sides=5)
        leg.rod((side * 0.32, 0.12, 0.58), (side * 0.28, -0.15, 0.05), [0.09, 0.06], rust, sides=4)
        leg.box((side * 0.28, 0, 0.05), (0.18, 0.36, 0.1), DARK)
        yield from (arm, leg)


def brute(body: Part, glow: Part) -> Iterator[Part]:
    """A large monster, with claws fit for doors."""
    violet, plum = (0.66, 0.28, 0.95), (0.4, 0.15, 0.6)
    body.blob((0, -0.1, 1.15), (0.6, 0.58, 0.62), violet)
    body.blob((0, 0.42, 1.4), (0.3, 0.3, 0.27), plum)
    for y, z in ((0.05, 1.7), (-0.25, 1.65), (-0.5, 1.4)):
        body.rod((0, y, z), (0, y - 0.18, z + 0.38), [0.13, 0.01], YELLOW, sides=4)
    for side in (-1, 1):
        glow.blob((side * 0.13, 0.64, 1.52), (0.075, 0.075, 0.075), YELLOW)
        body.rod((side * 0.2, 0.4, 1.55), (side * 0.42, 0.6, 1.95), [0.09, 0.01], PALE, sides=4)
        arm, leg = Part(f"arm {-side}", (side * 0.5, 0.1, 1.4)), Part(f"leg {side}", (0, -0.2, 0.8))
        arm.rod((side * 0.52, 0.1, 1.55), (side * 0.6, 0.25, 0.55), [0.25, 0.17, 0.23], plum, sides=6)
        arm.rod((side * 0.6, 0.25, 0.6), (side * 0.46, 0.5, 0.2), [0.17, 0.01], YELLOW, sides=4)
        leg.rod((side * 0.28, -0.2, 0.8), (side * 0.3, -0.2, 0), [0.22, 0.16, 0.2], plum, sides=6)
        yield from (arm, leg)


def mite(body: Part, glow: Part) -> None:
    """A hatchling, of few triangles since there are hundreds."""
    body.rod((0, -0.26, 0.14), (0, 0.22, 0.14), [0.03, 0.22, 0.1], (1, 0.45, 0.7), sides=4)


def door(body: Part, glow: Part) -> Iterator[Part]:
    """A shut door across a corridor 2.4 wide, with a housing on each side for its leaves."""
    glow.box((0, 0, 0.01), (2.4, 0.1, 0.02), (0.7, 0.7, 0.7))
    for side, name in ((-1, "left"), (1, "right")):
        body.box((side * 1.85, 0, 0.7), (1.32, 0.6, 1.7), DARK)
        glow.box((side * 1.55, 0, 1.57), (0.55, 0.36, 0.06), (1, 1, 1))
        leaf = Part(name)
        leaf.box((side * 0.68, 0, 0.7), (1.04, 0.2, 1.4), (0.9, 0.25, 0.15))
        leaf.box((side * 0.08, 0, 0.72), (0.15, 0.24, 1.44), YELLOW)
        leaf.box((side * 0.68, 0, 0.75), (0.7, 0.24, 0.3), DARK)
        yield leaf


def crate(body: Part, glow: Part) -> None:
    """A box with a frame."""
    body.box((0, 0, 0.43), (0.94, 0.94, 0.86), ORANGE)
    for x, y in itertools.product((-0.43, 0.43), repeat=2):
        body.box((x, y, 0.45), (0.14, 0.14, 0.9), DARK)
    body.box((0, 0, 0.44), (0.2, 0.98, 0.89), (0.6, 0.3, 0.08))
    glow.box((0, 0, 0.89), (0.12, 0.3, 0.02), YELLOW)


def reactor(body: Part, glow: Part) -> None:
    """A glowing column in a cage."""
    body.rod((0, 0, 0), (0, 0, 0.5), [0.54, 0.54, 0.45], STEEL)
    glow.rod((0, 0, 0.5), (0, 0, 1.95), [0.26, 0.33, 0.33, 0.16], CYAN)
    body.rod((0, 0, 1.1), (0, 0, 1.25), [0.4, 0.4], DARK)
    for x, y in itertools.product((-0.27, 0.27), repeat=2):
        body.box((x, y, 1.1), (0.08, 0.08, 1.4), STEEL)


def tank(body: Part, glow: Part) -> None:
    """A vat with a lit band."""
    body.rod((0, 0, 0), (0, 0, 1.3), [0.53, 0.53], (0.3, 0.5, 0.62))
    body.rod((0, 0, 1.3), (0, 0, 1.6), [0.53, 0.42, 0.15], STEEL)
    glow.rod((0, 0, 0.85), (0, 0, 1), [0.545, 0.545], (0.5, 1, 0.7))


def table(body: Part, glow: Part) -> None:
    """A round table with a lamp."""
    body.rod((0, 0, 0), (0, 0, 0.7), [0.45, 0.15, 0.15], DARK)
    body.rod((0, 0, 0.7), (0, 0, 0.8), [0.54, 0.54], (0.8, 0.72, 0.6))
    glow.blob((0, 0, 0.88), (0.1, 0.1, 0.12), YELLOW)


def bed(body: Part, glow: Part) -> None:
    """A bunk."""
    body.box((0, 0, 0.25), (1, 1, 0.5), STEEL)
    body.box((0, -0.12, 0.55), (0.9, 0.7, 0.12), (0.25, 0.55, 0.8))
    body.box((0, 0.34, 0.57), (0.7, 0.18, 0.14), PALE)
    glow.box((0, 0.47, 0.7), (0.6, 0.03, 0.3), CYAN)


def planter(body: Part, glow: Part) -> None:
    """A trough of bushes."""
    body.box((0, 0, 0.25), (1, 1, 0.5), STEEL)
    glow.box((0, 0, 0.4), (1.01, 1.01, 0.05), (0.9, 0.5, 1))
    for number, (x, y) in enumerate(itertools.product((-0.3, 0, 0.3), (-0.22, 0.22))):
        shade = number * 2 % 5 / 5
        body.blob((x, y, 0.7), (0.18, 0.26, 0.3 + shade / 4), (0.15 + shade / 4, 0.55 + shade / 3, 0.2))


def console(body: Part, glow: Part) -> None:
    """A desk of screens."""
    body.box((0, 0, 0.4), (1, 1, 0.8), DARK)
    for number, (x, y) in enumerate(itertools.product((-0.23, 0.23), repeat=2)):
        glow.box((x, y, 0.81), (0.38, 0.36, 0.03), ORANGE if number == 2 else (0.25, 0.65, 1))


def locker(body: Part, glow: Part) -> None:
    """A rack of lockers."""
    body.box((0, 0, 0.08), (1, 1, 0.16), DARK)
    for x in (-0.33, 0, 0.33):
        body.box((x, 0.05, 0.7), (0.3, 0.85, 1.2), (0.3, 0.45, 0.5))
        glow.box((x, -0.2, 1.3), (0.14, 0.1, 0.02), YELLOW if x else CYAN)


def grille(body: Part, glow: Part) -> None:
    """The mouth of a vent."""
    body.box((0, 0, 0.02), (1.1, 1.1, 0.04), STEEL)
    glow.box((0, 0, 0.03), (0.9, 0.9, 0.04), (0.75, 0.12, 0.1))
    for y in (-0.33, -0.11, 0.11, 0.33):
        body.box((0, y, 0.05), (0.95, 0.13, 0.04), DARK)


def pad(body: Part, glow: Part) -> None:
    """Where a lift stops."""
    glow.rod((0, 0, 0), (0, 0, 0.04), [0.9, 0.9], CYAN, sides=16)
    body.rod((0, 0, 0), (0, 0, 0.06), [0.78, 0.78], DARK, sides=16)
    for way in (-1, 1):
        glow.rod((0, way * 0.08, -0.1), (0, way * 0.6, 0.03), [0.36, 0.06], CYAN, sides=3)


def lure(body: Part, glow: Part) -> None:
    """A noisemaker."""
    body.rod((0, 0, 0), (0, 0, 0.16), [0.2, 0.16], STEEL)
    glow.blob((0, 0, 0.2), (0.13, 0.13, 0.13), YELLOW)


def pod(body: Part, glow: Part) -> Iterator[Part]:
    """The escape pod, docked by its stern and pointing along +X."""
    body.rod((-0.6, 0, 0), (0.7, 0, 0), [0.8, 0.8], STEEL, sides=10)
    body.rod((0.7, 0, 0), (5.2, 0, 0), [1.1, 1.5, 1.55, 1.4, 1.0, 0.35], PALE, sides=10)
    body.rod((1.7, 0, 0), (2.2, 0, 0), [1.55, 1.59], GREEN, sides=10)
    glow.blob((3.6, 0, 0.85), (0.85, 0.65, 0.55), CYAN)
    for side in (-1, 1):
        body.rod((2, side * 1.2, 0), (0.5, side * 2.5, 0), [0.6, 0.35, 0.05], ORANGE, sides=4)
    flame = Part("flame")
    flame.rod((-0.6, 0, 0), (-4.5, 0, 0), [0.7, 0.9, 0.5, 0.02], (0.5, 0.8, 1), sides=10)
    yield flame


def thruster(body: Part, glow: Part) -> None:
    """A nozzle and its flame, pointing along -X."""
    body.rod((0, 0, 0), (-2.2, 0, 0), [1.1, 1.3, 1.8], (0.26, 0.3, 0.38), sides=10)
    glow.rod((-2.2, 0, 0), (-2.8, 0, 0), [1.5, 1.3], (0.8, 0.95, 1), sides=10)
    glow.rod((-2.8, 0, 0), (-5.2, 0, 0), [1.3, 0.8, 0.02], (0.25, 0.6, 1), sides=10)


# Each draws on the two parts that all models have, and yields any others.
MODELS: tuple[Callable[[Part, Part], Iterator[Part] | None], ...] = (
    *(player, crew, cocoon, skitter, stalker, brute, mite),
    *(door, crate, grille, pad, lure),
    *(reactor, tank, table, bed, planter, console, locker, pod, thruster),
)


def main(folder: Path) -> None:
    """Write every model into a folder."""
    for draw in MODELS:
        body, glow = Part("body"), Part("glow")
        moving = list(draw(body, glow) or ())
        (folder / f"{draw.__name__}.glb").write_bytes(encode([part for part in (body, glow, *moving) if part.rows]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
