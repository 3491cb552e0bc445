"""The crowd's state: one row for each agent or body, as plain data that one kernel call advances."""

from typing import Annotated, Final

from navplugin.grid.view import Disc, View
from navplugin.native.buckets import Buckets, find_in
from navplugin.native.dialect import Array, List, Ref, Unsigned, append, fabs, kernel, ref, struct
from navplugin.native.geometry import Box, Point, Vec, box_around
from navplugin.route.route import Route, cursor_at, distance_left
from navplugin.route.walker import Walker

TICK_RATE: Final = 30  # ticks a second: at this rate a change of direction looks like a curve
TICK: Final = 1.0 / TICK_RATE
SLOT_TICKS: Final = 6  # a plan is a straight move for each slot of this many ticks
SLOT: Final = SLOT_TICKS * TICK
SLOTS: Final = 16  # in a plan's window
MAX_STRIDE_RADII: Final = 4.0  # in a slot: a very fast agent slows down to thread a crowd
WALKING_SHARE: Final = 0.09  # of its speed: slower than this counts as standing
INTENT: Final = 4  # samples of an agent's route that its team-mates look at
BUDGET_ROWS: Final = 1000.0  # budgets grow in proportion beyond this many rows
NOBODY: Final = -1
UNSEEN_ROOM: Final = -2  # the room of an agent that has yet to be looked at

VACANT: Final = 0  # what a row is
AGENT: Final = 1
BODY: Final = 2
MARK: Final = 3  # a point to chase, which is in nobody's way
RIDER: Final = 4  # an agent on a link, which the world moves. Bodies keep its places at the ends

IDLE: Final = 0  # an agent's task
HOLDING: Final = 1  # it has an order but no route for it, and follows its old one
GOING: Final = 2
CHASING: Final = 3

NO_PURSUIT: Final = 0  # how an agent goes about a goal that moves
HUNTING: Final = 1
FOLLOWING: Final = 2
IN_FORMATION: Final = 3
FLEEING: Final = 4

NO_ERRAND: Final = 0  # why an agent has left its route
PASSING: Final = 1  # to let another by
QUEUING: Final = 2  # to wait beside the mouth of a passage
AWAITING: Final = 3  # to keep off a link while it is another's

NOTICE_ARRIVED: Final = 0  # what the crowd tells the world
NOTICE_BLOCKED: Final = 1
NOTICE_TARGET_REACHED: Final = 2
NOTICE_DOOR_OPENED: Final = 3
NOTICE_WANTS_ROUTE: Final = 4
NOTICE_WANTS_SHORTCUT: Final = 5
NOTICE_WANTS_DETOUR: Final = 6
NOTICE_DOOR_OPENING: Final = 7
NOTICE_FLOOR_LOST: Final = 8
NOTICE_FLOOR_REGAINED: Final = 9


@struct
class Notice:
    """Something that happened to an agent. `other` is a row or a door."""

    kind: int
    row: int
    other: int


@struct
class Plan:
    """An agent's reservation: where it will be at the end of each coming slot."""

    knots: Annotated[Array[Point], SLOTS + 1]  # knots[0] is where it is now
    to_go: Annotated[Array[float], SLOTS + 1]  # from each knot
    bulge: Annotated[Array[float], SLOTS]  # how far the walk in each slot strays from a straight line
    box: Box  # round the knots, with room for the widest to pass
    route_slots: int  # for this many slots the knots are samples of the route, which is what it walks
    age: int  # in slots
    stale: bool  # it is due to plan again
    is_held_up: bool  # and no bargain has helped
    is_kept: bool  # the agent has kept to it so far
    is_obsolete: bool  # it was made for another route
    is_unseen: bool  # and nothing has looked at that route since
    is_searched: bool  # it leads round the others, and even a pursuer keeps to it
    is_firm: bool  # it is part of the bargain under way


@struct
class Errand:
    """A short trip off the route, and a wait at its end."""

    kind: int
    route: Route
    arrived: bool
    rank: float
    partner: int  # who is being let by,
    partner_order: int  # on which order,
    partner_on_errand: bool  # and along which of its routes
    until: float  # when a wait at a link ends, unless it is renewed


@struct
class Sample:
    """A place where a route is narrow."""

    point: Point
    direction: Vec
    width: float


@struct
class Passage:
    """The next narrow stretch of a route, if it is near."""

    samples: List[Sample]
    box: Box
    entry: float  # how far ahead it starts and ends
    exit: float
    mouth: Point  # where it started when the agent joined its queue
    ticket: float  # when the agent came up to it
    granted: bool
    asked_at: float  # for another way
    is_full: bool  # there is no room beyond it
    deferred_at: float  # when it last began to let out those beyond; FAR if it never has
    wait: float  # the seconds that it expects to wait


@struct
class Progress:
    """Whether an agent is getting anywhere. Distances are what is left of a route."""

    record: float  # the least ever on this route
    best: float  # the least since it last gave ground to someone who was getting somewhere
    active_best: float  # the least on whichever route it is following, since it last stalled
    begun_at: float  # when its order, or this leg of it, began; the next two count from then
    neared_at: float  # when it last beat its record, or its queue at a passage or a link advanced
    gained_at: float  # when it last beat its record, or someone that it waits for did
    throng_at: float  # when someone in the same jam last did
    moved_at: float  # when it last beat `active_best`
    hoped_at: float  # when it last had any reason to keep waiting
    stranger_at: float  # when a stranger last stalled it
    acted_at: float  # when it last tried to end a stall
    errands: int  # since `gained_at`
    insisted: int  # how often it has had another make way, just to get back to its post
    insisted_at: float
    waits_for: int
    detour_at: float
    committed_until: float  # a pursuer keeps to its route until then


@struct
class Drive:
    """What is known of a body that the game moves for its agent."""

    by_game: bool
    offer: Vec  # the velocity that the game is asked for,
    climb: float  # and how fast the floor rises along it
    stray: Vec  # from the agent, which is clear of walls, to the body
    lift: float  # of the body, above the floor
    motion: Vec  # its real velocity, steadied
    moved: Vec  # since it last heeded an offer,
    unheeded: float  # for how many seconds it has had them since,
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
class Mover:
    """An agent, a body or a mark."""

    row: int
    kind: int
    team: int
    view: int
    radius: float
    speed: float
    acceleration: float  # FAR for no limit
    turn_rate: float  # radians a second; FAR for no limit
    priority: float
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
    wish: Point  # where it would like to be at the end of the tick
    wish_ahead: int  # the waypoint that would then be next, if the wish lies on its route; else -1
    decided: bool
    refused_in: int  # the attempt of the move check in which it could not make way

    task: int
    order: int  # counts its orders,
    aims: int  # and the routes and errands that it has been put on
    ordered_at: float
    luck: float  # breaks ties of rank
    patience: float
    route: Route  # an idle agent's leads back to its post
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
    is_floorless: bool
    stands_for: int  # the rider whose place a body keeps, or NOBODY
    room: int
    roomed_at: Point  # where that was looked up,
    room_slack: float  # and how far from there it holds
    door: int  # the door that it is opening, or -1,
    door_time: float  # and for how long it has been

    plan: Plan
    intent: Annotated[Array[Sample], INTENT]  # where its route leads, as of its last plan
    errand: Errand
    passage: Passage
    progress: Progress
    drive: Drive
    push: Push
    gait: Gait
    track: Track
    pursuit: Pursuit
    gaze: Gaze


@struct
class Crowd:
    """Everyone in a world."""

    rows: List[Mover]
    views: List[Ref[View]]  # one for each set of keys; the first has none, and is what stops every step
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
    contended_at: float  # when someone last had to wait at a passage
    fastest: float


@kernel
def mover_at(crowd: Ref[Crowd], row: int) -> Ref[Mover]:
    """Look a row up."""
    return ref(crowd.rows.items[row])


@kernel
def walker_of(crowd: Ref[Crowd], mover: Ref[Mover]) -> Walker:
    """Return an agent as its routes know it."""
    return Walker(crowd.views.items[mover.view], mover.radius, mover.speed)


@kernel
def stride_of(mover: Ref[Mover]) -> float:
    """Return how far an agent walks in a slot when it threads a crowd."""
    is_paced = mover.pursuit.style != NO_PURSUIT and mover.pursuit.style != HUNTING and mover.errand.kind == NO_ERRAND
    speed = min(max(mover.pursuit.pace, mover.speed / 2), mover.speed) if is_paced else mover.speed
    return min(speed * SLOT, MAX_STRIDE_RADII * mover.radius)


@kernel
def active_route(mover: Ref[Mover]) -> Ref[Route]:
    """Return the route that an agent is following."""
    return ref(mover.errand.route) if mover.errand.kind != NO_ERRAND else ref(mover.route)


@kernel
def way_ahead(mover: Ref[Mover]) -> Vec:
    """Return the direction in which an agent wants to go."""
    return cursor_at(active_route(mover), mover.here).direction


@kernel
def way_left(mover: Ref[Mover]) -> float:
    """Return the length of an agent's route, with what the way costs beyond any link at its end."""
    return distance_left(ref(mover.route), mover.here) + mover.route.beyond


@kernel
def is_prey(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an agent is chasing another row."""
    return mover.task == CHASING and mover.target == other.row


@kernel
def same_deck(crowd: Ref[Crowd], a: Point, b: Point) -> bool:
    """Say whether two things are near enough in height to meet."""
    return fabs(a.z - b.z) < crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)


@kernel
def is_solid(mover: Ref[Mover]) -> bool:
    """Say whether a row can be in the way."""
    return mover.kind == AGENT or mover.kind == BODY


@kernel
def cooperate(a: Ref[Mover], b: Ref[Mover]) -> bool:
    """Say whether an agent can ask another to make way: a team-mate that it is not chasing, and that is not stuck."""
    return a.kind == AGENT and b.kind == AGENT and a.team == b.team and not is_prey(a, b) and not b.drive.is_stuck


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
