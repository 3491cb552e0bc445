"""The move check: priority inheritance with backtracking (PIBT) for discs. It alone keeps agents apart.

In order of rank, each takes the best step whose swept disc misses every step already decided. Any team-mate
that stands in it must then find a step too, recursively; if one cannot, that is undone and the next step tried.
"""

from typing import Final

from navplugin.crowd.state.agent import REVERSAL_COS, REVERSAL_TICKS, WALKING_SHARE, CrowdAgent, has_sway
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck, walls_of
from navplugin.crowd.state.kinds import AGENT
from navplugin.crowd.state.packs import is_steered
from navplugin.crowd.state.rank import PRIORITY_SECONDS, RANK_STEP, rank_of
from navplugin.grid.sliding import slide
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, kernel, pop, ref, refs_of, struct
from navplugin.native.geometry import Point, Vec, between, box_around, closest_approach, dot, span, towards, turned
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.portable import cos, sin

MAX_TRIES: Final = 120  # steps tried for one agent, with all that it pushes
MAX_DEPTH: Final = 12  # agents pushed in a row
SIDESTEPS: Final = 7  # directions in which a pushed agent tries to make way,
SIDESTEP_ANGLE: Final = 0.5  # this many radians apart
VEERS: Final = 4  # directions in which an agent tries to get round someone,
VEER_ANGLE: Final = 0.45  # this many radians apart
SHORTER_STEPS: Final = 3  # it also tries a half, a quarter and an eighth of its step, which lets fast push slow


@struct
class MoveCheck:
    """The move check's memory."""

    queue: List[Entry]
    neighbours: List[int]  # a stack: each level of the recursion has its own part
    decisions: List[int]  # in order, so that they can be undone
    attempt: int
    tries: int


@kernel
def would_collide(a: Ref[CrowdAgent], a_start: Point, b: Ref[CrowdAgent], b_start: Point) -> bool:
    """Say whether two would overlap on their way to the ends of their steps. Two that overlap already may part."""
    room, dx, dy = a.radius + b.radius, a_start.x - b_start.x, a_start.y - b_start.y
    ex, ey = a.there.x - b.there.x, a.there.y - b.there.y
    if min(dx, ex) >= room or max(dx, ex) <= -room or min(dy, ey) >= room or max(dy, ey) <= -room:
        return False
    nearest = closest_approach(a_start, a.there, b_start, b.there)
    return nearest < room * room * (1 - 1e-9) and nearest < (dx * dx + dy * dy) * (1 - 1e-12)


@kernel
def can_push(crowd: Ref[Crowd], check: Ref[MoveCheck], agent: Ref[CrowdAgent], row: int) -> bool:
    """Say whether an agent may still ask another to get out of its way."""
    other = agent_at(crowd, row)
    return has_sway(agent, other) and not other.decided and other.refused_in != check.attempt


@kernel
def undo_since(crowd: Ref[Crowd], check: Ref[MoveCheck], count: int) -> None:
    """Take back the decisions after the first `count`."""
    while check.decisions.size > count:
        agent = agent_at(crowd, pop(int, ref(check.decisions)))
        agent.there, agent.decided = agent.here, False


@kernel
def try_step(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, end: Point, depth: int) -> bool:
    """Decide on a step if everyone in its way can move. A `depth` of MAX_DEPTH pushes nobody."""
    agent, decided, first = agent_at(crowd, row), check.decisions.size, check.neighbours.size
    check.tries += 1
    agent.there, agent.decided = end, True
    append(int, ref(check.decisions), row)
    reach = agent.radius + crowd.widest + crowd.fastest * TICK
    find_in(ref(crowd.near), box_around(agent.here, end, reach), ref(check.neighbours))
    last, clear = check.neighbours.size, True
    for pushing in range(2):  # first rule out what cannot be pushed, which is cheap
        for index in range(first, last):
            number = check.neighbours.items[index]
            other = agent_at(crowd, number)
            if clear and number != row and would_collide(agent, agent.here, other, other.here):
                if not (same_deck(crowd, agent.here, other.here) or same_deck(crowd, end, other.there)):
                    continue
                clear = depth < MAX_DEPTH and can_push(crowd, check, agent, number)
                if clear and pushing:
                    clear = make_way(crowd, check, number, row, depth + 1)
    check.neighbours.size = first
    if not clear:
        undo_since(crowd, check, decided)
    return clear


@kernel
def would_reverse(agent: Ref[CrowdAgent], end: Point) -> bool:
    """Say whether a step would look like a twitch: back the way it came, with no stop between."""
    sharp = dot(towards(agent.here, end), agent.course) < REVERSAL_COS
    return sharp and agent.stood < REVERSAL_TICKS and span(agent.here, end) > WALKING_SHARE * agent.speed * TICK


@kernel
def make_way(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, pusher_row: int, depth: int) -> bool:
    """Find an agent a step out of another's: its preferred one, or the shortest that will do."""
    agent, pusher = agent_at(crowd, row), agent_at(crowd, pusher_row)
    if span(agent.here, agent.preferred) > 0 and try_step(crowd, check, row, agent.preferred, depth):
        return True
    away = towards(pusher.there, agent.here)
    overlap = agent.radius + pusher.radius - span(pusher.there, agent.here)
    course = towards(pusher.here, pusher.there)
    side = 1.0 if course.x * away.y - course.y * away.x > 0 else -1.0  # off the pusher's line first
    for index in range(0 if agent.misplaced else SIDESTEPS):
        angle = SIDESTEP_ANGLE * ((index + 1) // 2) * (side if index % 2 else -side)
        length = min(agent.speed * TICK, (1.05 * max(overlap, 0.0) + 0.005 * agent.radius) / max(cos(angle), 0.05))
        end = slide(walls_of(crowd, agent), agent.here, turned(away, Vec(cos(angle), sin(angle))), length, agent.radius)
        if check.tries < MAX_TRIES and not would_reverse(agent, end) and try_step(crowd, check, row, end, depth):
            return True
    agent.refused_in = check.attempt
    return False


@kernel
def take_best_step(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int) -> None:
    """Decide an agent's step: the preferred one, else a veer that pushes nobody, else a shorter step, else none."""
    agent = agent_at(crowd, row)
    check.tries, check.decisions.size = 0, 0
    check.attempt += 1
    if try_step(crowd, check, row, agent.preferred, 0):
        return
    course, length = towards(agent.here, agent.preferred), span(agent.here, agent.preferred)
    for index in range(0 if agent.misplaced else VEERS):
        angle = VEER_ANGLE * (index // 2 + 1) * (1.0 if index % 2 else -1.0)
        direction = turned(course, Vec(cos(angle), sin(angle)))
        end = slide(walls_of(crowd, agent), agent.here, direction, length * cos(angle), agent.radius)
        gains = dot(Vec(end.x - agent.here.x, end.y - agent.here.y), course) > 0.3 * length
        if gains and not would_reverse(agent, end) and try_step(crowd, check, row, end, MAX_DEPTH):
            return
    share = 1.0
    for _ in range(SHORTER_STEPS):
        share /= 2
        check.attempt += 1
        check.tries = MAX_TRIES // 2
        if try_step(crowd, check, row, between(agent.here, agent.preferred, share), 0):
            return


@kernel
def move_all(crowd: Ref[Crowd], check: Ref[MoveCheck]) -> None:
    """Decide everyone's step."""
    check.queue.size = 0
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT and span(agent.here, agent.preferred) > 0:
            rank = rank_of(agent)
            if is_steered(agent):  # as the youngest order, and in the turn in which it steered: the front first
                rank = agent.priority * PRIORITY_SECONDS - crowd.now - agent.pursuit.turn * RANK_STEP
            heap_push(ref(check.queue), -rank, agent.row)
    while check.queue.size > 0:
        number = heap_pop(ref(check.queue)).item
        agent = agent_at(crowd, number)
        if not agent.decided:
            take_best_step(crowd, check, number)
            agent.decided = True


@kernel
def halt(agent: Ref[CrowdAgent], share: float) -> None:
    """Stop an agent part of the way through its step."""
    agent.there = between(agent.here, agent.there, share)
    agent.here = agent.there


@kernel
def clear_the_way(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, share: float) -> None:
    """Halt everyone whose step would now run into a row that has stopped or jumped, and those behind them."""
    pending, neighbours = ref(check.decisions), ref(check.neighbours)
    pending.size = 0
    append(int, pending, row)
    while pending.size > 0:
        still = agent_at(crowd, pop(int, pending))
        reach = still.radius + crowd.widest + crowd.fastest * TICK
        find_in(ref(crowd.near), box_around(still.here, still.here, reach), neighbours)
        for index in range(neighbours.size):
            other = agent_at(crowd, neighbours.items[index])
            now = between(other.here, other.there, share)
            moves = other.kind == AGENT and span(other.here, other.there) > 0
            if moves and same_deck(crowd, now, still.here) and would_collide(other, now, still, still.here):
                halt(other, share)
                append(int, pending, neighbours.items[index])
        neighbours.size = 0
