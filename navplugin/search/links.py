"""Joins a view's links to a mesh."""

from navplugin.grid.gates import has_gate, place_at_gate, place_behind_gate
from navplugin.grid.placing import Place, nearest_place, snap_reach
from navplugin.native.dialect import Ref, append, fabs, kernel, ref
from navplugin.native.geometry import Point, Segment, span
from navplugin.search.graph import Mesh, MeshLink
from navplugin.search.portals import nearest_region


@kernel
def is_under_disc(mesh: Ref[Mesh], p: Point) -> bool:
    """Say whether an agent at a point would touch one of the discs that a view plans round."""
    view = mesh.view
    for index in range(view.disc_count):
        disc = view.discs[index]
        if span(disc.centre, p) < disc.radius + mesh.radius and (
            fabs(disc.centre.z - p.z) < view.grid.lattice.headroom / 2
        ):
            return True
    return False


@kernel
def link_end_at(mesh: Ref[Mesh], p: Point, gate: Segment, is_start: bool) -> Place:
    """Return where an agent stands at one end of a link, on that end's own deck. A disc that is on it shuts it."""
    view = mesh.view
    if not has_gate(gate):
        place = nearest_place(view, p, mesh.radius, snap_reach(view, mesh.radius))
        return Place(place.found and not is_under_disc(mesh, Point(place.point.x, place.point.y, p.z)), place.point)
    if is_under_disc(mesh, p):
        return Place(False, p)
    place = place_at_gate(view, gate, p, mesh.radius)
    return place_behind_gate(view, gate, p.z, mesh.radius) if is_start and not place.found else place


@kernel
def find_links(mesh: Ref[Mesh]) -> None:
    """List the links that have room at both ends. Regions must be known."""
    view = mesh.view
    for index in range(view.link_count):
        line = ref(view.links[index])
        start = link_end_at(mesh, line.start, line.way_in, True)
        end = link_end_at(mesh, line.end, line.way_out, False)
        if start.found and end.found and mesh.radius <= line.widest:
            source, target = (
                nearest_region(mesh, start.point, mesh.radius),
                nearest_region(mesh, end.point, mesh.radius),
            )
            if source.address.chunk >= 0 and target.address.chunk >= 0:
                append(MeshLink, ref(mesh.links), MeshLink(line, start.point, end.point, source, target))
