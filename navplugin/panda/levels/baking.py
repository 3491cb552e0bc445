"""`bake`: a layout from a model."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypedDict, Unpack

from panda3d.core import Filename, NodePath

from navplugin.baking.job import Job
from navplugin.errors import NavError, PointLike, hint, shown
from navplugin.layout.layout import Layout
from navplugin.panda.axes import default_up
from navplugin.panda.levels.scenes import Scene

Source: TypeAlias = NodePath | Filename | str | os.PathLike[str]


class BakeOptions(TypedDict, total=False):
    """The options that `bake` and `Baking` share. `bake` says what they mean."""

    cell_size: float | None
    agent_height: float | None
    min_height: float | None
    max_drop: float | None
    max_jump: float | None
    max_step: float | None
    max_slope: float | None
    up: str | None
    geometry: str | None
    seeds: Iterable[PointLike] | None
    root: NodePath | None
    name: str
    into: Layout | None
    region: Iterable[PointLike] | None


def job_for(source: Source, options: BakeOptions) -> Job:
    """Check a bake's options, and take its model as it is now."""
    rest: dict[str, Any] = dict(options)
    for key in rest:
        if key not in BakeOptions.__annotations__:
            raise NavError(f"a bake has no option {key!r}{hint(key, BakeOptions.__annotations__)}")
    return Job(Scene(source, rest.pop("root", None)), default_up(), **rest)


def bake(
    source: Source, *, progress: Callable[[float], object] | None = None, **options: Unpack[BakeOptions]
) -> Layout:
    """Make a layout of the floor that agents can walk on in a model, and of the parts that its tags mark.

    Args:
        source: A NodePath, or any file that Panda3D loads.
        progress: Called often with the share that is done, from 0 to 1. What it raises stops the bake.
        **options: Any of the following.

    Keyword Args:
        cell_size: The grid's spacing: at most the smallest agent's radius. By default 0.25, or 0.125 for a
            model of moderate size that has walls or stairs.
        agent_height: The headroom that floor needs, and the layout's. 2 by default.
        min_height: Keeps floor with only this much headroom too, for agents that are short enough.
        max_drop: Adds one-way links, of the kind "drop", down ledges up to this high.
        max_jump: Adds two-way links, of the kind "jump", across level gaps up to this wide.
        max_step: The highest step, under half of `agent_height`. A quarter of it by default.
        max_slope: The steepest floor, in degrees. 45 by default.
        up: The model's up axis as Panda3D loads it: "z" (glTF), or "y", which maps to (x, -z, y), or in Ursina's
            left-handed space to (x, z, y). By default it is Panda3D's own.
        geometry: "both" (the default), "visible" or "collision", which takes in Bullet's static bodies.
        seeds: Points on the floor. If there are any, floor that cannot be reached from one is left out.
        root: The node in whose space a NodePath is baked; by default the top of its graph, such as `render`.
        name: Of the part that holds the floor; "level" by default.
        into: A layout to add the floor to, in place of a new one. Its measures are then the defaults.
        region: Two corners, or an outline. Bakes `into`'s floor of that `name` again there, with its first options.

    Returns:
        The new layout, or `into`.
    """
    if not (progress is None or callable(progress)):
        raise NavError(f"progress must be a function, not {shown(progress)}")
    job = job_for(source, options)
    for share in job.work():
        if progress:
            progress(share)
    if progress:
        progress(1.0)
    return job.finish()
