"""How far a noise has come, wherever it can be heard."""

from typing import Final

from navplugin.grid.view import GridView, View
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, nogil, ref, value_of
from navplugin.native.geometry import FAR, Point
from navplugin.native.polyline import length_of
from navplugin.queries.flood import flood_until
from navplugin.queries.flood_nodes import (
    FINE_STRIDE,
    LINKS_EITHER,
    NO_FLOOD_NODE,
    Danger,
    DistanceFlood,
    begin_distance_flood,
    cheapest_way_to,
    locate,
    seed_flood,
)
from navplugin.queries.rays import hair_of, looking_from
from navplugin.route.drape import drape
from navplugin.route.taut import tighten
from navplugin.route.walker import Walker
from navplugin.search.graph import RegionPoint
from navplugin.search.mesh import RegionMesh

FLOOD_CARRIES: Final = 1.25  # the flood's ways go by the centres of columns, and so are longer than they are once taut


def view_over(view: GridView, door_states: bytes, height: float) -> GridView:
    """Return a view with other states of its doors, and without the obstacles that are lower than a height."""
    made: GridView = GridView(view.snapshot, view.number, view.doors, door_states, view.links)
    made.data.clears = looking_from(ref(view.data), height).clears
    return made


@kernel
def slack_in(points: Ref[List[Point]], view: Ref[View]) -> float:
    """Pull a clear line taut round the corners of walls, whatever areas and doors cost. Return the length saved."""
    grid, plain, before = value_of(view.grid), value_of(view), length_of(points)
    grid.has_costs, plain.has_openable, plain.grid = False, False, ref(grid)
    walker = Walker(ref(plain), hair_of(view), 1.0)
    tighten(points, ref(walker))
    drape(points, view.grid)
    return before - length_of(points)


class Earshot:
    """A flood from a noise, over a mesh on which every shut door can be passed."""

    flood: DistanceFlood
    mesh: RegionMesh
    plain: GridView
    shut: View  # the mesh's view, but with shut doors as walls: a point beside one must join the mesh on its own side

    def __init__(
        self, mesh: RegionMesh, plain: GridView, source: tuple[float, float, float], carry: float, door_penalty: float
    ) -> None:
        self.mesh, self.plain, self.shut = mesh, plain, looking_from(ref(plain.data), mesh.data.view.clears)
        flood, no_danger, p = ref(self.flood), blank(Danger), Point(*source)
        begin_distance_flood(flood, ref(mesh.data), FINE_STRIDE, LINKS_EITHER)
        flood.door_penalty, flood.sight = door_penalty, ref(self.shut)
        with nogil:
            seed_flood(flood, self.located(p), 0.0)
            flood_until(flood, ref(no_danger), FLOOD_CARRIES * carry, FAR)

    @kernel
    def located(self, p: Point) -> RegionPoint:
        """Return where a source or a listener joins the mesh."""
        mesh = value_of(self.flood.mesh)
        mesh.view = ref(self.shut)
        return locate(ref(mesh), p, hair_of(mesh.view))

    def distance_to(self, listener: tuple[float, float, float]) -> float:
        """Return how far the noise comes to a point, with the tolls of doors; or FAR."""
        at, no_danger = self.located(Point(*listener)), blank(Danger)
        node, points = cheapest_way_to(ref(self.flood), ref(no_danger), at.address, at.point), blank(List[Point])
        distance = node.cost
        while distance < FAR:
            append(Point, ref(points), node.point)
            if node.is_landing or node.parent == NO_FLOOD_NODE:  # a link is as long as it is
                distance -= slack_in(ref(points), self.flood.mesh.view)
                points.size = 0
            if node.parent == NO_FLOOD_NODE:
                break
            node = self.flood.nodes.items[node.parent]
        free(points.items)
        return distance
