"""Numbers a world's agents, bodies, teams and views, as its crowd's table knows them."""

import heapq

from navplugin._kernels import CrowdTable
from navplugin.errors import NavError, Xyz
from navplugin.grid.live import PLAIN, LiveGrid, QueryFilter
from navplugin.layout.memory import check_memory
from navplugin.world.agents import Agent
from navplugin.world.handles import _Handle

MAX_DISCS = 100_000  # agents and bodies
DISC_BYTES = 8_000  # a row, a worker's copy of it, and room for both tables to double
SPARE_FILTERS = 16  # views that no agent has any more are dropped once there are this many more than twice the rest


class Rows:
    """The part of `World` that gives out those numbers."""

    _table: CrowdTable
    _grid: LiveGrid

    def __init__(self) -> None:
        self._removals = self._last_id = 0
        self._by_id: dict[int, _Handle] = {}
        self._handles: dict[int, _Handle] = {}
        self._vacant_rows: list[int] = []
        self._teams: dict[str, int] = {}
        self._filters: dict[QueryFilter, int] = {PLAIN: 0}
        self._most_filters = SPARE_FILTERS

    def _catch_up(self) -> None:
        raise NotImplementedError

    def _agent(self, row: int) -> Agent:
        agent = self._handles[row]
        assert isinstance(agent, Agent)
        return agent

    def _check_room(self) -> None:
        if len(self._handles) >= MAX_DISCS:
            raise NavError(f"a world has room for {MAX_DISCS:,} agents and bodies; remove those that are done with")
        check_memory("so many agents and bodies", len(self._handles) * DISC_BYTES)

    def _occupy(self, handle: _Handle, kind: int, position: Xyz, heading: float) -> None:
        handle._row = heapq.heappop(self._vacant_rows) if self._vacant_rows else len(self._handles)
        handle._id = self._last_id = self._last_id + 1
        self._handles[handle._row] = self._by_id[handle._id] = handle
        self._table.add(handle._row, kind, position, handle.radius, heading)

    def _vacate(self, handle: _Handle) -> None:
        self._table.remove(handle._row)
        del self._handles[handle._row], self._by_id[handle._id]
        heapq.heappush(self._vacant_rows, handle._row)
        handle._row = -1
        self._removals += 1

    def _team_number(self, team: str) -> int:
        return self._teams.setdefault(team, len(self._teams))

    def _view_number(self, query_filter: QueryFilter) -> int:
        if query_filter not in self._filters:
            self._catch_up()
            if len(self._filters) >= self._most_filters:
                self._drop_unused_views()
            self._filters.setdefault(query_filter, len(self._filters))
            self._table.set_views([self._grid.view(each) for each in self._filters])
        return self._filters[query_filter]

    def _drop_unused_views(self) -> None:
        agents = [handle for handle in self._handles.values() if isinstance(handle, Agent)]
        used = dict.fromkeys([PLAIN, *(agent._traveller.query_filter for agent in agents)])
        self._filters = {query_filter: number for number, query_filter in enumerate(used)}
        self._most_filters = 2 * len(used) + SPARE_FILTERS
        self._table.set_views([self._grid.view(each) for each in used])
        for agent in agents:
            agent._equip()
