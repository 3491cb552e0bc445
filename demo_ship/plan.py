"""The ship's deck plan, as plain data. Lengths are metres, and the bow points along +X."""

from dataclasses import dataclass

from demo_ship.geometry import Outline, Point, Segment, between, boundary, moved, octagon, outward, rectangle

Colour = tuple[float, float, float]

CORRIDOR_WIDTH = 2.4  # two small monsters can pass each other; a small one and a brute only just

AMBER: Colour = (1.0, 0.68, 0.36)
BLUE: Colour = (0.45, 0.68, 1.0)
CYAN: Colour = (0.4, 0.95, 1.0)
GREEN: Colour = (0.5, 0.95, 0.55)
ROSE: Colour = (1.0, 0.52, 0.48)
VIOLET: Colour = (0.75, 0.6, 1.0)
WHITE: Colour = (0.9, 0.95, 1.0)


@dataclass(frozen=True)
class RoomPlan:
    """A room. `spot` is clear floor, on which anyone can be put; its name is painted there."""

    name: str
    lamp: Colour
    spot: Point
    outline: Outline


@dataclass(frozen=True)
class CorridorPlan:
    """A straight corridor, with a door a share of the way along it, or none."""

    name: str
    start: Point
    end: Point
    door_at: float | None = 0.5

    @property
    def outline(self) -> Outline:
        """Its floor."""
        return [*self._across(0), *reversed(self._across(1))]

    @property
    def doorway(self) -> Segment | None:
        """The line of its door, from wall to wall."""
        return None if self.door_at is None else self._across(self.door_at)

    def _across(self, share: float) -> Segment:
        middle, right = between(self.start, self.end, share), outward((self.start, self.end))
        return moved(middle, right, -CORRIDOR_WIDTH / 2), moved(middle, right, CORRIDOR_WIDTH / 2)


@dataclass(frozen=True)
class Fixture:
    """Furniture. Its model is one metre square, and is stretched to fit. Without a depth it is round."""

    model: str
    centre: Point
    width: float
    depth: float | None = None

    @property
    def outline(self) -> Outline:
        """The floor that it takes up."""
        if self.depth is None:
            return octagon(self.centre, self.width)
        return rectangle(self.centre, self.width, self.depth)


# No two rooms touch, so every wall has space behind it, and the walls are simply the boundary of the floor.
ROOMS = (
    RoomPlan("engines", ROSE, (-23.5, 0), [(-28, -4), (-26, -6), (-20, -6), (-20, 6), (-26, 6), (-28, 4)]),
    RoomPlan("cargo", AMBER, (-12.5, 0), rectangle((-12.5, 0), 8, 9)),
    RoomPlan("reactor", CYAN, (0, -3.2), octagon((0, 0), 10)),
    RoomPlan(
        "mess",
        AMBER,
        (12.5, 0),
        [(8.5, -2), (10.5, -5), (14.5, -5), (16.5, -2), (16.5, 2), (14.5, 5), (10.5, 5), (8.5, 2)],
    ),
    RoomPlan("bridge", BLUE, (23.5, 0), [(20, -5), (25, -5), (29, -2.5), (30, 0), (29, 2.5), (25, 5), (20, 5)]),
    RoomPlan("pumps", BLUE, (-22.5, 11), [(-26, 9), (-19.5, 9), (-19.5, 15), (-23.5, 15), (-26, 12.5)]),
    RoomPlan("workshop", VIOLET, (-11.5, 10.8), [(-16, 8), (-7.5, 8), (-7.5, 12.8), (-11, 12.8), (-11, 15), (-16, 15)]),
    RoomPlan("medbay", WHITE, (0, 10.8), [(-4, 8.5), (4, 8.5), (4, 13), (2.5, 15), (-2.5, 15), (-4, 13)]),
    RoomPlan("lab", GREEN, (11.5, 10.6), [(7.5, 8.2), (15.5, 8.2), (15.5, 12.6), (7.5, 14.8)]),
    RoomPlan("shields", VIOLET, (-22.5, -11), [(-26, -9), (-26, -12.5), (-23.5, -15), (-19.5, -15), (-19.5, -9)]),
    RoomPlan("garden", GREEN, (-11.5, -11), [(-16, -15), (-7.5, -15), (-7.5, -9.2), (-9, -8), (-16, -8)]),
    RoomPlan(
        "airlock",
        ROSE,
        (0, -11),
        [(-4, -13), (-2, -13), (-2, -15), (2, -15), (2, -13), (4, -13), (4, -8.5), (-4, -8.5)],
    ),
    RoomPlan("quarters", WHITE, (11.5, -10.6), [(7.5, -14.8), (15.5, -12.6), (15.5, -8.2), (7.5, -8.2)]),
)

# Every room is on a loop, so one shut door always leaves another way in.
CORRIDORS = (
    CorridorPlan("engines-cargo", (-20, 0), (-16.5, 0)),
    CorridorPlan("cargo-reactor", (-8.5, 0), (-4.9, 0)),
    CorridorPlan("reactor-mess", (4.9, 0), (8.5, 0)),
    CorridorPlan("mess-bridge", (16.5, 0), (20, 0)),
    CorridorPlan("pumps-workshop", (-19.5, 11), (-16, 11), None),
    CorridorPlan("workshop-medbay", (-7.5, 11), (-4, 11)),
    CorridorPlan("medbay-lab", (4, 11), (7.5, 11)),
    CorridorPlan("lab-bend", (15.5, 10), (23.7, 10), None),
    CorridorPlan("bend-bridge", (22.5, 5), (22.5, 9), 0.45),
    CorridorPlan("shields-garden", (-19.5, -11), (-16, -11)),
    CorridorPlan("garden-airlock", (-7.5, -11), (-4, -11), None),
    CorridorPlan("airlock-quarters", (4, -11), (7.5, -11)),
    CorridorPlan("quarters-bend", (15.5, -10), (23.7, -10), None),
    CorridorPlan("bridge-bend", (22.5, -5), (22.5, -9), 0.45),
    CorridorPlan("engines-pumps", (-23, 6), (-23, 9)),
    CorridorPlan("engines-shields", (-23, -6), (-23, -9), None),
    CorridorPlan("cargo-workshop", (-12.5, 4.5), (-12.5, 8), None),
    CorridorPlan("cargo-garden", (-12.5, -4.5), (-12.5, -8)),
    CorridorPlan("reactor-medbay", (0, 4.9), (0, 8.5)),
    CorridorPlan("reactor-airlock", (0, -4.9), (0, -8.5)),
    CorridorPlan("mess-lab", (12.5, 5), (12.5, 8.2), None),
    CorridorPlan("mess-quarters", (12.5, -5), (12.5, -8.2)),
)

FIXTURES = (
    Fixture("reactor", (0, 0), 3),
    *(Fixture("reactor", (-26.6, y), 2) for y in (-2.6, 0, 2.6)),
    *(Fixture("tank", centre, 1.5) for centre in ((-22.6, 14), (-20.6, 14), (-22.6, -14), (-20.6, -14))),
    *(
        Fixture("tank", centre, 1.3)
        for centre in ((-15.6, 3.6), (-9.4, -3.6), (8.4, 13.5), (-1.1, -14.2), (1.1, -14.2))
    ),
    *(Fixture("table", (x, y), 1.3) for x in (10.3, 14.7) for y in (-2.3, 2.3)),
    *(Fixture("bed", (x, 14), 1, 2) for x in (-1.7, 0, 1.7)),
    *(Fixture("bed", centre, 1, 1.8) for centre in ((8.3, -13.5), (9.9, -13.1))),
    *(Fixture("planter", (x, -13.8), 2.2, 1.4) for x in (-14.4, -11.75, -9.1)),
    Fixture("console", (26.8, 0), 1.2, 3),
    Fixture("console", (-13.5, 14.4), 4, 1.2),
    Fixture("console", (11.4, 12.9), 2.4, 0.9),
)

HULL: Outline = [
    (-29.5, -14),
    (-26, -16.5),
    (8, -16.5),
    (25, -12.5),
    (33, -2),
    (33, 2),
    (25, 12.5),
    (8, 16.5),
    (-26, 16.5),
    (-29.5, 14),
]
THRUSTERS: tuple[Point, ...] = ((-29.5, -9), (-29.5, 0), (-29.5, 9))

FLOORS = (*(room.outline for room in ROOMS), *(corridor.outline for corridor in CORRIDORS))
WALLS = tuple(boundary(FLOORS))
