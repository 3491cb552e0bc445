"""The planner snapshot: a copy of the crowd, in which another thread plans the next tick while the frame goes on."""

from navplugin.crowd.memory import copy_agent, free_crowd
from navplugin.crowd.merging import NextWaypoint, Versions, merge_agent, next_waypoint_of, take_next_waypoint
from navplugin.crowd.movement.moving_floors import catch_up_with_floor
from navplugin.crowd.state.agent import Carried, CrowdAgent
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import AGENT, BODY
from navplugin.crowd.state.notices import Notice
from navplugin.crowd.tick import Workspace, finish_steps, keep_up, think
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, nogil, ref, resize
from navplugin.native.geometry import shifted
from navplugin.search.flows import copy_flows
from navplugin.sim.controls.table import CrowdTable


class PlannerSnapshot:
    """Call `copy`, then `think` on any thread, and then `merge`."""

    crowd: Crowd
    work: Workspace
    versions: List[Versions]
    next_waypoints: List[NextWaypoint]
    views: list[GridView]

    def __dealloc__(self) -> None:
        free_crowd(ref(self.crowd), ref(self.work))
        free(self.versions.items)
        free(self.next_waypoints.items)

    def copy(self, table: CrowdTable) -> None:
        """Copy a crowd whose steps have been decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        self.views, crowd.views.size = table.views, 0
        for index in range(live.views.size):
            append(Ref[View], ref(crowd.views), live.views.items[index])
        crowd.ticks, crowd.thought_at = live.ticks, live.thought_at
        crowd.random, self.work.planning.plans = live.random, 0
        crowd.lead, crowd.counted_at = live.lead, live.counted_at
        copy_flows(ref(table.work.congestion), ref(self.work.congestion))
        resize(CrowdAgent, ref(crowd.rows), live.rows.size)
        resize(Versions, ref(self.versions), live.rows.size)
        for row in range(live.rows.size):
            agent, copy = agent_at(live, row), agent_at(crowd, row)
            self.versions.items[row] = Versions(
                agent.reroutes, agent.order, agent.route.edition, agent.yielding.route.edition
            )
            agent.carried = blank(Carried)
            copy_agent(agent, copy)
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
            keep_up(crowd)
            crowd.notices.size = 0  # the crowd itself gives those
            think(crowd, ref(self.work))

    def share_steps(self, table: CrowdTable) -> None:
        """Pass on what the copy found in finishing the steps that the crowd is about to, if nothing has been edited."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        if crowd.ticks == live.ticks + 1 and self.views is table.views:
            for row in range(self.next_waypoints.size):
                versions, found = self.versions.items[row], self.next_waypoints.items[row]
                take_next_waypoint(agent_at(live, row), agent_at(crowd, row), versions, found)

    def merge(self, table: CrowdTable) -> None:
        """Hand the decisions over. This is done in a tick, before its steps are decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        self.merge_rows(live, self.views is not table.views)
        live.thought_at = crowd.thought_at
        live.random = crowd.random
        table.work.planning.plans += self.work.planning.plans
        if crowd.counted_at > live.counted_at:
            live.counted_at = crowd.counted_at
            copy_flows(ref(self.work.congestion), ref(table.work.congestion))

    @kernel
    def merge_rows(self, live: Ref[Crowd], edited: bool) -> None:
        """Merge each agent, and pass on the notices of those whose business has not changed."""
        crowd = ref(self.crowd)
        for row in range(crowd.rows.size):
            agent, copy = agent_at(live, row), agent_at(crowd, row)
            catch_up_with_floor(copy, agent.carried)
            copy.decided = (
                agent.kind == AGENT
                and copy.kind == AGENT
                and merge_agent(live, agent, copy, self.versions.items[row], crowd.ticks, edited)
            )
        for index in range(crowd.notices.size):
            if agent_at(crowd, crowd.notices.items[index].row).decided:
                append(Notice, ref(live.notices), crowd.notices.items[index])
