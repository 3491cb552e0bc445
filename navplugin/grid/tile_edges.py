"""Finds the edges between open and blocked tiles."""

from navplugin.grid.surfaces import Wall
from navplugin.native.dialect import Array, Byte, ceil, contents, floor, kernel, sizeof, to_int
from navplugin.native.geometry import Segment


@kernel
def tile_is_open(tiles: Array[Byte], columns: int, rows: int, column: int, row: int) -> bool:
    """Say whether a tile is on the map, and open."""
    return 0 <= column < columns and 0 <= row < rows and tiles[row * columns + column] != 0


def tile_edges(
    walkable: bytes, columns: int, left: int, bottom: int, right: int, top: int
) -> list[tuple[int, int, int, int]]:
    """Return the edges within a range of tile corners, in tiles, with straight runs joined."""
    tiles, edges = contents(Byte, walkable), []
    rows: int = len(walkable) // columns
    for row in range(bottom, top + 1):
        start = left
        for column in range(left, right + 1):
            above = tile_is_open(tiles, columns, rows, column, row)
            if column == right or above == tile_is_open(tiles, columns, rows, column, row - 1):
                if start < column:
                    edges.append((start, row, column, row))
                start = column + 1
    for column in range(left, right + 1):
        start = bottom
        for row in range(bottom, top + 1):
            beside = tile_is_open(tiles, columns, rows, column, row)
            if row == top or beside == tile_is_open(tiles, columns, rows, column - 1, row):
                if start < row:
                    edges.append((column, start, column, row))
                start = row + 1
    return edges


def tile_walls(
    walkable: bytes,
    columns: int,
    size: float,
    box: tuple[float, float, float, float],
    stop: tuple[float, float, int, float],
) -> bytes:
    """Return the edges of the tiles that a box touches as packed walls, which all stop the same heights."""
    left, bottom = to_int(floor(box[0] / size)), to_int(floor(box[1] / size))
    edges = tile_edges(walkable, columns, left, bottom, to_int(ceil(box[2] / size)), to_int(ceil(box[3] / size)))
    rows: bytes = bytes(len(edges) * sizeof(Wall))
    walls, wall = contents(Wall, rows), Wall(Segment(0.0, 0.0, 0.0, 0.0), stop[0], stop[1], stop[2], stop[3])
    for index in range(len(edges)):
        ax, ay, bx, by = edges[index]
        wall.line = Segment(size * ax, size * ay, size * bx, size * by)
        walls[index] = wall
    return rows
