"""Whether a pursuer can get at its target, which need not be on the floor."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd
from navplugin.grid.columns import STRUCTURE
from navplugin.grid.landing import on_floor_below
from navplugin.grid.placing import HAIR_CELLS
from navplugin.grid.raycast import sweep
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, fabs, kernel, ref, value_of
from navplugin.native.geometry import Point, norm, span

LEDGE_HEADROOMS: Final = 0.02  # floors that differ by more than this meet at a ledge
EDGE_HEADROOMS: Final = 1.25  # the bare edge of a floor stops feet over less height than this, and a room's wall more


@kernel
def ground_under(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> Point:
    """Return the point of the floor that a target stands on, or is in the air above."""
    return on_floor_below(crowd.views.items[0].grid, target.here, agent.radius)


@kernel
def can_get_at(walls: Ref[View], feet: Point, target: Ref[CrowdAgent], ground: Point) -> bool:
    """Say whether no wall, deck or shut door is between some feet and a target. What it stands on is none of those."""
    view = value_of(walls)
    headroom, cell = view.grid.lattice.headroom, view.grid.lattice.cell
    view.clears = max(target.here.z - feet.z, 0.0) * (1 + LEDGE_HEADROOMS)
    out = sweep(ref(view), feet, ground, HAIR_CELLS * cell)
    rise = fabs(ground.z - out.z)
    if out.share >= 1:
        return rise < headroom / 2
    if not out.wall or out.wall.kind != STRUCTURE or out.wall.high - out.wall.low > EDGE_HEADROOMS * headroom:
        return False
    back = sweep(ref(view), ground, feet, HAIR_CELLS * cell)
    return LEDGE_HEADROOMS * headroom < rise < headroom and (1 - out.share - back.share) * span(feet, ground) < cell


@kernel
def gap_to(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> float:
    """Return the gap between an agent and a target, as upright cylinders that are as tall as the headroom."""
    above = fabs(target.here.z - agent.here.z) - crowd.views.items[0].grid.lattice.headroom
    return norm(max(span(agent.here, target.here) - agent.radius - target.radius, 0.0), max(above, 0.0))
