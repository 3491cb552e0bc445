"""The way to flee from some threats, from anywhere near them. All who flee from the same share one.

One spread gives each place's distance from the threats. It goes on well beyond where a walker would be safe, to tell an
open way from a dead end. A second runs back towards the threats from every place near them, and from every way out,
each of which starts the cheaper the further off it leads.
"""

from collections.abc import Sequence
from typing import Final

from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import allocate, blank, free, kernel, nogil, ref, to_int
from navplugin.native.geometry import FAR, Point, between, span
from navplugin.native.polyline import Polyline
from navplugin.native.sizes import CHUNK
from navplugin.queries.footholds import (
    COARSE_STRIDE,
    LINKS_BACKWARD,
    LINKS_ONWARD,
    NEAR_SHARE,
    NO_FOOTHOLD,
    Dread,
    Foothold,
    Spread,
    begin_spread,
    berth_of,
    climb,
    cost_at,
    end_spread,
    fear_at,
    foothold_at,
    is_near_threat,
    seed_spread,
)
from navplugin.queries.spread import column_point, spread_until, stop_along, stops_along
from navplugin.search.graph import Address, Mooring, region_at
from navplugin.search.mesh import RegionMesh
from navplugin.search.portals import moor

FORESIGHT: Final = 6.0  # times the safe distance: how far from the threats it looks,
FORESIGHT_WORK: Final = 8_000  # unless that takes more work than this
OPEN_SHARE: Final = 0.9  # of that: places any further off are all as good
GAIN: Final = 2.5  # a unit further from the threats is worth a walk of this many
SEED_SHARE: Final = 0.5  # of the safe distance: between the places that are tried as ends
RISK_WORK: Final = 2  # weighing its risk makes a foothold this many times the work
ROUTE_SAMPLES: Final = 64


class Escape:
    """The two spreads."""

    mesh: RegionMesh
    threats: Spread
    ways: Spread
    dread: Dread
    radius: float

    def __init__(
        self, mesh: RegionMesh, threats: Sequence[tuple[float, float, float]], radius: float, distance: float
    ) -> None:
        data, calm = ref(mesh.data), blank(Dread)
        self.mesh, self.radius, self.dread = mesh, radius, Dread(ref(self.threats), distance, 2 * radius)
        begin_spread(ref(self.threats), data, COARSE_STRIDE, LINKS_ONWARD)
        for x, y, z in threats:
            seed_spread(ref(self.threats), berth_of(data, Point(x, y, z), radius), 0.0)
        with nogil:
            spread_until(ref(self.threats), ref(calm), NEAR_SHARE * distance, FAR)

    def __dealloc__(self) -> None:
        end_spread(ref(self.threats))
        end_spread(ref(self.ways))

    def work(self) -> int:
        """Return how much work it has taken so far."""
        return self.threats.work + RISK_WORK * (self.ways.work + self.ways.footholds.size)

    def distance_at(self, point: tuple[float, float, float]) -> float:
        """Return the walk from the nearest threat to a point; or FAR, if that is well beyond the safe distance."""
        at = berth_of(self.threats.mesh, Point(point[0], point[1], point[2]), self.radius)
        return cost_at(ref(self.threats), at.address, at.point)

    def aim_from(self, point: tuple[float, float, float], ahead: float) -> tuple[float, float, float]:
        """Return the place on the best way from a point that is `ahead` along it, or its end."""
        way = self.way_from(Point(point[0], point[1], point[2]))
        while way.parent != NO_FOOTHOLD and ahead > 0:
            onward = self.ways.footholds.items[way.parent]
            length = climb(way.point, onward.point)
            if length >= ahead:
                p = onward.point if way.is_landing else between(way.point, onward.point, ahead / length)
                p = on_ground(self.ways.mesh.view.grid, p)
                return p.x, p.y, p.z
            ahead -= length
            way = onward
        return way.point.x, way.point.y, way.point.z

    def regret(self, route: Polyline) -> float:
        """Return how much more it costs to follow a route and flee from its end, than to flee from its start."""
        points, cost, fear = ref(route.points), 0.0, FAR
        spacing = max(self.radius, route.length() / ROUTE_SAMPLES)
        for index in range(1, points.size):
            start, end = points.items[index - 1], points.items[index]
            steps = to_int(span(start, end) / spacing) + 1
            cost += climb(start, end)
            for step in range(steps + 1):
                at = moor(self.threats.mesh, between(start, end, 1.0 * step / steps), self.radius)
                if at.address.chunk >= 0:
                    before, fear = fear, fear_at(ref(self.dread), cost_at(ref(self.threats), at.address, at.point))
                    cost += max(0.0, fear - before)
        best, last = self.way_from(points.items[0]), self.way_from(points.items[points.size - 1])
        return cost + last.cost - best.cost if last.cost < FAR else FAR

    @kernel
    def way_from(self, p: Point) -> Foothold:
        """Return the start of the best way from a point, which has no parent if that is to stay."""
        if not self.ways.mesh:
            self.find_ways()
        at = berth_of(self.ways.mesh, p, self.radius)
        way, staying = foothold_at(ref(self.ways), ref(self.dread), at.address, at.point), self.worth(at)
        if staying <= way.cost < FAR:
            way.cost, way.parent = staying, NO_FOOTHOLD
        return way

    @kernel
    def worth(self, at: Mooring) -> float:
        """Return the cost of ending at a place, which is the lower the further that is from the threats."""
        return -GAIN * min(cost_at(ref(self.threats), at.address, at.point), OPEN_SHARE * self.threats.horizon)

    @kernel
    def find_ways(self) -> None:
        """Make the second spread, which those who are safe have no need of."""
        threats, ways, calm = ref(self.threats), ref(self.ways), blank(Dread)
        spread_until(threats, ref(calm), FORESIGHT * self.dread.scale, threats.work + FORESIGHT_WORK)
        begin_spread(ways, threats.mesh, COARSE_STRIDE, LINKS_BACKWARD)
        ways.is_escape = True
        for index in range(threats.regions.size):
            if is_near_threat(ref(self.dread), threats.regions.items[index]):
                self.seed_region(threats.regions.items[index])
        self.seed_ways_out()
        spread_until(ways, ref(self.dread), FAR, FAR)

    @kernel
    def seed_ways_out(self) -> None:
        """Seed the places where the first spread leaves the regions near the threats, by how far it gets from there."""
        threats, dread, calm = ref(self.threats), ref(self.dread), blank(Dread)
        furthest, footholds = allocate(float, threats.footholds.size + 1), threats.footholds.items
        for index in range(threats.regions.size):
            address = threats.regions.items[index]
            box = region_at(threats.mesh, address).columns
            for corner in range(4):
                p = column_point(
                    threats.mesh, address, box.right if corner & 1 else box.left, box.top if corner & 2 else box.bottom
                )
                way = foothold_at(threats, ref(calm), address, p)
                furthest[way.parent] = max(furthest[way.parent], min(way.cost, OPEN_SHARE * threats.horizon))
        for index in range(threats.footholds.size - 1, -1, -1):  # each comes after its parent
            child = ref(footholds[index])
            if furthest[index] > 0 and child.parent != NO_FOOTHOLD:
                furthest[child.parent] = max(furthest[child.parent], furthest[index])
                if is_near_threat(dread, footholds[child.parent].address) and not is_near_threat(dread, child.address):
                    walk = max(0.0, furthest[index] - child.cost)
                    seed_spread(ref(self.ways), Mooring(child.address, child.point), walk - GAIN * furthest[index])
        free(furthest)

    @kernel
    def seed_region(self, address: Address) -> None:
        """Seed the places in a region where a flight could end: a lattice that takes in its corners."""
        mesh, box = self.ways.mesh, region_at(self.ways.mesh, address).columns
        stride: int = to_int(min(SEED_SHARE * self.dread.scale * mesh.view.grid.lattice.per_cell, CHUNK)) + 1
        for up in range(stops_along(box.bottom, box.top, stride)):
            for across in range(stops_along(box.left, box.right, stride)):
                column, row = (
                    stop_along(box.left, box.right, stride, across),
                    stop_along(box.bottom, box.top, stride, up),
                )
                at = Mooring(address, column_point(mesh, address, column, row))
                seed_spread(ref(self.ways), at, self.worth(at))
