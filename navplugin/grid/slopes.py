"""Lays areas and obstacles on uneven floor, where one height does not say which surfaces they are on."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from navplugin._kernels import CHUNK, FAR, BuiltChunk, Drape, Snapshot
from navplugin.grid.chunks import Key, Laid, Scale, packed
from navplugin.grid.floors import Floor, Terrain, common
from navplugin.grid.obstacles import Solid, sloping_walls
from navplugin.grid.walls import Structure, may_meet
from navplugin.layout.parts import Area, Obstacle, bounds_of, is_ramp

BANK_SLOPE = 2.0  # baked ground that is no floor, being too steep, is taken to rise or fall by up to this
RIM_CELLS = 1.5  # a tall obstacle's deck is followed this far outside it, since a thin one may hold no column


class Site(NamedTuple):
    """The chunks that an area or an obstacle touches."""

    scale: Scale
    floors: Mapping[Key, Sequence[Floor]]
    chunk_at: Callable[[Key], BuiltChunk]  # of which only the heights are read

    @property
    def is_baked(self) -> bool:
        """Whether any of its floor is."""
        return any(isinstance(floor.shape, Terrain) for floors in self.floors.values() for floor in floors)


def laid_on(part: Area | Obstacle, site: Site) -> dict[Key, Laid]:
    """Return how a part lies in each chunk; or nothing, if the floor is level there."""
    cell, _, headroom = site.scale
    near = bounds_of(part).widened(RIM_CELLS * cell)
    floors = (floor for each in site.floors.values() for floor in each)
    has_ramp = any(is_ramp(floor.part) and may_meet(floor, near) for floor in floors)
    if isinstance(part, Area):
        decks = _area_decks(part, site) if has_ramp or site.is_baked else {}
        return {key: Laid(deck, b"") for key, deck in decks.items()}
    solid = Solid.of(part, headroom)
    if not (has_ramp or _is_on_baked_slope(part, site)):
        return {}
    decks = _obstacle_decks(part, solid, site) if solid.highest > solid.high else {}

    def is_own(x: float, y: float, z: float) -> bool:
        column, row = (math.floor((each - site.scale.origin) / cell + 0.5) for each in (x, y))
        around = [(column + i, row + j) for i in (0, -1, 1) for j in (0, -1, 1)]
        return any(
            abs(memoryview(deck).cast("d")[j % CHUNK * CHUNK + i % CHUNK] - z) < headroom / 2
            for i, j in around
            if (deck := decks.get((i // CHUNK, j // CHUNK)))
        )

    return {
        key: Laid(
            decks.get(key, b""),
            packed(sloping_walls(solid, Structure(floors, (), cell, headroom), site.scale.box(key), is_own)),
        )
        for key, floors in site.floors.items()
    }


def _is_on_baked_slope(obstacle: Obstacle, site: Site) -> bool:
    cell, _, headroom = site.scale
    low, high = obstacle.z - headroom, obstacle.z + obstacle.height + headroom / 2
    spans = [
        floor.shape.heights_between(common(site.scale.box(key), bounds_of(obstacle).widened(2 * cell)), low, high)
        for key, floors in site.floors.items()
        for floor in floors
        if isinstance(floor.shape, Terrain)
    ]
    return bool(spans) and min(least for least, _ in spans) < max(most for _, most in spans)


def _area_decks(area: Area, site: Site) -> dict[Key, bytes]:
    """An area that was given no z, and finds no floor about 0, is on the baked floor nearest that."""
    drape, within = _drape(area, site, 0.0), site.scale.headroom / 2
    if not drape.start_at(area.z, within) and area.z == 0 and site.is_baked and (z := drape.nearest_to(0)) < FAR:
        drape.start_at(z, within)
    return _spread(drape, site, -FAR, FAR)


def _obstacle_decks(obstacle: Obstacle, solid: Solid, site: Site) -> dict[Key, bytes]:
    drape = _drape(obstacle, site, RIM_CELLS * site.scale.cell)
    if not drape.start_at(obstacle.z, site.scale.headroom / 2):
        drape.start_at(obstacle.z, obstacle.z - solid.low)
    return _spread(drape, site, solid.low, solid.highest)


def _drape(part: Area | Obstacle, site: Site, margin: float) -> Drape:
    return Drape(Snapshot(list(map(site.chunk_at, site.floors)), *site.scale), packed(part.outline), margin)


def _spread(drape: Drape, site: Site, low: float, high: float) -> dict[Key, bytes]:
    drape.spread(BANK_SLOPE * site.scale.cell if site.is_baked else 0.0)
    return {key: drape.levels_in(number, low, high) for number, key in enumerate(site.floors)}
