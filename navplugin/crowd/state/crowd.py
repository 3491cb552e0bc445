"""The crowd: a row for each agent or body, as plain data that one kernel call advances."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import SLOT_TICKS
from navplugin.crowd.state.notices import Notice
from navplugin.grid.view import View
from navplugin.native.buckets import Buckets, find_in
from navplugin.native.dialect import List, Ref, Unsigned, append, fabs, kernel, ref, struct
from navplugin.native.geometry import Point, Vec, box_around, unit
from navplugin.route.walker import Walker

BUDGET_ROWS: Final = 1000.0  # budgets grow in proportion beyond this many rows


@struct
class Crowd:
    """Everyone in a world."""

    rows: List[CrowdAgent]
    views: List[Ref[View]]  # one for each query filter; the first is the plain one
    is_asleep: bool  # every agent is at rest, and nothing has been asked of any since
    ticks: int
    thought_at: int  # the tick for which agents were last reviewed and planned for
    now: float
    lead: float  # seconds from the last tick to the end of the frame in which it fell
    random: Unsigned
    notices: List[Notice]
    near: Buckets  # rows by position, for the move check
    far: Buckets  # the same in larger squares, for planning
    widest: float  # the largest radius
    widest_agent: float
    counted_at: float  # when routes were last counted
    fastest: float


@kernel
def agent_at(crowd: Ref[Crowd], row: int) -> Ref[CrowdAgent]:
    """Look a row up."""
    return ref(crowd.rows.items[row])


@kernel
def walker_of(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> Walker:
    """Return an agent as its routes know it."""
    return Walker(crowd.views.items[agent.view], agent.radius, agent.speed)


@kernel
def walls_of(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> Ref[View]:
    """Return what stops an agent's steps: its own view, in which no shut door gives way."""
    return crowd.views.items[agent.view].keyless


@kernel
def same_deck(crowd: Ref[Crowd], a: Point, b: Point) -> bool:
    """Say whether two things are near enough in height to meet."""
    return fabs(a.z - b.z) < crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)


@kernel
def is_due(crowd: Ref[Crowd], phase: int) -> bool:
    """Say whether something that is done at one tick of each slot has come due since the crowd last thought."""
    return (crowd.ticks + phase) % SLOT_TICKS < crowd.ticks - crowd.thought_at


@kernel
def scale_of(crowd: Ref[Crowd]) -> float:
    """Return by how much the budgets of one tick are multiplied for a very large crowd."""
    return max(1.0, crowd.rows.size / BUDGET_ROWS)


@kernel
def rows_near(crowd: Ref[Crowd], p: Point, reach: float, found: Ref[List[int]]) -> None:
    """List everyone solid within a distance of a point, and some beyond it."""
    found.size = 0
    find_in(ref(crowd.far), box_around(p, p, reach), found)


@kernel
def notify(crowd: Ref[Crowd], kind: int, row: int, other: int) -> None:
    """Tell the world."""
    append(Notice, ref(crowd.notices), Notice(kind, row, other))


@kernel
def chance(crowd: Ref[Crowd]) -> float:
    """Return the next number from 0 to 1 of the crowd's seeded sequence (xorshift)."""
    crowd.random ^= crowd.random << 13
    crowd.random ^= crowd.random >> 17
    crowd.random ^= crowd.random << 5
    return crowd.random / 4294967296.0


@kernel
def any_way(crowd: Ref[Crowd]) -> Vec:
    """Return a random direction."""
    x = chance(crowd) - 0.5  # C leaves the order of a call's arguments open
    return unit(x, chance(crowd) - 0.5)
