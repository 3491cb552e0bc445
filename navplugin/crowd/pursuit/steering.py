"""Prioritised steering: ranks the pursuers, gives out places, and steers each clear of those before it."""

from typing import Final

from navplugin.crowd.movement.game_driven import end_here
from navplugin.crowd.movement.preferred import finish_preferred, last_velocity, prefer_way
from navplugin.crowd.pursuit.avoidance import Avoidance, avoiding, off_leaders_line
from navplugin.crowd.pursuit.courses import eased, heads_off
from navplugin.crowd.pursuit.rings import OPEN_OUT_SECONDS, Ring, give_out_places
from navplugin.crowd.state.agent import WALKING_SHARE, CrowdAgent, way_left
from navplugin.crowd.state.clock import SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import CHASING, FLEEING, FOLLOWING, HUNTING, IDLE, IN_FORMATION, NOBODY
from navplugin.crowd.state.packs import is_led_by, is_steered
from navplugin.native.dialect import List, Ref, append, fabs, kernel, ref, refs_of, resize, sqrt, struct
from navplugin.native.geometry import FAR, Vec, clamp, dot, norm, scaled, shifted, span, towards, unit
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import cursor_at, end_of, walked_on

PRIORITY_RADII: Final = 1e4  # one step of priority counts as being this much nearer,
INCUMBENT_RADII: Final = 1.0  # and having a place as this much, or more beside the target: the one astern can drop back
GATHER_RADII: Final = 14.0  # a hunter this near its reach is given a place
RUNNING_ROOM: Final = 8.0  # in radii squared: what each of a running pack adds to the square of the next one's distance
HEADWAY: Final = 0.45  # each follower keeps this many seconds further back than the one before,
FILE_MOST: Final = 6  # up to this many
GLANCE_RADII: Final = 2.0  # how far along its route a pursuer looks
PRESSING_SECONDS: Final = 1.5  # one that its pack keeps in one place this long stands,
FREE_SHARE: Final = 0.6  # until it could go at this share of the velocity that it wants
STIR_SHARE: Final = 2.0  # times the speed below which one that is hemmed in stands: at this it sets off again


@struct
class Steering:
    """The memory in which pursuers steer."""

    queue: List[Entry]
    order: List[int]  # the pursuers, the most senior first
    first: List[int]  # for each row, the most senior that is after it,
    following: List[int]  # and the next of the same pack
    waiting: List[int]
    ring: Ring
    near: Avoidance


@kernel
def lag_of(agent: Ref[CrowdAgent]) -> float:
    """Return how far a pursuer is behind where it wants to be. Of fugitives, the safest that still runs leads."""
    if agent.pursuit.style == FLEEING:
        return agent.pursuit.distance if agent.task == IDLE else -agent.pursuit.distance
    left, centre = way_left(agent), agent.pursuit.ground
    if agent.sees_target and agent.pursuit.style == HUNTING:
        return span(agent.here, centre) - agent.pursuit.distance
    return left + span(end_of(ref(agent.route)), centre) - agent.pursuit.distance


@kernel
def rank_pursuers(crowd: Ref[Crowd], work: Ref[Steering]) -> None:
    """List the pursuers by priority and then by nearness, and link those of each target."""
    work.order.size = 0
    for agent in refs_of(crowd.rows):
        if is_steered(agent):
            ahead = PRIORITY_RADII * crowd.widest * agent.priority
            if agent.pursuit.has_place:
                velocity = agent_at(crowd, max(agent.target, 0)).track.velocity
                astern = dot(unit(velocity.x, velocity.y), towards(agent.here, agent.pursuit.ground))
                ahead += (INCUMBENT_RADII + 1 - astern) * agent.radius
            heap_push(ref(work.queue), lag_of(agent) - ahead, agent.row)
    while work.queue.size > 0:
        number = heap_pop(ref(work.queue)).item
        agent_at(crowd, number).pursuit.turn = work.order.size
        append(int, ref(work.order), number)
    resize(int, ref(work.first), crowd.rows.size)
    resize(int, ref(work.following), crowd.rows.size)
    for row in range(crowd.rows.size):
        work.first.items[row] = NOBODY
    for index in range(work.order.size - 1, -1, -1):
        agent = agent_at(crowd, work.order.items[index])
        if agent.task == CHASING:
            work.following.items[agent.row] = work.first.items[agent.target]
            work.first.items[agent.target] = agent.row


@kernel
def form_rings(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[CrowdAgent]) -> None:
    """Give the waiting hunters places, on one ring for each reach. One that is alone needs none."""
    waiting, ring = ref(work.waiting), ref(work.ring)
    while waiting.size > 0:
        first, kept = agent_at(crowd, waiting.items[0]), 0
        ring.hunters.size = 0
        for index in range(waiting.size):
            agent = agent_at(crowd, waiting.items[index])
            if fabs(agent.pursuit.reach - first.pursuit.reach) < 2 * min(agent.radius, first.radius):
                append(int, ref(ring.hunters), agent.row)
            else:
                waiting.items[kept] = agent.row
                kept += 1
        waiting.size = kept
        if ring.hunters.size > 1:
            give_out_places(crowd, ring, target)


@kernel
def string_out(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[CrowdAgent]) -> None:
    """Have each of a running pack that has no place keep behind the floor that its seniors need, so as not to press."""
    row, second_row, floor_taken = work.first.items[target.row], 0.0, 0.0
    while row != NOBODY:
        agent = agent_at(crowd, row)
        second_row = max(second_row, agent.pursuit.second_row)
        is_flanking = crowd.now < agent.progress.committed_until
        is_behind = not (agent.pursuit.has_place or is_flanking or heads_off(agent, target))
        if agent.pursuit.style == HUNTING and second_row > 0 and is_behind:
            inner = agent.pursuit.distance + second_row
            further = max(floor_taken - RUNNING_ROOM * agent.radius * inner / 2, 0.0)  # the first few run abreast
            agent.pursuit.second_row = sqrt(inner * inner + further) - agent.pursuit.distance
            floor_taken += RUNNING_ROOM * agent.radius * agent.radius
        row = work.following.items[row]


@kernel
def marshal_pack(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[CrowdAgent]) -> None:
    """Put a target's hunters in rings; and its followers in file, or in rings too once it stands."""
    row, ahead = work.first.items[target.row], 0
    while row != NOBODY:
        agent = agent_at(crowd, row)
        agent.pursuit.has_place, agent.pursuit.second_row = False, 0.0
        if agent.pursuit.style != HUNTING:
            agent.pursuit.headway = HEADWAY * min(ahead, FILE_MOST)
            ahead += not (agent.pursuit.style == IN_FORMATION and agent.at_target)
        gathers = agent.pursuit.style == FOLLOWING and target.track.stood > OPEN_OUT_SECONDS
        is_near = lag_of(agent) < GATHER_RADII * agent.radius
        if is_near and (gathers or (agent.pursuit.style == HUNTING and not heads_off(agent, target))):
            append(int, ref(work.waiting), row)
        row = work.following.items[row]
    form_rings(crowd, work, target)
    if target.track.stood == 0:
        string_out(crowd, work, target)


@kernel
def at_eased_speed(agent: Ref[CrowdAgent], last: Vec, wanted: Vec) -> Vec:
    """Ease a velocity. One with no limit on its acceleration takes corners as they come, and eases only its speed."""
    if agent.acceleration < FAR or agent.sees_target or norm(wanted.x, wanted.y) == 0:
        return eased(agent, last, wanted)
    way = unit(wanted.x, wanted.y)
    return eased(agent, scaled(way, clamp(last.x * way.x + last.y * way.y, 0.0, agent.speed)), wanted)


@kernel
def way_on_route(agent: Ref[CrowdAgent]) -> Vec:
    """Return the way to where a pursuer's route soon takes it, so that it starts to turn before a corner."""
    route = ref(agent.route)
    return towards(agent.here, walked_on(route, cursor_at(route, agent.here), GLANCE_RADII * agent.radius).point)


@kernel
def note_pressing(crowd: Ref[Crowd], agent: Ref[CrowdAgent], velocity: Vec) -> None:
    """Have a pursuer stand while its pack keeps it from a standing target, if it barely moves or gets nowhere."""
    own = ref(agent.pursuit)
    is_still = agent.task != CHASING or agent_at(crowd, agent.target).track.stood > 0
    if not is_still or span(own.pressed_at, agent.here) > agent.radius:
        own.pressed_at, own.pressed_for = agent.here, 0.0
    own.pressed_for += TICK if own.is_behind_pack else 0.0
    is_free = dot(velocity, own.wanted) > FREE_SHARE * dot(own.wanted, own.wanted)
    least = WALKING_SHARE * agent.speed * (STIR_SHARE if own.is_hemmed_in else 1.0)
    is_stopped = norm(velocity.x, velocity.y) < least or own.pressed_for > PRESSING_SECONDS
    own.is_hemmed_in = is_still and own.is_behind_pack and is_stopped and not is_free


@kernel
def steer(crowd: Ref[Crowd], near: Ref[Avoidance], agent: Ref[CrowdAgent]) -> None:
    """Choose a pursuer's preferred step."""
    own, last = ref(agent.pursuit), last_velocity(agent)
    is_on_route = agent.plan.is_searched or not agent.sees_target
    agent.preferred, agent.next_waypoint = agent.here, -1
    if own.is_hemmed_in and agent.stood > 0 and not agent.plan.is_searched and (crowd.ticks + agent.row) % SLOT_TICKS:
        finish_preferred(crowd, agent)  # one that stands in the crush looks about only once a slot
        return
    if agent.task == IDLE:
        end_here(ref(agent.route), agent.here)  # a fugitive has no post to go back to
    if is_on_route:
        prefer_way(crowd, agent)
        own.wanted = Vec((agent.preferred.x - agent.here.x) / TICK, (agent.preferred.y - agent.here.y) / TICK)
        own.look = Vec(0.0, 0.0) if agent.plan.is_searched else way_on_route(agent)
        own.look = towards(agent.here, own.ground) if agent.at_target and own.style == HUNTING else own.look
    wanted = own.wanted
    if is_led_by(agent, agent_at(crowd, max(agent.target, 0))):
        wanted = off_leaders_line(agent, agent_at(crowd, agent.target), wanted)
    velocity = avoiding(
        crowd, near, agent, wanted, is_on_route and wanted.x == own.wanted.x and wanted.y == own.wanted.y
    )
    note_pressing(crowd, agent, velocity)
    if own.is_hemmed_in:
        velocity = Vec(0.0, 0.0)
    if not agent.plan.is_searched:
        velocity = at_eased_speed(agent, last, velocity)
    if not is_on_route or norm(velocity.x - own.wanted.x, velocity.y - own.wanted.y) > 1e-9 * agent.speed:
        agent.preferred, agent.next_waypoint = shifted(agent.here, velocity, TICK), -1
    finish_preferred(crowd, agent)


@kernel
def steer_all(crowd: Ref[Crowd], work: Ref[Steering]) -> None:
    """Choose every pursuer's preferred step. Everyone else must have chosen theirs."""
    rank_pursuers(crowd, work)
    for row in range(crowd.rows.size if work.order.size > 0 else 0):
        if work.first.items[row] != NOBODY and (crowd.ticks + row) % (SLOT_TICKS // 2) == 0:
            marshal_pack(crowd, work, agent_at(crowd, row))
    for index in range(work.order.size):
        steer(crowd, ref(work.near), agent_at(crowd, work.order.items[index]))
