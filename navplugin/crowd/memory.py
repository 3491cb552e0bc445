"""Frees and copies what a crowd owns."""

from navplugin.crowd.beam import free_beam
from navplugin.crowd.pursuit.steering import free_steering
from navplugin.crowd.reservations import free_traffic
from navplugin.crowd.spots import free_flood
from navplugin.crowd.state import Crowd, Mover, Sample, mover_at
from navplugin.crowd.tick import Workspace
from navplugin.grid.view import Disc
from navplugin.native.buckets import free_buckets
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref, store, value_of
from navplugin.route.route import Waypoint


@kernel
def vacate(mover: Ref[Mover]) -> None:
    """Free a row. Its counts run on, so that nobody takes its next occupant for the last."""
    free(mover.route.stack.items)
    free(mover.errand.route.stack.items)
    free(mover.trail.items)
    free(mover.avoid.items)
    free(mover.passage.samples.items)
    order, aims = mover.order + 1, mover.aims + 1
    store(mover, blank(Mover))
    mover.order, mover.aims = order, aims


@kernel
def copy_waypoints(source: Ref[List[Waypoint]], target: Ref[List[Waypoint]]) -> None:
    """Replace the target's waypoints with the source's."""
    target.size = 0
    for index in range(source.size):
        append(Waypoint, target, source.items[index])


@kernel
def copy_mover(source: Ref[Mover], target: Ref[Mover]) -> None:
    """Make a row a copy of another that shares no memory with it, and has no trail."""
    route, errand, trail = target.route.stack, target.errand.route.stack, target.trail
    avoid, samples = target.avoid, target.passage.samples
    store(target, value_of(source))
    target.route.stack, target.errand.route.stack, target.trail = route, errand, trail
    target.avoid, target.passage.samples = avoid, samples
    target.trail.size, target.avoid.size, target.passage.samples.size = 0, 0, 0
    copy_waypoints(ref(source.route.stack), ref(target.route.stack))
    copy_waypoints(ref(source.errand.route.stack), ref(target.errand.route.stack))
    for index in range(source.avoid.size):
        append(Disc, ref(target.avoid), source.avoid.items[index])
    for index in range(source.passage.samples.size):
        append(Sample, ref(target.passage.samples), source.passage.samples.items[index])


@kernel
def free_crowd(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Free a crowd, and the memory that its ticks reuse."""
    for row in range(crowd.rows.size):
        vacate(mover_at(crowd, row))
    free(crowd.rows.items)
    free(crowd.views.items)
    free(crowd.notices.items)
    free_buckets(ref(crowd.near))
    free_buckets(ref(crowd.far))
    free(work.planning.queue.items)
    free(work.planning.parties.items)
    free_traffic(ref(work.planning.traffic))
    free_beam(ref(work.planning.beam))
    free_flood(ref(work.flood))
    free(work.turns.queue.items)
    free(work.turns.rows.items)
    free(work.turns.near.items)
    free(work.turns.rivals.items)
    free_buckets(ref(work.turns.passages))
    free(work.flows.first.items)
    free(work.flows.squares.items)
    free_steering(ref(work.steering))
    free(work.squad.rows.items)
    free(work.squad.rest.items)
    free(work.check.queue.items)
    free(work.check.neighbours.items)
    free(work.check.decisions.items)
