"""How far a noise has come, wherever it can be heard."""

from navplugin.grid.view import GridView, View
from navplugin.native.dialect import blank, kernel, nogil, ref, value_of
from navplugin.native.geometry import FAR, Point
from navplugin.queries.flood import flood_until
from navplugin.queries.flood_nodes import (
    FINE_STRIDE,
    LINKS_EITHER,
    Danger,
    DistanceFlood,
    begin_distance_flood,
    cost_at,
    end_distance_flood,
    locate,
    seed_flood,
)
from navplugin.queries.rays import hair_of, looking_from
from navplugin.search.graph import RegionPoint
from navplugin.search.mesh import RegionMesh


def view_over(view: GridView, door_states: bytes, height: float) -> GridView:
    """Return a view with other states of its doors, and without the obstacles that are lower than a height."""
    made: GridView = GridView(view.snapshot, view.number, view.doors, door_states, view.links)
    made.data.clears = looking_from(ref(view.data), height).clears
    return made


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
        flood, no_danger, p = ref(self.flood), blank(Danger), Point(source[0], source[1], source[2])
        begin_distance_flood(flood, ref(mesh.data), FINE_STRIDE, LINKS_EITHER)
        flood.door_penalty, flood.sight = door_penalty, ref(self.shut)
        with nogil:
            seed_flood(flood, self.located(p), 0.0)
            flood_until(flood, ref(no_danger), carry, FAR)

    def __dealloc__(self) -> None:
        end_distance_flood(ref(self.flood))

    @kernel
    def located(self, p: Point) -> RegionPoint:
        """Return where a source or a listener joins the mesh."""
        mesh = value_of(self.flood.mesh)
        mesh.view = ref(self.shut)
        return locate(ref(mesh), p, hair_of(mesh.view))

    def distance_to(self, listener: tuple[float, float, float]) -> float:
        """Return how far the noise comes to a point, with the tolls of doors; or FAR."""
        at = self.located(Point(listener[0], listener[1], listener[2]))
        return cost_at(ref(self.flood), at.address, at.point)
