"""The questions that a game can ask a world about its floor. Each is answered at once."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

from navplugin._kernels import (
    DOOR_BARRED,
    DOOR_OPENABLE,
    OBSTACLE,
    CoverSearch,
    Earshot,
    GridView,
    PointSampler,
    RegionMesh,
    cast_ray,
    dist,
    nearest_spot,
    obstacle_top,
    slide_disc,
    view_over,
)
from navplugin.errors import NavError, Xyz, at_least, positive, shown
from navplugin.grid.live import UNBARRED, QueryFilter, body_filter, checked_filter
from navplugin.layout.outlines import Bounds, distance_to_line, sides
from navplugin.layout.parts import Door, Obstacle, Part
from navplugin.search.meshes import Meshes
from navplugin.sim.places import PlaceLike, one_or_more
from navplugin.world.agents import Agent
from navplugin.world.answers import Hit, Noise
from navplugin.world.bodies import Body
from navplugin.world.cones import checked_cone
from navplugin.world.finding import PathFinder
from navplugin.world.handles import Resolver
from navplugin.world.main_floor import Stretches

DEFAULT_SPEED = 3.0

Whereabouts: TypeAlias = PlaceLike | Agent | Body


class Queries:
    """The part of `World` that answers questions. Wherever it takes a place, an agent or a body will do too.

    `radius`, `keys`, `costs`, `height` and `max_slope` are as for `World.add_agent`, unless a query says otherwise.
    """

    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._sim, self._where = resolver, resolver.sim, resolver.where
        self._finder, self._noise_meshes = PathFinder(resolver), Meshes(resolver.sim.layout.cell_size)
        self._noise_views: tuple[GridView, GridView] | None = None  # the plain view, and what noise makes of it
        self._main_floor: tuple[Hashable, Xyz | None] = None, None  # what it was last found for, and a point of it

    def nearest_point(
        self,
        place: Whereabouts,
        *,
        radius: float = 0.4,
        within: float | None = None,
        reachable_from: Whereabouts | None = None,
        keys: Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        height: float | None = None,
        max_slope: float | None = None,
    ) -> Xyz | None:
        """Return the nearest point at which an agent fits, or None if there is none.

        Args:
            place: Anywhere, on the floor or off it.
            radius: The agent's.
            within: The most that the answer may be from `place`.
            reachable_from: Only points that can be reached from here count.
            keys: The agent's, for `reachable_from`.
            costs: The agent's. Only infinite ones matter.
            height: The agent's.
            max_slope: The agent's.
        """
        radius, mesh = self._mesh_for(radius, checked_filter(keys, costs, height, max_slope))
        most = math.inf if within is None else at_least("within", within, 0)
        start = None if reachable_from is None else self._where("reachable_from", reachable_from, radius)
        target = self._where("the place", place, radius, start[2] if start else 0.0)
        if not (found := nearest_spot(mesh, target, radius, start)):
            return None
        spot = found[0]
        # The floor straight above or below may be further off than another that is more on its level.
        is_off_level = abs(spot[2] - target[2]) > self._sim.layout.cell_size
        if is_off_level and (other := nearest_spot(mesh, target, radius, start, False)):
            spot = min(spot, other[0], key=lambda each: dist(each, target))
        return spot if dist(spot, target) <= most else None

    def random_point(
        self,
        start: Whereabouts | None = None,
        *,
        radius: float = 0.4,
        within: float | None = None,
        keys: Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        height: float | None = None,
        max_slope: float | None = None,
    ) -> Xyz | None:
        """Return a point that an agent can reach from `start`, drawn evenly by area; or None if it fits nowhere there.

        With no `start`, it is on the largest stretch of connected floor that is no roof or top of a wall. `within`
        limits the walk from `start`. The draws follow from the world's seed.
        """
        radius, mesh = self._mesh_for(radius, query_filter := checked_filter(keys, costs, height, max_slope))
        limit = math.inf if within is None else positive("within", within)
        if start is None and within is not None:
            raise NavError("within is measured from a start; give one")
        here = self._main_point(mesh, query_filter) if start is None else self._where("the start", start, radius)
        drawn = here and PointSampler(mesh, here, radius, limit, False).draw(self._sim.random.bits())
        return drawn[0] if drawn else None

    def raycast(self, start: Whereabouts, end: Whereabouts, *, radius: float = 0, height: float = 0) -> Hit | None:
        """Return the first wall, shut door, obstacle or floor on the straight line from `start` to `end`, if any.

        Args:
            start: Where it starts. One that is in a wall or off the floor is a hit at distance 0.
            end: Without a z, it is on the deck that a straight walk gets to.
            radius: Of the disc that is swept.
            height: Of both its ends, above their floors. With none, ledges stop it too, and floor only where that
                rises half a headroom above the line.
        """
        here, radius, found = self._cast(start, end, radius, height)
        if found is None:
            return None
        point, normal, kind, top = found
        return Hit(point, normal, dist(here[:2], point[:2]), self._part_hit(kind, top, point, normal, radius))

    def can_see(
        self,
        start: Whereabouts,
        end: Whereabouts,
        *,
        radius: float = 0,
        height: float = 0,
        within: float | None = None,
        field_of_view: float | None = None,
        heading: float | None = None,
    ) -> bool:
        """Say whether `raycast` would hit nothing. Agents and bodies never block sight.

        Args:
            start: Who looks.
            end: What at.
            radius: As for `raycast`.
            height: As for `raycast`.
            within: Nothing further off than this is seen.
            field_of_view: In degrees from edge to edge, up to 360. Nothing outside it is seen.
            heading: The middle of that, as Panda3D's H. By default it is the way that `start` faces, if it is an agent.
        """
        if within is None and field_of_view is None and heading is None:
            return self._cast(start, end, radius, height)[2] is None
        cone = checked_cone(within, field_of_view, heading, start.heading if isinstance(start, Agent) else None)
        here, _, found = self._cast(start, end, radius, height)
        return found is None and cone.holds(here, self._where("the end", end, 0.0, here[2]))

    def walking_distance(
        self,
        start: Whereabouts,
        goal: Whereabouts,
        *,
        radius: float = 0.4,
        keys: Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        height: float | None = None,
        max_slope: float | None = None,
    ) -> float | None:
        """Return the length of the route that an agent would take, or None if there is none."""
        ends = (self._resolver.position_of(each) if isinstance(each, Agent | Body) else each for each in (start, goal))
        query_filter = checked_filter(keys, costs, height, max_slope)
        path = self._finder.find(next(ends), next(ends), radius, DEFAULT_SPEED, query_filter, False)
        return None if path is None else path.length

    def noise(self, source: Whereabouts, carry: float, *, door_loss: float = 0.3) -> Noise:
        """Spread a noise round corners, along ramps and through links, for any number of listeners to look up.

        Args:
            source: Where it is made.
            carry: How far it travels. Its loudness falls steadily from 1 to 0 over that distance.
            door_loss: The loudness, from 0 to 1, that each shut door takes away.
        """
        here, carry = self._where("the source", source, 0.0), positive("carry", carry)
        if (loss := at_least("door_loss", door_loss, 0)) > 1:
            raise NavError(f"door_loss must be from 0 to 1, not {shown(door_loss)}")
        plain = self._sim.grid.sight()
        mesh = self._noise_meshes.mesh_now(self._noise_view(plain), 0.0)
        return Noise(Earshot(mesh, plain, here, carry, loss * carry), plain, here, carry, self._resolver)

    def hiding_spot(
        self,
        start: Whereabouts,
        viewer: Whereabouts | Iterable[Whereabouts],
        *,
        radius: float = 0.4,
        within: float = 15,
        keys: Iterable[str] = (),
        height: float = 0,
        costs: Mapping[str, float] | None = None,
        max_slope: float | None = None,
    ) -> Xyz | None:
        """Return a place near `start` where no part of an agent can be seen, or None if there is none.

        Args:
            start: Where the agent is. It is the answer if it is hidden already.
            viewer: One or several. A place is preferred if the way there leads no nearer to any.
            radius: The agent's.
            within: The longest walk to consider.
            keys: The agent's.
            height: Of the viewers' eyes and of the agent, as for `can_see`. If given, the agent needs no more headroom.
            costs: The agent's.
            max_slope: The agent's.
        """
        height = at_least("height", height, 0)
        radius, mesh = self._mesh_for(radius, checked_filter(keys, costs, height or None, max_slope))
        here, limit = self._where("the start", start, radius), positive("within", within)
        eyes = [self._where("a viewer", each, 0.0, here[2]) for each in one_or_more("the viewer", viewer)]
        return CoverSearch(mesh, self._sim.grid.sight(height), eyes, radius, height).find(here, limit)

    def slide(
        self,
        start: Whereabouts,
        end: Whereabouts,
        *,
        radius: float = 0.4,
        height: float | None = None,
        max_slope: float | None = None,
    ) -> Xyz:
        """Return where a disc gets to on its way from `start` to `end`, sliding along walls and following ramps.

        One that starts in a wall, a shut door or an obstacle walks out by the nearest way instead. No area stops it.
        """
        radius = self._sim.registry.checked_radius(radius)
        here = self._where("the start", start, radius)
        view = self._sim.grid.view(body_filter(height, max_slope))
        return slide_disc(view, here, self._where("the end", end, radius, here[2]), radius)

    def _mesh_for(self, radius: float, query_filter: QueryFilter) -> tuple[float, RegionMesh]:
        self._resolver.check_usable()
        radius = self._sim.registry.checked_radius(radius)
        return radius, self._sim.meshes.mesh_now(self._sim.grid.view(query_filter), radius, query_filter)

    def _main_point(self, mesh: RegionMesh, query_filter: QueryFilter) -> Xyz | None:
        view = mesh.view
        key = view.number, view.door_states, mesh.size(), query_filter[1:]
        if self._main_floor[0] != key:
            self._main_floor = key, Stretches(self._sim.layout, mesh).main_point()
        return self._main_floor[1]

    def _cast(
        self, start: Whereabouts, end: Whereabouts, radius: float, height: float
    ) -> tuple[Xyz, float, tuple[Xyz, Xyz, int, float] | None]:
        radius = self._sim.registry.checked_radius(radius) if at_least("radius", radius, 0) else 0.0
        here = self._where("the start", start, radius)
        end = self._resolver.in_layout(end)
        there = self._where("the end", end, radius, here[2])
        height = at_least("height", height, 0)
        has_deck = isinstance(end, Agent | Body | Part | str) or len(end) == 3
        return here, radius, cast_ray(self._sim.grid.sight(height), here, there, radius, height, has_deck)

    def _part_hit(self, kind: int, top: float, point: Xyz, normal: Xyz, radius: float) -> Door | Obstacle | None:
        if kind != OBSTACLE:
            return self._sim.grid.doors.things[kind] if kind >= 0 else None
        x, y = point[0] - normal[0] * radius, point[1] - normal[1] * radius
        near = self._sim.store.near(Bounds(x, y, x, y).widened(radius + self._sim.layout.cell_size))
        return min(
            (each for each in near if isinstance(each, Obstacle) and obstacle_top(each.z, each.height) == top),
            key=lambda each: min(distance_to_line(side, x, y) for side in sides(each.outline)),
            default=None,
        )

    def _noise_view(self, plain: GridView) -> GridView:
        """Return the layout as noise meets it: every door and enabled link lets it by, and it goes over obstacles."""
        if self._noise_views is None or self._noise_views[0] is not plain:
            grid = self._sim.grid
            keyed = grid.view(UNBARRED._replace(keys=frozenset().union(*(link.keys for link in grid.links.values()))))
            states = keyed.door_states.replace(bytes([DOOR_BARRED]), bytes([DOOR_OPENABLE]))
            self._noise_views = plain, view_over(keyed, states, self._sim.layout.headroom)
        return self._noise_views[1]
