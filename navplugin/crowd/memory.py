"""Frees and copies what a crowd owns."""

from navplugin.crowd.planning.beam import free_beam
from navplugin.crowd.pursuit.steering import free_steering
from navplugin.crowd.right_of_way.free_places import free_flood
from navplugin.crowd.state.agent import CrowdAgent, RouteSample
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.tick import Workspace
from navplugin.grid.view import Disc
from navplugin.native.buckets import free_buckets
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref, resize, store, value_of
from navplugin.route.route import Waypoint


@kernel
def vacate(agent: Ref[CrowdAgent]) -> None:
    """Free a row. Its counts run on, so that nobody takes its next occupant for the last."""
    free(agent.route.stack.items)
    free(agent.yielding.route.stack.items)
    free(agent.trail.items)
    free(agent.avoid.items)
    free(agent.passage.samples.items)
    order, reroutes = agent.order + 1, agent.reroutes + 1
    store(agent, blank(CrowdAgent))
    agent.order, agent.reroutes = order, reroutes


@kernel
def copy_waypoints(source: Ref[List[Waypoint]], target: Ref[List[Waypoint]]) -> None:
    """Replace the target's waypoints with the source's."""
    resize(Waypoint, target, source.size)
    for index in range(source.size):
        target.items[index] = source.items[index]


@kernel
def copy_agent(source: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> None:
    """Make a row a copy of another that shares no memory with it, and has no trail."""
    route, yielding, trail = target.route.stack, target.yielding.route.stack, target.trail
    avoid, samples = target.avoid, target.passage.samples
    store(target, value_of(source))
    target.route.stack, target.yielding.route.stack, target.trail = route, yielding, trail
    target.avoid, target.passage.samples = avoid, samples
    target.trail.size, target.avoid.size, target.passage.samples.size = 0, 0, 0
    copy_waypoints(ref(source.route.stack), ref(target.route.stack))
    copy_waypoints(ref(source.yielding.route.stack), ref(target.yielding.route.stack))
    for index in range(source.avoid.size):
        append(Disc, ref(target.avoid), source.avoid.items[index])
    for index in range(source.passage.samples.size):
        append(RouteSample, ref(target.passage.samples), source.passage.samples.items[index])


@kernel
def free_crowd(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Free a crowd, and the memory that its ticks reuse."""
    for row in range(crowd.rows.size):
        vacate(agent_at(crowd, row))
    free(crowd.rows.items)
    free(crowd.views.items)
    free(crowd.notices.items)
    free_buckets(ref(crowd.near))
    free_buckets(ref(crowd.far))
    free(work.planning.queue.items)
    free(work.planning.replanned.items)
    free(work.planning.traffic.sweeps.items)
    free(work.planning.traffic.rows.items)
    free_beam(ref(work.planning.beam))
    free(work.planning.bent.stack.items)
    free_flood(ref(work.flood))
    free(work.clearing.ways.items)
    free(work.clearing.drafts.items)
    free(work.clearing.near.items)
    free(work.arbiter.queue.items)
    free(work.arbiter.rows.items)
    free(work.arbiter.near.items)
    free_buckets(ref(work.arbiter.jams.rows))
    free(work.arbiter.jams.near.items)
    free(work.arbiter.meter.queue.items)
    free(work.arbiter.meter.tallies.items)
    free(work.arbiter.meter.near.items)
    free_buckets(ref(work.arbiter.passages))
    free(work.congestion.first.items)
    free(work.congestion.squares.items)
    free_steering(ref(work.steering))
    free(work.squad.rows.items)
    free(work.squad.rest.items)
    free(work.check.queue.items)
    free(work.check.neighbours.items)
    free(work.check.decisions.items)
