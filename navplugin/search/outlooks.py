"""Remembers what is seen from each pivot, until an edit comes near any of it."""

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
    store,
    to_int,
)
from navplugin.native.geometry import TINY, Vec
from navplugin.native.heap import heap_pop, heap_push
from navplugin.native.sizes import CHUNK_BITS
from navplugin.search.graph import (
    AT_CORNER,
    Mesh,
    Outlook,
    Pivot,
    Sight,
)
from navplugin.search.sight import HEAD_ON, TWIN, Eye, look_around, open_eye

MAX_SIGHTS: Final = 512  # a larger outlook is not kept
OUTLOOKS_PER_CHECK: Final = 256  # on memory. None is kept unless half as much again as is held could be had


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
def facing(pivot: Ref[Pivot], arm: int) -> Vec:
    """Return the direction from a pivot into one of its arms, or into its own square if it is no corner."""
    if pivot.kind != AT_CORNER:
        return Vec(pivot.east, pivot.north)
    return Vec(pivot.east, -pivot.north) if arm else Vec(-pivot.east, pivot.north)


@kernel
def renew_outlook(mesh: Ref[Mesh], eye: Ref[Eye], pivot: Ref[Pivot], arm: int, is_thorough: bool) -> None:
    """Work out what is seen from a pivot through one arm."""
    outlook, way = ref(pivot.outlooks[arm]), facing(pivot, arm)
    if eye.outlooks == 0:
        eye.is_frugal = not has_memory(memory_held() / 2)
    eye.outlooks = (eye.outlooks + 1) % OUTLOOKS_PER_CHECK
    open_eye(eye, pivot.at, is_thorough)
    home = pivot.arms[arm] if pivot.kind == AT_CORNER else pivot.home
    look_around(mesh, eye, home, to_int(way.x), to_int(way.y))
    free(outlook.sights)
    sights: Array[Sight] = allocate(Sight, eye.sights.size)
    onward: int = 0
    window = with_chunk(mesh, Window(1 << 30, 1 << 30, -(1 << 30), -(1 << 30)), pivot.home.chunk)
    for number in range(eye.beams.size):
        window = with_chunk(mesh, window, eye.beams.items[number].address.chunk)
    for number in range(eye.sights.size):
        sight = eye.sights.items[number]
        window = with_chunk(mesh, window, sight.chunk)
        bend = fabs(sight.dx if arm else sight.dy) / (fabs(sight.dx) + fabs(sight.dy) + TINY)  # 0 along the wall
        heap_push(ref(eye.sorting), bend + 2 * (sight.arm == HEAD_ON), number)
        onward += sight.arm != HEAD_ON
    for number in range(eye.sights.size):
        sights[number] = eye.sights.items[heap_pop(ref(eye.sorting)).item]
        sights[number].arm = arm if sights[number].arm == TWIN else sights[number].arm
    newest = newest_within(mesh, window)
    store(outlook, Outlook(sights, onward, eye.sights.size, is_thorough, window, newest, mesh.serial))


@kernel
def outlook_from(mesh: Ref[Mesh], eye: Ref[Eye], pivot: Ref[Pivot], arm: int, is_thorough: bool) -> Ref[Outlook]:
    """Return what is seen from a pivot through one arm. Pass it to `put_away` after use."""
    outlook = ref(pivot.outlooks[arm])
    if outlook.checked and outlook.checked != mesh.serial and outlook.newest == newest_within(mesh, outlook.window):
        outlook.checked = mesh.serial
    if outlook.checked != mesh.serial or (is_thorough and not outlook.is_thorough):
        renew_outlook(mesh, eye, pivot, arm, is_thorough)
    return outlook


@kernel
def put_away(eye: Ref[Eye], outlook: Ref[Outlook]) -> None:
    """Forget an outlook if it is too large to keep, or memory is short."""
    if outlook.count > MAX_SIGHTS or eye.is_frugal:
        free(outlook.sights)
        store(outlook, blank(Outlook))
