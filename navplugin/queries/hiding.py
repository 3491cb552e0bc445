"""Finds a place that no viewer sees any of."""

from collections.abc import Sequence
from typing import Final

from navplugin.grid.placing import is_on_floor
from navplugin.grid.raycast import is_sloped
from navplugin.grid.surfaces import STRUCTURE, on_ground
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import List, Ref, append, blank, items_of, kernel, nogil, ref, sqrt, to_int
from navplugin.native.geometry import FAR, Point, Vec, box_around, dot, shifted, span, towards, turned, unit
from navplugin.queries.flood import column_point, flood_until, stop_along, stops_along
from navplugin.queries.flood_nodes import (
    COARSE_STRIDE,
    FINE_STRIDE,
    LINKS_ONWARD,
    NO_FLOOD_NODE,
    Danger,
    DistanceFlood,
    begin_distance_flood,
    cheapest_way_to,
    last_settled,
    locate,
    seed_flood,
)
from navplugin.queries.rays import eye_at, hair_of, looking_from
from navplugin.queries.sightlines import sightline
from navplugin.search.graph import Address, RegionPoint, region_at
from navplugin.search.mesh import RegionMesh

MAX_SCREENS: Final = 64  # walls that it may take to hide one disc
DECK_RAYS: Final = 8  # across a disc that uneven floor hides
WARY_SHARE: Final = 0.5  # of how far it looks: coming nearer than this to a viewer counts against a place


@kernel
def slope_past(eye: Point, ahead: Vec, x: float, y: float, margin: float) -> float:
    """Return the tangent of the angle from a direction, anticlockwise, that passes a point by a margin."""
    offset = Vec(x - eye.x, y - eye.y)
    along, aside = dot(offset, ahead), ahead.x * offset.y - ahead.y * offset.x
    if along <= margin:
        return FAR if aside > 0 else -FAR
    return (aside + margin) / along


@kernel
def sees_floor_at(view: Ref[View], eye: Point, p: Point, height: float) -> bool:
    """Say whether an eye sees someone who stands at a point of a deck."""
    return sightline(view, eye, on_ground(view.grid, p), hair_of(view), height).share >= 1


@kernel
def is_hidden(view: Ref[View], eye: Point, centre: Point, radius: float, height: float) -> bool:
    """Say whether all of a disc is hidden. Each ray just passes the wall that stopped the last, to miss no slit.

    Where heights differ, a wall may hide only part of what is behind it, and a rise the near rim but not the far one.
    A baked wall may have a window in it.
    """
    grid, distance, hair = view.grid, span(eye, centre), hair_of(view)
    is_uneven = eye.z != centre.z or is_sloped(grid, box_around(eye, centre, radius))
    if distance <= radius:
        return is_uneven and not sees_floor_at(view, eye, centre, height)
    ahead, widest = towards(eye, centre), radius / sqrt(distance * distance - radius * radius)
    slope = -widest
    for _ in range(MAX_SCREENS):
        turn = unit(1.0, slope)
        aside, way, onward = distance * turn.y, turned(ahead, turn), slope + 2 * widest / DECK_RAYS
        half = sqrt(max(0.0, radius * radius - aside * aside))
        rim = shifted(Point(eye.x, eye.y, centre.z), way, distance * turn.x - half)
        ray = sightline(view, eye, on_ground(grid, rim), hair, height)
        if ray.share >= 1 or (is_uneven and sees_floor_at(view, eye, shifted(rim, way, 2 * half), height)):
            return False
        if ray.wall:
            line = ray.wall.line
            is_uneven = is_uneven or (height > 0 and ray.wall.kind == STRUCTURE and ray.wall.top < FAR)
            past = max(
                slope_past(eye, ahead, line.ax, line.ay, 2 * hair), slope_past(eye, ahead, line.bx, line.by, 2 * hair)
            )
            past = max(past, slope + hair / distance)
            onward = min(past, onward) if is_uneven else past
        if onward > widest and (slope == widest or not is_uneven):
            return not (is_uneven and sees_floor_at(view, eye, centre, height))
        slope = min(onward, widest)
    return False


class CoverSearch:
    """The search for the nearest hidden place, allowing for how near the way there comes to a viewer."""

    mesh: RegionMesh
    plain: GridView
    sight: View
    eyes: List[Point]
    walks: DistanceFlood
    threats: DistanceFlood
    danger: Danger
    radius: float
    height: float
    best: RegionPoint
    least: float

    def __init__(
        self,
        mesh: RegionMesh,
        plain: GridView,
        viewers: Sequence[tuple[float, float, float]],
        radius: float,
        height: float,
    ) -> None:
        self.mesh, self.plain, self.sight, self.radius = mesh, plain, looking_from(ref(plain.data), height), radius
        self.height = height
        begin_distance_flood(ref(self.walks), ref(mesh.data), FINE_STRIDE, LINKS_ONWARD)
        begin_distance_flood(ref(self.threats), ref(mesh.data), COARSE_STRIDE, LINKS_ONWARD)
        for x, y, z in viewers:
            eye = eye_at(ref(self.sight), Point(x, y, z))
            seed_flood(ref(self.threats), locate(ref(mesh.data), eye, radius), 0.0)
            if is_on_floor(ref(self.sight), eye):
                append(Point, ref(self.eyes), eye)

    def find(self, start: tuple[float, float, float], limit: float) -> tuple[float, float, float] | None:
        """Return the best place within a walk of `limit`, if there is any. Call this once."""
        walks, no_danger = ref(self.walks), blank(Danger)
        home = locate(walks.mesh, Point(*start), self.radius)
        self.danger, self.least = Danger(ref(self.threats), WARY_SHARE * limit, 2 * self.radius), FAR
        with nogil:
            flood_until(ref(self.threats), ref(no_danger), self.danger.scale + self.danger.touch, FAR)
            seed_flood(walks, home, 0.0)
            flood_until(walks, ref(self.danger), limit, FAR)
            self.try_place(home, limit)
            for address in items_of(walks.regions):
                self.try_region(address, limit)
        return (self.best.point.x, self.best.point.y, self.best.point.z) if self.least < FAR else None

    @kernel
    def try_region(self, address: Address, limit: float) -> None:
        """Try a region's columns, about a radius apart and right up to its sides, unless none can be the best."""
        mesh, cheapest, index = self.walks.mesh, FAR, last_settled(ref(self.walks), address)
        while index != NO_FLOOD_NODE:
            node = ref(self.walks.nodes.items[index])
            cheapest, index = min(cheapest, node.cost + node.risk), node.sibling
        box = region_at(mesh, address).columns
        stride: int = max(1, to_int(self.radius * mesh.view.grid.lattice.per_cell + 0.5))
        for up in range(stops_along(box.bottom, box.top, stride) if cheapest < self.least else 0):
            for across in range(stops_along(box.left, box.right, stride)):
                column = stop_along(box.left, box.right, stride, across)
                row = stop_along(box.bottom, box.top, stride, up)
                self.try_place(RegionPoint(address, column_point(mesh, address, column, row)), limit)

    @kernel
    def try_place(self, at: RegionPoint, limit: float) -> None:
        """Keep a place if it is the best yet, and hidden."""
        way = cheapest_way_to(ref(self.walks), ref(self.danger), at.address, at.point)
        if way.cost > limit or way.cost + way.risk >= self.least:
            return
        for eye in items_of(self.eyes):
            if not is_hidden(ref(self.sight), eye, at.point, self.radius, self.height):
                return
        self.best, self.least = at, way.cost + way.risk
