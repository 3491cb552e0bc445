"""The way to flee from some threats, from anywhere near them. All who flee from the same share one.

One flood gives each place's distance from the threats. It goes on well beyond where a walker would be safe, to tell an
open way from a dead end. A second runs back towards the threats from every place near them, and from every way out,
each of which starts the cheaper the further off it leads.
"""

from collections.abc import Sequence
from typing import Final

from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import allocate, blank, free, items_of, kernel, nogil, ref, to_int
from navplugin.native.geometry import FAR, Point, between, span
from navplugin.native.polyline import Polyline
from navplugin.native.sizes import CHUNK
from navplugin.queries.flood import column_point, flood_until, stop_along, stops_along
from navplugin.queries.flood_nodes import (
    COARSE_STRIDE,
    LINKS_BACKWARD,
    LINKS_ONWARD,
    NEAR_SHARE,
    NO_FLOOD_NODE,
    Danger,
    DistanceFlood,
    FloodNode,
    begin_distance_flood,
    cheapest_way_to,
    climb,
    cost_at,
    danger_cost_at,
    is_near_threat,
    locate,
    seed_flood,
)
from navplugin.search.graph import Address, RegionPoint, region_at
from navplugin.search.mesh import RegionMesh
from navplugin.search.portals import nearest_region

FORESIGHT: Final = 6.0  # times the safe distance: how far from the threats it looks,
FORESIGHT_WORK: Final = 8_000  # unless that takes more work than this
OPEN_SHARE: Final = 0.9  # of that: places any further off are all as good
GAIN: Final = 2.5  # a unit further from the threats is worth a walk of this many
SEED_SHARE: Final = 0.5  # of the safe distance: between the places that are tried as ends
RISK_WORK: Final = 2  # weighing its risk makes a node this many times the work
ROUTE_SAMPLES: Final = 64


class Escape:
    """The two floods."""

    mesh: RegionMesh
    threats: DistanceFlood
    ways: DistanceFlood
    danger: Danger
    radius: float

    def __init__(
        self,
        mesh: RegionMesh,
        threats: Sequence[tuple[float, float, float]],
        radius: float,
        distance: float,
        is_whole: bool,
    ) -> None:
        """Make the first flood; and if it `is_whole`, the second too, which otherwise waits until it is needed."""
        data, no_danger = ref(mesh.data), blank(Danger)
        self.mesh, self.radius, self.danger = mesh, radius, Danger(ref(self.threats), distance, 2 * radius)
        begin_distance_flood(ref(self.threats), data, COARSE_STRIDE, LINKS_ONWARD)
        for x, y, z in threats:
            seed_flood(ref(self.threats), locate(data, Point(x, y, z), radius), 0.0)
        with nogil:
            flood_until(ref(self.threats), ref(no_danger), NEAR_SHARE * distance, FAR)
            if is_whole:
                self.find_ways()

    def work(self) -> int:
        """Return how much work it has taken so far."""
        return self.threats.work + RISK_WORK * (self.ways.work + self.ways.nodes.size)

    def distance_at(self, point: tuple[float, float, float]) -> float:
        """Return the walk from the nearest threat to a point; or FAR, if that is well beyond the safe distance."""
        at = locate(self.threats.mesh, Point(*point), self.radius)
        return cost_at(ref(self.threats), at.address, at.point)

    def aim_from(self, point: tuple[float, float, float], ahead: float) -> tuple[float, float, float]:
        """Return the place on the best way from a point that is `ahead` along it, or its end."""
        way = self.way_from(Point(*point))
        while way.parent != NO_FLOOD_NODE and ahead > 0:
            onward = self.ways.nodes.items[way.parent]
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
                at = nearest_region(self.threats.mesh, between(start, end, 1.0 * step / steps), self.radius)
                if at.address.chunk >= 0:
                    before, fear = (
                        fear,
                        danger_cost_at(ref(self.danger), cost_at(ref(self.threats), at.address, at.point)),
                    )
                    cost += max(0.0, fear - before)
        best, last = self.way_from(points.items[0]), self.way_from(points.items[points.size - 1])
        return cost + last.cost - best.cost if last.cost < FAR else FAR

    @kernel
    def way_from(self, p: Point) -> FloodNode:
        """Return the start of the best way from a point, which has no parent if that is to stay."""
        if not self.ways.mesh:
            self.find_ways()
        at = locate(self.ways.mesh, p, self.radius)
        way, staying = cheapest_way_to(ref(self.ways), ref(self.danger), at.address, at.point), self.worth(at)
        if staying <= way.cost < FAR:
            way.cost, way.parent = staying, NO_FLOOD_NODE
        return way

    @kernel
    def worth(self, at: RegionPoint) -> float:
        """Return the cost of ending at a place, which is the lower the further that is from the threats."""
        return -GAIN * min(cost_at(ref(self.threats), at.address, at.point), OPEN_SHARE * self.threats.horizon)

    @kernel
    def find_ways(self) -> None:
        """Make the second flood, which those who are safe have no need of."""
        threats, ways, no_danger = ref(self.threats), ref(self.ways), blank(Danger)
        flood_until(threats, ref(no_danger), FORESIGHT * self.danger.scale, threats.work + FORESIGHT_WORK)
        begin_distance_flood(ways, threats.mesh, COARSE_STRIDE, LINKS_BACKWARD)
        ways.is_escape = True
        for address in items_of(threats.regions):
            if is_near_threat(ref(self.danger), address):
                self.seed_region(address)
        self.seed_ways_out()
        flood_until(ways, ref(self.danger), FAR, FAR)

    @kernel
    def seed_ways_out(self) -> None:
        """Seed the places where the first flood leaves the regions near the threats, by how far it gets from there."""
        threats, danger, no_danger = ref(self.threats), ref(self.danger), blank(Danger)
        furthest, nodes = allocate(float, threats.nodes.size + 1), threats.nodes.items
        for address in items_of(threats.regions):
            box = region_at(threats.mesh, address).columns
            for corner in range(4):
                p = column_point(
                    threats.mesh, address, box.right if corner & 1 else box.left, box.top if corner & 2 else box.bottom
                )
                way = cheapest_way_to(threats, ref(no_danger), address, p)
                furthest[way.parent] = max(furthest[way.parent], min(way.cost, OPEN_SHARE * threats.horizon))
        for index in range(threats.nodes.size - 1, -1, -1):  # each comes after its parent
            child = ref(nodes[index])
            if furthest[index] > 0 and child.parent != NO_FLOOD_NODE:
                furthest[child.parent] = max(furthest[child.parent], furthest[index])
                if is_near_threat(danger, nodes[child.parent].address) and not is_near_threat(danger, child.address):
                    walk = max(0.0, furthest[index] - child.cost)
                    seed_flood(ref(self.ways), RegionPoint(child.address, child.point), walk - GAIN * furthest[index])
        free(furthest)

    @kernel
    def seed_region(self, address: Address) -> None:
        """Seed the places in a region where a flight could end: a lattice that takes in its corners."""
        mesh, box = self.ways.mesh, region_at(self.ways.mesh, address).columns
        stride: int = to_int(min(SEED_SHARE * self.danger.scale * mesh.view.grid.lattice.per_cell, CHUNK)) + 1
        for up in range(stops_along(box.bottom, box.top, stride)):
            for across in range(stops_along(box.left, box.right, stride)):
                column, row = (
                    stop_along(box.left, box.right, stride, across),
                    stop_along(box.bottom, box.top, stride, up),
                )
                at = RegionPoint(address, column_point(mesh, address, column, row))
                seed_flood(ref(self.ways), at, self.worth(at))
