"""Puts nodes where their agents are. It is compiled because, for a crowd, this loop is much of a frame's cost."""

from typing import Any

from navplugin.crowd.state import AGENT, RIDER, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.wishing import turn_between
from navplugin.native.dialect import ref
from navplugin.native.geometry import PI, between


def pose_nodes(table: CrowdTable, paths: list[Any], root: Any) -> list[int]:
    """Move and turn the node of each agent that has moved or turned since it was last posed.

    `paths` has a NodePath or None for each row. Riders, and nodes that are not children of the root, are left to the
    caller: their rows are returned.
    """
    others = []
    count: int = len(paths)
    for row in range(min(count, table.crowd.rows.size)):
        mover = mover_at(ref(table.crowd), row)
        if mover.kind != AGENT and mover.kind != RIDER:
            continue
        p, shown = between(mover.here, mover.there, table.share), mover.shown
        facing = mover.facing + (mover.will_face - mover.facing) * table.share
        if p.x != shown.x or p.y != shown.y or p.z != shown.z or facing != mover.shown_facing:
            mover.shown, mover.shown_facing, path = p, facing, paths[row]
            if path is None:
                continue
            if mover.kind == AGENT and path.get_parent() == root:
                path.set_pos_hpr(p.x, p.y, p.z, turn_between(PI / 2, facing) * 180 / PI, path.get_p(), path.get_r())
            else:
                others.append(row)
    return others
