"""Takes in the layout's edits: carries those on floors that have moved, and finds what the edits have outdated."""

from dataclasses import dataclass

from navplugin._kernels import EditControls
from navplugin.errors import Xyz
from navplugin.grid.live import Changes, LiveGrid
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.moving_floors import JOIN_CELLS, FloorContact, FloorMove
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Door, Room, bounds_of
from navplugin.sim.crossings import Crossings
from navplugin.sim.notices import Notices
from navplugin.sim.orders import Orders
from navplugin.sim.places import goal_of, spots_of
from navplugin.sim.records import AgentRecord
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.stages import pass_through
from navplugin.sim.stats import Meter, Work
from navplugin.sim.timed_doors import TimedDoors


@dataclass(eq=False, repr=False)
class Edits:
    """Edits pile up in the grid until `catch_up`. It has no state of its own."""

    layout: Layout
    grid: LiveGrid
    registry: Registry
    router: Router
    timed_doors: TimedDoors
    orders: Orders
    crossings: Crossings
    notices: Notices
    meter: Meter

    def catch_up(self) -> None:
        """Tell the agents of every edit since this was last called."""
        if self.grid.noted is not None:
            interrupted = self.meter.switch(Work.EDITS)
            if changes := self.grid.take_changes():
                self._apply(changes)
            self.meter.switch(interrupted)

    def give_up_on_doors(self) -> None:
        """Tell the agents of the timed doors that have stayed shut after all."""
        if overdue := self.timed_doors.take_overdue():
            self._apply(Changes(everywhere=[self.grid.reach_of(bounds_of(door)) for door in overdue]))

    def room_of(self, agent: AgentRecord) -> Room | None:
        """Return the room that an agent is in. If that has just been moved, the agent is about to go with it."""
        changes = self.grid.noted
        return (
            agent.last_room if changes and changes.floor_moves else self.layout.room_at(self.registry.position(agent))
        )

    def _apply(self, changes: Changes) -> None:
        table, swept = self.registry.table, [box for boxes in changes.floor_moves.values() for box in boxes]
        edited, opened = swept + changes.everywhere, swept + changes.opened
        self.registry.renew_views()
        for way, was_open in changes.were_open.items():
            if isinstance(way, Door) and way.is_open != was_open:
                self.timed_doors.note_switched(way)
        controls = EditControls(table, edited, opened)
        for move, boxes in changes.floor_moves.items():
            controls.begin_move(move.motion, move.stops[0], len(boxes), move.joins, JOIN_CELLS * self.layout.cell_size)
            self._carry(controls, move, has_moved_links=changes.links)
        controls.apply()
        self.notices.take()
        self._follow_places()
        if changes.links or self.grid.links:
            bound = map(self.registry.agent_at, table.rows_with_links_ahead())
            near = (each for each in bound if pass_through(each.onward, edited, each.radius))
            for agent in bound if changes.links or self.grid.lifts.is_by(edited) else near:
                if self.router.is_cut_onward(agent, edited):
                    self.timed_doors.note_cut(agent)
        self.router.note_shut([way for way, was_open in changes.were_open.items() if was_open])
        if opened:
            self.router.retry_routeless()

    def _carry(self, controls: EditControls, move: FloorMove, *, has_moved_links: bool) -> None:
        """Move whoever stood on some floors, and the points there that anyone has in mind."""
        store, reach, floors = store_of(self.layout), Bounds.of_all(move.stops), move.floors.keys()

        def takes(contact: FloorContact, *spots: Xyz) -> bool:
            for p in spots:
                if reach.holds(p) and move.takes(contact, p, store.floors_under(p, move.headroom, move.floors)):
                    return True
            return False

        def carry_way(agent: AgentRecord, is_aboard: bool) -> None:
            goal_goes = agent.destination is not None and takes(agent.goal_contact, *spots_of(agent.destination))
            is_concerned = is_aboard or goal_goes or has_moved_links or agent.request or agent.transit
            if is_concerned or pass_through(agent.onward, [reach], 0):
                self.router.carry(agent, move, is_aboard, goal_goes)

        carried, doubtful = controls.carry_plain(reach)
        for agent in map(self.registry.agent_at, carried):
            agent.contact.carrier, agent.contact.passed_by = floors, ()
            if agent.order:
                carry_way(agent, True)
        for agent in map(self.registry.agent_at, doubtful):
            if agent.transit:
                is_aboard = self.crossings.carry(agent, agent.transit, move)
            else:
                is_aboard = takes(agent.contact, self.registry.position(agent))
            if is_aboard:
                controls.carry(agent.row, list(map(move.carries, controls.waypoints(agent.row))))
            carry_way(agent, is_aboard)
        mindful = [self.registry.by_row[row] for row in controls.rows_with_points(reach)]
        for each in dict.fromkeys([*mindful, *self.orders.behaviours]):
            if not isinstance(each, AgentRecord):
                if each.chasers:  # the game moves it along itself, which must not look like a walk
                    track = self.orders.steering(each)
                    track.set_last_seen(move.of_point(track.last_seen()))
            else:
                for anchor in self.orders.anchors(each):
                    if takes(anchor.contact, *spots_of(anchor)):
                        self.orders.move_anchor(each, anchor, move.motion)

    def _follow_places(self) -> None:
        """Redirect those who were sent to a room or an area that is no longer round their goal."""
        for agent in list(self.router.sent_to_places):
            goal = agent.destination
            place = goal.within if goal else None
            if (
                goal
                and place
                and store_of(self.layout).parts.get(place.name) is place
                and not goal.is_met_at(goal.point)
            ):
                view = self.grid.view(agent.query_filter)
                self.router.redirect(agent, goal_of(place, self.layout, view, agent.radius, 0.0))
