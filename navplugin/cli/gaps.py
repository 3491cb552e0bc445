"""Finds the gaps that are too narrow for an agent."""

import bisect
import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navplugin.cli.connectivity import NOWHERE, Connectivity, points_of
from navplugin.cli.floors import Floor, between, floors_at
from navplugin.cli.phrases import counted, island_called, placed
from navplugin.errors import Xyz
from navplugin.layout.layout import store_of
from navplugin.layout.outlines import Bounds, distance_to_line
from navplugin.layout.parts import Corridor, Door, Part, called, takes_radius
from navplugin.world.paths import Path

POCKET_SHARE = 0.02  # of the floor: less than this behind a gap, and no room, is a nook such as any real level has
NOOKS_SHARE = 0.2  # but this much in nooks, all told, is a fault
CRACK_CELLS = 0.5  # a gap that stops even this radius, and has no room behind it, was never meant as a way
MAX_GAPS = 50  # that are traced; each takes several searches


class Gap(NamedTuple):
    """The narrowest place on the widest way, and the largest radius that gets through it."""

    place: Xyz
    radius: float


def find_gaps(level: Connectivity, thin: Floor, radius: float) -> Iterator[str]:
    """Yield a line for each thing that keeps an agent from where a thin one can get on the main island."""
    floor = Floor(level, radius, thin)
    if floor.main == NOWHERE:
        yield f"an agent of radius {radius:g} fits nowhere"
        return
    for room in thin.rooms_on(thin.main):
        if room not in floor.homes:
            yield f"{called(room)} has no place where an agent of radius {radius:g} fits"
    for link in thin.islands.link_islands:
        if not takes_radius(link, radius):
            yield f"{called(link)} has a max_radius of {link.max_radius:g}, which is too narrow for radius {radius:g}"
        elif link not in floor.islands.link_islands:
            yield f"{called(link)} has no space at one of its ends for an agent of radius {radius:g}"
    blamed: set[Part] = set()
    yield from _cut_off(level, floor, radius, blamed)
    for part in store_of(level.layout).parts.values():
        if part not in blamed and (width := _narrow_width(level, part, radius)):
            under = floors_at(level, between(part.start, part.end, 0.5)) if isinstance(part, Door) else []
            if not any(_narrow_width(level, each, radius) for each in under):  # its corridor has been named
                yield f"{called(part)} is {width:.4g} wide, which is too narrow for radius {radius:g}"


def _cut_off(level: Connectivity, floor: Floor, radius: float, blamed: set[Part]) -> Iterator[str]:
    """Yield a line for each gap that cuts off rooms or much floor, and add the parts that it names to `blamed`."""
    total, homes = sum(map(len, floor.points.values())), set(floor.homes.values())
    islands = [
        each
        for each, points in floor.points.items()
        if each != floor.main and (each in homes or len(points) >= POCKET_SHARE * total)
    ]
    behind: defaultdict[Gap, list[int]] = defaultdict(list)
    start, *goals = (next(points_of(floor.points[each])) for each in (floor.main, *islands[:MAX_GAPS]))
    for island, gap in zip(islands, _narrowest_gaps(level, start, goals, radius), strict=False):
        if gap is None:
            yield f"an agent of radius {radius:g} cannot get to {island_called(level, floor, [island])}"
        elif island in homes or gap.radius >= CRACK_CELLS * level.layout.cell_size:
            behind[next((each for each in behind if math.dist(each.place, gap.place) < 2 * radius), gap)].append(island)
    for gap, lost in behind.items():
        if passage := _passage_at(level, gap, radius):
            blamed.add(passage)
        yield (
            f"{f'in {called(passage)}, ' if passage else ''}the gap at {placed(level, gap.place)} is too narrow for"
            f" radius {radius:g} ({gap.radius:.3g} gets through), and cuts off {island_called(level, floor, lost)}"
        )
    traced = {floor.main, *islands[:MAX_GAPS]}
    rest = [each for each in floor.points if each not in traced]
    if len(islands) > MAX_GAPS or sum(len(floor.points[each]) for each in rest) >= NOOKS_SHARE * total:
        lost_places = f"{counted(len(rest), 'smaller place')}: {island_called(level, floor, rest)}"
        yield f"gaps that are too narrow for radius {radius:g} cut off {lost_places}"


def _narrowest_gaps(level: Connectivity, start: Xyz, goals: list[Xyz], radius: float) -> list[Gap | None]:
    """Return the gap on the way to each of some points that a thin agent gets to, and one of some radius does not."""
    sizes = [*(level.thin * count for count in range(1, math.ceil(radius / level.thin - 1e-7))), radius]

    @functools.cache
    def beyond(size: float) -> set[Xyz]:
        islands = level.islands(size)
        return {goal for goal in goals if islands.at(goal) != islands.at(start)}

    stops = {goal: bisect.bisect(sizes, False, key=lambda size: goal in beyond(size)) for goal in goals}
    gaps = {}
    for stop in sorted(set(stops.values()) - {0, len(sizes)}):
        paths = {goal: level.path(start, goal, sizes[stop - 1]) for goal in goals if stops[goal] == stop}
        for goal, path in paths.items():
            if path and (place := _first_break(level, path, sizes[stop])):
                gaps[goal] = Gap(place, sizes[stop - 1])
    return [gaps.get(goal) for goal in goals]


def _first_break(level: Connectivity, path: Path, radius: float) -> Xyz | None:
    """Return the place between the first island and the second, on a way that falls apart for some radius."""
    islands, stride = level.islands(radius), level.layout.cell_size / 2
    legs = (np.linspace(a, b, math.ceil(math.dist(a, b) / stride) + 1) for a, b in itertools.pairwise(path.points))
    points = [(x, y, z) for leg in legs for x, y, z in leg.tolist()]
    home, last = islands.at(path.points[0]), 0
    for index, point in enumerate(points):
        island = islands.at(point)
        if island == home:
            last = index
        elif island != NOWHERE:
            return points[(last + index) // 2]
    return None


def _narrow_width(level: Connectivity, part: Part, radius: float) -> float | None:
    """Return the width of a door or a corridor, if that keeps an agent out of it."""
    if isinstance(part, Door):
        width, middle = math.dist(part.start[:2], part.end[:2]), between(part.start, part.end, 0.5)
    elif isinstance(part, Corridor):
        width, middle = part.width, between(part.points[0], part.points[1], 0.5)
    else:
        return None
    on_deck = level.floor_near(middle) if width < 2 * radius else None
    return width if on_deck and not level.fits(on_deck, radius) else None


def _passage_at(level: Connectivity, gap: Gap, radius: float) -> Part | None:
    """Return the corridor or door that a gap is in: one that is narrow in itself, if there is a choice."""
    x, y, _ = gap.place
    near = store_of(level.layout).near(Bounds.around([gap.place]).widened(radius))
    doors = [
        part
        for part in near
        if isinstance(part, Door)
        and distance_to_line((*part.start[:2], *part.end[:2]), x, y) < radius
        and abs((level.floor_near(between(part.start, part.end, 0.5)) or part.start)[2] - gap.place[2])
        < level.layout.headroom
    ]
    passages = [*(part for part in floors_at(level, gap.place) if isinstance(part, Corridor)), *doors]
    return min(passages, key=lambda part: not _narrow_width(level, part, radius), default=None)
