"""Works out where the tile layers of a Tiled map leave floor."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import shown
from navplugin.layout.files.limits import MAX_LAYER_TILES, MAX_TILES, check_limit
from navplugin.layout.files.tile_floors import MAX_CUTS, TRUE_ENOUGH, Walkable
from navplugin.layout.files.tiled_data import ID_BITS, tile_ids
from navplugin.layout.files.tiled_layers import Layer
from navplugin.layout.files.tiled_nodes import MissingFileError, Node
from navplugin.layout.files.tiled_sets import Tilesets
from navplugin.layout.files.tiled_tiles import Tile
from navplugin.layout.outlines import Bounds, Xy

MAX_CUT_SIDE = 1024  # pieces along a map's side, beyond which a tile is cut into fewer, down to two

Boxes = tuple[Bounds, ...]  # in pixels, from the bottom left of a tile's square


class Piece(NamedTuple):
    """A whole layer of tiles, or one chunk of an infinite map. Its place in the layer and its size are in tiles."""

    layer: Layer
    node: Node
    left: int
    top: int
    width: int
    height: int


class Stamp(NamedTuple):
    """A box that some tiles of a piece have in common."""

    piece: Piece
    places: NDArray[np.int32]  # of those tiles, counted along the piece's rows
    box: NDArray[np.float64]  # its two corners, in tiles from the top left of a tile's square

    def corners(self) -> NDArray[np.int64]:
        """Return the top left of each tile's square, as columns and rows."""
        rows, columns = np.divmod(self.places.astype(np.int64), self.piece.width)
        return np.stack([columns + self.piece.left, rows + self.piece.top])


class Floor(NamedTuple):
    """Where a map is open."""

    walkable: Walkable
    cuts: int  # of its rows and columns to a tile
    left: int  # the first tile's column and row
    top: int


def floor_of(root: Node, layers: list[Layer], tilesets: Tilesets, grid: Xy, heeds_properties: bool) -> Floor:
    """Return a map's floor. Its tiles are cut into pieces if some walls do not lie on the grid."""
    pieces = [piece for layer in layers if layer.node.text("type") == "tilelayer" for piece in _pieces(root, layer)]
    is_infinite = root.truth("infinite")
    if is_infinite and not pieces:
        raise root.error("this infinite map has no tiles")
    if not is_infinite:
        whole = Bounds(0, 0, root.whole("width", least=1), root.whole("height", least=1))
        _size_of(root, whole)
    with root.blamed():
        check_limit("tiles in all its layers", sum(each.width * each.height for each in pieces), MAX_LAYER_TILES)

    @functools.cache
    def boxes_of(tile: Tile, flips: int, is_solid: bool) -> Boxes:
        size = tile.size_in_layer
        return tile.solid(flips, size, heeds_properties) if is_solid else (tile.picture(flips, size),)

    def picture(gid: int) -> Boxes:
        return boxes_of(tilesets.tile_or_plain(gid), gid & ~ID_BITS, False)

    def solid(layer: Layer, gid: int) -> Boxes:
        try:
            tile = tilesets.tile(gid) if heeds_properties else tilesets.tile_or_plain(gid)
        except MissingFileError as error:
            advice = "without it, name the layers that block as `blocking`"
            raise MissingFileError(
                f"{error}, to tell which tiles of layer {shown(layer.path)} block; {advice}"
            ) from None
        said = tile.verdict if heeds_properties else None
        blocks = layer.decides_for(tile.node, tile.inherited) if said is None else said
        return boxes_of(tile, gid & ~ID_BITS, True) if blocks else ()

    walls, painted = list[Stamp](), list[Bounds]()
    for piece in pieces:
        ids = tile_ids(piece.layer.node, piece.node, piece.width * piece.height)
        if not piece.layer.is_off:
            for stamp in _stamps(piece, ids, grid, functools.partial(solid, piece.layer)):
                piece.layer.check_fixed()
                walls.append(stamp)
        if is_infinite:  # chunks are padded, and the padding is not part of the level
            painted += map(_extent, _stamps(piece, ids, grid, picture))
    if is_infinite:
        padded = (Bounds(each.left, each.top, each.left + each.width, each.top + each.height) for each in pieces)
        whole = Bounds.of_all(painted or padded)
    return _painted(root, walls, whole)


def _pieces(root: Node, layer: Layer) -> Iterator[Piece]:
    node, data = layer.node, layer.node.values.get("data")
    for chunk in node.children("chunks"):
        width, height = chunk.whole("width", least=1), chunk.whole("height", least=1)
        yield Piece(layer, chunk, chunk.whole("x", 0), chunk.whole("y", 0), width, height)
    may_be_empty = root.truth("infinite") or "chunks" in node.values
    if (data.strip() if isinstance(data, str) else data) or not may_be_empty:
        width, height = (node.whole(key, root.whole(key), least=1) for key in ("width", "height"))
        yield Piece(layer, node, 0, 0, width, height)


def _stamps(piece: Piece, ids: NDArray[np.uint32], grid: Xy, boxes_of: Callable[[int], Boxes]) -> Iterator[Stamp]:
    alike: dict[Boxes, list[int]] = {}
    for gid in np.unique(ids).tolist():
        if gid & ID_BITS and (boxes := boxes_of(gid)):
            alike.setdefault(boxes, []).append(gid)
    for boxes, gids in alike.items():
        places = np.flatnonzero(np.isin(ids, gids)).astype(np.int32)
        for box in boxes:
            yield Stamp(piece, places, (np.reshape(box, (2, 2)) + piece.layer.offset) / grid + (0, 1))


def _extent(stamp: Stamp) -> Bounds:
    """Return the rectangle round a stamp's boxes, to the nearest tile."""
    corners, (low, high) = stamp.corners(), np.floor(stamp.box + 0.5)
    return Bounds(*(corners.min(axis=1) + low), *(corners.max(axis=1) + np.maximum(high, low + 1)))


def _size_of(root: Node, whole: Bounds, cuts: int = 1) -> tuple[int, int]:
    """Return the columns and the rows of a floor, unless they are too many."""
    columns, rows = int(whole.right - whole.left) * cuts, int(whole.top - whole.bottom) * cuts
    with root.blamed():
        check_limit("tiles" if cuts == 1 else "pieces of tiles, cut for walls off the grid", columns * rows, MAX_TILES)
    return columns, rows


def _cuts_for(walls: list[Stamp], side: int) -> int:
    """Return the fewest cuts across a tile that put every wall in its place, or else near enough to it."""
    edges = np.unique([0.0, *(edge for stamp in walls for edge in stamp.box.flat)])
    counts = range(1, min(MAX_CUTS, max(2, MAX_CUT_SIDE // side)) + 1)
    misfits = {count: abs(edges - (edges * count).round() / count).max() for count in counts}
    fitting = (count for slack in (TRUE_ENOUGH, 0.5 / MAX_CUTS) for count in counts if misfits[count] <= slack)
    return next(fitting, counts[-1])


def _painted(root: Node, walls: list[Stamp], whole: Bounds) -> Floor:
    """Return the floor that some walls leave. Each box marks its corners, and sums along both axes fill it in."""
    cuts, left, top = _cuts_for(walls, max(_size_of(root, whole))), int(whole.left), int(whole.bottom)
    columns, rows = _size_of(root, whole, cuts)
    with root.blamed():
        check_limit("walls in all its layers", sum(len(stamp.places) for stamp in walls), MAX_LAYER_TILES)
    depth = np.zeros((rows + 1, columns + 1), np.int32)
    for stamp in walls:
        (x, y), (low, high) = stamp.corners(), np.floor(stamp.box * cuts + 0.5).astype(np.int64)
        edges = np.stack([low, np.maximum(high, low + 1)])  # no wall is so thin that it vanishes
        xs = [np.clip((x - left) * cuts + edge, 0, columns) for edge in edges[:, 0]]
        ys = [np.clip((y - top) * cuts + edge, 0, rows) * (columns + 1) for edge in edges[:, 1]]
        for across, down in np.ndindex(2, 2):
            np.add.at(depth.reshape(-1), ys[down] + xs[across], np.int32(1 if across == down else -1))
    for axis in (0, 1):
        depth.cumsum(axis, out=depth)
    return Floor(depth[:-1, :-1] == 0, cuts, left, top)
