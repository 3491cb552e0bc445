"""A copy of the crowd, in which another thread does the next tick's thinking while the frame goes on."""

from navplugin.crowd.flows import Flows
from navplugin.crowd.memory import copy_mover, free_crowd
from navplugin.crowd.merging import Base, merge_mover
from navplugin.crowd.state import AGENT, BODY, TICK, Crowd, Mover, Notice, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.tick import Workspace, finish_steps, keep_up, think
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import List, Ref, append, free, kernel, nogil, ref, resize
from navplugin.native.geometry import shifted


class Shadow:
    """Call `copy`, then `think` on any thread, and then `merge`."""

    crowd: Crowd
    work: Workspace
    bases: List[Base]
    views: list[GridView]

    def __dealloc__(self) -> None:
        free_crowd(ref(self.crowd), ref(self.work))
        free(self.bases.items)

    def copy(self, table: CrowdTable) -> None:
        """Copy a crowd whose steps have been decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        self.views, crowd.views.size = table.views, 0
        for index in range(live.views.size):
            append(Ref[View], ref(crowd.views), live.views.items[index])
        crowd.ticks, crowd.thought_at, crowd.contended_at = live.ticks, live.thought_at, live.contended_at
        crowd.random, self.work.planning.plans = live.random, 0
        crowd.lead = live.lead
        resize(Mover, ref(crowd.rows), live.rows.size)
        resize(Base, ref(self.bases), live.rows.size)
        for row in range(live.rows.size):
            mover, twin = mover_at(live, row), mover_at(crowd, row)
            self.bases.items[row] = Base(mover.aims, mover.order, mover.route.edition, mover.errand.route.edition)
            copy_mover(mover, twin)
            if mover.kind == BODY:  # it is expected to keep its course
                twin.left_from, twin.here = mover.here, shifted(mover.here, mover.velocity, TICK)

    def think(self) -> None:
        """Run the copy on to the next tick, and review and plan for that."""
        crowd = ref(self.crowd)
        with nogil:
            self.work.flows.is_fresh = False
            finish_steps(crowd, crowd.lead)
            keep_up(crowd)
            crowd.notices.size = 0  # the crowd itself gives those
            think(crowd, ref(self.work))

    def merge(self, table: CrowdTable) -> None:
        """Hand the decisions over. This is done in a tick, before its steps are decided."""
        live, crowd = ref(table.crowd), ref(self.crowd)
        self.merge_rows(live, self.views is not table.views)
        live.thought_at, live.contended_at = crowd.thought_at, crowd.contended_at
        live.random = crowd.random
        table.work.planning.plans += self.work.planning.plans
        if self.work.flows.is_fresh:
            flows: Flows = table.work.flows
            table.work.flows = self.work.flows
            self.work.flows = flows

    @kernel
    def merge_rows(self, live: Ref[Crowd], edited: bool) -> None:
        """Merge each agent, and pass on the notices of those whose business has not changed."""
        crowd = ref(self.crowd)
        for row in range(crowd.rows.size):
            mover, twin = mover_at(live, row), mover_at(crowd, row)
            twin.decided = (
                mover.kind == AGENT
                and twin.kind == AGENT
                and merge_mover(live, mover, twin, self.bases.items[row], crowd.ticks, edited)
            )
        for index in range(crowd.notices.size):
            if mover_at(crowd, crowd.notices.items[index].row).decided:
                append(Notice, ref(live.notices), crowd.notices.items[index])
