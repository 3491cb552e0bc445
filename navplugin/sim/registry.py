"""Numbers the agents, bodies, teams and query filters, as the crowd's table knows them."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from navplugin._kernels import AGENT, BODY, CHASING, FAR, NOBODY, RIDER, TARGET_POINT, VACANT, CrowdTable
from navplugin.errors import NavError, Xyz, positive
from navplugin.grid.live import PLAIN, LiveGrid, QueryFilter
from navplugin.layout.memory import check_memory
from navplugin.sim.records import AgentRecord, Record, check_filter
from navplugin.sim.soundness import require

MAX_DISCS = 100_000  # agents and bodies
MAX_RADIUS_CELLS = 64
DISC_BYTES = 8_000  # a row, a worker's copy of it, and room for both tables to double
SPARE_FILTERS = 16  # views that no agent has any more are dropped once there are this many more than twice the rest
ROW_FIELDS = ("kind", "radius", "speed", "acceleration", "turn_rate", "view", "task", "target", "gaze.row")


class RegistryState(NamedTuple):
    """What a saved game keeps of a registry. Teams and filters are in the order of their numbers."""

    records: list[Record]
    last_id: int
    teams: list[str]
    filters: list[QueryFilter]
    most_filters: int


class Registry:
    """Everyone in a simulation, oldest first."""

    def __init__(self, table: CrowdTable, grid: LiveGrid, cell_size: float) -> None:
        self.table, self._grid, self._cell_size = table, grid, cell_size
        self.by_row: dict[int, Record] = {}
        self.by_id: dict[int, Record] = {}
        self.filters = {PLAIN: 0}
        self.last_id = self.removals = 0
        self._vacant_rows: list[int] = []
        self._teams: dict[str, int] = {}
        self._most_filters = SPARE_FILTERS

    def agents(self) -> list[AgentRecord]:
        """Return the agents."""
        return [each for each in self.by_row.values() if isinstance(each, AgentRecord)]

    def bodies(self) -> list[Record]:
        """Return the game's bodies."""
        return [each for each in self.by_row.values() if not (isinstance(each, AgentRecord) or each.holds_place_of)]

    def agent_at(self, row: int) -> AgentRecord:
        """Return the agent in a row."""
        agent = self.by_row[row]
        assert isinstance(agent, AgentRecord)
        return agent

    def whoever_is_at(self, row: int) -> Record | None:
        """Return who is in a row, or the agent whose place it holds; or None if it is vacant."""
        found = self.by_row.get(row)
        return found and (found.holds_place_of or found)

    def position(self, record: Record) -> Xyz:
        """Return where someone is."""
        return self.table.position(record.row)

    def checked_radius(self, radius: float) -> float:
        """Return a radius, if an agent or a body may have it."""
        size, limit = positive("radius", radius), MAX_RADIUS_CELLS * self._cell_size
        if size > limit:
            raise NavError(
                f"radius {size:g} is over the limit of {MAX_RADIUS_CELLS} cells ({limit:g}); use a larger cell_size"
            )
        return size

    def check_room(self) -> None:
        """Refuse one more agent or body, if there are too many."""
        if len(self.by_row) >= MAX_DISCS:
            raise NavError(f"a world has room for {MAX_DISCS:,} agents and bodies; remove those that are done with")
        check_memory("so many agents and bodies", len(self.by_row) * DISC_BYTES)

    def add(self, record: Record, position: Xyz, heading: float = 0.0) -> None:
        """Give someone a row and an id."""
        record.row = heapq.heappop(self._vacant_rows) if self._vacant_rows else len(self.by_row)
        record.id = self.last_id = self.last_id + 1
        self.by_row[record.row] = self.by_id[record.id] = record
        self.table.add(record.row, kind_of(record), position, record.radius, heading)

    def remove(self, record: Record) -> None:
        """Take someone's row back. Nobody may be chasing or facing it."""
        self.table.remove(record.row)
        del self.by_row[record.row], self.by_id[record.id]
        heapq.heappush(self._vacant_rows, record.row)
        record.row = -1
        self.removals += 1

    def equip(self, agent: AgentRecord) -> None:
        """Tell the crowd what an agent is like. If its query filter is new, the crowd must have had every edit."""
        team, view = self._teams.setdefault(agent.team, len(self._teams)), self._view_number(agent.query_filter)
        team = -1 - agent.row if agent.pause else team  # a team of its own, so that nobody pushes it
        self.table.equip(
            agent.row, team, view, agent.speed, agent.acceleration, agent.turn_rate, agent.priority, agent.mass
        )

    def renew_views(self) -> None:
        """Give the crowd the grid as it is now."""
        self.table.set_views([self._grid.view(each) for each in self.filters])

    def export(self) -> RegistryState:
        """Return its state."""
        return RegistryState([*self.by_row.values()], self.last_id, [*self._teams], [*self.filters], self._most_filters)

    def restore(self, state: RegistryState, rows: Sequence[Mapping[str, Any]], everyone: Iterable[Record]) -> None:
        """Take a state, if it agrees with the crowd's `ROW_FIELDS`. `everyone` has those that were removed, too."""
        records, self.last_id, teams, filters, self._most_filters = state
        self.by_row, self.by_id = {each.row: each for each in records}, {each.id: each for each in records}
        self._teams = {team: number for number, team in enumerate(teams)}
        self.filters = {each: number for number, each in enumerate(filters)}
        self._vacant_rows = [number for number, row in enumerate(rows) if row["kind"] == VACANT]
        require(sorted([*(each.row for each in records), *self._vacant_rows]) == [*range(len(rows))], "a row is lost")
        require(len(self.by_id) == len(records), "an id is used twice")
        require(len(self._teams) == len(teams), "its teams are misnumbered")
        require(filters[:1] == [PLAIN] and len(self.filters) == len(filters), "its views are misnumbered")
        require(len(filters) <= 2 * (len(rows) + 2) + SPARE_FILTERS, "it has too many views")
        for each in filters:
            check_filter(each)
        for record in everyone:
            if self.by_row.get(record.row) is record:
                self._check_row(record, rows[record.row])
            else:
                require(record.row == -1 and not (record.chasers or record.watchers), "a removed one is still in use")

    def _check_row(self, record: Record, row: Mapping[str, Any]) -> None:
        wanted: dict[str, Any] = {"kind": kind_of(record), "radius": record.radius}
        if record.radius or isinstance(record, AgentRecord):
            self.checked_radius(record.radius)
        if isinstance(record, AgentRecord):
            wanted |= {"speed": record.speed, "view": self.filters.get(record.query_filter)}
            wanted |= {"acceleration": min(record.acceleration, FAR), "turn_rate": min(record.turn_rate, FAR)}
            wanted |= {"gaze.row": record.faced.row if isinstance(record.faced, Record) else NOBODY}
            wanted |= {"target": record.target and record.target.row} if row["task"] == CHASING else {}
        require(0 < record.id <= self.last_id, "an id is out of range")
        for name, value in wanted.items():
            require(row[name] == value, f"an agent or a body has two values of {name}")

    def _view_number(self, query_filter: QueryFilter) -> int:
        if query_filter not in self.filters:
            if len(self.filters) >= self._most_filters:
                self._drop_unused_views()
            self.filters.setdefault(query_filter, len(self.filters))
            self.renew_views()
        return self.filters[query_filter]

    def _drop_unused_views(self) -> None:
        used = dict.fromkeys([PLAIN, *(agent.query_filter for agent in self.agents())])
        self.filters = {query_filter: number for number, query_filter in enumerate(used)}
        self._most_filters = 2 * len(used) + SPARE_FILTERS
        self.renew_views()
        for agent in self.agents():
            self.equip(agent)


def kind_of(record: Record) -> int:
    """Return the kind of row that someone has."""
    if isinstance(record, AgentRecord):
        return RIDER if record.transit else AGENT
    return BODY if record.radius else TARGET_POINT
