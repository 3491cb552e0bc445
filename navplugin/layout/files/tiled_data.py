"""Unpacks the tiles of a Tiled layer, in any of its encodings."""

import base64
import re
import sys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError, shown
from navplugin.layout.files.formats import ZLIB_OR_GZIP
from navplugin.layout.files.tiled_nodes import Node

ID_BITS = 0x0FFFFFFF  # the top four say how a tile is flipped or turned
FLIPPED_ACROSS, FLIPPED_DOWN, FLIPPED_DIAGONALLY = 2**31, 2**30, 2**29


class _BadTileError(NavError):
    """A tile that is not a number, and how many lines below the first it is."""

    def __init__(self, items: list[Any], index: int) -> None:
        item = str(items[index])
        super().__init__(f"has {shown(item.strip())} as tile {index + 1:,}, which is not a tile's number")
        self.lines_down = "".join(map(str, items[:index])).count("\n") + item.rstrip().count("\n")


def tile_ids(layer: Node, piece: Node, count: int) -> NDArray[np.uint32]:
    """Return the `count` tile ids of a layer, or of one of its chunks, with their flips. 0 is for no tile."""
    data, encoding = piece.values.get("data"), layer.text("encoding").lower()
    try:
        if isinstance(data, list):
            ids = _listed(data, count)
        elif not isinstance(data, str):
            raise NavError("has no data")
        elif encoding == "base64":
            ids = _packed(data, layer.text("compression").lower(), count)
        elif encoding in ("csv", ""):
            ids = _listed(data.rstrip().removesuffix(",").split(",", count), count)
        else:
            raise NavError(f"has the encoding {shown(encoding)}; only csv and base64 are known")
    except NavError as error:
        line = piece.data_line or piece.line
        line += error.lines_down if piece.data_line and isinstance(error, _BadTileError) else 0
        raise piece.source.error(line, f"layer {shown(layer.text('name'))} {error}") from None
    return ids


def _check_count(found: int, count: int) -> None:
    if found != count:
        raise NavError(f"should have {count:,} tiles, but has {'more' if found > count else f'only {found:,}'}")


def _listed(items: list[Any], count: int) -> NDArray[np.uint32]:
    _check_count(len(items), count)
    if not set(map(type, items)) <= {int, float, str}:
        raise NavError("has something other than numbers among its tiles")
    ids = {}
    for item in dict.fromkeys(items):
        found = re.fullmatch(r"\s*([0-9]{1,10})(\.0)?\s*", str(item))
        if not found or int(found[1]) >= 2**32:
            raise _BadTileError(items, items.index(item))
        ids[item] = int(found[1])
    return np.fromiter(map(ids.__getitem__, items), np.uint32, count)


def _packed(text: str, compression: str, count: int) -> NDArray[np.uint32]:
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise NavError("has data that is not valid base64") from None
    if compression:
        unpacker, failure = _unpacker(compression)
        try:
            data = unpacker.decompress(data, 4 * count + 1)  # never more than the layer can hold
        except failure:
            raise NavError(f"has {compression} data that is damaged") from None
        if not unpacker.eof and len(data) <= 4 * count:
            raise NavError(f"has {compression} data that is cut short")
    _check_count(len(data) // 4 + (len(data) > 4 * count), count)
    return np.frombuffer(data, "<u4")


def _unpacker(compression: str) -> tuple[Any, type[Exception]]:
    """Return a decompressor, and what it raises."""
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(ZLIB_OR_GZIP), zlib.error
    if compression != "zstd":
        raise NavError(f"has the compression {shown(compression)}; only zlib, gzip and zstd are known")
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError:
        raise NavError("is packed with zstd; install navplugin[zstd], or choose zlib in the map's properties") from None
    return zstd.ZstdDecompressor(), zstd.ZstdError
