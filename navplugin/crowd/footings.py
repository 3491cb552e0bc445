"""The places that one agent can step between, and their distances from its goal.

They do not depend on time or on other agents, so each is worked out once, when a search first needs it.
"""

from typing import Annotated, Final

from navplugin.crowd.lanes import LANE_FROM, Guide, trespass
from navplugin.crowd.nearby import NearWall, gather_walls, slide_among
from navplugin.crowd.state import Crowd, Mover, stride_of
from navplugin.grid.raycast import sees
from navplugin.grid.sliding import slide
from navplugin.grid.view import View
from navplugin.native.dialect import Array, List, Ref, append, blank, cos, fabs, kernel, ref, sin, struct
from navplugin.native.geometry import PI, Point, Vec, shifted, span, towards, turned
from navplugin.route.route import Waypoint

MOVES: Final = 17
WALLED: Final = -1  # as where a step leads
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
    first_step: int  # -1 until they are needed
    share: float  # of a slot, that its steps are for
    first_wall: int  # likewise
    wall_count: int  # -1 on a slope


@struct
class Step:
    """A move from one footing: as if there were no walls, until it has been slid along them."""

    end: Point
    course: Vec
    length: float
    to_go: float  # from its end, by the footing's aim
    trespass: float
    leads_to: int  # a footing, or WALLED; or 0, which is the agent's own, until one is made
    is_slid: bool


@struct
class Ground:
    """The footings of one agent."""

    view: Ref[View]
    radius: float
    stride: float
    guide: Guide
    moves: Annotated[Array[Move], MOVES]
    footings: List[Footing]
    steps: List[Step]
    walls: List[NearWall]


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
            footing.aim, footing.mark = Waypoint(marks[mark].point, marks[mark].to_go, False), mark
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
        footing.aim = Waypoint(source.point, source.to_go, False)
    footing.source, footing.to_go = -1, span(p, footing.aim.point) + footing.aim.to_go
    if span(p, footing.aim.point) > 1e-6 * ground.radius:
        footing.ahead = towards(p, footing.aim.point)


@kernel
def survey(ground: Ref[Ground], crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Start afresh from an agent's feet. The guide must be laid."""
    ground.view, ground.radius, ground.stride = crowd.views.items[mover.view], mover.radius, stride_of(mover)
    if ground.moves[1].share == 0:
        list_moves(ground)
    feet = blank(Footing)
    feet.point, feet.ahead, feet.to_go = mover.here, mover.course, ground.guide.marks[0].to_go
    feet.aim = Waypoint(feet.point, feet.to_go, False)
    feet.first_step, feet.first_wall = -1, -1
    ground.footings.size, ground.steps.size, ground.walls.size = 0, 0, 0
    append(Footing, ref(ground.footings), feet)
    take_aim(ground, 0)


@kernel
def lane_depth(ground: Ref[Ground], footing: Ref[Footing], p: Point) -> float:
    """Return how far a point near a footing is into the oncoming lane."""
    return trespass(ref(ground.guide.marks[footing.abreast]), p) if ground.guide.oncoming >= LANE_FROM else 0.0


@kernel
def steps_from(ground: Ref[Ground], index: int, share: float) -> Array[Step]:
    """Return a footing's steps, by move, in a share of a slot. The pointer holds until another footing's are made."""
    footing = ref(ground.footings.items[index])
    if footing.first_step < 0 or footing.share != share:
        footing.first_step, footing.share = ground.steps.size, share
        for move in range(MOVES):
            course, length = (
                turned(footing.ahead, ground.moves[move].turn),
                ground.moves[move].share * ground.stride * share,
            )
            end = shifted(footing.point, course, length)
            if move == 1 and 0 < footing.to_go <= length:  # going straight on stops at the goal
                end, length = footing.aim.point, span(footing.point, footing.aim.point)
                course = towards(footing.point, end)
            to_go = span(end, footing.aim.point) + footing.aim.to_go
            append(
                Step, ref(ground.steps), Step(end, course, length, to_go, lane_depth(ground, footing, end), 0, False)
            )
    return ground.steps.items + footing.first_step


@kernel
def take_step(ground: Ref[Ground], index: int, step: Ref[Step]) -> bool:
    """Slide a step from a footing along any wall in its way, and say whether enough of it is left."""
    source = ref(ground.footings.items[index])
    if step.is_slid:
        return step.leads_to != WALLED
    if source.first_wall < 0:
        source.first_wall = ground.walls.size
        is_level = gather_walls(ground.view, source.point, ground.radius, ground.stride, ref(ground.walls))
        source.wall_count = ground.walls.size - source.first_wall if is_level else -1
    if source.wall_count < 0:
        end = slide(ground.view, source.point, step.course, step.length, ground.radius)
    else:
        walls = ground.walls.items + source.first_wall
        end = slide_among(walls, source.wall_count, source.point, step.course, step.length, ground.radius)
    step.is_slid, step.end.z = True, end.z
    if fabs(end.x - step.end.x) + fabs(end.y - step.end.y) > 1e-9 * step.length or step.length == 0:
        length = span(source.point, end)
        if length <= 0.3 * step.length:
            step.leads_to = WALLED
            return False
        step.course = Vec((end.x - source.point.x) / length, (end.y - source.point.y) / length)
        step.end, step.length, step.trespass = end, length, lane_depth(ground, source, end)
        step.to_go = span(end, source.aim.point) + source.aim.to_go
    return True


@kernel
def add_footing(ground: Ref[Ground], index: int, p: Point) -> int:
    """Make a footing a step from another, whose aim it keeps for now, and return it."""
    footing = ground.footings.items[index]
    footing.point, footing.to_go = p, span(p, footing.aim.point) + footing.aim.to_go
    footing.source, footing.first_step, footing.first_wall = index, -1, -1
    append(Footing, ref(ground.footings), footing)
    return ground.footings.size - 1
