"""Adds, moves and removes agents and bodies, and tells every system that has a stake in that."""

from navplugin._kernels import FOLLOWED, RELAPSED, BodyControls
from navplugin.errors import Xyz
from navplugin.grid.live import QueryFilter
from navplugin.layout.moving_floors import FloorContact
from navplugin.sim.crossings import Crossings
from navplugin.sim.edits import Edits
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.records import AgentRecord, Need, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router


class Population:
    """It has no state of its own. Places that it is given must be on the layout as the crowd knows it."""

    def __init__(self, registry: Registry, router: Router, orders: Orders, crossings: Crossings, edits: Edits) -> None:
        self._registry, self._router, self._orders = registry, router, orders
        self._crossings, self._edits = crossings, edits
        self.bodies = BodyControls(registry.table)

    def add_agent(self, agent: AgentRecord, position: Xyz, heading: float, is_moved_by_game: bool) -> None:
        """Add an agent."""
        self._registry.add(agent, position, heading)
        agent.last_room = self._edits.room_of(agent)
        self._registry.equip(agent)
        self.bodies.hand_over(agent.row, is_moved_by_game)

    def set_filter(self, agent: AgentRecord, query_filter: QueryFilter) -> None:
        """Change an agent's keys, costs, height or greatest slope, and have it look for its way again."""
        is_alike = self._router.grid.bar_alike(agent.query_filter, query_filter)
        if not is_alike or query_filter not in self._registry.filters:
            self._edits.catch_up()
        agent.query_filter = query_filter
        self._registry.equip(agent)
        if not is_alike:
            self.bodies.refit(agent.row, agent.radius)
        self._search_again(agent)

    def set_radius(self, agent: AgentRecord, radius: float) -> None:
        """Change an agent's radius."""
        if radius != agent.radius:
            self._edits.catch_up()
            agent.radius = radius
            self.bodies.refit(agent.row, radius)
            for each in (agent, *agent.chasers):
                self._orders.measure_pursuit(each)
            self._search_again(agent)

    def teleport(self, agent: AgentRecord, place: Xyz) -> None:
        """Put an agent somewhere at once. Its order carries on from there."""
        self._crossings.abort(agent)
        self._start_afresh(agent, place)

    def displace(self, agent: AgentRecord, position: Xyz) -> None:
        """Take in where the game has moved an agent. It keeps its route if it can."""
        self._edits.catch_up()
        result = self.bodies.displace(agent.row, position)
        if result != FOLLOWED:
            self._start_afresh(agent, self._registry.position(agent))
        if result == RELAPSED:
            self._orders.finish(agent, Outcome.BLOCKED)

    def remove(self, record: Record) -> None:
        """Remove an agent or a body. Its order ends CANCELLED, and chases after it LOST."""
        if isinstance(record, AgentRecord):
            self._orders.finish(record, Outcome.CANCELLED)
            self._orders.face(record, None)
            record.pause = None
            self._crossings.abort(record)
        self._orders.lose(record)
        self._registry.remove(record)

    def _search_again(self, agent: AgentRecord) -> None:
        """Ask for a route. One that is being searched for is let finish, since the agent may change in every frame."""
        if agent.need != Need.ROUTE:
            self._router.withdraw(agent)
        agent.opened_view = None
        self._router.want(agent, Need.ROUTE)

    def _start_afresh(self, agent: AgentRecord, place: Xyz) -> None:
        self._registry.table.put(agent.row, place)
        self._router.withdraw(agent)
        agent.contact, agent.searched_goal = FloorContact(), None
        self._orders.unsettle(agent)
        self._router.want(agent, Need.ROUTE)
