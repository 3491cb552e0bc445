"""Makes the grid as one build of agent, with its own costs, meets it. Chunks that it meets as they are, it shares."""

from navplugin.grid.building import LazyChunk, OwnedChunk
from navplugin.grid.columns import chunk_centres
from navplugin.grid.districts import District, chunks_in_district
from navplugin.grid.limits import Build, may_bar
from navplugin.grid.shapes import BAKED_SHAPE, MARGIN_CELLS, OBSTACLE_SHAPE, OwnedShape, Shape
from navplugin.grid.traits import Traits
from navplugin.grid.view import Snapshot
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, widened
from navplugin.native.sizes import HEADROOM_SHARE


@kernel
def hangs_between(ground: Ref[LazyChunk], obstacle: Ref[Shape], height: float) -> bool:
    """Say whether an obstacle may block some floor to agents of a height but not of the headroom, or the reverse."""
    own = obstacle.z - height * HEADROOM_SHARE
    for index in range(ground.shape_count if own != obstacle.solid.low else 0):
        floor = ground.shapes[index]
        heights = ground.traits.heights if floor.kind == BAKED_SHAPE else floor.heights
        if heights.low <= max(own, obstacle.solid.low) and heights.high > min(own, obstacle.solid.low):
            return True
    return False


@kernel
def may_differ(build: Ref[Build], traits: Ref[Traits], headroom: float) -> bool:
    """Say whether a build may meet any of some chunks otherwise than as they are."""
    if traits.has_costs or build.height > traits.ceiling or (traits.is_uneven and build.grade < FAR):
        return True
    has_decks = traits.heights.high - traits.heights.low > headroom / 2
    return (has_decks and build.height > headroom) or (traits.has_overhangs and build.height != headroom)


class FilteredGrid:
    """Keeps a snapshot for one build, and brings it up to date by looking only at the districts that have changed."""

    build: Build
    source: Snapshot  # that it was made from
    snapshot: Snapshot
    own: set[tuple[int, int]]  # where its chunks are not the source's

    def __init__(self, source: Snapshot, height: float, grade: float, heeds_areas: bool, is_ray: bool) -> None:
        lattice, self.own = source.data.lattice, set()
        self.build = Build(height, min(grade, FAR), heeds_areas, is_ray)
        self.source = self.snapshot = Snapshot(lattice.cell, lattice.origin, lattice.headroom)

    def update(self, source: Snapshot, costs: dict[int, float]) -> Snapshot:
        """Return what becomes of a snapshot. `costs` are by part, and may change only as those parts come and go."""
        chunk: OwnedChunk
        if source is self.source:
            return self.snapshot
        changed: list[OwnedChunk] = []
        dropped: list[OwnedChunk] = []
        was_shared = not self.own
        for key in self.districts_to_redo(source):
            before, after = chunks_in_district(self.source.districts, key), chunks_in_district(source.districts, key)
            for slot in range(len(after)):
                if after[slot] is before[slot]:
                    continue
                chunk = after[slot] if after[slot] else before[slot]
                made = self.filtered(chunk, costs) if after[slot] else chunk
                (self.own.discard if made is chunk else self.own.add)((chunk.across, chunk.up))
                if not (was_shared and made is chunk):
                    (changed if after[slot] else dropped).append(made)
        if self.own:
            self.snapshot = source.replacing(changed) if was_shared else self.snapshot.replacing(changed, dropped)
        else:
            self.snapshot = source
        self.source = source
        return self.snapshot

    def districts_to_redo(self, source: Snapshot) -> list[int]:
        """Return the districts that have changed. While it has no chunks of its own, only those that may differ."""
        district: District
        known, keys = self.source.districts, []
        for key, district in source.districts.items():
            if district is not known.get(key) and (
                self.own or may_differ(ref(self.build), ref(district.traits), source.data.lattice.headroom)
            ):
                keys.append(key)
        return keys + [key for key in known if key not in source.districts] if self.own else keys

    def filtered(self, chunk: OwnedChunk, costs: dict[int, float]) -> OwnedChunk:
        """Return a chunk as the build meets it, which may be that itself."""
        shape: OwnedShape
        bare: OwnedChunk = chunk.bare()
        ground, build, shapes = ref(bare.data), ref(self.build), []
        box = widened(chunk_centres(ref(ground.lattice), ground.across, ground.up), MARGIN_CELLS * ground.lattice.cell)
        is_limited: bool = may_bar(ground.shapes, ground.shape_count, box, ground.lattice.headroom, build)
        for shape in chunk.shapes if chunk is not bare else ():
            if shape.data.part in costs:
                shape = shape.costing(costs[shape.data.part])
            elif (
                shape.data.kind == OBSTACLE_SHAPE
                and not build.is_ray
                and hangs_between(ground, ref(shape.data), build.height)
            ):
                shape = shape.met_by(build.height)
            is_limited = is_limited or (shape.data.is_forbidden and build.heeds_areas)
            shapes.append(shape)
        if not is_limited and (chunk is bare or shapes == chunk.shapes):
            return chunk
        made: OwnedChunk = bare.overlaid(shapes)
        made.data.is_limited, made.data.build = is_limited, self.build
        return made
