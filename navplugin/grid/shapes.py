"""The parts of a layout as the grid takes them. A shape never changes: an edit makes new ones.

A tile map and a baked floor keep their cells in their own space, and their shapes carry a pose. So moving one costs
the same whatever it holds.
"""

from typing import Annotated, Any, Final

from navplugin.grid.columns import CHUNK_AREA, CLEARANCE_CELLS, chunk_key
from navplugin.layout.baked_tables import BakedTables, FloorTables, Heights
from navplugin.layout.plane import rotation_by
from navplugin.layout.polygon import Polygon
from navplugin.native.dialect import NULL, Array, Byte, Readable, Ref, contents, direct, kernel, ref, sizeof, struct
from navplugin.native.geometry import FAR, Box, Point, Segment, Vec, box_around, box_of_both, boxes_meet, turned
from navplugin.native.sizes import HEADROOM_SHARE

ROOM_SHAPE: Final[Readable[int]] = 0  # a shape's kind. The first four are floors
CORRIDOR_SHAPE: Final[Readable[int]] = 1
TILES_SHAPE: Final[Readable[int]] = 2
BAKED_SHAPE: Final[Readable[int]] = 3
DOOR_SHAPE: Final[Readable[int]] = 4
OBSTACLE_SHAPE: Final = 5
AREA_SHAPE: Final[Readable[int]] = 6

FLUSH_HEADROOMS: Final = 1 / 1024  # a top that comes out of the floor by less is flush with it, as baked heights go
MARGIN_CELLS: Final = CLEARANCE_CELLS + 1  # a chunk works out the walls up to this far from its columns


@struct
class Pose:
    """Takes the space of a tile map or a baked floor, in its own tiles or cells, to the layout's."""

    unit: float
    depth: float  # the unit along its y, which differs for oblong tiles
    turn: Vec  # its cosine and sine
    shift: Vec


@struct
class TileTable:
    """Which tiles are open, row by row."""

    walkable: Array[Byte]
    columns: int
    rows: int


@struct
class Solid:
    """An obstacle, by the heights of the floors that it blocks."""

    low: float  # any floor between this
    high: float  # and this is blocked,
    highest: float  # and its own deck up to this
    top: float  # for sight and noise


@struct
class DeckChunk:
    """The height, in each column of a chunk, of the deck that an area or an obstacle lies on; or FAR."""

    across: int
    up: int
    levels: Annotated[Array[float], CHUNK_AREA]


@struct
class Shape:
    """A plane piece of floor, a whole map, a door, an obstacle or an area."""

    kind: int
    part: int  # the same for all pieces of one part
    corners: Array[Vec]  # of a map's bounds, and the two ends of a door
    corner_count: int
    box: Box
    z: float  # at the first corner
    heights: Heights  # of a floor; of an obstacle, from its base to its top

    slope: Vec
    is_ramp: bool  # its corridor climbs somewhere
    is_cabin: bool  # of a lift
    opens_first: bool  # its corridor ends at the side from corner 0 to corner 1
    opens_last: bool  # and at that from 3 to 2

    pose: Pose
    tiles: TileTable
    baked: Ref[BakedTables]
    wall_count: float  # of a map

    door: int  # its number
    wanted_z: float  # a door stands on the floor nearest this,
    z_reach: float  # if that is no further than this

    ceiling: float  # the clear height of a room, a corridor or a door; 0 for any
    solid: Solid
    cost: float
    is_forbidden: bool  # its cost is infinite, and is kept as 1
    deck: Array[DeckChunk]  # in the order of their keys; none where the floor is level
    deck_count: int


@struct
class Shares:
    """A stretch of a line. It is empty if `first` is not below `last`."""

    first: float
    last: float


@kernel
def side_of_shape(shape: Ref[Shape], corner: int) -> Segment:
    """Return the side that starts at a corner."""
    a, b = shape.corners[corner], shape.corners[corner + 1 if corner + 1 < shape.corner_count else 0]
    return Segment(a.x, a.y, b.x, b.y)


@kernel
def shape_holds(shape: Ref[Shape], at: Vec) -> bool:
    """Say whether a point is inside a shape's outline."""
    inside, a = False, shape.corners[shape.corner_count - 1]
    for corner in range(shape.corner_count):
        b = shape.corners[corner]
        if (a.y > at.y) != (b.y > at.y) and at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x):
            inside = not inside
        a = b
    return inside


@kernel
def plane_height(shape: Ref[Shape], at: Vec) -> float:
    """Return the height of a floor's plane at a point, which may be off the floor."""
    return shape.z + (at.x - shape.corners[0].x) * shape.slope.x + (at.y - shape.corners[0].y) * shape.slope.y


@kernel
def ceiling_of(shape: Ref[Shape]) -> float:
    """Return a height up to which no agent is too tall for a shape."""
    if shape.kind == BAKED_SHAPE:
        return shape.baked.min_height
    return shape.ceiling if shape.ceiling > 0 else FAR


@kernel
def shares_between(shares: Shares, start: float, end: float, low: float, high: float) -> Shares:
    """Narrow a stretch of a line to where one of its coordinates is within a range."""
    if start == end:
        return shares if low <= start <= high else Shares(1.0, 0.0)
    enters, leaves = (low - start) / (end - start), (high - start) / (end - start)
    return Shares(max(shares.first, min(enters, leaves)), min(shares.last, max(enters, leaves)))


@kernel
def shares_in_box(line: Segment, box: Box) -> Shares:
    """Return the stretch of a line that is within a box."""
    across = shares_between(Shares(0.0, 1.0), line.ax, line.bx, box.left, box.right)
    return shares_between(across, line.ay, line.by, box.bottom, box.top)


@kernel
def shape_meets(shape: Ref[Shape], box: Box) -> bool:
    """Say whether a shape itself, and not only its bounds, reaches into a box."""
    if not boxes_meet(shape.box, box):
        return False
    for corner in range(shape.corner_count):
        shares = shares_in_box(side_of_shape(shape, corner), box)
        if shares.first <= shares.last:
            return True
    return shape_holds(shape, Vec(box.left, box.bottom))


@kernel
def posed(pose: Ref[Pose], x: float, y: float) -> Vec:
    """Return where a point of a map is in the layout."""
    at = turned(Vec(x * pose.unit, y * pose.depth), pose.turn)
    return Vec(at.x + pose.shift.x, at.y + pose.shift.y)


@kernel
def unposed(pose: Ref[Pose], at: Vec) -> Vec:
    """Return where a point of the layout is in a map."""
    own = turned(Vec(at.x - pose.shift.x, at.y - pose.shift.y), Vec(pose.turn.x, -pose.turn.y))
    return Vec(own.x / pose.unit, own.y / pose.depth)


@kernel
def box_between(a: Vec, b: Vec) -> Box:
    """Return the box that holds two points."""
    return box_around(Point(a.x, a.y, 0.0), Point(b.x, b.y, 0.0), 0.0)


@kernel
def unposed_box(shape: Ref[Shape], box: Box) -> Box:
    """Return the bounds in a map of as much of a box as can be near it."""
    pose, near = ref(shape.pose), shape.box
    left, bottom = max(box.left, near.left - pose.unit), max(box.bottom, near.bottom - pose.unit)
    right, top = min(box.right, near.right + pose.unit), min(box.top, near.top + pose.unit)
    rising = box_between(unposed(pose, Vec(left, bottom)), unposed(pose, Vec(right, top)))
    return box_of_both(rising, box_between(unposed(pose, Vec(left, top)), unposed(pose, Vec(right, bottom))))


@kernel
def deck_levels(shape: Ref[Shape], across: int, up: int) -> Array[float]:
    """Return the levels of a shape's deck in a chunk, or NULL."""
    first, end = 0, shape.deck_count
    found: Array[float] = NULL
    while first < end and not found:
        middle = (first + end) // 2
        entry = ref(shape.deck[middle])
        if entry.across == across and entry.up == up:
            found = entry.levels
        elif chunk_key(entry.across, entry.up) < chunk_key(across, up):
            first = middle + 1
        else:
            end = middle
    return found


@kernel
def outline_shape(shape: Ref[Shape], corners: Array[Vec], count: int) -> None:
    """Give a shape, whose z and slope are set, its corners."""
    shape.corners, shape.corner_count = corners, count
    shape.box, shape.heights = box_between(corners[0], corners[0]), Heights(FAR, -FAR)
    for corner in range(count):
        level = plane_height(shape, corners[corner])
        shape.box = box_of_both(shape.box, box_between(corners[corner], corners[corner]))
        shape.heights = Heights(min(shape.heights.low, level), max(shape.heights.high, level))


def obstacle_top(z: float, height: float) -> float:
    """Return the `top` of an obstacle's walls."""
    return z + height * HEADROOM_SHARE


class OwnedShape:
    """Owns a shape. Whoever makes one calls any method for its kind, before anyone else sees it."""

    data: Shape
    outline: bytes
    source: object  # whatever else `data` points into

    def __init__(
        self,
        kind: int,
        part: int,
        outline: tuple[tuple[float, ...], ...],
        z: float,
        slope: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self.data.kind, self.data.part, self.data.z, self.data.slope = kind, part, z, Vec(*slope)
        self.outline = bytes(len(outline) * sizeof(Vec))
        corners = contents(Vec, self.outline)
        for index in range(len(outline)):
            corners[index] = Vec(outline[index][0], outline[index][1])
        outline_shape(ref(self.data), corners, len(outline))

    def as_corridor(self, is_ramp: bool, opens_first: bool, opens_last: bool) -> "OwnedShape":
        """Finish a piece of a corridor."""
        self.data.is_ramp, self.data.opens_first, self.data.opens_last = is_ramp, opens_first, opens_last
        return self

    def as_cabin(self) -> "OwnedShape":
        """Finish a lift's floor."""
        self.data.is_cabin = True
        return self

    def as_map(self, unit: float, depth: float, motion: Any) -> "OwnedShape":
        """Pose a map, whose outline is in its own tiles or cells. It is finished by `of_tiles` or `of_tables`."""
        shape = ref(self.data)
        shape.pose = Pose(unit, depth, rotation_by(motion[3]), Vec(motion[0], motion[1]))
        for index in range(shape.corner_count):
            shape.corners[index] = posed(ref(shape.pose), shape.corners[index].x, shape.corners[index].y)
        outline_shape(shape, shape.corners, shape.corner_count)
        return self

    def of_tiles(self, walkable: bytes, columns: int, edge_count: float) -> "OwnedShape":
        """Finish a tile map."""
        self.source, self.data.tiles = walkable, TileTable(contents(Byte, walkable), columns, len(walkable) // columns)
        self.data.wall_count = edge_count
        return self

    def of_tables(self, tables: FloorTables) -> "OwnedShape":
        """Finish a baked floor."""
        self.source, self.data.baked, self.data.wall_count = tables, ref(tables.data), tables.data.rims.size
        return self

    def as_door(self, number: int, z_reach: float) -> "OwnedShape":
        """Finish a door."""
        self.data.door, self.data.wanted_z, self.data.z_reach = number, self.data.z, z_reach
        return self

    def twin(self) -> "OwnedShape":
        """Return a copy, to be changed before anyone else sees it."""
        made: OwnedShape = OwnedShape.__new__(OwnedShape)
        made.data, made.outline, made.source = self.data, self.outline, self.source
        return made

    def costing(self, cost: float) -> "OwnedShape":
        """Return an area with a cost."""
        made: OwnedShape = self.twin()
        made.data.cost, made.data.is_forbidden = cost if cost < FAR else 1.0, cost >= FAR
        return made

    def under(self, ceiling: float | None) -> "OwnedShape":
        """Give a room, a corridor or a door its clear height."""
        self.data.ceiling = 0.0 if ceiling is None else ceiling
        return self

    def reaching(self, z: float) -> "OwnedShape":
        """Finish a room whose floor climbs up to a height."""
        self.data.heights.high = z
        return self

    def met_by(self, height: float) -> "OwnedShape":
        """Return an obstacle as it blocks agents of some height."""
        made: OwnedShape = self.twin()
        made.data.solid.low = self.data.z - height * HEADROOM_SHARE
        return made

    def lying_on(self, deck: bytes) -> "OwnedShape":
        """Return an area or an obstacle on a deck of packed `DeckChunk`s."""
        made: OwnedShape = self.twin()
        made.source, made.data.deck = deck, contents(DeckChunk, deck)
        made.data.deck_count = len(deck) // sizeof(DeckChunk)
        return made


@direct
def obstacle_shape(part: int, polygon: Polygon, z: float, height: float, headroom: float) -> OwnedShape:
    """Return the shape of an obstacle, which shares its polygon's corners."""
    made: OwnedShape = OwnedShape.__new__(OwnedShape)
    made.outline, made.data.kind, made.data.part, made.data.z = polygon.corners, OBSTACLE_SHAPE, part, z
    outline_shape(ref(made.data), contents(Vec, made.outline), polygon.count)
    room, highest = headroom * HEADROOM_SHARE, z + height - min(height / 2, headroom * FLUSH_HEADROOMS)
    high = z + room if height >= headroom else highest
    made.data.solid = Solid(z - room, high, max(high, highest), z + height * HEADROOM_SHARE)
    made.data.heights.high = z + height
    return made
