"""Measures baking: a model's bake without its loading, baking a part again, and frames beside a background bake.

Without a model, it bakes a town of hills and houses that it makes itself.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import Geom, GeomNode, GeomTriangles, GeomVertexData, GeomVertexFormat, NodePath, load_prc_file_data

from benchmarks.movingai import print_row
from navplugin import Baking, bake
from navplugin._kernels import Snapshot
from navplugin.grid.live import LiveGrid
from navplugin.layout.files.baked_data import floor_data
from navplugin.native.matrices import Floats
from navplugin.panda.levels.model_files import find_model, load_model
from navplugin.panda.levels.triangles import CUBE

RUNS = 5
FRAME = 1 / 60  # seconds
PLOT = 25  # the side of a piece of the town, which has 1,250 triangles of ground and a house
REGION = 2.0  # the side of what is baked again


def mesh_node(triangles: Floats) -> GeomNode:
    """Return a node that draws some triangles."""
    data, primitive = GeomVertexData("mesh", GeomVertexFormat.get_v3(), Geom.UH_static), GeomTriangles(Geom.UH_static)
    data.modify_array(0).modify_handle().set_data(triangles.astype(np.float32).tobytes())
    primitive.add_consecutive_vertices(0, 3 * len(triangles))
    geom, node = Geom(data), GeomNode("mesh")
    geom.add_primitive(primitive)
    node.add_geom(geom)
    return node


def town(plots: int) -> NodePath:
    """Return a square of plots."""
    root, corners = NodePath("town"), np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    plot = (np.array(list(np.ndindex(PLOT, PLOT)))[:, None, None] + corners).reshape(-1, 3, 2)
    for place in np.ndindex(plots, plots):
        xy = plot + PLOT * np.array(place)
        root.attach_new_node(mesh_node(np.dstack([xy, np.sin(xy / 7).sum(2)])))
        house = root.attach_new_node(mesh_node(CUBE * 4))
        house.set_pos_hpr((PLOT * (place[0] + 0.5), PLOT * (place[1] + 0.5), 2), (17 * sum(place), 0, 0))
    return root


def cpu_ms(work: Callable[[], object]) -> str:
    """Return the median processor time of some work."""
    spent = []
    for _ in range(RUNS):
        began = time.process_time()
        work()
        spent.append(1000 * (time.process_time() - began))
    return f"{statistics.median(spent):.0f} ms"


def frames_beside(model: NodePath, options: dict[str, Any]) -> str:
    """Return how much longer than a sixtieth of a second frames take while a bake runs."""
    load_prc_file_data("", "audio-library-name null")
    base, late, began = ShowBase(windowType="none"), [], time.perf_counter()
    baking = Baking(base, model, **options)
    while not baking.is_done:
        base.taskMgr.step()
        time.sleep(FRAME)
        late.append(1000 * (time.perf_counter() - began - FRAME))
        began = time.perf_counter()
    base.destroy()
    return f"{statistics.median(late):.1f} / {max(late):.1f} ms"


def build_all(snapshot: Snapshot) -> None:
    """Build every chunk's cells, as the first search does."""
    for chunk in snapshot.chunks:
        snapshot.surfaces_in(chunk)


def main() -> None:
    """Print a table of figures."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--plots", type=int, default=10, help=f"along the town's side, each {PLOT} wide")
    parser.add_argument("--cell-size", type=float, default=0.3)
    parser.add_argument("--agent-height", type=float, default=2)
    parser.add_argument("--max-step", type=float, default=0.6)
    parser.add_argument("--up", default="z")
    options = vars(parser.parse_args())
    file, plots = options.pop("model"), options.pop("plots")
    model = load_model(find_model(file)) if file else town(plots)
    layout = bake(model, **options)
    grid = LiveGrid(layout)
    found = grid.view().snapshot.surfaces()
    count, (x, y) = len(found), found[len(found) // 2][:2]
    del found  # or the garbage collector would be timed going through it
    print_row("What", "Figure")
    print_row("---", "---")
    print_row("Surfaces", f"{count:,}")
    print_row("Stored", f"{len(floor_data(layout['level'])):,} bytes")
    print_row("Bake, CPU", cpu_ms(lambda: bake(model, **options)))
    print_row("First grid, CPU", cpu_ms(lambda: build_all(LiveGrid(layout).view().snapshot)))
    region = [(x, y), (x + REGION, y + REGION)]
    print_row("A region again, CPU", cpu_ms(lambda: (bake(model, into=layout, region=region), grid.view())))
    print_row("Added to a frame by a background bake, median / worst", frames_beside(model, options))


if __name__ == "__main__":
    main()
