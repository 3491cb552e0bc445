"""Bakes a rectangle of patches: triangles go in, and each patch's tables come out."""

from typing import Final

from navplugin.baking.barriers import Barrier, bury_behind
from navplugin.baking.contours import Edge, Tracer, in_quanta, is_in_core, trace_edges
from navplugin.baking.ledges import Leap, find_leaps
from navplugin.baking.occluders import fill_sight_field, find_occluders
from navplugin.baking.overhead import find_ceilings
from navplugin.baking.shells import Shell, bury_under
from navplugin.baking.spans import Facet, Field, Rules, add_facet, lowest_span, open_field
from navplugin.baking.walkable import CRACK_VOXELS, bridge_cracks, find_walkable_spans, is_walkable
from navplugin.grid.surfaces import Window
from navplugin.layout.baked_occluders import Occluder, Occluders
from navplugin.layout.baked_tables import PATCH, Anchor, BakedTables, BakedWall, Ceiling, FloorTables
from navplugin.layout.sampling import MAX_LAYERS
from navplugin.native.dialect import (
    NULL,
    List,
    Readable,
    Ref,
    append,
    blank,
    contents,
    items_of,
    kernel,
    nogil,
    ref,
    release,
    resize,
    sizeof,
    struct,
)
from navplugin.native.sizes import VOXELS

PATCH_VOXELS: Final[Readable[int]] = PATCH * VOXELS
HALO_VOXELS: Final[Readable[int]] = CRACK_VOXELS + VOXELS + 5  # beyond a bevel's reach: cracks, ladders and corners


@struct
class Seam:
    """A way out of a patch. The patch beyond has one with the opposite side, and the same `along` and `z`."""

    side: int
    along: int  # in voxels
    z: int  # in quanta
    island: int


class BlockBaker:
    """Call `fill`, and then `cut` for each patch."""

    field: Field
    sight: Field
    tracer: Tracer
    bevel_reach: int
    members: List[int]  # the walkable spans of the island in hand
    edges: List[Edge]
    anchors: List[Anchor]
    seams: List[Seam]
    overs: List[int]  # by anchor: its span's `over`, in quanta
    ceilings: List[Ceiling]
    leaps: List[Leap]
    islands: int
    covered: List[int]  # by cell of the patch: whether anything is over its floor

    def __init__(self, left: int, bottom: int, right: int, top: int, rules: bytes, bevel_reach: int, halo: int) -> None:
        field = ref(self.field)
        field.rules, self.bevel_reach = contents(Rules, rules)[0], bevel_reach
        field.left, field.bottom = left * PATCH_VOXELS - halo, bottom * PATCH_VOXELS - halo
        field.width = (right + 1 - left) * PATCH_VOXELS + 2 * halo
        field.depth = (top + 1 - bottom) * PATCH_VOXELS + 2 * halo
        self.tracer.field = field
        self.sight.rules, self.sight.left, self.sight.bottom = field.rules, left * PATCH, bottom * PATCH
        self.sight.width, self.sight.depth = (right + 1 - left) * PATCH, (top + 1 - bottom) * PATCH

    def fill(self, facets: bytes, shells: bytes, barriers: bytes, walked: FloorTables | None) -> bool:
        """Find the walkable spans that some Facets make, and say whether there are lids, which `walked` bears on."""
        tables: Ref[BakedTables] = NULL
        if walked is not None:
            known_floor: FloorTables = walked
            tables = ref(known_floor.data)
        field, triangles, known = ref(self.field), contents(Facet, facets), contents(Shell, shells)
        count: int = len(facets) // sizeof(Facet)
        limits = contents(Barrier, barriers)
        limit_count: int = len(barriers) // sizeof(Barrier)
        with nogil:
            fill_sight_field(ref(self.sight), triangles, count)
            open_field(field)
            for index in range(count):
                add_facet(field, ref(triangles[index]))
            bridge_cracks(field)
            for index in range(count):
                bury_under(field, ref(triangles[index]), known)
            for index in range(limit_count):
                bury_behind(field, ref(limits[index]))
            find_walkable_spans(field, self.bevel_reach, tables)
        return field.has_lids

    def cut(self, across: int, up: int) -> tuple[bytes, bytes, bytes, bytes, bytes, bytes, bytes] | None:
        """Return the tables of a `Patch`, or None if it has too many layers."""
        left, bottom = across * PATCH_VOXELS - self.field.left, up * PATCH_VOXELS - self.field.bottom
        self.tracer.core = Window(left, bottom, left + PATCH_VOXELS - 1, bottom + PATCH_VOXELS - 1)
        self.anchors.size, self.seams.size, self.edges.size, self.tracer.walls.size, self.islands = 0, 0, 0, 0, 0
        self.overs.size, self.covered.size = 0, 0
        resize(int, ref(self.covered), PATCH * PATCH)
        with nogil:
            self.find_islands()
            trace_edges(ref(self.tracer), ref(self.edges))
            find_ceilings(ref(self.field), self.tracer.core, ref(self.covered), ref(self.ceilings))
            find_leaps(ref(self.tracer), ref(self.leaps))
        if self.field.is_overfull:
            return None
        anchors, seams = bytes(self.anchors.size * sizeof(Anchor)), bytes(self.seams.size * sizeof(Seam))
        walls = bytes(self.tracer.walls.size * sizeof(BakedWall))
        for index in range(self.anchors.size):
            contents(Anchor, anchors)[index] = self.anchors.items[index]
        for index in range(self.tracer.walls.size):
            contents(BakedWall, walls)[index] = self.tracer.walls.items[index]
        for index in range(self.seams.size):
            contents(Seam, seams)[index] = self.seams.items[index]
        ceilings, leaps = bytes(self.ceilings.size * sizeof(Ceiling)), bytes(self.leaps.size * sizeof(Leap))
        for index in range(self.ceilings.size):
            contents(Ceiling, ceilings)[index] = self.ceilings.items[index]
        for index in range(self.leaps.size):
            contents(Leap, leaps)[index] = self.leaps.items[index]
        return anchors, walls, seams, bytes([1] * self.islands), ceilings, leaps, self.occluders_of(across, up)

    def occluders_of(self, across: int, up: int) -> bytes:
        """Return the last patch's table of occluders."""
        found = blank(Occluders)
        find_occluders(ref(self.sight), ref(self.field), across, up, ref(self.anchors), ref(found))
        rows = bytes(found.runs.size * sizeof(Occluder))
        for index in range(found.runs.size):
            contents(Occluder, rows)[index] = found.runs.items[index]
        release(Occluders, ref(found))
        return rows

    def heights_over_floor(self) -> list[int]:
        """Return how many quanta each anchor of the last patch is above floor that it is the lid of, or 0."""
        return [self.overs.items[index] for index in range(self.overs.size)]

    @kernel
    def find_islands(self) -> None:
        """Number the patch's islands, and list their edges, seams and anchors."""
        field, core = ref(self.field), self.tracer.core
        for y in range(core.bottom, core.top + 1):
            for x in range(core.left, core.right + 1):
                number, layers = lowest_span(field, x, y), 0
                while number:
                    here = ref(field.spans.items[number])
                    if is_walkable(here) and here.island == 0:
                        self.flood(number)
                    if here.above and here.island > 0:
                        self.covered.items[(y - core.bottom) // VOXELS * PATCH + (x - core.left) // VOXELS] = 1
                    if here.island > 0 and self.is_anchor(number):
                        column = (y - core.bottom) // VOXELS * PATCH + (x - core.left) // VOXELS
                        append(Anchor, ref(self.anchors), Anchor(column, in_quanta(field, here.high), here.island - 1))
                        append(int, ref(self.overs), in_quanta(field, here.over))
                        layers += 1
                    number = here.above
                field.is_overfull = field.is_overfull or layers > MAX_LAYERS

    @kernel
    def flood(self, first: int) -> None:
        """Make an island of a walkable span and all that it leads to, unless that is too small to hold any floor."""
        spans, members = self.field.spans.items, ref(self.members)
        edges_before, matters, done = self.edges.size, False, 0
        self.islands += 1
        spans[first].island, members.size = self.islands, 0
        append(int, members, first)
        while done < members.size:
            number = members.items[done]
            done += 1
            matters = matters or self.is_anchor(number)
            for side in range(4):
                other = spans[number].links[side]
                if not other:
                    append(Edge, ref(self.edges), Edge(number, side))
                elif not is_in_core(ref(self.tracer), other):
                    matters = True
                    self.add_seam(number, side)
                elif spans[other].island == 0:
                    spans[other].island = self.islands
                    append(int, members, other)
        if not matters:
            self.islands, self.edges.size = self.islands - 1, edges_before
            for member in items_of(members):
                spans[member].island = -1

    @kernel
    def add_seam(self, number: int, side: int) -> None:
        """List a link out of the patch, unless the one beside it joins the same two islands."""
        spans, core = self.field.spans.items, self.tracer.core
        here, there = ref(spans[number]), ref(spans[spans[number].links[side]])
        along, back = here.x - core.left if side & 1 else here.y - core.bottom, 2 if side & 1 else 3
        if along == 0 or not there.links[back] or spans[here.links[back]].links[side] != there.links[back]:
            z = in_quanta(ref(self.field), min(here.high, there.high))
            append(Seam, ref(self.seams), Seam(side, along, z, self.islands - 1))

    @kernel
    def is_anchor(self, number: int) -> bool:
        """Say whether a span is a column's centre with floor all round it, so that no wall can cut it off."""
        spans, core = self.field.spans.items, self.tracer.core
        here = ref(spans[number])
        if (here.x - core.left) % VOXELS != VOXELS // 2 or (here.y - core.bottom) % VOXELS != VOXELS // 2:
            return False
        for side in range(4):
            corner = spans[here.links[side]].links[(side + 1) & 3]
            if not corner or corner != spans[here.links[(side + 1) & 3]].links[side]:
                return False
        return True
