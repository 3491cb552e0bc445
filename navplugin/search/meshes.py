"""The meshes that a world keeps, which its agents' searches and its queries share."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from navplugin._kernels import (
    BYTES_PER_CHECK,
    GridView,
    Lineage,
    MeshLock,
    RegionMesh,
    can_have_memory,
    is_measuring_due,
    measure_mesh,
)
from navplugin.grid.live import PLAIN, QueryFilter
from navplugin.layout.memory import out_of_memory

SIZES_PER_CELL = 8  # radii are rounded up to an eighth of a cell, so that agents of much the same size share a mesh
MAX_MESHES = 64  # the most recently used are kept
STALE_VIEWS = 32  # a mesh that is this many rounds of edits behind is dropped; a newer one is as good to derive from

_Key = TypeVar("_Key", bound=Hashable)
_Kept = TypeVar("_Kept")


def remember(cache: OrderedDict[_Key, _Kept], key: _Key, value: _Kept, limit: int) -> None:
    """Put a value in a cache as its newest, and drop the oldest if there are too many."""
    cache.pop(key, None)
    cache[key] = value
    if len(cache) > limit:
        cache.popitem(last=False)


class Slot(NamedTuple):
    """Whom a mesh is kept for."""

    size: float
    query_filter: QueryFilter
    is_sliced: bool  # a worker's views lag behind the game's, so neither may push out the other's mesh


class Meshes:
    """Any thread may use these. Each is derived from the one that is most like it.

    Args:
        cell_size: The grid's.
        let_go: Is called when memory is short, to drop whatever else keeps meshes alive.
    """

    def __init__(self, cell_size: float, let_go: Callable[[], None] = lambda: None) -> None:
        self._size_step, self._let_go = cell_size / SIZES_PER_CELL, let_go
        self._lock, self._choosing = MeshLock(threading.Lock()), threading.Lock()
        self._kept: OrderedDict[Slot, RegionMesh] = OrderedDict()
        self._latest: tuple[RegionMesh, float] | None = None  # from `mesh_now`, and the radius that was asked for
        self._to_measure: dict[float, RegionMesh] = {}  # by size

    @property
    def wants_landmarks(self) -> bool:
        """Whether `measure` has anything to do."""
        return bool(self._to_measure)

    def size_for(self, radius: float) -> float:
        """Return the radius of the mesh that serves an agent."""
        return max(1, math.ceil(radius / self._size_step - 1e-7)) * self._size_step

    def mesh_now(self, view: GridView, radius: float, query_filter: QueryFilter = PLAIN) -> RegionMesh:
        """Return a finished mesh at once."""
        if (latest := self._latest) and latest[0].view is view and latest[1] == radius:
            return latest[0]
        del latest  # it may have to make room
        slot = Slot(self.size_for(radius), query_filter, is_sliced=False)
        while True:
            mesh = self._choose(view, slot)
            while not mesh.finish():
                self.make_room(mesh)
            if mesh.view is view:
                self._latest = mesh, radius
                return mesh

    def build(
        self, view: GridView, radius: float, query_filter: QueryFilter, budget: int
    ) -> tuple[RegionMesh | None, int]:
        """Work towards a mesh. Return it if it is finished, and what is left of the budget."""
        slot = Slot(self.size_for(radius), query_filter, is_sliced=True)
        while True:
            mesh = self._choose(view, slot)
            budget = self.advance(mesh, budget)
            if not mesh.finished:
                return None, 0
            if mesh.view is view:
                return mesh, budget

    def advance(self, mesh: RegionMesh, budget: int) -> int:
        """Build a mesh on, and return what is left of the budget."""
        while not mesh.finished and (budget := mesh.advance(budget)) > 0 and not mesh.finished:
            self.make_room(mesh)
        return budget

    def note_search(self, mesh: RegionMesh) -> bool:
        """Note that a mesh has been searched, and say whether that leaves landmarks to be measured."""
        if is_due := is_measuring_due(mesh):
            self._to_measure[mesh.size()] = mesh
        return is_due

    def measure(self, budget: int) -> int:
        """Measure the landmarks that are due, and return what is left of the budget."""
        for size, mesh in self._to_measure.copy().items():
            if (budget := measure_mesh(mesh, budget)) <= 0:
                break
            self._to_measure.pop(size, None)
        return budget

    def forget_meshes(self, needed: RegionMesh | None = None) -> None:
        """Let go of every mesh, or of all but one."""
        with self._choosing:
            self._kept = OrderedDict(each for each in self._kept.items() if each[1] is needed)
            self._latest, self._to_measure = None, {}

    def make_room(self, needed: RegionMesh | None) -> None:
        """Drop whatever is only kept for later. If memory is still short, drop the mesh that is needed too."""
        self._let_go()
        self.forget_meshes(needed)
        if not can_have_memory(BYTES_PER_CHECK):
            self.forget_meshes()
            raise out_of_memory("a search")

    def _choose(self, view: GridView, slot: Slot) -> RegionMesh:
        """Return the mesh for a view, or the unfinished one that it will be derived from."""
        with self._choosing:
            mesh = self._kept.get(slot)
            if mesh is None or (mesh.view is not view and mesh.finished):
                mesh = self._successor(view, slot)
                for each, old in list(self._kept.items()):  # each keeps an old grid alive
                    if each.size == slot.size and view.number - old.view.number > STALE_VIEWS:
                        del self._kept[each]
            remember(self._kept, slot, mesh, MAX_MESHES)
            return mesh

    def _successor(self, view: GridView, slot: Slot) -> RegionMesh:
        """Return what takes over a slot: another's mesh, one derived from that, or the first of its size."""
        alike = [
            (mesh.view is not view, not mesh.finished, each.query_filter != slot.query_filter, gap, age, mesh)
            for age, (each, mesh) in enumerate(reversed(self._kept.items()))
            if each.size == slot.size
            for gap in [abs(view.number - mesh.view.number)]
        ]
        if not alike:
            return RegionMesh(view, slot.size, Lineage(self._lock))
        source = min(alike)[-1]
        return RegionMesh(view, slot.size, source) if source.finished and source.view is not view else source
