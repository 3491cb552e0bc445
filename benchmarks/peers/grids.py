"""The peers that search tiles: nano-astar and PandAI."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.rows import Trip, cpu_ms

NEIGHBOURS = ((-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1))


def nano_astar_timer(walkable: NDArray[np.bool_]) -> Callable[[Trip], float]:
    """Return a function that times nano-astar's eight-way search, on the array that it reads in place."""
    try:
        from nano_astar import astar
    except ImportError:
        raise SystemExit("this benchmark needs nano-astar, which `python run.py dev` installs in .venv") from None
    blocked = np.ascontiguousarray(~walkable, dtype=np.uint8)

    def timer(trip: Trip) -> float:
        start, goal = ((int(y), int(x)) for x, y in trip)
        return cpu_ms(lambda: astar(blocked, start, goal, heuristic="octile", diagonal=True))

    return timer


def pandai_mesh(walkable: NDArray[np.bool_]) -> str:
    """Return a map as PandAI's navigation mesh: a line for each open tile, and then one for each of its neighbours."""
    padded = np.pad(walkable, (0, 1))
    lines = [f"Grid Size,{max(walkable.shape)}", "NULL,NodeType,GridX,GridY,Length,Width,Height,PosX,PosY,PosZ"]
    for row, column in np.argwhere(walkable).tolist():
        for kind, (x, y) in enumerate([(column, row), *((column + i, row + j) for i, j in NEIGHBOURS)]):
            lines.append(f"0,{min(kind, 1)},{x},{y},1,1,0,{x + 0.5},{y + 0.5},0" if padded[y, x] else "1,1" + 8 * ",0")
    return "\n".join(lines) + "\n"


@contextmanager
def pandai_timer(walkable: NDArray[np.bool_]) -> Iterator[Callable[[Trip], float]]:
    """Provide a function that times PandAI's search."""
    from panda3d.ai import AICharacter, AIWorld
    from panda3d.core import LVecBase3f, NodePath

    root = NodePath("root")
    world, node = AIWorld(root), root.attach_new_node("walker")
    character = AICharacter("walker", node, 60, 0.05, 3)
    world.add_ai_char(character)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "navmesh.csv"
        file.write_text(pandai_mesh(walkable), encoding="ascii")
        character.get_ai_behaviors().init_path_find(str(file))

    def timer(trip: Trip) -> float:
        node.set_pos(*trip[0], 0)
        return cpu_ms(character.get_ai_behaviors().path_find_to, LVecBase3f(*trip[1], 0))

    try:
        yield timer
    finally:
        world.remove_ai_char("walker")
