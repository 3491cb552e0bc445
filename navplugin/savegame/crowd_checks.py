"""Checks a restored crowd before any kernel sees it, since kernels check nothing."""

import numpy as np

from navplugin import _kernels
from navplugin._kernels import AGENT, CHASING, FAR, NOT_YIELDING, PASSING, RIDER, VACANT
from navplugin.errors import MAX_MAGNITUDE
from navplugin.savegame.columns import Column, Columns
from navplugin.sim.soundness import MOST, require

LARGEST = 1000 * FAR  # of any number: sums of FAR stand for "never" too, and no product of a few overflows
FURTHEST = 4 * MAX_MAGNITUDE  # of a coordinate that is walked from or to
PLACES = (
    "here",
    "there",
    "left_from",
    "preferred",
    "way_out",
    "exit.turn",
    "trail",
    "carried.shift",
    "pursuit.ground",
    "plan.samples",
    "route.stack.point",
    "yielding.route.stack.point",
    "passage.samples.point",
    "avoid.centre",
)

# Every whole number of the kernels' structs is in one of these three. A test sees to that.
RANGES = {
    "crowd.ticks": (0, MOST),
    "crowd.thought_at": (0, MOST),
    "crowd.rows.kind": (VACANT, RIDER),
    "crowd.rows.task": (_kernels.IDLE, CHASING),
    "crowd.rows.yielding.kind": (NOT_YIELDING, _kernels.AWAITING),
    "crowd.rows.pursuit.style": (0, _kernels.FLEEING),
    "crowd.rows.reroutes": (0, MOST),
    "crowd.rows.passage.place": (0, MOST),
    "crowd.rows.passage.held_back": (0, MOST),
}
INDICES = {  # `check_crowd` knows what each must be within
    *("crowd.rows.row", "crowd.rows.view", "crowd.rows.next_waypoint", "crowd.rows.target", "crowd.rows.stands_for"),
    *("crowd.rows.yielding.partner", "crowd.rows.progress.waits_for", "versions.reroutes", "versions.yielding"),
    "crowd.rows.gaze.row",
    "crowd.rows.yielding.behind",
    *("crowd.notices.kind", "crowd.notices.row", "crowd.notices.other"),
    *(f"crowd.{each}.{field}" for each in ("near", "far") for field in ("first.item", "filed.item", "filed.following")),
    *("congestion.first.item", "congestion.squares.following"),
}
ONLY_COMPARED = {  # or counted up; any value is safe
    *("crowd.random", "attempt", "plans", "versions.order", "versions.route"),
    *(f"crowd.rows.{each}" for each in ("team", "stood", "refused_in", "order", "door", "plan.age", "route.edition")),
    *(f"crowd.rows.{each}" for each in ("drive.relapses", "push.ticks", "gait.hold", "pursuit.turn")),
    *(f"crowd.rows.{each}" for each in ("yielding.route.edition", "yielding.partner_order")),
    *("crowd.rows.progress.yields", "crowd.rows.progress.jammed_for"),
    *(f"crowd.{each}.filed.{field}" for each in ("near", "far") for field in ("across", "up")),
    *(f"congestion.squares.{each}" for each in ("across", "up", "deck", "team")),
}
NOTICES = [number for name, number in vars(_kernels).items() if name.startswith("NOTICE_")]
DOOR_NOTICES = [_kernels.NOTICE_DOOR_OPENING, _kernels.NOTICE_DOOR_OPENED]


def check_crowd(columns: Columns, views: int, doors: int) -> None:
    """Refuse a crowd that could take a kernel out of bounds, or round a loop for ever."""

    def within(name: str, least: float, most: "float | Column", rows: "Column | slice" = slice(None)) -> None:
        require(((least <= columns[name]) & (columns[name] <= most))[rows], f"{name} is out of range")

    for name, column in columns.items():
        if column.dtype.kind == "f":
            within(name, -LARGEST, np.inf if name == "crowd.rows.patience" else LARGEST)
    for name in (f"crowd.rows.{place}.{axis}" for place in PLACES for axis in "xyz"):
        within(name, -FURTHEST, FURTHEST)
    for name, limits in RANGES.items():
        within(name, *limits)
    kinds, yields = columns["crowd.rows.kind"], columns["crowd.rows.yielding.kind"]
    last, walkers = len(kinds) - 1, (kinds == AGENT) | (kinds == RIDER)
    require((columns["crowd.rows.row"] == np.arange(len(kinds)))[kinds != VACANT], "a row has another's number")
    for name in ("target", "stands_for", "yielding.partner", "yielding.behind", "progress.waits_for", "gaze.row"):
        within(f"crowd.rows.{name}", -1, last)
    within("crowd.rows.view", 0, views - 1)
    within("crowd.rows.target", 0, last, columns["crowd.rows.task"] == CHASING)
    within("crowd.rows.yielding.partner", 0, last, yields == PASSING)
    within("crowd.rows.route.stack", 1, MOST, walkers)
    within("crowd.rows.yielding.route.stack", 1, MOST, yields != NOT_YIELDING)
    waypoints = np.where(
        yields != NOT_YIELDING, *(columns[f"crowd.rows.{each}route.stack"] for each in ("yielding.", ""))
    )
    within("crowd.rows.next_waypoint", -1, waypoints - 1, walkers)
    for name in ("radius", "speed", "acceleration", "turn_rate"):
        within(f"crowd.rows.{name}", 1e-3 / MAX_MAGNITUDE, FAR, walkers)
    for name in ("task", "yielding.kind", "passage.samples"):
        within(f"crowd.rows.{name}", 0, 0, ~walkers)
    for name in (
        "widest",
        "widest_agent",
        "fastest",
        "rows.radius",
        "rows.exit.radius",
        "rows.speed",
        "rows.pursuit.reach",
    ):
        within(f"crowd.{name}", 0, MAX_MAGNITUDE)
    notices = columns["crowd.notices.kind"]
    require(np.isin(notices, NOTICES), "a notice is of no known kind")
    within("crowd.notices.row", 0, last)
    within("crowd.notices.other", 0, doors - 1, np.isin(notices, DOOR_NOTICES))
    for name in ("crowd.near", "crowd.far"):
        _check_hash_table(columns, name, "filed")
        within(f"{name}.filed", 0, last + 1)
        within(f"{name}.filed.item", 0, last)
        within(f"{name}.per_side", 1 / LARGEST, LARGEST)
    if columns["congestion.first"][0]:
        _check_hash_table(columns, "congestion", "squares")
        for name in ("congestion.squares", "congestion.side", "congestion.headroom"):
            within(name, 1e-3 / MAX_MAGNITUDE, LARGEST)


def check_snapshot(snapshot: Columns, live: Columns) -> None:
    """Refuse a copy of the crowd that could not be merged with it. Each has passed `check_crowd`."""
    count = len(snapshot["crowd.rows.kind"])
    require(count == snapshot["versions"][0] and count <= live["crowd.rows"][0], "the planning is for other rows")
    reroutes = live["crowd.rows.reroutes"][:count]
    require(snapshot["versions.reroutes"] <= reroutes, "the planning is for later orders")
    is_yielding = snapshot["crowd.rows.yielding.kind"] != NOT_YIELDING
    keeps_yield = is_yielding & (snapshot["crowd.rows.yielding.route.edition"] == snapshot["versions.yielding"])
    is_alike = snapshot["versions.reroutes"] == reroutes
    require(live["crowd.rows.yielding.route.stack"][:count][keeps_yield & is_alike] > 0, "a yield has no route")
    require(~np.isin(snapshot["crowd.notices.kind"], _kernels.NOTICE_TARGET_REACHED), "the planning reports a chase")


def _check_hash_table(columns: Columns, table: str, entries: str) -> None:
    """Every chain must stay within the entries, and lead to earlier ones, so that it ends."""
    first, following = columns[f"{table}.first.item"], columns[f"{table}.{entries}.following"]
    require(len(first).bit_count() == 1, f"{table} does not have a power of two of buckets")
    require((first >= 0) & (first <= len(following)), f"a bucket of {table} is out of range")
    require((following >= 0) & (following <= np.arange(len(following))), f"a chain of {table} does not end")
