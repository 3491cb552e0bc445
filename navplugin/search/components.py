"""Works out what can be reached from where, so that "unreachable" needs no search."""

from navplugin.grid.surfaces import chunk_number
from navplugin.native.dialect import (
    Array,
    Byte,
    List,
    Ref,
    allocate,
    append,
    blank,
    free,
    items_of,
    kernel,
    pop,
    ref,
    refs_of,
)
from navplugin.search.graph import Address, Mesh


@kernel
def component_of(mesh: Ref[Mesh], address: Address) -> int:
    """Return a number that two regions share if they connect. Components must be known."""
    return mesh.component[mesh.first_region[address.chunk] + address.region]


@kernel
def find_components(mesh: Ref[Mesh]) -> None:
    """Number the connected parts of the mesh, unless that has been done."""
    if mesh.component:
        return
    grid, count = mesh.view.grid, 0
    mesh.first_region = allocate(int, grid.count + 1)
    for across in range(grid.left, grid.left + grid.width):
        for up in range(grid.bottom, grid.bottom + grid.depth):
            chunk = chunk_number(grid, across, up)
            if chunk >= 0:
                append(int, ref(mesh.chunks), chunk)
                mesh.first_region[chunk] = mesh.region_count
                mesh.region_count += mesh.pieces[chunk].patch.regions.size
    mesh.component = allocate(int, mesh.region_count + 1)
    stack = blank(List[Address])
    for chunk in items_of(mesh.chunks):
        for region in range(mesh.pieces[chunk].patch.regions.size):
            if component_of(mesh, Address(chunk, region)) == 0:
                count += 1
                mesh.component[mesh.first_region[chunk] + region] = count
                append(Address, ref(stack), Address(chunk, region))
            while stack.size > 0:
                here = pop(Address, ref(stack))
                joins = mesh.pieces[here.chunk].joins
                for index in range(joins.first_portal[4 * here.region], joins.first_portal[4 * here.region + 4]):
                    there = joins.portals.items[index].to
                    if component_of(mesh, there) == 0:
                        mesh.component[mesh.first_region[there.chunk] + there.region] = count
                        append(Address, ref(stack), there)
    free(stack.items)
    mesh.component_count = count


@kernel
def components_from(mesh: Ref[Mesh], start: Address) -> Array[Byte]:
    """Return, by component, whether it can be reached from a region. The caller frees this."""
    find_components(mesh)
    reached, grew = allocate(Byte, mesh.component_count + 1), True
    reached[component_of(mesh, start)] = 1
    while grew:
        grew = False
        for link in refs_of(mesh.links):
            onward_part = component_of(mesh, link.target.address)
            if reached[component_of(mesh, link.source.address)] and not reached[onward_part]:
                reached[onward_part], grew = 1, True
    return reached


@kernel
def connects(mesh: Ref[Mesh], start: Address, goal: Address) -> bool:
    """Say whether there is a way from one region to another, without a search. Either may be none."""
    if start.chunk < 0 or goal.chunk < 0:
        return False
    find_components(mesh)
    if component_of(mesh, start) == component_of(mesh, goal) or mesh.links.size == 0:
        return component_of(mesh, start) == component_of(mesh, goal)
    reached = components_from(mesh, start)
    found = reached[component_of(mesh, goal)] != 0
    free(reached)
    return found
