"""Answers `World.find_path`."""

import math

from navplugin._kernels import Finder, nearest_spot
from navplugin.errors import MAX_MAGNITUDE, positive, truth
from navplugin.grid.live import QueryFilter
from navplugin.layout.parts import Part
from navplugin.sim.places import PlaceLike, goal_of, point_of
from navplugin.sim.stages import stages_of
from navplugin.world.handles import Resolver
from navplugin.world.paths import Path


class PathFinder:
    """Searches on the calling thread."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._finder = resolver, Finder()
        self._last_checked = (math.nan, math.nan)  # a radius and a speed, which need no second check

    def find(
        self,
        start: PlaceLike,
        goal: PlaceLike,
        radius: float,
        speed: float,
        query_filter: QueryFilter,
        partial: bool,
    ) -> Path | None:
        """Check the arguments of `World.find_path`, and return its answer."""
        resolver, sim, finder = self._resolver, self._resolver.sim, self._finder
        resolver.check_usable()
        if type(radius) is not float or type(speed) is not float or (radius, speed) != self._last_checked:
            radius, speed = self._last_checked = sim.registry.checked_radius(radius), positive("speed", speed)
        view = sim.grid.view(query_filter)
        if partial is False and finder.aim_plainly(view, start, goal, radius, MAX_MAGNITUDE):
            mesh, is_complete = sim.meshes.mesh_now(view, radius, query_filter), True
        else:
            start, goal = resolver.in_layout(start), resolver.in_layout(goal)
            here = point_of("the start", start, sim.layout, view, radius)
            there = point_of("the goal", goal, sim.layout, view, radius, here[2])
            mesh, is_complete = sim.meshes.mesh_now(view, radius, query_filter), True
            if truth("partial", partial) and (nearest := nearest_spot(mesh, there, radius, here)):
                there, is_complete = nearest[0], goal_of(goal, sim.layout, view, radius, here[2]).is_met_by(*nearest)
            elif isinstance(goal, (str, Part)):
                there = mesh.nearest_reachable(here, there, radius) or there
                if not goal_of(goal, sim.layout, view, radius, here[2]).is_met_at(there):
                    return None
            finder.aim(here, there)
        walks = finder.find(mesh, radius, speed)
        if sim.meshes.note_search(mesh):
            sim.scheduler.measure_landmarks(mesh, finder.work)
        if len(walks) > 1:
            return Path(walks[0][1], stages_of(walks[1:], sim.grid.links, view.links) or [], is_complete)
        return Path(walks[0][1], (), is_complete) if walks else None
