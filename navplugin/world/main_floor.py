"""Tells a level's main floor from its roofs and the tops of its walls, which a bake keeps unless it has seeds."""

import math
from collections.abc import Mapping, Sequence

from navplugin._kernels import RegionMesh, floor_stretches, overlook_of
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import BakedFloor, map_of

ROOF_WEIGHT = 0.001  # of its area: a roof loses to any room under it, but not to a table
WALL_WEIGHT = 0.1  # the top of a maze's walls loses to its paths
BLOCK_WEIGHT = 0.25  # the top of a block loses to the yard round it, but an island not to its moat
MOST = 0.5  # of a stretch
NEARLY_ALL = 0.85


class Stretches:
    """The stretches of connected floor in a mesh, by their components."""

    def __init__(self, layout: Layout, mesh: RegionMesh) -> None:
        self._layout, self._mesh = layout, mesh
        self._found = {component: (size, point) for size, component, point in floor_stretches(mesh)}

    def main_point(self) -> Xyz | None:
        """Return a point of the stretch whose area counts most, or None if there is no floor."""
        chief = self.chief({component: [component] for component in self._found})
        return None if chief is None else self._found[chief][1]

    def chief(self, groups: Mapping[int, Sequence[int]]) -> int | None:
        """Return the key of the group of components whose area counts most, if there is any."""
        sizes = {key: sum(self._found[each][0] for each in group) for key, group in groups.items()}
        best, most = None, 0.0
        for key in sorted(sizes, key=lambda key: -sizes[key]):
            if sizes[key] <= most:
                break
            if (counted := math.fsum(map(self._counted, groups[key]))) > most:
                best, most = key, counted
        return best

    def _counted(self, component: int) -> float:
        """Return how many of a stretch's columns count towards being the main floor."""
        size, point = self._found[component]
        floors = store_of(self._layout).floors_under(point, self._layout.headroom)
        unseeded = [map_of(each) for each in floors if isinstance(each, BakedFloor) and not _is_seeded(each)]
        if not floors or len(unseeded) < len(floors):
            return size
        roofs, eaves, rims, tops = overlook_of(self._mesh, component, size, unseeded[0].pose.z)
        if roofs > MOST or roofs + eaves > NEARLY_ALL:
            return size * ROOF_WEIGHT
        return size * (WALL_WEIGHT if roofs + rims > MOST else BLOCK_WEIGHT if roofs + rims + tops > MOST else 1.0)


def _is_seeded(floor: BakedFloor) -> bool:
    return any(mark.kind == "seed" for mark in map_of(floor).marks)
