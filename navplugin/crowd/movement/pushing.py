"""Knock-back: a push takes the place of an agent's own steps for a while."""

from typing import Final

from navplugin.crowd.movement.move_check import MAX_DEPTH, MoveCheck, try_step
from navplugin.crowd.planning.reservations import note_reroute, reserve_rest
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import CrowdAgent, active_route
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, walls_of
from navplugin.crowd.state.kinds import AGENT, IDLE
from navplugin.grid.sliding import slide
from navplugin.native.dialect import Ref, kernel, ref, refs_of
from navplugin.native.geometry import Vec, between, norm, span, unit
from navplugin.route.route import aim_route, distance_left

PUSH_ROUNDS: Final = 8  # so many in a row can be thrown back as one
PUSH_HALVINGS: Final = 5  # of a step that would run into someone


@kernel
def prefer_push(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Prefer the next part of a push. The parts get evenly shorter, so that it eases to a stop."""
    push = ref(agent.push)
    share = 2.0 / (push.ticks + 1)
    length = norm(push.left.x, push.left.y) * share
    agent.preferred = agent.here
    if not agent.misplaced:
        agent.preferred = slide(
            walls_of(crowd, agent), agent.here, unit(push.left.x, push.left.y), length, agent.radius
        )
    agent.next_waypoint, push.is_acting = -1, True
    push.left, push.ticks = Vec(push.left.x * (1 - share), push.left.y * (1 - share)), push.ticks - 1


@kernel
def is_thrown(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent's step is a push, and has yet to be decided."""
    return agent.kind == AGENT and agent.push.is_acting and not agent.decided


@kernel
def decide_pushes(crowd: Ref[Crowd], check: Ref[MoveCheck]) -> None:
    """Decide the steps of those who are pushed, before all others. They move nobody."""
    for agent in refs_of(crowd.rows):
        if is_thrown(agent):
            crowd.fastest = max(crowd.fastest, span(agent.here, agent.preferred) / TICK)
    for _ in range(PUSH_ROUNDS):
        for row in range(crowd.rows.size):
            if is_thrown(agent_at(crowd, row)):
                check.decisions.size = 0
                try_step(crowd, check, row, agent_at(crowd, row).preferred, MAX_DEPTH)
    for row in range(crowd.rows.size):
        agent, share = agent_at(crowd, row), 1.0
        if is_thrown(agent):
            for _ in range(PUSH_HALVINGS):
                share, check.decisions.size = share / 2, 0
                if try_step(crowd, check, row, between(agent.here, agent.preferred, share), MAX_DEPTH):
                    break
            agent.decided = True


@kernel
def finish_push(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Have an agent carry on from where a tick of a push has left it. An idle one stays there."""
    agent.push.is_acting, agent.velocity = False, Vec(0.0, 0.0)
    if agent.task == IDLE:
        end_yield(crowd, agent)
        aim_route(ref(agent.route), agent.here)
        agent.claimed, agent.is_new = False, True
    agent.progress.active_best, agent.progress.moved_at = distance_left(active_route(agent), agent.here), crowd.now
    reserve_rest(crowd, agent)
    note_reroute(agent)
