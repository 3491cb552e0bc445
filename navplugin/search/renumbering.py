"""Copies a chunk's joins to a mesh whose chunks are numbered otherwise, which is far quicker than finding them."""

from navplugin.native.dialect import NULL, Byte, List, Ref, allocate, blank, deep_copy, free, kernel, ref, resize
from navplugin.search.graph import Address, Marker, Mesh, Portal, Sight, Vertex, VisibilityCache, twin_chunk


@kernel
def renumbered(mesh: Ref[Mesh], earlier: Ref[Mesh], address: Address) -> Address:
    """Return the address that a region of an earlier mesh has now."""
    return Address(twin_chunk(earlier, mesh, address.chunk), address.region)


@kernel
def renumbered_cache(mesh: Ref[Mesh], earlier: Ref[Mesh], cache: VisibilityCache) -> VisibilityCache:
    """Return a copy of a visibility cache. Whether it still holds is checked when it is used, as ever."""
    known = cache.sights
    cache.sights = allocate(Sight, cache.count) if cache.checked else NULL
    for index in range(cache.count):
        cache.sights[index] = known[index]
        cache.sights[index].chunk = twin_chunk(earlier, mesh, known[index].chunk)
        if cache.sights[index].chunk < 0:
            free(cache.sights)
            return blank(VisibilityCache)
    return cache


@kernel
def renumber_joins(mesh: Ref[Mesh], earlier: Ref[Mesh], chunk: int) -> None:
    """Fill in a chunk's joins from those that it had in an earlier mesh. They keep their serial, as shared ones do."""
    joins, count = mesh.pieces[chunk].joins, mesh.pieces[chunk].patch.regions.size
    known = earlier.pieces[twin_chunk(mesh, earlier, chunk)].joins
    joins.first_portal, joins.first_marker = allocate(int, 4 * count + 1), allocate(int, count + 1)
    joins.prospects, joins.serial = allocate(Byte, count), known.serial
    for side in range(4 * count):
        joins.first_portal[side + 1] = known.first_portal[side + 1]
    for region in range(count):
        joins.first_marker[region + 1], joins.prospects[region] = (
            known.first_marker[region + 1],
            known.prospects[region],
        )
    deep_copy(List[Portal], ref(known.portals), ref(joins.portals))
    for index in range(known.portals.size):
        joins.portals.items[index].to = renumbered(mesh, earlier, known.portals.items[index].to)
    deep_copy(List[Marker], ref(known.markers), ref(joins.markers))
    for index in range(known.markers.size):
        joins.markers.items[index].home = renumbered(mesh, earlier, known.markers.items[index].home)
    resize(Vertex, ref(joins.vertices), known.vertices.size)
    for index in range(known.vertices.size):
        vertex: Vertex = known.vertices.items[index]
        vertex.home.chunk = chunk
        for arm in range(2):
            vertex.arms[arm] = renumbered(mesh, earlier, vertex.arms[arm])
            vertex.caches[arm] = renumbered_cache(mesh, earlier, vertex.caches[arm])
        joins.vertices.items[index] = vertex
