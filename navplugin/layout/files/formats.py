"""Tells which format a file is in."""

import enum
import re
import zlib
from pathlib import Path

from navplugin.layout.files.source import Source


class Format(enum.Enum):
    """A format, by what messages call it."""

    OWN = "a layout file"
    TEXT = "a text map"
    MOVING_AI = "a Moving AI map"
    PANDAI = "a PandAI navmesh"
    TILED = "a Tiled map"


FOREIGN = {".csv": Format.PANDAI, ".json": Format.TILED, ".tmj": Format.TILED, ".tmx": Format.TILED, ".map": None}
MODELS = {".bam", ".egg", ".gltf", ".glb", ".obj", ".dae", ".fbx", ".blend", ".ply", ".stl", ".3ds", ".x", ".lwo"}
PACKED = (".pz", ".gz")  # Panda3D unpacks such models as it loads them
ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS  # has zlib take either header
SIGNS = (
    (Format.MOVING_AI, r"(?i)\A\s*(type[ \t]+\w+|(height|width)[ \t]+\d+)[ \t]*\n"),
    (Format.OWN, r"(?m)^[ \t]*(version[ \t]*=|\[\[[a-z]+\]\])"),
    (Format.TILED, r'\A\s*(<\?xml|<map\b|\{\s*")'),
    (Format.PANDAI, r"(?i)grid size|nodetype"),
)


def is_model(path: Path) -> bool:
    """Say whether a file's name is that of a 3D model."""
    return (Path(path.stem) if path.suffix.lower() in PACKED else path).suffix.lower() in MODELS


def format_of(source: Source) -> Format:
    """Return the format that a file's extension stands for, or else the one that it looks like."""
    if known := {".toml": Format.OWN, **FOREIGN}.get(source.path.suffix.lower()):
        return known
    return next((kind for kind, sign in SIGNS if re.search(sign, source.opening)), Format.TEXT)
