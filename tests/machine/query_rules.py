"""The state machine's questions, whose answers are held against the referee's own walls."""

import itertools
import math

import numpy as np
from machine_base import Base, act

from benchmarks.soak.referee import SLACK


class QueryRules(Base):
    def clearance(self, *points):
        return self.referee.walls.clearances(np.array(points, float)).min()

    def clear_point(self, radius):
        """Return a point where the library itself says that an agent fits; or None."""
        return self.world.nearest_point(self.point(), radius=radius + self.layout.cell_size)

    def assert_walkable(self, start, end, radius):
        if start[2] == end[2]:
            least = self.clearance(*np.linspace(start, end, 2 + int(math.dist(start, end) / 0.1)))
            assert least > radius - SLACK, f"from {start} to {end}, radius {radius} comes within {least} of a wall"

    @act
    def find_path(self):
        radius, is_partial = self.radius(), self.chance.random() < 0.3
        start, goal = self.clear_point(radius), self.point()
        if start and (path := self.world.find_path(start, goal, radius=radius, partial=is_partial)):
            assert path.is_complete or is_partial
            assert path.length >= math.dist(path.points[0], path.points[-1]) - 1e-6
            if path.is_complete:
                assert self.world.walking_distance(start, goal, radius=radius) is not None
            if not path.links:
                for here, there in itertools.pairwise(path.points):
                    self.assert_walkable(here, there, radius)

    @act
    def ask_for_points(self):
        radius, start = self.radius(), self.point()
        answers = [
            self.world.nearest_point(start, radius=radius, reachable_from=self.chance.choice([None, self.point()])),
            self.world.random_point(start, radius=radius, within=self.chance.choice([None, 4])),
            self.world.hiding_spot(start, self.point(), radius=radius),
        ]
        for answer in filter(None, answers):
            assert self.clearance(answer) > radius - SLACK, f"radius {radius} does not fit at {answer} of {answers}"

    @act
    def look(self):
        radius = self.chance.choice([0, self.radius()])
        if start := self.clear_point(radius):
            end = self.point_near(start, 0.1, 12)
            hit = self.world.raycast(start, end, radius=radius)
            assert self.world.can_see(start, end, radius=radius) == (hit is None)
            halves = (self.world.can_see(start, end, radius=radius, field_of_view=180, heading=h) for h in (20, 200))
            assert any(halves) == (hit is None)
            assert hit is None or hit.distance <= math.dist(start, end) + 1e-6
            self.assert_walkable(start, hit.point if hit else end, radius)

    @act
    def slide(self):
        radius = self.radius()
        if start := self.clear_point(radius):
            end = self.point_near(start, 0, 6)
            reached = self.world.slide(start, end, radius=radius)
            assert math.dist(start[:2], reached[:2]) <= math.dist(start, end) + 1e-6
            assert self.clearance(reached) > radius - SLACK

    @act
    def make_noise(self):
        if source := self.clear_point(0.2):
            noise, listener = self.world.noise(source, 10), self.point()
            assert noise.source == source
            assert noise.loudness_at(source) > 0.99
            assert 0 <= noise.loudness_at(listener) <= 1
