"""Shares out the ways to a target among the hunters that flank.

A way is known by its gate: the last bottleneck on it. When more come by one gate than by the others, the rearmost asks
for a detour with that gate fenced off. While they come by several, each keeps to its own.
"""

from typing import Annotated, Final

from navplugin.crowd.state.agent import CrowdAgent, way_left
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, same_deck
from navplugin.crowd.state.kinds import CHASING, NOBODY
from navplugin.crowd.state.notices import NOTICE_WANTS_DETOUR
from navplugin.crowd.state.packs import is_pursuing
from navplugin.grid.raycast import away_from_wall, sure_clearance, sweep
from navplugin.grid.view import Disc, View
from navplugin.native.dialect import Array, List, Ref, append, blank, kernel, ref, refs_of, struct, to_int
from navplugin.native.geometry import FAR, Point, Vec, between, dot, norm, shifted, span, towards, unit
from navplugin.route.route import end_of

SQUAD: Final = 24  # of one team and target, this many flank; any more come by the shortest way
GATE_RADII: Final = 16.0  # a place narrower than this is a bottleneck
ROOMY_RADII: Final = 8.0  # a wider one may only be a small room, so one of half its width before it counts instead
GATE_SAMPLES: Final = 400  # the most that are looked at, on one route
FENCE_RADII: Final = 1.5  # between the posts of a fence, and from them to the target's centre
FLANK_SECONDS: Final = 25.0  # the most that another way may take longer
FLANK_EVERY: Final = 2.0  # seconds between one hunter's searches for one
PROMISE_SHARE: Final = 1.5  # of the time that its way should take: how long a hunter keeps to it


@struct
class Gate:
    """A bottleneck from wall to wall, the way through it, and who comes by it."""

    left: Point
    right: Point
    onwards: Vec
    count: int
    rearmost: int  # of those who are free to go another way


@struct
class Squad:
    """The flankers of one team and target, and their gates."""

    gates: Annotated[Array[Gate], SQUAD]
    count: int
    rows: List[int]
    rest: List[int]  # the flankers of other squads, yet to be looked at


@kernel
def commit_to_way(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Have a pursuer keep to its route, though a shorter one turns up or its target comes in sight."""
    agent.progress.committed_until = crowd.now + PROMISE_SHARE * way_left(agent) / agent.speed


@kernel
def gate_at(view: Ref[View], p: Point, onwards: Vec, radius: float) -> Gate:
    """Return the gate through a point, which counts one if it is there: the nearest wall, and one opposite."""
    limit = GATE_RADII * radius
    away = away_from_wall(view, p, limit / 2)
    near, across = norm(away.x, away.y), unit(away.x, away.y)
    far = shifted(p, across, limit - near)
    hit = sweep(view, p, far, radius / 2)
    is_gate = near < limit / 2 * (1 - 1e-9) and hit.share < 1 and dot(across, onwards) * dot(across, onwards) < 0.75
    return Gate(shifted(p, across, -near), shifted(between(p, far, hit.share), across, radius / 2), onwards, is_gate, 0)


@kernel
def last_gate(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> Gate:
    """Return the last gate on a hunter's way; or the link that it is heading for, if there is none before that."""
    view, stack, end = crowd.views.items[agent.view], ref(agent.route.stack), end_of(ref(agent.route))
    p, index = agent.pursuit.ground if agent.sees_target else end, 0
    best = blank(Gate)
    for _ in range(GATE_SAMPLES):
        before = stack.items[index].point if index < stack.size else agent.here
        if span(before, p) > 0:
            gate = gate_at(view, p, towards(before, p), agent.radius)
            if gate.count > 0 and (best.count == 0 or span(gate.left, gate.right) < span(best.left, best.right) / 2):
                best = gate
            if best.count > 0 and span(best.left, best.right) < ROOMY_RADII * agent.radius:
                break
        step = max(agent.radius / 2, sure_clearance(view.grid, p) - GATE_RADII * agent.radius / 2)
        if span(before, p) > step:
            p = between(p, before, step / span(before, p))
        elif index < stack.size:
            p, index = before, index + 1
        else:
            break
    if best.count > 0:
        return best
    return Gate(end, end, towards(agent.here, end), agent.route.beyond > 0, 0)


@kernel
def is_same_gate(crowd: Ref[Crowd], a: Ref[Gate], b: Ref[Gate], radius: float) -> bool:
    """Say whether two gates are one, passed the same way."""
    middle, other = between(a.left, a.right, 0.5), between(b.left, b.right, 0.5)
    across = towards(a.left, a.right)
    normal = Vec(-across.y, across.x) if span(a.left, a.right) > 0 else a.onwards
    is_near = span(middle, other) < max(span(a.left, a.right), span(b.left, b.right)) / 2 + 2 * radius
    return is_near and same_deck(crowd, middle, other) and dot(normal, a.onwards) * dot(normal, b.onwards) > 0


@kernel
def count_at_gate(crowd: Ref[Crowd], squad: Ref[Squad], agent: Ref[CrowdAgent]) -> None:
    """Count a hunter at its gate, if it has one."""
    gate, index = last_gate(crowd, agent), 0
    if gate.count == 0:
        return
    while index < squad.count and not is_same_gate(crowd, ref(squad.gates[index]), ref(gate), agent.radius):
        index += 1
    if index == squad.count:
        gate.count, gate.rearmost = 0, NOBODY
        squad.gates[index] = gate
        squad.count += 1
    known = ref(squad.gates[index])
    known.count += 1
    if not agent.at_target and (
        known.rearmost == NOBODY or way_left(agent) > way_left(agent_at(crowd, known.rearmost))
    ):
        known.rearmost = agent.row


@kernel
def fence_off(agent: Ref[CrowdAgent], gate: Ref[Gate]) -> None:
    """Add a fence across a gate to what a hunter avoids. If the target stands in the gate, it is on the near side."""
    across, spacing = towards(gate.left, gate.right), FENCE_RADII * agent.radius
    normal = Vec(-across.y, across.x) if dot(Vec(-across.y, across.x), gate.onwards) > 0 else Vec(across.y, -across.x)
    beyond = dot(normal, Vec(agent.pursuit.ground.x - gate.left.x, agent.pursuit.ground.y - gate.left.y))
    posts = to_int(span(gate.left, gate.right) / spacing) + 1
    for index in range(posts + 1):
        post = between(gate.left, gate.right, 1.0 * index / posts)
        post = shifted(post, normal, beyond - spacing if -spacing < beyond < spacing else 0.0)
        append(Disc, ref(agent.avoid), Disc(post, agent.radius / 4))


@kernel
def share_out_ways(crowd: Ref[Crowd], squad: Ref[Squad]) -> None:
    """Send one hunter from the busiest gate to look for a way that is less so."""
    squad.count, busiest, shortest = 0, 0, FAR
    for index in range(min(squad.rows.size, SQUAD)):
        count_at_gate(crowd, squad, agent_at(crowd, squad.rows.items[index]))
        shortest = min(shortest, way_left(agent_at(crowd, squad.rows.items[index])))
    for index in range(min(squad.rows.size, SQUAD) if squad.count > 1 else 0):
        agent = agent_at(crowd, squad.rows.items[index])
        if way_left(agent) < shortest + FLANK_SECONDS * agent.speed:
            agent.progress.committed_until = max(agent.progress.committed_until, crowd.now + FLANK_EVERY)
    for index in range(squad.count):
        busiest = index if squad.gates[index].count > squad.gates[busiest].count else busiest
    if squad.count == 0 or squad.gates[busiest].count < 2 or squad.gates[busiest].rearmost == NOBODY:
        return
    agent = agent_at(crowd, squad.gates[busiest].rearmost)
    if crowd.now - agent.progress.detour_at > FLANK_EVERY:
        agent.avoid.size, agent.detour_worth, agent.progress.detour_at = 0, FLANK_SECONDS * agent.speed, crowd.now
        for index in range(squad.count):
            if squad.gates[index].count >= squad.gates[busiest].count - 1:
                fence_off(agent, ref(squad.gates[index]))
        notify(crowd, NOTICE_WANTS_DETOUR, agent.row, NOBODY)


@kernel
def flank_all(crowd: Ref[Crowd], squad: Ref[Squad]) -> None:
    """Have each squad share out its ways."""
    for agent in refs_of(crowd.rows):
        if is_pursuing(agent) and agent.task == CHASING and agent.pursuit.flanks:
            append(int, ref(squad.rest), agent.row)
    while squad.rest.size > 0:
        first, kept = agent_at(crowd, squad.rest.items[0]), 0
        squad.rows.size = 0
        for index in range(squad.rest.size):
            agent = agent_at(crowd, squad.rest.items[index])
            if agent.target == first.target and agent.team == first.team:
                append(int, ref(squad.rows), agent.row)
            else:
                squad.rest.items[kept] = agent.row
                kept += 1
        squad.rest.size = kept
        if squad.rows.size > 1:
            share_out_ways(crowd, squad)
