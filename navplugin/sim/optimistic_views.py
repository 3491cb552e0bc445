"""The layout as an agent assumes it will be: with timed doors open again, or all that it has seen shut.

So it sets out for an airlock, whose doors are never open together, and waits at each in turn.
"""

from collections.abc import Sequence

from navplugin._kernels import GridView
from navplugin.grid.live import LiveGrid
from navplugin.layout.parts import Door, Lift, Link
from navplugin.sim.records import AgentRecord


class OptimisticViews:
    """Makes such views. Those who assume alike get the same one, and so share a search."""

    def __init__(self, grid: LiveGrid) -> None:
        self._grid = grid
        self._made: dict[tuple[GridView, bytes, bytes], GridView] = {}

    def with_open(self, view: GridView, agent: AgentRecord, ways: Sequence[Door | Link | Lift]) -> GridView:
        """Return an agent's view with some doors, links and lifts open."""
        doors = [each for each in ways if isinstance(each, Door)]
        links = [each for each in ways if isinstance(each, Link)]
        lifts = (self._grid.lifts.rides.get(each, {}) for each in ways if isinstance(each, Lift))
        links += [ride for rides in lifts for ride in rides.values()]
        if not (doors or links):
            return view
        states = self._grid.doors.with_open(view.door_states, doors)
        rows = self._grid.link_table.with_enabled(view.links, links, self._grid.link_user(agent.query_filter))
        if (states, rows) == (view.door_states, view.links):
            return view
        # An earlier number has the answer checked against the layout as it is.
        optimistic = GridView(view.snapshot, max(view.number - 1, 0), view.doors, states, rows)
        return self._made.setdefault((view, states, rows), optimistic)
