"""Finds the edges between open and blocked tiles."""

from navplugin.native.dialect import Array, Byte, contents, kernel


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
