"""The planner snapshot: a copy of the crowd, in which another thread plans the next tick while the frame goes on."""

from typing import Final

from navplugin.crowd.merging import NextWaypoint, Versions, merge_agent, next_waypoint_of, take_next_waypoint
from navplugin.crowd.movement.moving_floors import catch_up_with_floor
from navplugin.crowd.state.agent import Carried, CrowdAgent
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import AGENT, BODY, NOBODY
from navplugin.crowd.state.notices import Notice
from navplugin.crowd.tick import Workspace, finish_steps, keep_up, think
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import (
    Borrowed,
    List,
    Ref,
    advance_stage,
    append,
    blank,
    deep_copy,
    has_same_bytes,
    items_of,
    kernel,
    nogil,
    ref,
    resize,
    stage_of,
)
from navplugin.native.geometry import shifted
from navplugin.search.flows import Flows
from navplugin.sim.controls.table import CrowdTable

JUST_COPIED: Final = 0  # the stages of a snapshot
STEPPED: Final = 1  # it has its `next_waypoints`, which another thread may read while it thinks


class PlannerSnapshot:
    """Call `copy`, then `think` on any thread, and then `merge`."""

    crowd: Crowd
    work: Workspace
    versions: List[Versions]
    next_waypoints: List[NextWaypoint]
    stage: int
    unthought: List[Borrowed[CrowdAgent]]  # the rows' bytes before it thought
    changed: List[int]  # the rows that are to be merged
    views: list[GridView]
    is_merged_whole: bool  # as in lockstep, where a saved game does not say which rows have changed

    def __init__(self, is_merged_whole: bool) -> None:
        self.is_merged_whole = is_merged_whole

    def copy(self, table: CrowdTable) -> None:
        """Copy a crowd whose steps have been decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        self.views, self.stage = table.views, JUST_COPIED
        deep_copy(List[Ref[View]], ref(live.views), ref(crowd.views))
        crowd.ticks, crowd.thought_at = live.ticks, live.thought_at
        crowd.random, self.work.planning.plans = live.random, 0
        crowd.lead, crowd.counted_at = live.lead, live.counted_at
        deep_copy(Flows, ref(table.work.congestion), ref(self.work.congestion))
        resize(CrowdAgent, ref(crowd.rows), live.rows.size)
        resize(Versions, ref(self.versions), live.rows.size)
        for row in range(live.rows.size):
            agent, copy = agent_at(live, row), agent_at(crowd, row)
            self.versions.items[row] = Versions(
                agent.reroutes, agent.order, agent.route.edition, agent.yielding.route.edition
            )
            agent.carried = blank(Carried)
            deep_copy(CrowdAgent, agent, copy)
            copy.trail.size = 0
            if agent.kind == BODY:  # it is expected to keep its course
                copy.left_from, copy.here = agent.here, shifted(agent.here, agent.velocity, TICK)

    def think(self) -> None:
        """Run the copy on to the next tick, and review and plan for that."""
        crowd = ref(self.crowd)
        with nogil:
            finish_steps(crowd, crowd.lead)
            resize(NextWaypoint, ref(self.next_waypoints), crowd.rows.size)
            for row in range(crowd.rows.size):
                self.next_waypoints.items[row] = next_waypoint_of(agent_at(crowd, row))
            advance_stage(ref(self.stage), JUST_COPIED)
            keep_up(crowd)
            crowd.notices.size = 0  # the crowd itself gives those
            resize(CrowdAgent, ref(self.unthought), 0 if self.is_merged_whole else crowd.rows.size)
            for row in range(self.unthought.size):
                self.unthought.items[row] = crowd.rows.items[row]
            think(crowd, ref(self.work))
            self.list_changed()

    def share_steps(self, table: CrowdTable) -> None:
        """Pass on what the copy found in finishing the steps that the crowd is about to, if nothing has been edited."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        if stage_of(ref(self.stage)) == STEPPED and crowd.ticks == live.ticks + 1 and self.views is table.views:
            for row in range(self.next_waypoints.size):
                take_next_waypoint(agent_at(live, row), self.versions.items[row], self.next_waypoints.items[row])

    def merge(self, table: CrowdTable) -> None:
        """Hand the decisions over. This is done in a tick, before its steps are decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        if self.is_merged_whole:
            self.list_changed()
        self.merge_rows(live, self.views is not table.views)
        live.thought_at = crowd.thought_at
        live.random = crowd.random
        table.work.planning.plans += self.work.planning.plans
        if crowd.counted_at > live.counted_at:
            live.counted_at = crowd.counted_at
            deep_copy(Flows, ref(self.work.congestion), ref(table.work.congestion))

    @kernel
    def list_changed(self) -> None:
        """List the rows that thinking has changed, or has news of. In most ticks, most have nothing to merge."""
        crowd, self.changed.size = ref(self.crowd), 0
        for index in range(0 if self.is_merged_whole else crowd.notices.size):
            self.unthought.items[crowd.notices.items[index].row].row = NOBODY  # so that it differs
        for row in range(crowd.rows.size):
            if self.is_merged_whole or not has_same_bytes(agent_at(crowd, row), ref(self.unthought.items[row])):
                append(int, ref(self.changed), row)

    @kernel
    def merge_rows(self, live: Ref[Crowd], edited: bool) -> None:
        """Merge the listed agents, and pass on the notices of those whose business has not changed."""
        crowd = ref(self.crowd)
        for row in items_of(self.changed):
            agent, copy = agent_at(live, row), agent_at(crowd, row)
            catch_up_with_floor(copy, agent.carried)
            copy.decided = (
                agent.kind == AGENT
                and copy.kind == AGENT
                and merge_agent(live, agent, copy, self.versions.items[row], crowd.ticks, edited)
            )
        for notice in items_of(crowd.notices):
            if agent_at(crowd, notice.row).decided:
                append(Notice, ref(live.notices), notice)
