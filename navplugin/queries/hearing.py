"""How far a noise has come, wherever it can be heard."""

from navplugin.grid.view import GridView, View
from navplugin.native.dialect import blank, kernel, nogil, ref, value_of
from navplugin.native.geometry import FAR, Point
from navplugin.queries.footholds import (
    FINE_STRIDE,
    LINKS_EITHER,
    Dread,
    Spread,
    begin_spread,
    berth_of,
    cost_at,
    end_spread,
    seed_spread,
)
from navplugin.queries.rays import hair_of, looking_from
from navplugin.queries.spread import spread_until
from navplugin.search.graph import Mooring
from navplugin.search.mesh import RegionMesh


def view_over(view: GridView, door_states: bytes, height: float) -> GridView:
    """Return a view with other states of its doors, and without the obstacles that are lower than a height."""
    made: GridView = GridView(view.snapshot, view.number, view.doors, door_states, view.links)
    made.data.clears = looking_from(ref(view.data), height).clears
    return made


class Earshot:
    """A spread from a noise, over a mesh on which every shut door can be passed."""

    spread: Spread
    mesh: RegionMesh
    plain: GridView
    shut: View  # the mesh's view, but with shut doors as walls: a point beside one must join the mesh on its own side

    def __init__(
        self, mesh: RegionMesh, plain: GridView, source: tuple[float, float, float], carry: float, door_toll: float
    ) -> None:
        self.mesh, self.plain, self.shut = mesh, plain, looking_from(ref(plain.data), mesh.data.view.clears)
        spread, calm, p = ref(self.spread), blank(Dread), Point(source[0], source[1], source[2])
        begin_spread(spread, ref(mesh.data), FINE_STRIDE, LINKS_EITHER)
        spread.door_toll, spread.sight = door_toll, ref(self.shut)
        with nogil:
            seed_spread(spread, self.berth(p), 0.0)
            spread_until(spread, ref(calm), carry, FAR)

    def __dealloc__(self) -> None:
        end_spread(ref(self.spread))

    @kernel
    def berth(self, p: Point) -> Mooring:
        """Return where a source or a listener joins the mesh."""
        mesh = value_of(self.spread.mesh)
        mesh.view = ref(self.shut)
        return berth_of(ref(mesh), p, hair_of(mesh.view))

    def distance_to(self, listener: tuple[float, float, float]) -> float:
        """Return how far the noise comes to a point, with the tolls of doors; or FAR."""
        at = self.berth(Point(listener[0], listener[1], listener[2]))
        return cost_at(ref(self.spread), at.address, at.point)
