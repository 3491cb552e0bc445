"""The soak's game: a crowd that is given orders of every kind, while it and its ship keep changing."""

import math
import random
from collections import Counter
from collections.abc import Callable
from typing import Any

from benchmarks.soak.engine import Engine
from benchmarks.soak.referee import Referee
from benchmarks.soak.ship import AREAS, KEYS, Ship
from navplugin import Agent, NavPlugin, Order, Settings

BODIES = 4
BODY_SPEED = 2.0
HEIGHTS = (None, None, 0.6, 2.5)
FRAME_TIMES = {0.0: 1, 1 / 144: 3, 1 / 60: 10, 1 / 24: 20, 0.1: 35, 0.25: 30, 2.0: 1}  # seconds, and how often


class Game:
    """Each happening has a rate, in times a second, and comes at random."""

    def __init__(self, engine: Engine, agents: int, settings: Settings) -> None:
        self._chance, self._wanted = random.Random(settings.seed), agents
        self.ship, self.root = Ship(self._chance), engine.base.render.attach_new_node("ship")
        self.nav = NavPlugin(engine.base, self.ship.layout, self.root, settings)
        self.referee = Referee(self.nav.world, engine.run_frame, self.ship.known)
        self.nav.bind_cabin("lift", self.root.attach_new_node("cabin"))
        self.counts: Counter[str] = Counter()
        self._walkers = [self.nav.add_body(self._node(), 0.5) for _ in range(BODIES)]
        for _ in range(agents):
            self.join()
        each_agent: dict[Callable[[], None], float] = {
            self.send_idler: 0.25,
            self.redirect: 0.003,
            self.send_group: 0.0005,
            self.chase: 0.001,
            self.give_duty: 0.002,
            self.pause: 0.001,
            self.relieve: 0.02,
            self.refit: 0.005,
            self.teleport: 0.001,
            self.push: 0.002,
            self.leave: 0.003,
            self.join: 0.02,
            self.ask: 0.005,
        }
        self._rates = self.ship.edits | {act: rate * agents for act, rate in each_agent.items()}

    def play_frame(self, *, is_busy: bool = True) -> list[str]:
        """Make things happen, if the game is busy; run a frame of a random length; and return the broken promises."""
        (dt,) = self._chance.choices(list(FRAME_TIMES), list(FRAME_TIMES.values()))
        seconds = min(dt, 0.25)
        for act, rate in self._rates.items() if is_busy else ():
            for _ in range(int(rate * seconds + self._chance.random())):
                act()
                self.counts["edits"] += act in self.ship.edits
        if not is_busy:
            self._resume_all()
        for number, body in enumerate(self._walkers):  # each walks a circle, through whoever is in its way
            (left, bottom), angle = self.ship.rooms[5 * number].outline[2], self.nav.world.time * BODY_SPEED / 3
            body.node.set_pos(left + 6 + 3 * math.cos(angle), bottom + 6 + 3 * math.sin(angle), 0)
        self.root.set_pos_hpr((self.nav.world.time, 0, 0), (self.nav.world.time, 0, 10))
        self.counts["frames"] += 1
        return self.referee.step(dt)

    def destroy(self) -> None:
        """Leave the engine as it was."""
        self.nav.destroy()
        self.root.remove_node()

    def join(self) -> None:
        """Add an agent, if any is missing."""
        if len(self.nav.world.agents) < self._wanted:
            chance, is_graceful = self._chance, self._chance.random() < 0.2
            self.nav.add_agent(
                self._node(),
                radius=chance.choice([0.3, 0.4, 0.4, 0.6]),
                speed=chance.uniform(2, 5),
                team="default" if chance.random() < 0.9 else "raiders",
                keys=chance.sample(KEYS, chance.randrange(3)),
                acceleration=10 if is_graceful else None,
                turn_rate=540 if is_graceful else None,
                height=chance.choice(HEIGHTS),
                tilts=is_graceful,
            )
            self.counts["joins"] += 1

    def leave(self) -> None:
        """Remove an agent, by its handle or by its node."""
        agent = self._anyone()
        if self._chance.random() < 0.5:
            agent.remove()
        agent.node.remove_node()
        self.counts["removals"] += 1

    def send_idler(self) -> None:
        """Send someone who is idle to a point or a room."""
        if (agent := self._anyone()).order is None:
            self._send(agent)

    def redirect(self) -> None:
        """Send anyone somewhere else."""
        self._send(self._anyone())

    def send_group(self) -> None:
        """Send up to a dozen to one point or one room."""
        agents, room = list(dict.fromkeys(self._anyone() for _ in range(12))), self._chance.choice(self.ship.rooms)
        orders = self.nav.send_group(agents, self._chance.choice([room, self.ship.spot(room)]))
        for agent, order in zip(agents, orders, strict=True):
            self._watch(agent, order, must_end=True)

    def chase(self) -> None:
        """Set someone on an agent, a body or a bare node."""
        agent, target = self._anyone(), self._chance.choice([self._anyone(), *self._walkers[:1], self.root])
        if target is not agent:
            self._watch(agent, agent.chase(target))

    def give_duty(self) -> None:
        """Give someone a standing order, or send them as near as they can get."""
        agent, other, spot = self._anyone(), self._anyone(), self.ship.spot
        duties = [
            lambda: agent.patrol([spot(), spot(), spot()], wait=(0, 2)),
            lambda: agent.wander(within=12),
            lambda: agent.flee([other, self._walkers[1]]),
            lambda: agent.follow(other),
        ]
        if other is agent or self._chance.random() < 0.2:
            self._watch(agent, agent.go_to(spot(), partial=True), must_end=True)
        else:
            self._watch(agent, self._chance.choice(duties)())

    def pause(self) -> None:
        """Pause someone, in place of the one who was paused."""
        self._resume_all()
        self._anyone().pause()

    def relieve(self) -> None:
        """Stop someone whose order would otherwise last for ever."""
        agent = self._anyone()
        if (errand := self.referee.errands.get(agent.order)) and not errand.must_end:
            agent.stop()

    def refit(self) -> None:
        """Change all that can be changed about an agent, and the delay of searches."""
        agent, chance = self._anyone(), self._chance
        agent.speed, agent.priority = chance.uniform(2, 5), chance.randrange(3)
        agent.keys = chance.sample(KEYS, chance.randrange(3))
        agent.costs = {f"fire {chance.randrange(AREAS)}": 1} if chance.random() < 0.05 else None
        if chance.random() < 0.3:
            agent.radius, agent.height = chance.choice([0.3, 0.4, 0.6]), chance.choice(HEIGHTS)
            agent.team, agent.max_slope = chance.choice(["default"] * 9 + ["raiders"]), chance.choice([None, None, 10])
            self.referee.note_rebuild(agent)
        self.nav.world.search_delay = chance.choice([0, 0, 0, 0.1, 0.5])

    def teleport(self) -> None:
        """Put someone anywhere, also on another."""
        self._anyone().teleport(self.ship.spot())

    def push(self) -> None:
        """Knock someone back."""
        agent = self._anyone()
        agent.push((self._chance.uniform(-2, 2), self._chance.uniform(-2, 2)), duration=0.25)
        self.referee.note_push(agent, 0.25)

    def ask(self) -> None:
        """Ask what a game's own logic would."""
        world, here, there = self.nav.world, self.ship.spot(), self.ship.spot()
        questions: list[Callable[[], object]] = [
            lambda: world.find_path(here, there),
            lambda: world.nearest_point(here, reachable_from=there),
            lambda: world.random_point(here, within=20),
            lambda: world.raycast(here, there),
            lambda: world.noise(here, 20).loudness_at(there),
            lambda: world.hiding_spot(here, there),
            lambda: world.slide(here, there),
        ]
        self._chance.choice(questions)()

    def _resume_all(self) -> None:
        for agent in self.nav.world.agents:
            if agent.is_paused:
                agent.resume()

    def _send(self, agent: Agent) -> None:
        if self._chance.random() < 0.2:
            self._watch(agent, agent.go_to(self._chance.choice(self.ship.rooms)), must_end=True)
        else:
            goal = self.ship.spot()
            self._watch(agent, agent.go_to(goal), must_end=True, goal=goal)

    def _watch(self, agent: Agent, order: Order, **terms: Any) -> None:
        self.referee.watch(agent, order, **terms)
        self.counts["orders"] += 1

    def _anyone(self) -> Any:
        """Return an agent whose node is still there."""
        while True:
            agent: Any = self._chance.choice(self.nav.world.agents)
            if agent.node and agent.node.has_parent():
                return agent

    def _node(self) -> Any:
        node = self.root.attach_new_node("unit")
        node.set_pos(self.ship.spot())
        return node
