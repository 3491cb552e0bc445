"""A state lattice: the places that motion primitives take one agent to, and their distances from its goal.

They do not depend on time or on other agents, so each is worked out once, when a search first needs it.
"""

from typing import Annotated, Final

from navplugin.crowd.planning.lanes import ReferencePath, trespass
from navplugin.crowd.planning.near_walls import NearWall, gather_walls, slide_among
from navplugin.crowd.state.agent import CrowdAgent, stride_of
from navplugin.crowd.state.crowd import Crowd
from navplugin.crowd.state.tuning import LANE_FROM
from navplugin.grid.raycast import sees
from navplugin.grid.sliding import slide
from navplugin.grid.view import View
from navplugin.native.dialect import Array, List, Ref, append, blank, fabs, kernel, ref, struct
from navplugin.native.geometry import PI, Point, Vec, shifted, span, towards, turned
from navplugin.native.portable import cos, sin
from navplugin.route.route import Waypoint

MOVES: Final = 17
WALLED: Final = -1  # as where a step leads
LOOK_SAMPLES: Final = 4.0  # how many samples of the path ahead a node may aim
LOOK_WIDTH: Final = 0.7  # of the radius: a step can slide round what a ray this wide misses


@struct
class Move:
    """A motion primitive: a turn from the way to the goal, and a share of a stride."""

    turn: Vec
    share: float


@struct
class LatticeNode:
    """A place to stand."""

    point: Point
    to_go: float
    aim: Waypoint  # a point that it sees, whose distance from the goal is known
    ahead: Vec  # the way to that
    aimed: int  # the last sample of the path that was aimed at
    abreast: int  # the nearest sample
    source: int  # the node that it is a step from; -1 once it has taken its own aim
    first_step: int  # -1 until they are needed
    share: float  # of a slot, that its steps are for
    first_wall: int  # likewise
    wall_count: int  # -1 on a slope


@struct
class Step:
    """A move from one node: as if there were no walls, until it has been slid along them."""

    end: Point
    course: Vec
    length: float
    to_go: float  # from its end, by the node's aim
    trespass: float
    leads_to: int  # a node, or WALLED; or 0, which is the agent's own, until one is made
    is_slid: bool


@struct
class StateLattice:
    """The nodes that one agent's search has reached."""

    view: Ref[View]
    radius: float
    stride: float
    path: ReferencePath
    moves: Annotated[Array[Move], MOVES]
    nodes: List[LatticeNode]
    steps: List[Step]
    walls: List[NearWall]


@kernel
def add_move_pair(lattice: Ref[StateLattice], index: int, degrees: float, share: float) -> None:
    """List a move to the right, and its mirror image."""
    angle = degrees * PI / 180
    lattice.moves[index] = Move(Vec(cos(angle), -sin(angle)), share)
    lattice.moves[index + 1] = Move(Vec(cos(angle), sin(angle)), share)


@kernel
def list_moves(lattice: Ref[StateLattice]) -> None:
    """List the moves. The first is to wait, and the second to go straight on."""
    lattice.moves[1] = Move(Vec(1.0, 0.0), 1.0)
    lattice.moves[2] = Move(Vec(1.0, 0.0), 0.78)
    lattice.moves[3] = Move(Vec(-1.0, 0.0), 1.0)
    lattice.moves[4] = Move(Vec(-1.0, 0.0), 0.4)
    add_move_pair(lattice, 5, 18.0, 1.0)
    add_move_pair(lattice, 7, 45.0, 1.0)
    add_move_pair(lattice, 9, 90.0, 1.0)
    add_move_pair(lattice, 11, 135.0, 1.0)
    add_move_pair(lattice, 13, 60.0, 0.4)
    add_move_pair(lattice, 15, 120.0, 0.4)


@kernel
def aim_at_path(lattice: Ref[StateLattice], node: Ref[LatticeNode]) -> bool:
    """Aim a node at the furthest near sample of the path that it sees, if it sees any."""
    samples, p = lattice.path.samples, node.point
    last = min(node.aimed + 3, lattice.path.count - 1)
    while last > node.aimed and span(p, samples[last].point) > LOOK_SAMPLES * lattice.path.spacing:
        last -= 1
    for aimed in range(last, max(last - 5, -1), -1):
        if sees(lattice.view, p, samples[aimed].point, LOOK_WIDTH * lattice.radius):
            node.aim, node.aimed = Waypoint(samples[aimed].point, samples[aimed].to_go, False), aimed
            return True
    return False


@kernel
def take_aim(lattice: Ref[StateLattice], index: int) -> None:
    """Work out a node's way to the goal: by the path, by the aim that it came with, or back where it came from."""
    node, samples = ref(lattice.nodes.items[index]), lattice.path.samples
    if node.source < 0:
        return
    source, p = ref(lattice.nodes.items[node.source]), node.point
    while node.abreast < node.aimed and span(p, samples[node.abreast + 1].point) < span(p, samples[node.abreast].point):
        node.abreast += 1
    if not aim_at_path(lattice, node) and not sees(lattice.view, p, node.aim.point, LOOK_WIDTH * lattice.radius):
        node.aim = Waypoint(source.point, source.to_go, False)
    node.source, node.to_go = -1, span(p, node.aim.point) + node.aim.to_go
    if span(p, node.aim.point) > 1e-6 * lattice.radius:
        node.ahead = towards(p, node.aim.point)


@kernel
def reset_lattice(lattice: Ref[StateLattice], crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Start afresh from an agent's feet. The reference path must be laid."""
    lattice.view, lattice.radius, lattice.stride = (
        crowd.views.items[agent.view],
        agent.radius,
        stride_of(agent),
    )
    if lattice.moves[1].share == 0:
        list_moves(lattice)
    feet = blank(LatticeNode)
    feet.point, feet.ahead, feet.to_go = agent.here, agent.course, lattice.path.samples[0].to_go
    feet.aim = Waypoint(feet.point, feet.to_go, False)
    feet.first_step, feet.first_wall = -1, -1
    lattice.nodes.size, lattice.steps.size, lattice.walls.size = 0, 0, 0
    append(LatticeNode, ref(lattice.nodes), feet)
    take_aim(lattice, 0)


@kernel
def lane_depth(lattice: Ref[StateLattice], node: Ref[LatticeNode], p: Point) -> float:
    """Return how far a point near a node is into the oncoming lane."""
    return trespass(ref(lattice.path.samples[node.abreast]), p) if lattice.path.oncoming >= LANE_FROM else 0.0


@kernel
def steps_from(lattice: Ref[StateLattice], index: int, share: float) -> Array[Step]:
    """Return a node's steps, by move, in a share of a slot. The pointer holds until another node's are made."""
    node = ref(lattice.nodes.items[index])
    if node.first_step < 0 or node.share != share:
        node.first_step, node.share = lattice.steps.size, share
        for move in range(MOVES):
            course, length = (
                turned(node.ahead, lattice.moves[move].turn),
                lattice.moves[move].share * lattice.stride * share,
            )
            end = shifted(node.point, course, length)
            if move == 1 and 0 < node.to_go <= length:  # going straight on stops at the goal
                end, length = node.aim.point, span(node.point, node.aim.point)
                course = towards(node.point, end)
            to_go = span(end, node.aim.point) + node.aim.to_go
            append(Step, ref(lattice.steps), Step(end, course, length, to_go, lane_depth(lattice, node, end), 0, False))
    return lattice.steps.items + node.first_step


@kernel
def take_step(lattice: Ref[StateLattice], index: int, step: Ref[Step]) -> bool:
    """Slide a step from a node along any wall in its way, and say whether enough of it is left."""
    source = ref(lattice.nodes.items[index])
    if step.is_slid:
        return step.leads_to != WALLED
    if source.first_wall < 0:
        source.first_wall = lattice.walls.size
        is_level = gather_walls(lattice.view, source.point, lattice.radius, lattice.stride, ref(lattice.walls))
        source.wall_count = lattice.walls.size - source.first_wall if is_level else -1
    if source.wall_count < 0:
        end = slide(lattice.view, source.point, step.course, step.length, lattice.radius)
    else:
        walls = lattice.walls.items + source.first_wall
        end = slide_among(walls, source.wall_count, source.point, step.course, step.length, lattice.radius)
    step.is_slid, step.end.z = True, end.z
    if fabs(end.x - step.end.x) + fabs(end.y - step.end.y) > 1e-9 * step.length or step.length == 0:
        length = span(source.point, end)
        if length <= 0.3 * step.length:
            step.leads_to = WALLED
            return False
        step.course = Vec((end.x - source.point.x) / length, (end.y - source.point.y) / length)
        step.end, step.length, step.trespass = end, length, lane_depth(lattice, source, end)
        step.to_go = span(end, source.aim.point) + source.aim.to_go
    return True


@kernel
def add_lattice_node(lattice: Ref[StateLattice], index: int, p: Point) -> int:
    """Make a node a step from another, whose aim it keeps for now, and return it."""
    node = lattice.nodes.items[index]
    node.point, node.to_go = p, span(p, node.aim.point) + node.aim.to_go
    node.source, node.first_step, node.first_wall = index, -1, -1
    append(LatticeNode, ref(lattice.nodes), node)
    return lattice.nodes.size - 1
