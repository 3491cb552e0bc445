"""The places that one agent can step between, and their distances from its goal.

They do not depend on time or on other agents, so each is worked out once, when a search first needs it.
"""

from typing import Annotated, Final

from navplugin.crowd.lanes import Guide
from navplugin.crowd.state import Crowd, Mover, stride_of
from navplugin.grid.raycast import sees
from navplugin.grid.sliding import slide
from navplugin.grid.view import View
from navplugin.native.dialect import Array, List, Ref, append, blank, cos, kernel, ref, sin, struct
from navplugin.native.geometry import PI, Point, Vec, shifted, span, towards, turned
from navplugin.route.route import Waypoint

MOVES: Final = 17
UNTRIED: Final = 0  # where a move leads; no move leads to footing 0, which is the agent's own
WALLED: Final = -1
LOOK_MARKS: Final = 4.0  # how many marks ahead a footing may aim
LOOK_WIDTH: Final = 0.7  # of the radius: a step can slide round what a ray this wide misses


@struct
class Move:
    """A turn from the way to the goal, and a share of a stride."""

    turn: Vec
    share: float


@struct
class Footing:
    """A place to stand."""

    point: Point
    to_go: float
    aim: Waypoint  # a point that it sees, whose distance from the goal is known
    ahead: Vec  # the way to that
    mark: int  # the last mark that was aimed at
    abreast: int  # the nearest mark
    source: int  # the footing that it is a step from; -1 once it has taken its own aim
    leads_to: Annotated[Array[int], MOVES]


@struct
class Ground:
    """The footings of one agent."""

    view: Ref[View]
    radius: float
    stride: float
    guide: Guide
    moves: Annotated[Array[Move], MOVES]
    footings: List[Footing]


@kernel
def add_move_pair(ground: Ref[Ground], index: int, degrees: float, share: float) -> None:
    """List a move to the right, and its mirror image."""
    angle = degrees * PI / 180
    ground.moves[index] = Move(Vec(cos(angle), -sin(angle)), share)
    ground.moves[index + 1] = Move(Vec(cos(angle), sin(angle)), share)


@kernel
def list_moves(ground: Ref[Ground]) -> None:
    """List the moves. The first is to wait, and the second to go straight on."""
    ground.moves[1] = Move(Vec(1.0, 0.0), 1.0)
    ground.moves[2] = Move(Vec(1.0, 0.0), 0.5)
    ground.moves[3] = Move(Vec(-1.0, 0.0), 1.0)
    ground.moves[4] = Move(Vec(-1.0, 0.0), 0.4)
    add_move_pair(ground, 5, 18.0, 1.0)
    add_move_pair(ground, 7, 45.0, 1.0)
    add_move_pair(ground, 9, 90.0, 1.0)
    add_move_pair(ground, 11, 135.0, 1.0)
    add_move_pair(ground, 13, 60.0, 0.4)
    add_move_pair(ground, 15, 120.0, 0.4)


@kernel
def aim_at_marks(ground: Ref[Ground], footing: Ref[Footing]) -> bool:
    """Aim a footing at the furthest near mark that it sees, if it sees any."""
    marks, p = ground.guide.marks, footing.point
    last = min(footing.mark + 3, ground.guide.count - 1)
    while last > footing.mark and span(p, marks[last].point) > LOOK_MARKS * ground.guide.spacing:
        last -= 1
    for mark in range(last, max(last - 5, -1), -1):
        if sees(ground.view, p, marks[mark].point, LOOK_WIDTH * ground.radius):
            footing.aim, footing.mark = Waypoint(marks[mark].point, marks[mark].to_go), mark
            return True
    return False


@kernel
def take_aim(ground: Ref[Ground], index: int) -> None:
    """Work out a footing's way to the goal: by a mark, by the aim that it came with, or back where it came from."""
    footing, marks = ref(ground.footings.items[index]), ground.guide.marks
    if footing.source < 0:
        return
    source, p = ref(ground.footings.items[footing.source]), footing.point
    while footing.abreast < footing.mark and span(p, marks[footing.abreast + 1].point) < span(
        p, marks[footing.abreast].point
    ):
        footing.abreast += 1
    if not aim_at_marks(ground, footing) and not sees(ground.view, p, footing.aim.point, LOOK_WIDTH * ground.radius):
        footing.aim = Waypoint(source.point, source.to_go)
    footing.source, footing.to_go = -1, span(p, footing.aim.point) + footing.aim.to_go
    if span(p, footing.aim.point) > 1e-6 * ground.radius:
        footing.ahead = towards(p, footing.aim.point)


@kernel
def survey(ground: Ref[Ground], crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Start afresh from an agent's feet. The guide must be laid."""
    ground.view, ground.radius, ground.stride = crowd.views.items[mover.view], mover.radius, stride_of(mover)
    list_moves(ground)
    feet = blank(Footing)
    feet.point, feet.ahead, feet.to_go = mover.here, mover.course, ground.guide.marks[0].to_go
    feet.aim = Waypoint(feet.point, feet.to_go)
    ground.footings.size = 0
    append(Footing, ref(ground.footings), feet)
    take_aim(ground, 0)


@kernel
def length_of_move(ground: Ref[Ground], footing: Ref[Footing], move: int, share: float) -> float:
    """Return how long a move is, in a share of a slot. Going straight on stops at the goal."""
    length = ground.moves[move].share * ground.stride * share
    return min(length, footing.to_go) if move == 1 and footing.to_go > 0 else length


@kernel
def end_of_move(ground: Ref[Ground], footing: Ref[Footing], move: int, share: float) -> Point:
    """Return where a move would end if there were no walls."""
    length = length_of_move(ground, footing, move, share)
    if move == 1 and length == footing.to_go:
        return footing.aim.point
    return shifted(footing.point, turned(footing.ahead, ground.moves[move].turn), length)


@kernel
def take_move(ground: Ref[Ground], index: int, move: int, share: float) -> int:
    """Return the footing that a move leads to, slid along any wall; or WALLED."""
    source = ref(ground.footings.items[index])
    if share >= 1 and source.leads_to[move] != UNTRIED:
        return source.leads_to[move]
    wanted, found = end_of_move(ground, source, move, share), WALLED
    length = span(source.point, wanted)
    end = slide(ground.view, source.point, towards(source.point, wanted), length, ground.radius)
    if span(source.point, end) > 0.3 * length:
        found = ground.footings.size
    if share >= 1:
        source.leads_to[move] = found
    if found != WALLED:
        footing = blank(Footing)
        footing.point = end if span(end, wanted) > 1e-9 * length else Point(wanted.x, wanted.y, end.z)
        footing.aim, footing.ahead, footing.source = source.aim, source.ahead, index
        footing.mark, footing.abreast = source.mark, source.abreast
        footing.to_go = span(footing.point, footing.aim.point) + footing.aim.to_go
        append(Footing, ref(ground.footings), footing)
    return found
