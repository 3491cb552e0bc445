"""The part of a way that lies beyond a link. The crowd knows a route only as far as the next one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from navplugin._kernels import Polyline, RouteView, first_blocked_leg, fits_at, route_cost
from navplugin.errors import Xyz
from navplugin.grid.lifts import Ride
from navplugin.grid.links import LINK_ROW, LinkUser
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Rect
from navplugin.layout.parts import Link, admits, is_in_service, takes_radius


class Stage(NamedTuple):
    """A crossing of a link, and the walk from there to the next link or the goal."""

    link: Link
    is_forward: bool
    ends: tuple[Xyz, Xyz]  # where the link led from and to when the walk was found
    line: Polyline

    def present_ends(self) -> tuple[Xyz, Xyz]:
        """Return where the link leads from and to now."""
        return (self.link.start, self.link.end) if self.is_forward else (self.link.end, self.link.start)

    def is_open(self, user: LinkUser, radius: float) -> bool:
        """Say whether an agent can cross it as planned."""
        link = self.link
        may_use = is_in_service(link) and admits(link, *user) and takes_radius(link, radius)
        return may_use and self.ends == self.present_ends()

    def turned_back(self) -> "Stage":
        """Return the way back along its link, with no walk beyond."""
        return Stage(self.link, not self.is_forward, self.ends[::-1], Polyline(self.ends[:1]))

    def carried(self, move: FloorMove) -> "Stage":
        """Return it with whatever is on a moved floor moved."""
        start, end = map(move.of_point, self.ends)
        return self._replace(ends=(start, end), line=carried_line(self.line, move))


def carried_line(line: Polyline, move: FloorMove) -> Polyline:
    """Return a line with its points on a moved floor moved."""
    return Polyline(map(move.of_point, line.to_list()))


def starts_off_floor(stages: Sequence[Stage], move: FloorMove) -> bool:
    """Say whether there are stages, and a move has left the place where the first is boarded alone."""
    return bool(stages) and not move.carries(stages[0].ends[0])


def stages_of(onward: Sequence[tuple[int, Polyline]], links: Mapping[int, Link], rows: bytes) -> list[Stage] | None:
    """Return an answer's stages, given its view's packed links; or None if one of its links has been removed."""
    if any(abs(number) not in links for number, _ in onward):
        return None
    ends = {int(row[7]): (row[:3], row[3:6]) for row in LINK_ROW.iter_unpack(rows)} if onward else {}
    return [Stage(links[abs(number)], number > 0, ends[number], line) for number, line in onward]


def cost_of(stages: Iterable[Stage], walker: RouteView, speed: float) -> float:
    """Return what some stages cost, as a distance. Any stage costs something."""
    return math.fsum(max(each.link.duration * speed, 1e-9) + route_cost(each.line, walker) for each in stages)


def pass_through(stages: Iterable[Stage], boxes: Sequence[Rect], margin: float) -> bool:
    """Say whether any of some stages' walks comes within a margin of a box."""
    for stage in stages:  # noqa: SIM110 (this runs for many agents in each frame of a floor's move)
        if stage.line.meets_any(boxes, margin):
            return True
    return False


def still_hold(stages: Iterable[Stage], walker: RouteView, user: LinkUser, edits: Sequence[Rect] | None) -> bool:
    """Say whether stages can be followed. With `edits`, only the walks that those touch are looked at."""
    for stage in stages:
        if not stage.is_open(user, walker.radius()):
            return False
        if isinstance(stage.link, Ride) and not stage.link.landings(walker.view, walker.radius()):
            return False
        if edits is None or stage.line.meets_any(edits, walker.radius()):
            points, radius = stage.line.to_list(), walker.radius()
            has_floor = all(fits_at(walker.view, end, radius) for end in (points[0], points[-1]))
            if not has_floor or first_blocked_leg(stage.line, walker) >= 0:
                return False
    return True


def joined(first: Polyline, stages: Sequence[Stage]) -> Polyline:
    """Return a line and the stages after it as one."""
    if not stages:
        return first
    return Polyline([*first.to_list(), *(point for stage in stages for point in stage.line.to_list())])
