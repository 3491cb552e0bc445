"""One row of the crowd, as plain data.

Those whom an agent cannot ask to make way are *non-cooperating*: bodies, other teams, its target, and stuck team-mates.
"""

from typing import Annotated, Final

from navplugin.crowd.state.clock import SLOT, SLOTS
from navplugin.crowd.state.kinds import AGENT, BODY, CHASING, GOING, HUNTING, NO_PURSUIT, NOT_YIELDING, QUEUING
from navplugin.grid.exits import Exit
from navplugin.grid.view import Disc
from navplugin.native.dialect import Array, List, Ref, kernel, ref, sqrt, struct
from navplugin.native.geometry import PI, Box, Point, Vec
from navplugin.route.route import Route, cursor_at, distance_left

MAX_STRIDE_RADII: Final = 4.0  # in a slot: a very fast agent slows down to thread a crowd
SHOVING_MASSES: Final = 2.0  # an agent this many times as heavy as a stranger shoves it aside
WALKING_SHARE: Final = 0.09  # of its speed: slower than this counts as standing
PASSING_ROOM: Final = 1.2  # of two agents' widths together: in less, taking turns is quicker than squeezing by
LOOK_RADII: Final = 8  # how far along its route an agent looks for whoever is in the way
LONGEST_STAND: Final = 1000  # ticks: a stand is counted up to this
REVERSAL_COS: Final = -0.3  # a sharper turn than this needs a stop first,
REVERSAL_TICKS: Final = 12  # this long


@struct
class Plan:
    """An agent's reservation: where it will be at the end of each coming slot."""

    samples: Annotated[Array[Point], SLOTS + 1]  # samples[0] is where it is now
    to_go: Annotated[Array[float], SLOTS + 1]  # from each sample
    box: Box  # round the samples, with room for the widest to pass
    is_on_route: bool  # the samples lie on the route, which is what it walks
    is_still: bool  # they are all in one place
    age: int  # in slots
    stale: bool  # it is due to plan again
    is_unseen: bool  # it was made for another route, and nothing has looked at this one
    is_searched: bool  # it leads round the others, and even a pursuer keeps to it
    is_firm: bool  # it is part of the priority replanning under way


@struct
class Yielding:
    """A short trip off the route, and a wait at its end."""

    kind: int
    route: Route
    arrived: bool
    rank: float
    partner: int  # who is being let by,
    partner_order: int  # on which order,
    partner_yields: bool  # and along which of its routes
    behind: int  # the yielder that it makes room for, or NOBODY
    until: float  # when a wait at a link ends, unless it is renewed


@struct
class RouteSample:
    """A place where a route is narrow."""

    point: Point
    direction: Vec
    width: float


@struct
class Passage:
    """The next narrow stretch of a route, if it is near."""

    samples: List[RouteSample]
    box: Box
    entry: float  # how far ahead it starts and ends
    exit: float
    is_inside: bool  # and so cannot be kept out
    ticket: float  # when the agent came up to it
    granted: bool
    is_barred: bool  # it must let others through first
    is_gated: bool  # the floor beyond, or the queue at a link, must drain first
    place: int  # in the queue
    held_back: int  # by this many places in the queue of a link beyond
    is_kept_out: bool  # of a throng that is just ahead
    deferred_at: float  # since when those opposite have had their turn; FAR if they have not
    wait: float  # the seconds that it expects to wait


@struct
class Progress:
    """Whether an agent is getting anywhere. Distances are what is left of a route."""

    record: float  # the least ever on this route
    active_best: float  # the least on whichever route it is following, since it last stalled
    begun_at: float  # when its order, or this leg of it, began
    gained_at: float  # when it last beat its record, or its queue advanced
    moved_at: float  # when it last beat `active_best`
    patience_from: float  # when it, or whoever it waits for, last moved to some purpose
    acted_at: float  # when it last tried to end a stall
    cleared_at: float  # when someone last moved to let it by
    yields: int  # since `gained_at`
    jammed_for: int  # more slots, since it last stood, made way or was stalled
    waits_for: int
    detour_at: float
    committed_until: float  # a pursuer keeps to its route until then


@struct
class Commitment:
    """What an agent remembers of the edits that have cut its routes."""

    is_cut: bool  # since it got this one
    is_firm: bool  # it keeps to this one even so
    set_back_until: float  # when it would be home by the route that a cut last made it take


@struct
class Drive:
    """What is known of a body that the game moves for its agent."""

    by_game: bool
    desired: Vec  # the velocity that the game is asked for,
    climb: float  # and how fast the floor rises along it
    stray: Vec  # from the agent, which is clear of walls, to the body
    lift: float  # of the body, above the floor
    motion: Vec  # its real velocity, steadied
    moved: Vec  # since it last heeded its desired velocity,
    unheeded: float  # for how many seconds it has had one since,
    asked_at: float  # and when it last had one
    is_stuck: bool  # its team does not count on it to make way
    has_alighted: bool  # and the game has yet to say where it is
    relapses: int  # crossings in a row after which it was somewhere else


@struct
class Push:
    """Knock-back."""

    left: Vec  # how far it has yet to go,
    ticks: int  # and in how many more ticks
    is_acting: bool  # this tick's step is part of it


@struct
class Gait:
    """What an agent's animation should show."""

    pace: float
    is_walking: bool
    hold: int  # ticks before that may change again


@struct
class Track:
    """How a row moves, as those who are after it see that."""

    seen: Point  # where it last was
    velocity: Vec  # over the last moment,
    drift: Vec  # and over the last second or so
    stood: float  # for how many seconds
    ahead: float  # the way that its own frame points, in radians from +x,
    spin: float  # and how fast that turns


@struct
class Pursuit:
    """A chase, a following or a flight."""

    style: int
    reach: float  # the gap that it keeps to its target,
    distance: float  # and the same from centre to centre; or how far a fugitive is ahead
    offset: Vec  # of its place in a formation: to the right, and ahead
    flanks: bool
    is_cornered: bool  # a fugitive will stop where its route ends
    ground: Point  # under its target
    turn: int  # among all pursuers, in which it steers
    has_place: bool  # in the ring round its target,
    bearing: float  # this many radians from +x
    second_row: float  # how much further off it should keep, for want of a place,
    held_back: float  # and how much it does so far
    headway: float  # the seconds that a follower leaves for those ahead of it in the file
    pace: float  # the speed at which it follows its route
    look: Vec
    wanted: Vec  # its velocity if it were alone
    is_behind_pack: bool  # one of its own pack keeps it from that velocity
    is_content: bool  # it is at rest where it wants to be,
    is_hemmed_in: bool  # or as near as its pack lets it be
    pressed_at: Point  # where it has been pressing on its pack without getting on,
    pressed_for: float  # and for how many seconds


@struct
class Gaze:
    """What the game has told an agent to face."""

    row: int  # or NOBODY
    has_point: bool
    point: Point
    final: Vec  # when it arrives; zero for any way


@struct
class Carried:
    """How floors have moved an agent since it was copied for the planner: a turn about the origin, and then a shift."""

    angle: float
    shift: Point


@struct
class CrowdAgent:
    """An agent. Bodies and target points have rows too, and use few of the fields."""

    row: int
    kind: int
    team: int
    view: int
    radius: float
    speed: float
    acceleration: float  # FAR for no limit
    turn_rate: float  # radians a second; FAR for no limit
    priority: float
    mass: float
    is_paused: bool

    here: Point  # at the start of the tick
    there: Point  # at its end
    left_from: Point  # what `here` was before anything halted or moved it during the tick
    shown: Point  # the pose last given to the engine
    shown_facing: float
    velocity: Vec  # a body's is estimated
    facing: float  # radians from +x, at the start of the tick
    will_face: float
    course: Vec  # the direction in which it last walked
    stood: int  # for how many ticks
    preferred: Point  # where it would like to be at the end of the tick
    next_waypoint: int  # the waypoint that would then be next, if `preferred` lies on its route; else -1
    decided: bool
    refused_in: int  # the attempt of the move check in which it could not make way

    task: int
    order: int  # counts its orders,
    reroutes: int  # and the routes and yields that it has been put on
    ordered_at: float
    tie_break: float  # between equal ranks
    patience: float
    route: Route  # an idle agent's leads back to its post
    is_at_link: bool  # it has come near the link where that ends, and has since left only to wait
    is_new: bool  # its post has not been checked against the others'
    claimed: bool  # nobody else may settle where the route ends
    gathering: Point  # where it was sent, if it has claimed that or a place beside it
    goal: Point  # of its latest search
    target: int
    sees_target: bool
    at_target: bool
    recording: bool
    trail: List[Point]
    avoid: List[Disc]  # what a detour that it has asked for must go round,
    detour_worth: float  # and how much longer that may be

    misplaced: bool  # it overlaps a wall, and walks to `way_out`
    way_out: Point  # or where a rider will land
    exit: Exit  # to there, if that is not a straight line through what it overlaps
    is_floorless: bool
    stands_for: int  # the rider whose place a body keeps, or NOBODY
    room: int
    roomed_at: Point  # where that was looked up,
    room_slack: float  # and how far from there it holds
    door: int  # the door that it is opening, or -1,
    door_time: float  # and for how long it has been

    plan: Plan
    yielding: Yielding
    passage: Passage
    progress: Progress
    commitment: Commitment
    drive: Drive
    push: Push
    gait: Gait
    track: Track
    pursuit: Pursuit
    gaze: Gaze
    carried: Carried


@kernel
def stride_of(agent: Ref[CrowdAgent]) -> float:
    """Return how far an agent walks in a slot when it threads a crowd."""
    is_paced = (
        agent.pursuit.style != NO_PURSUIT and agent.pursuit.style != HUNTING and agent.yielding.kind == NOT_YIELDING
    )
    speed = min(max(agent.pursuit.pace, agent.speed / 2), agent.speed) if is_paced else agent.speed
    return min(speed * SLOT, MAX_STRIDE_RADII * agent.radius)


@kernel
def facing_at(agent: Ref[CrowdAgent], share: float) -> float:
    """Return the way that an agent faces, part of the way through the tick."""
    return agent.facing + (agent.will_face - agent.facing) * share


@kernel
def active_route(agent: Ref[CrowdAgent]) -> Ref[Route]:
    """Return the route that an agent is following."""
    return ref(agent.yielding.route) if agent.yielding.kind != NOT_YIELDING else ref(agent.route)


@kernel
def way_ahead(agent: Ref[CrowdAgent]) -> Vec:
    """Return the direction in which an agent wants to go."""
    return cursor_at(active_route(agent), agent.here).direction


@kernel
def way_left(agent: Ref[CrowdAgent]) -> float:
    """Return the length of an agent's route, with what the way costs beyond any link at its end."""
    return distance_left(ref(agent.route), agent.here) + agent.route.beyond


@kernel
def is_chasing(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is chasing another row."""
    return agent.task == CHASING and agent.target == other.row


@kernel
def is_solid(agent: Ref[CrowdAgent]) -> bool:
    """Say whether a row can be in the way."""
    return agent.kind == AGENT or agent.kind == BODY


@kernel
def has_sway(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether an agent can have another make way: a team-mate, or a stranger that is light enough to shove.

    Never one that it is chasing, or that is stuck or paused.
    """
    is_lesser = a.team == b.team or (a.mass >= SHOVING_MASSES * b.mass and not b.is_paused)
    return a.kind == AGENT and b.kind == AGENT and is_lesser and not is_chasing(a, b) and not b.drive.is_stuck


@kernel
def cooperate(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether another will plan round an agent if asked. So will a stranger, unpushed, if both are jammed."""
    are_jammed = a.progress.jammed_for > 0 and b.progress.jammed_for > 0
    return has_sway(a, b) or (are_jammed and a.kind == AGENT and b.kind == AGENT and b.task == GOING)


@kernel
def is_single_file(sample: Ref[RouteSample], a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether two agents cannot pass each other at a place."""
    return sample.width < 2 * PASSING_ROOM * (a.radius + b.radius)


@kernel
def reaction_of(agent: Ref[CrowdAgent]) -> float:
    """Return the seconds that it takes an agent to turn aside and get under way."""
    return 1.5 * (PI / 2 / agent.turn_rate + sqrt(agent.radius / agent.acceleration))


@kernel
def is_waiting(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent waits for its turn at a passage. It stays wherever it makes way to."""
    return agent.yielding.kind == QUEUING and agent.yielding.arrived


@kernel
def is_held_back(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent must wait short of its link, or of a throng. One that is inside a passage goes on."""
    return (agent.passage.held_back > 0 or agent.passage.is_kept_out) and not agent.passage.is_inside
