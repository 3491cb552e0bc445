"""Remembers what is seen from each vertex, until an edit comes near any of it."""

from typing import Final

from navplugin.grid.surfaces import Window, chunk_number
from navplugin.native.dialect import (
    Array,
    Ref,
    allocate,
    blank,
    fabs,
    free,
    has_memory,
    kernel,
    memory_held,
    ref,
    refs_of,
    store,
    to_int,
)
from navplugin.native.geometry import FAR, TINY, Vec
from navplugin.native.heap import heap_pop, heap_push
from navplugin.native.sizes import CHUNK_BITS
from navplugin.search.graph import AT_CORNER, Mesh, Sight, Vertex, VisibilityCache
from navplugin.search.sight import HEAD_ON, TWIN, Eye, look_around, look_between, open_eye

MAX_SIGHTS: Final = 512  # a larger cache is not kept
SPARE_SPREAD: Final = 1e-3  # a first look reaches this much further round than its way can use, for rounding
SORTING_WORK: Final = 3  # filing one sight takes as long as following this many beams
CACHES_PER_CHECK: Final = 256  # on memory. None is kept unless half as much again as is held could be had


@kernel
def newest_within(mesh: Ref[Mesh], window: Window) -> int:
    """Return the highest serial among some chunks."""
    newest: int = 0
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            chunk = chunk_number(mesh.view.grid, across, up)
            if chunk >= 0:
                newest = max(newest, mesh.pieces[chunk].joins.serial)
    return newest


@kernel
def with_chunk(mesh: Ref[Mesh], window: Window, chunk: int) -> Window:
    """Widen a window of chunks to hold another."""
    across, up = mesh.pieces[chunk].patch.left >> CHUNK_BITS, mesh.pieces[chunk].patch.bottom >> CHUNK_BITS
    return Window(min(window.left, across), min(window.bottom, up), max(window.right, across), max(window.top, up))


@kernel
def facing(vertex: Ref[Vertex], arm: int) -> Vec:
    """Return the direction from a vertex into one of its arms, or into its own square if it is no corner."""
    if vertex.kind != AT_CORNER:
        return Vec(vertex.east, vertex.north)
    return Vec(vertex.east, -vertex.north) if arm else Vec(-vertex.east, vertex.north)


@kernel
def tilt_from_wall(arm: int, dx: float, dy: float) -> float:
    """Return how far round a direction is in one of a corner's arms: 0 along the wall, and 1 square to it."""
    return fabs(dx if arm else dy) / (fabs(dx) + fabs(dy) + TINY)


@kernel
def spread_for(vertex: Ref[Vertex], arm: int, course: Vec) -> float:
    """Return how far round an arm a way on some course can go: from the wall, as far as straight on."""
    way = facing(vertex, arm)
    ahead, aside = course.x * way.x, course.y * way.y
    if vertex.kind != AT_CORNER or min(ahead, aside) < 0 or ahead + aside == 0:
        return 1.0
    return min(tilt_from_wall(arm, ahead, aside) + SPARE_SPREAD, 1.0)


@kernel
def look_from_wall(mesh: Ref[Mesh], eye: Ref[Eye], vertex: Ref[Vertex], arm: int, spread: float) -> None:
    """Add what is seen from a vertex through one arm, as far round as some spread."""
    way, home = facing(vertex, arm), vertex.arms[arm] if vertex.kind == AT_CORNER else vertex.home
    if spread < 1:
        eye.east, eye.north = to_int(way.x), to_int(way.y)
        look_between(mesh, eye, home, 1 - spread if arm else 0.0, 1.0 if arm else spread, Vec(FAR, FAR))
    else:
        look_around(mesh, eye, home, to_int(way.x), to_int(way.y))


@kernel
def renew_cache(
    mesh: Ref[Mesh], eye: Ref[Eye], vertex: Ref[Vertex], arm: int, spread: float, is_thorough: bool
) -> None:
    """Work out what is seen from a vertex through one arm."""
    cache = ref(vertex.caches[arm])
    if eye.caches_filled == 0:
        eye.is_frugal = not has_memory(memory_held() / 2)
    eye.caches_filled = (eye.caches_filled + 1) % CACHES_PER_CHECK
    open_eye(eye, vertex.at, is_thorough)
    look_from_wall(mesh, eye, vertex, arm, spread)
    free(cache.sights)
    sights: Array[Sight] = allocate(Sight, eye.sights.size)
    onward: int = 0
    window = with_chunk(mesh, Window(1 << 30, 1 << 30, -(1 << 30), -(1 << 30)), vertex.home.chunk)
    for beam in refs_of(eye.beams):
        window = with_chunk(mesh, window, beam.address.chunk)
    for number in range(eye.sights.size):
        sight = eye.sights.items[number]
        window = with_chunk(mesh, window, sight.chunk)
        heap_push(ref(eye.sorting), tilt_from_wall(arm, sight.dx, sight.dy) + 2 * (sight.arm == HEAD_ON), number)
        onward += sight.arm != HEAD_ON
    for number in range(eye.sights.size):
        sights[number] = eye.sights.items[heap_pop(ref(eye.sorting)).item]
        sights[number].arm = arm if sights[number].arm == TWIN else sights[number].arm
    eye.work += SORTING_WORK * eye.sights.size
    newest = newest_within(mesh, window)
    store(cache, VisibilityCache(sights, onward, eye.sights.size, spread, is_thorough, window, newest, mesh.serial))


@kernel
def visible_from(
    mesh: Ref[Mesh], eye: Ref[Eye], vertex: Ref[Vertex], arm: int, course: Vec, is_thorough: bool
) -> Ref[VisibilityCache]:
    """Return what a way on some course sees from a vertex through one arm. Pass it to `trim_cache` after use.

    The first look is only as wide as that way can use, which is often a sliver. Any later one is whole.
    """
    cache = ref(vertex.caches[arm])
    spread = 1.0 if is_thorough or cache.spread == 1 else spread_for(vertex, arm, course)
    if cache.checked and cache.checked != mesh.serial and cache.newest == newest_within(mesh, cache.window):
        cache.checked = mesh.serial
    if cache.checked != mesh.serial or cache.spread < spread or (is_thorough and not cache.is_thorough):
        renew_cache(mesh, eye, vertex, arm, 1.0 if cache.checked else spread, is_thorough)
    return cache


@kernel
def trim_cache(eye: Ref[Eye], cache: Ref[VisibilityCache]) -> None:
    """Empty a cache if it is too large to keep, or memory is short."""
    if cache.count > MAX_SIGHTS or eye.is_frugal:
        free(cache.sights)
        store(cache, blank(VisibilityCache))
