"""What the benchmarks on Moving AI maps share: reading maps and scenarios, and printing tables."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navplugin import Layout
from navplugin.layout.parts import map_of


@dataclass(frozen=True)
class Query:
    """A start and a goal, each a tile's column and row."""

    start: tuple[int, int]
    goal: tuple[int, int]


def read_map(file: Path) -> NDArray[np.bool_]:
    """Return which tiles of a Moving AI map are walkable."""
    tiles = Layout.load(file)["tiles"]
    return np.frombuffer(map_of(tiles).walkable, np.bool_).reshape(tiles.rows, tiles.columns).copy()


def read_queries(file: Path) -> list[Query]:
    """Return those queries of a Moving AI scenario that go somewhere."""
    rows = [line.split()[-5:-1] for line in file.read_text(encoding="ascii").splitlines()[1:] if line.strip()]
    queries = [Query((int(x0), int(y0)), (int(x1), int(y1))) for x0, y0, x1, y1 in rows]
    return [query for query in queries if query.start != query.goal]


def print_row(*cells: str) -> None:
    """Print one row of a Markdown table."""
    print(f"| {' | '.join(cells)} |", flush=True)
