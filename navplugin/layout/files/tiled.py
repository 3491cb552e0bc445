"""Reads Tiled's maps, as XML or JSON.

No library is used. PyTMX reads no infinite maps; and pytiled-parser opens files itself, so that it cannot read from a
multifile, fails on a missing tileset, and unpacks layers without a limit. Neither gives the line of a fault.
"""

from navplugin.errors import shown
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.files.source import Source
from navplugin.layout.files.tile_floors import MapOptions, tile_layout
from navplugin.layout.files.tiled_floors import floor_of
from navplugin.layout.files.tiled_layers import layers_of, listing
from navplugin.layout.files.tiled_names import Meaning
from navplugin.layout.files.tiled_nodes import Node, parse_tiled
from navplugin.layout.files.tiled_objects import Furnisher, Projection
from navplugin.layout.files.tiled_projects import Project
from navplugin.layout.files.tiled_properties import Properties
from navplugin.layout.files.tiled_sets import Tilesets
from navplugin.layout.store import PartStore


def read_tiled(source: Source, options: MapOptions) -> PartStore:
    """Return the layout of a map."""
    root = parse_tiled(source)
    _check_kind(root)
    grid = root.whole("tilewidth", least=1), root.whole("tileheight", least=1)
    blank, heeds_properties = Properties(Project(root)), options.blocking is None
    layers = layers_of(root, grid, blank, options.blocking)
    with root.blamed():
        check_limit("objects", sum(len(layer.node.children("objects")) for layer in layers), MAX_PARTS)
    tilesets = Tilesets(root, grid, blank)
    walkable, cuts, left, top = floor_of(root, layers, tilesets, grid, heeds_properties)

    width = options.tile_size or 1.0
    depth, per_pixel = width * grid[1] / grid[0], width / grid[0]
    projection = Projection((per_pixel, per_pixel), 0.0)
    if options.flip_y:  # an infinite map has no last row, so it is mirrored about its origin
        rows = len(walkable) // cuts
        mirror = 0 if root.truth("infinite") else rows
        walkable, top = walkable[::-1], mirror - top - rows
        projection = Projection((per_pixel, -per_pixel), mirror * depth)
    with root.blamed():
        store = tile_layout(walkable, (width, depth), (left * width, top * depth, 0.0), options.cell_size, cuts)
    Furnisher(store, tilesets, projection, blank, heeds_properties).furnish(layers)

    is_said = len(store.parts) > 1 or any(layer.meaning is Meaning.BLOCKS for layer in layers)
    if heeds_properties and not is_said and walkable.all() and not tilesets.say_what_blocks():
        raise root.error(
            "nothing in the map says what blocks; give tiles or layers the property `collides`, or name some of its"
            f" layers as `blocking`: {listing(layers)}"
        )
    return store


def _check_kind(root: Node) -> None:
    if (kind := root.text("type")) in ("tileset", "template"):
        raise root.error(f"this is a Tiled {kind}; load a map that uses it")
    if kind == "world":
        raise root.error("this is a Tiled world; load each of its maps, and dock them")
    if kind not in ("map", "") or not root.values.keys() & {"orientation", "tilewidth"}:
        raise root.error("this is not a Tiled map")
    if (orientation := root.text("orientation").lower()) not in ("orthogonal", ""):
        raise root.error(f"the map's orientation is {shown(orientation)}, and only orthogonal maps can be loaded")
