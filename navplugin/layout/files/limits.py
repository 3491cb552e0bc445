"""How large a file may be. Each limit is far above real use, and is checked before the work that it bounds."""

from navplugin.errors import NavError

MAX_BYTES = 64 * 2**20  # of one file
MAX_LINES = 5_000_000
MAX_PARTS = 100_000
MAX_DEPTH = 64  # of brackets, elements or groups within each other
MAX_NODES = 2_000_000  # lists, tables and elements in one file
MAX_MARKS = 10_000_000  # commas, quotes and equals signs in TOML, whose parser is slow
MAX_TILES = 25_000_000  # of one map: at two cells a tile, the most that a grid holds
MAX_LAYER_TILES = 100_000_000  # of all a Tiled map's layers; each unpacks to 4 bytes
MAX_TILE_SQUARES = 65_536  # of a Tiled map under one tile that has collision shapes
MAX_SIDE_FILES = 1_000  # tilesets and templates that one Tiled map refers to


def check_limit(what: str, count: int, limit: int) -> None:
    """Refuse too many of something."""
    if count > limit:
        raise NavError(f"it has more than the limit of {limit:,} {what}")
