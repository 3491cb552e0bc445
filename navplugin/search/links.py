"""Joins a view's links to a mesh."""

from navplugin.grid.placing import Place, nearest_place, snap_reach
from navplugin.native.dialect import Ref, append, kernel, ref
from navplugin.native.geometry import Point, span
from navplugin.search.graph import Mesh, MeshLink
from navplugin.search.portals import nearest_region


@kernel
def link_end_at(mesh: Ref[Mesh], p: Point) -> Place:
    """Return where an agent stands at one end of a link, on that end's own deck. A disc that is on it shuts it."""
    view = mesh.view
    place = nearest_place(view, p, mesh.radius, snap_reach(view, mesh.radius))
    for index in range(view.disc_count):
        disc = view.discs[index]
        if span(disc.centre, place.point) < disc.radius + mesh.radius and (
            -view.grid.lattice.headroom / 2 < disc.centre.z - p.z < view.grid.lattice.headroom / 2
        ):
            place.found = False
    return place


@kernel
def find_links(mesh: Ref[Mesh]) -> None:
    """List the links that have room at both ends. Regions must be known."""
    view = mesh.view
    for index in range(view.link_count):
        line = ref(view.links[index])
        start, end = link_end_at(mesh, line.start), link_end_at(mesh, line.end)
        if start.found and end.found and mesh.radius <= line.widest:
            source, target = (
                nearest_region(mesh, start.point, mesh.radius),
                nearest_region(mesh, end.point, mesh.radius),
            )
            if source.address.chunk >= 0 and target.address.chunk >= 0:
                append(MeshLink, ref(mesh.links), MeshLink(line, start.point, end.point, source, target))
