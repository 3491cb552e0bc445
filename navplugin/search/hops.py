"""Joins a view's links to a mesh, and works out what can be reached with them."""

from navplugin.grid.placing import Place, nearest_place, snap_reach
from navplugin.native.dialect import Array, Byte, Ref, allocate, append, free, kernel, ref
from navplugin.native.geometry import Point, span
from navplugin.search.portals import Address, Hop, Mesh, component_of, moor


@kernel
def mouth_at(mesh: Ref[Mesh], p: Point) -> Place:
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
def find_hops(mesh: Ref[Mesh]) -> None:
    """List the links that have room at both ends, by the region in which they end. Components must be known."""
    view = mesh.view
    if view.link_count > 0:
        mesh.last_hop = allocate(int, mesh.first_region[view.grid.count])
    for index in range(view.link_count):
        link = ref(view.links[index])
        start, end = mouth_at(mesh, link.start), mouth_at(mesh, link.end)
        if start.found and end.found:
            boarding, landing = moor(mesh, start.point, mesh.radius), moor(mesh, end.point, mesh.radius)
            if boarding.address.chunk >= 0 and landing.address.chunk >= 0:
                region = mesh.first_region[landing.address.chunk] + landing.address.region
                append(Hop, ref(mesh.hops), Hop(link, start.point, end.point, boarding, landing, mesh.last_hop[region]))
                mesh.last_hop[region] = mesh.hops.size


@kernel
def components_from(mesh: Ref[Mesh], start: Address) -> Array[Byte]:
    """Return, by component, whether it can be reached from a region. The caller frees this."""
    reached, grew = allocate(Byte, mesh.component_count + 1), True
    reached[component_of(mesh, start)] = 1
    while grew:
        grew = False
        for index in range(mesh.hops.size):
            hop = ref(mesh.hops.items[index])
            onward_part = component_of(mesh, hop.landing.address)
            if reached[component_of(mesh, hop.boarding.address)] and not reached[onward_part]:
                reached[onward_part], grew = 1, True
    return reached


@kernel
def connects(mesh: Ref[Mesh], start: Address, goal: Address) -> bool:
    """Say whether there is a way from one region to another, without a search. Either may be none."""
    if start.chunk < 0 or goal.chunk < 0:
        return False
    if component_of(mesh, start) == component_of(mesh, goal) or mesh.hops.size == 0:
        return component_of(mesh, start) == component_of(mesh, goal)
    reached = components_from(mesh, start)
    found = reached[component_of(mesh, goal)] != 0
    free(reached)
    return found
