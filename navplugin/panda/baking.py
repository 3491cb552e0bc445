"""`bake`: a layout from a model."""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

from panda3d.core import Filename, NodePath

from navplugin.baking.job import Job
from navplugin.errors import NavError, PointLike, shown
from navplugin.layout.layout import Layout
from navplugin.panda.scenes import Scene

Source: TypeAlias = NodePath | Filename | str | os.PathLike[str]


def bake(
    source: Source,
    *,
    cell_size: float | None = None,
    agent_height: float | None = None,
    max_step: float | None = None,
    max_slope: float | None = None,
    up: str | None = None,
    geometry: str | None = None,
    seeds: Iterable[PointLike] | None = None,
    root: NodePath | None = None,
    name: str = "level",
    into: Layout | None = None,
    region: Iterable[PointLike] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Layout:
    """Make a layout of the floor that agents can walk on in a model, and of the parts that its tags mark.

    Args:
        source: A NodePath, or any file that Panda3D loads.
        cell_size: The grid's spacing: at most the smallest agent's radius. 0.25 by default.
        agent_height: The headroom that floor needs, and the layout's. 2 by default.
        max_step: The highest step, under half of `agent_height`. A quarter of it by default.
        max_slope: The steepest floor, in degrees. 45 by default.
        up: The model's up axis as Panda3D loads it: "z" (the default; glTF), or "y", which maps to (x, -z, y).
        geometry: "visible" (the default), "collision" or "both".
        seeds: Points on the floor. If there are any, floor that cannot be reached from one is left out.
        root: The node in whose space a NodePath is baked; by default the top of its graph, such as `render`.
        name: Of the part that holds the floor.
        into: A layout to add the floor to, in place of a new one. Its measures are then the defaults.
        region: Two corners, or an outline. Bakes `into`'s floor of that `name` again there, with its first options.
        progress: Called often with the share that is done, from 0 to 1. What it raises stops the bake.

    Returns:
        The new layout, or `into`.
    """
    if not (progress is None or callable(progress)):
        raise NavError(f"progress must be a function, not {shown(progress)}")
    recipe = {"cell_size": cell_size, "agent_height": agent_height, "max_step": max_step, "max_slope": max_slope}
    job = Job(Scene(source, root), {**recipe, "up": up, "geometry": geometry}, seeds, name, into, region)
    for share in job.work():
        if progress:
            progress(share)
    if progress:
        progress(1.0)
    return job.finish()
