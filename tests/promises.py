"""Steps a world and checks its promises after every step: no overlap, no wall and no speeding."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from conftest import Scene

from navplugin import Agent, Body, Outcome, World

STEP = 1 / 24  # seconds; not the library's own tick, so positions between ticks are judged too
SLACK = 0.01  # how far a disc may reach into a wall or another disc
HOME = 0.1  # how near a point an agent counts as there
STILL = 1e-6  # how far an agent may walk and count as standing

Box = tuple[float, float, float, float]  # least x, least y, most x, most y


def apart(first: Iterable[float], second: Iterable[float]) -> float:
    """Return the distance between two points, seen from above."""
    return math.dist(tuple(first)[:2], tuple(second)[:2])


def gap(first: Agent | Body, second: Agent | Body) -> float:
    """Return the distance from rim to rim."""
    return apart(first.position, second.position) - first.radius - second.radius


def walls_round(x0: float, y0: float, x1: float, y1: float) -> list[Box]:
    """Return the four walls of a rectangle."""
    return [(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)]


def outline(x0: float, y0: float, x1: float, y1: float) -> list[tuple[float, float]]:
    """Return the corners of a rectangle."""
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


class Watch:
    """Checks a world against walls of its own, and records every agent's track.

    What the game does between steps may put a disc in a wall or another disc. That pair is excused until it is clear.
    """

    def __init__(self, world: World, walls: Iterable[Box]) -> None:
        self.world, self.walls = world, list(walls)
        self.bodies: list[Body] = []
        self.tracks: dict[Agent, list[tuple[float, float]]] = {}
        self.advance: Callable[[float], object] = world.step

    @classmethod
    def of(cls, scene: Scene) -> "Watch":
        """Watch a drawn world."""
        rows, columns = scene.walkable.shape
        tiles = [(x, y, x + 1, y + 1) for y, x in np.argwhere(~scene.walkable).tolist()]
        return cls(scene.world, walls_round(0, 0, columns, rows) + tiles)

    def add_body(self, position: tuple[float, ...], radius: float = 0.4) -> Body:
        self.bodies.append(self.world.add_body(position, radius))
        return self.bodies[-1]

    def step(self, dt: float = STEP) -> None:
        agents = self.world.agents
        discs = [*agents, *self.bodies]
        radii, walls, count = np.array([disc.radius for disc in discs]), np.array(self.walls), len(agents)

        def look() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            at = np.array([disc.position[:2] for disc in discs])
            between = np.linalg.norm(at[:count, None] - at, axis=2)
            to_walls = np.linalg.norm(at[:count, None] - at[:count, None].clip(walls[:, :2], walls[:, 2:]), axis=2)
            return at, between < radii[:count, None] + radii - SLACK, to_walls < radii[:count, None] - SLACK

        before, overlapped, was_in_wall = look()
        self.advance(dt)
        after, overlaps, is_in_wall = look()
        when = f"at {self.world.time:.2f} s"
        for row, other in np.argwhere(overlaps & ~overlapped):
            raise AssertionError(f"{when}, the discs at {after[row]} and {after[other]} overlap")
        for row, wall in np.argwhere(is_in_wall & ~was_in_wall.any(axis=1, keepdims=True)):
            raise AssertionError(f"{when}, the agent at {after[row]} is in the wall {walls[wall]}")
        for agent, start, end in zip(agents, before.tolist(), after.tolist(), strict=False):
            speed = math.dist(start, end) / dt
            assert speed <= agent.speed * 1.001, f"{when}, an agent of speed {agent.speed} moved at {speed}"
            self.tracks.setdefault(agent, [tuple(start)]).append(tuple(end))

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Step for some seconds, or until something is true; and say whether it came true."""
        for _ in range(round(seconds / STEP)):
            if until():
                return True
            self.step()
        return bool(until())

    def finish(self, seconds: float) -> list[Outcome | None]:
        """Step until every order has ended, or for some seconds; and return the outcomes, oldest agent first."""
        orders = [agent.order for agent in self.world.agents if agent.order]
        self.run(seconds, lambda: all(order.outcome for order in orders))
        return [order.outcome for order in orders]

    def all_arrive(self, seconds: float) -> None:
        outcomes = self.finish(seconds)
        assert set(outcomes) == {Outcome.ARRIVED}, f"{outcomes} at {self.where()}"

    def all_get_home(self, scene: Scene, marks: str, seconds: float) -> None:
        """Check that every order arrives, and that the agents then come to be on their marks all at once."""
        homes, deadline = list(zip(self.world.agents, marks, strict=True)), self.world.time + seconds
        self.all_arrive(seconds)
        assert self.run(
            deadline - self.world.time, lambda: all(apart(agent.position, scene[mark]) < HOME for agent, mark in homes)
        ), self.where()

    def all_stand_still(self, seconds: float) -> None:
        self.tracks.clear()
        self.run(seconds)
        assert max(map(self.walked, self.world.agents)) < STILL

    def walked(self, agent: Agent) -> float:
        return float(self.speeds(agent).sum() * STEP)

    def speeds(self, agent: Agent) -> np.ndarray:
        """Return an agent's speed in each step."""
        return np.linalg.norm(np.diff(self.tracks[agent], axis=0), axis=1) / STEP

    def crossings(self, x: float) -> list[Agent]:
        """Return the agents that have crossed a line, in the order in which they last did so."""
        steps = {}
        for agent, track in self.tracks.items():
            changes = np.flatnonzero(np.diff(np.array(track)[:, 0] > x))
            if changes.size:
                steps[agent] = changes[-1] - len(track)
        return sorted(steps, key=steps.__getitem__)

    def where(self) -> list[tuple[float, float]]:
        return [(round(agent.position[0], 2), round(agent.position[1], 2)) for agent in self.world.agents]
