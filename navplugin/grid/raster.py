"""Builds one chunk: floors become surfaces, and walls give them clearance."""

from typing import Annotated, Final

from navplugin.grid.squares import Squares, clear_squares, limit_squares, take_squares
from navplugin.grid.surfaces import (
    BLOCK,
    BLOCKS,
    CHUNK_AREA,
    CLEARANCE_CELLS,
    COVERED,
    Chunk,
    Lattice,
    Wall,
    Window,
    centre_of,
    window_of,
)
from navplugin.layout.sampling import FloorSampler
from navplugin.native.dialect import (
    NULL,
    Array,
    Byte,
    List,
    Readable,
    Ref,
    Single,
    allocate,
    append,
    blank,
    contents,
    fabs,
    free,
    kernel,
    nogil,
    ref,
    resize,
    sizeof,
    sqrt,
    struct,
)
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Segment,
    Vec,
    box_around,
    boxes_meet,
    dot,
    offset_from,
    round_down,
    turned,
    widened,
)
from navplugin.native.sizes import CHUNK, SEAM_CELLS

HEIGHT_SLACK: Final = 1e-4  # of the headroom: decks exactly that far apart stay apart, whatever the rounding


@struct
class Frame:
    """Takes the layout's space to that of a tile map or a baked floor. Python packs these as five doubles."""

    turn: Vec  # its cosine and sine, divided by the size of a tile or a cell
    shift: Vec
    level: float  # the layout's z for that floor's 0


class BuiltChunk:
    """Owns a chunk. It never changes, so any thread may read it."""

    data: Chunk
    across: Readable[int]
    up: Readable[int]

    def __dealloc__(self) -> None:
        free(self.data.height)
        free(self.data.clearance)
        free(self.data.cost)
        free(self.data.walls)


@kernel
def box_of(line: Ref[Segment], margin: float) -> Box:
    """Return the box round a segment, widened by a margin."""
    return box_around(Point(line.ax, line.ay, 0.0), Point(line.bx, line.by, 0.0), margin)


class ChunkRaster:
    """Call the `add_` methods and `cut_well`, then `settle`, then `cover` and `price`, then `finish`."""

    built: BuiltChunk
    lattice: Lattice
    left: int  # the first column
    bottom: int
    heights: List[float]  # layer by layer, in the order painted
    inside: Annotated[Array[Byte], CHUNK_AREA]
    squares: Squares

    def __init__(self, across: int, up: int, cell: float, origin: float, headroom: float) -> None:
        self.built = BuiltChunk()
        self.built.across, self.built.up = across, up
        self.lattice = Lattice(cell, 1 / cell, origin, headroom)
        self.left, self.bottom = across * CHUNK, up * CHUNK

    def __dealloc__(self) -> None:
        free(self.heights.items)

    def add_floor(self, outline: bytes, level: float, slope_x: float, slope_y: float) -> None:
        """Paint a polygon whose height is `level` at its first corner."""
        first = contents(Vec, outline)[0]
        self.mark_inside(contents(Vec, outline), len(outline) // sizeof(Vec))
        for index in range(CHUNK_AREA):
            if self.inside[index]:
                at = self.centre(index)
                self.add_surface(index, level + (at.x - first.x) * slope_x + (at.y - first.y) * slope_y)

    def add_tiles(self, walkable: bytes, columns: int, frame: bytes) -> None:
        """Paint the open tiles of a map."""
        tiles, own = contents(Byte, walkable), contents(Frame, frame)[0]
        rows: int = len(walkable) // columns
        if own.turn.y == 0 and self.heights.size == 0:
            self.add_upright_tiles(tiles, columns, rows, own)
            return
        for index in range(CHUNK_AREA):
            at = self.centre_in(own, index)
            # A column on the edge between two tiles is floor if either tile is.
            left, right = round_down(at.x - 1e-6), round_down(at.x + 1e-6)
            bottom, top = round_down(at.y - 1e-6), round_down(at.y + 1e-6)
            found = False
            for row in range(max(bottom, 0), min(top + 1, rows)):
                for column in range(max(left, 0), min(right + 1, columns)):
                    found = found or tiles[row * columns + column] != 0
            if found:
                self.add_surface(index, own.level)

    def add_baked(self, sampler: FloorSampler, frame: bytes) -> None:
        """Paint a baked floor."""
        own = contents(Frame, frame)[0]
        for index in range(CHUNK_AREA):
            at = self.centre_in(own, index)
            sampler.sample(at.x, at.y)
            for layer in range(sampler.levels.size):
                self.add_surface(index, own.level + sampler.levels.items[layer])

    def cut_well(self, outline: bytes, level: float, slope_x: float, slope_y: float) -> None:
        """Remove whatever has been painted less than a headroom above a polygon, which is given as to `add_floor`."""
        first = contents(Vec, outline)[0]
        self.mark_inside(contents(Vec, outline), len(outline) // sizeof(Vec))
        for index in range(self.heights.size):
            if self.inside[index % CHUNK_AREA]:
                at = self.centre(index % CHUNK_AREA)
                above = self.heights.items[index] - (level + (at.x - first.x) * slope_x + (at.y - first.y) * slope_y)
                if 0 < above < self.lattice.headroom * (1 - HEIGHT_SLACK):
                    self.heights.items[index] = FAR

    def settle(self) -> None:
        """Stack each column's surfaces, without those that have too little headroom."""
        chunk, painted = ref(self.built.data), self.heights.size // CHUNK_AREA
        chunk.height = allocate(float, self.heights.size)
        chunk.clearance = allocate(Single, self.heights.size)
        height, clearance, most = chunk.height, chunk.clearance, CLEARANCE_CELLS * self.lattice.cell
        for index in range(self.heights.size):
            height[index], clearance[index] = FAR, most
        chunk.lowest, chunk.highest = FAR, -FAR
        if painted == 1:
            lowest, highest = FAR, -FAR
            for index in range(CHUNK_AREA):
                level = height[index] = self.heights.items[index]
                if level < FAR / 2 and not lowest <= level <= highest:
                    lowest, highest = min(lowest, level), max(highest, level)
            chunk.lowest, chunk.highest, chunk.layers = lowest, highest, 1 if lowest <= highest else 0
            return
        for index in range(CHUNK_AREA):
            layer, level = 0, self.lowest_above(index, -FAR)
            for _ in range(painted):
                above = self.lowest_above(index, level)
                if level < FAR / 2 and above - level >= self.lattice.headroom * (1 - HEIGHT_SLACK):
                    chunk.height[layer * CHUNK_AREA + index] = level
                    chunk.lowest, chunk.highest = min(chunk.lowest, level), max(chunk.highest, level)
                    layer += 1
                level = above
            chunk.layers = max(chunk.layers, layer)

    def cover(self, outline: bytes, low: float, high: float, deck: bytes) -> None:
        """Put an obstacle on the surfaces between two heights, and on those of a `Drape`'s levels, if any."""
        chunk = ref(self.built.data)
        self.mark_inside(contents(Vec, outline), len(outline) // sizeof(Vec))
        levels: Array[float] = contents(float, deck) if deck else NULL
        for index in range(chunk.layers * CHUNK_AREA):
            if self.inside[index % CHUNK_AREA] and self.is_among(index, low, high, levels):
                chunk.clearance[index] = COVERED

    def price(self, outline: bytes, low: float, high: float, deck: bytes, cost: float) -> None:
        """Set the cost of some surfaces, which are given as to `cover`."""
        chunk = ref(self.built.data)
        self.mark_inside(contents(Vec, outline), len(outline) // sizeof(Vec))
        if not chunk.cost:
            chunk.cost = allocate(Single, chunk.layers * CHUNK_AREA)
            for index in range(chunk.layers * CHUNK_AREA):
                chunk.cost[index] = 1.0
        levels: Array[float] = contents(float, deck) if deck else NULL
        for index in range(chunk.layers * CHUNK_AREA):
            if self.inside[index % CHUNK_AREA] and self.is_among(index, low, high, levels):
                chunk.cost[index] = max(chunk.cost[index], cost)

    def finish(self, walls: bytes) -> BuiltChunk:
        """Take every wall within the clearance's reach, and return the chunk."""
        items = contents(Wall, walls)
        count: int = len(walls) // sizeof(Wall)
        with nogil:
            chunk, near = ref(self.built.data), blank(List[Wall])
            chunk.is_square, chunk.near_doors = chunk.lowest == chunk.highest, Window(CHUNK, CHUNK, -1, -1)
            first, last = self.centre(0), self.centre(CHUNK_AREA - 1)
            reach = widened(Box(first.x, first.y, last.x, last.y), (CLEARANCE_CELLS + 1) * self.lattice.cell)
            clear_squares(ref(self.squares), first, self.lattice.cell)
            for index in range(count):
                if boxes_meet(reach, box_of(ref(items[index].line), 0.0)):
                    self.limit_clearance(ref(items[index]))
                    append(Wall, ref(near), items[index])
            take_squares(ref(self.squares), chunk)
            self.file_walls(near.items, near.size)
            free(near.items)
            chunk.sloped = chunk.lowest < chunk.highest and self.has_slope()
        return self.built

    @kernel
    def is_among(self, index: int, low: float, high: float, levels: Array[float]) -> bool:
        """Say whether a surface is between two heights, or at the height that is given for its column."""
        level = self.built.data.height[index]
        return low < level < high or (levels != NULL and level < FAR / 2 and level == levels[index % CHUNK_AREA])

    @kernel
    def centre(self, index: int) -> Vec:
        """Return the centre of one of the chunk's columns."""
        lattice = ref(self.lattice)
        return Vec(centre_of(lattice, self.left + index % CHUNK), centre_of(lattice, self.bottom + index // CHUNK))

    @kernel
    def centre_in(self, frame: Frame, index: int) -> Vec:
        """Return the centre of one of the chunk's columns, in a floor's own space."""
        at = turned(self.centre(index), frame.turn)
        return Vec(at.x + frame.shift.x, at.y + frame.shift.y)

    @kernel
    def add_upright_tiles(self, tiles: Array[Byte], columns: int, rows: int, frame: Frame) -> None:
        """Paint a map that is not turned as the first layer. All columns of a row then lie on the same tile rows."""
        spans: Array[Window] = allocate(Window, CHUNK)
        for index in range(CHUNK):
            at = self.centre_in(frame, index * (CHUNK + 1))
            spans[index] = Window(
                max(round_down(at.x - 1e-6), 0),
                max(round_down(at.y - 1e-6), 0),
                min(round_down(at.x + 1e-6), columns - 1),
                min(round_down(at.y + 1e-6), rows - 1),
            )
        resize(float, ref(self.heights), CHUNK_AREA)
        for row in range(CHUNK):
            low, high = spans[row].bottom * columns, spans[row].top * columns
            for column in range(CHUNK):
                left, right = spans[column].left, spans[column].right
                found = (
                    spans[row].bottom <= spans[row].top
                    and left <= right
                    and tiles[low + left] | tiles[low + right] | tiles[high + left] | tiles[high + right] != 0
                )
                self.heights.items[row * CHUNK + column] = frame.level if found else FAR
        free(spans)

    @kernel
    def add_surface(self, index: int, level: float) -> None:
        """Put a surface in the column's first free layer."""
        while index < self.heights.size and self.heights.items[index] < FAR / 2:
            index += CHUNK_AREA
        if index >= self.heights.size:
            resize(float, ref(self.heights), self.heights.size + CHUNK_AREA)
            for fresh in range(self.heights.size - CHUNK_AREA, self.heights.size):
                self.heights.items[fresh] = FAR
        self.heights.items[index] = level

    @kernel
    def lowest_above(self, index: int, level: float) -> float:
        """Return the column's lowest painted height above a level, or FAR."""
        lowest = FAR
        while index < self.heights.size:
            if level < self.heights.items[index] < lowest:
                lowest = self.heights.items[index]
            index += CHUNK_AREA
        return lowest

    @kernel
    def columns_in(self, box: Box) -> Window:
        """Return the columns of this chunk that a box touches, counted from its corner."""
        window = window_of(ref(self.lattice), box, 0)
        return Window(
            max(window.left - self.left, 0),
            max(window.bottom - self.bottom, 0),
            min(window.right - self.left, CHUNK - 1),
            min(window.top - self.bottom, CHUNK - 1),
        )

    @kernel
    def mark_inside(self, corners: Array[Vec], count: int) -> None:
        """Mark the columns whose centres are in a polygon, or on its edge."""
        self.mark_within(corners, count, 0.0)

    @kernel
    def mark_within(self, corners: Array[Vec], count: int, margin: float) -> None:
        """Mark those, and the columns within a margin of it."""
        seam = margin + 2 * SEAM_CELLS * self.lattice.cell
        for index in range(CHUNK_AREA):
            self.inside[index] = 0
        for corner in range(count):
            a, b = corners[corner], corners[(corner + 1) % count]
            for row in range(CHUNK):
                y = self.centre(row * CHUNK).y
                if (a.y > y) != (b.y > y):
                    crossing = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)
                    for index in range(row * CHUNK, (row + 1) * CHUNK):
                        self.inside[index] ^= self.centre(index).x < crossing
        for corner in range(count):
            a, b = corners[corner], corners[(corner + 1) % count]
            edge = Segment(a.x, a.y, b.x, b.y)
            window = self.columns_in(box_of(ref(edge), seam))
            for row in range(window.bottom, window.top + 1):
                for index in range(row * CHUNK + window.left, row * CHUNK + window.right + 1):
                    offset = offset_from(ref(edge), self.centre(index).x, self.centre(index).y)
                    self.inside[index] |= dot(offset, offset) <= seam * seam

    @kernel
    def limit_clearance(self, wall: Ref[Wall]) -> None:
        """Lower the clearance of the surfaces near a wall."""
        chunk = ref(self.built.data)
        window = self.columns_in(box_of(ref(wall.line), CLEARANCE_CELLS * self.lattice.cell))
        if window.left > window.right or window.bottom > window.top:
            return
        if wall.kind >= 0:
            known_doors = chunk.near_doors
            chunk.has_doors, chunk.near_doors = (
                True,
                Window(
                    min(known_doors.left, window.left),
                    min(known_doors.bottom, window.bottom),
                    max(known_doors.right, window.right),
                    max(known_doors.top, window.top),
                ),
            )
        if chunk.lowest == chunk.highest and not wall.low < chunk.lowest < wall.high:
            return
        if chunk.lowest == chunk.highest and (wall.line.ax == wall.line.bx or wall.line.ay == wall.line.by):
            if not limit_squares(ref(self.squares), box_of(ref(wall.line), 0.0), window):
                chunk.is_square = False
            return
        chunk.is_square = False
        for layer in range(chunk.layers):
            for row in range(window.bottom, window.top + 1):
                y = centre_of(ref(self.lattice), self.bottom + row)
                for column in range(window.left, window.right + 1):
                    index = layer * CHUNK_AREA + row * CHUNK + column
                    known = chunk.clearance[index]
                    if known > 0 and wall.low < chunk.height[index] < wall.high:
                        offset = offset_from(ref(wall.line), centre_of(ref(self.lattice), self.left + column), y)
                        if dot(offset, offset) < known * known:
                            chunk.clearance[index] = sqrt(dot(offset, offset))

    @kernel
    def file_walls(self, walls: Array[Wall], count: int) -> None:
        """List, block by block, the walls that touch it."""
        chunk, filed, cell = ref(self.built.data), blank(List[Wall]), self.lattice.cell
        for block in range(BLOCKS * BLOCKS):
            chunk.block_start[block] = filed.size
            first = self.centre((block // BLOCKS * CHUNK + block % BLOCKS) * BLOCK)
            middle = Point(first.x + (BLOCK - 1) * cell / 2, first.y + (BLOCK - 1) * cell / 2, 0.0)
            box = box_around(middle, middle, (BLOCK / 2.0 + SEAM_CELLS) * cell)
            for index in range(count):
                if boxes_meet(box, box_of(ref(walls[index].line), 0.0)):
                    offset = offset_from(ref(walls[index].line), middle.x, middle.y)
                    if dot(offset, offset) <= 0.51 * (BLOCK * cell) * (BLOCK * cell):  # within the block's corners
                        append(Wall, ref(filed), walls[index])
        chunk.block_start[BLOCKS * BLOCKS] = filed.size
        chunk.walls = filed.items

    @kernel
    def has_slope(self) -> bool:
        """Say whether the chunk has two heights on one deck."""
        chunk, known = ref(self.built.data), FAR
        for index in range(chunk.layers * CHUNK_AREA):
            level = chunk.height[index]
            if level < FAR / 2:
                if level != known and fabs(level - known) < self.lattice.headroom:
                    return True
                known = level
        return False
