"""What every rule of the state machine shares: its level, its random choices, and the steps that follow each rule."""

import contextlib
import math
import random

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from panda3d.core import CardMaker, NodePath

import navplugin
from benchmarks.soak.referee import Referee
from benchmarks.soak.ship import square
from benchmarks.soak.walls import Shape, shapes_of
from navplugin import Area, Layout, NavError, Room, Settings, World

UPPER = 3.0
KEYS = ("red", "blue")
MOST_AGENTS = 10
FRAMES = [(0, 0), (1, 0), (1, 0.004), (3, 1 / 60), (7, 1 / 24), (4, 0.1), (4, 0.25), (12, 0.25), (1, 5)]  # count, dt
LONGEST_PUSH = 1  # second
LONGEST_WAIT = 240  # seconds; no patience here is over 2, and a jam of team-mates extends that up to 36 times


def act(function):
    """Make a rule of a method, which draws from `self.chance`. Frames of one kind follow it."""

    def seeded(self, seed, frames):
        self.chance.seed(f"{function.__name__} {seed}")
        function(self)
        self.play(*frames)

    seeded.__name__, seeded.is_act = function.__name__, True
    return rule(seed=st.integers(0, 9999), frames=st.sampled_from(FRAMES))(seeded)


def rooms():
    layout = Layout()
    layout.add_room("hold", square(4, 4, 8))
    layout.add_room("galley", square(16, 4, 8))
    layout.add_room("bridge", square(16, 4, 8), z=UPPER)
    layout.add_corridor("spine", [(7, 4), (13, 4)], width=1.5)
    layout.add_door("hatch", (10, 3, 0), (10, 5, 0), keys=["red"], open_time=0.5)
    layout.add_corridor("ramp", [(4, 7, 0), (4, 11, 0), (6, 11, 0), (14, 11, UPPER), (16, 11, UPPER), (16, 7, UPPER)])
    layout.add_link("ladder", (18, 2, 0), (18, 2, UPPER), duration=3, capacity=2)
    layout.add_lift("lift", [(20, 4), (23, 4), (23, 7), (20, 7)], [(0, 0, 0), (0, 0, UPPER)], speed=4, wait=0.5)
    return layout, {}


def tiles():
    layout = Layout.from_array([[1] * 10, [1] * 10, [1] * 3 + [0] * 7, [1] * 3 + [0] * 7], tile_size=2, headroom=2)
    return layout, {"tiles": Shape("floor", ((0, 0), (20, 0), (20, 4), (6, 4), (6, 8), (0, 8)), 0, 0)}


def slab():
    card, model = CardMaker("slab"), NodePath("level")
    card.set_frame(0, 20, 0, 8)
    model.attach_new_node(card.generate()).set_p(-90)
    return model


def baked():
    model = slab()
    gallery = slab()
    gallery.reparent_to(model)
    gallery.set_pos_hpr_scale((0, 0, UPPER), (0, 0, 0), (0.3, 1, 1))
    layout = navplugin.bake(model, cell_size=0.25, agent_height=2, max_drop=UPPER + 0.5)
    floor = Shape("floor", ((-0.3, -0.3), (20.3, -0.3), (20.3, 8.3), (-0.3, 8.3)), 0, UPPER)
    assert {layout[name].kind for name in list(layout)[1:]} == {"drop"}
    return layout, {next(iter(layout)): floor}


LEVELS = {"rooms": rooms, "tiles": tiles, "baked": baked}


class Base(RuleBasedStateMachine):
    """A world, and a referee that judges each of its steps."""

    def __init__(self):
        super().__init__()
        self.chance, self.world, self.names, self.time_scale = random.Random(), None, 0, 1

    @initialize(
        level=st.sampled_from(["rooms", "rooms", "rooms", "tiles", "baked"]),
        seed=st.integers(0, 9999),
        lockstep=st.sampled_from([False, False, True]),
    )
    def start(self, level, seed, lockstep):
        layout, self.known = LEVELS[level]()
        self.chance.seed(seed)
        self.adopt(self.make_world(layout, Settings(seed=seed, lockstep=lockstep)))
        for _ in range(self.chance.randrange(1, 9)):
            if agent := self.new_agent():
                self.send(agent)

    def make_world(self, layout, settings):
        return World(layout, settings)

    def adopt(self, world):
        """Carry on in a new world, or in one that has been loaded."""
        errands = self.referee.errands.items() if self.world else ()
        walkers = [each.agent.id for order, each in errands if each.must_end and not order.outcome]
        self.world, self.layout, self.unsubscribers = world, world.layout, []
        self.referee = Referee(world, self.advance, self.known)
        for agent in world.agents:
            self.referee.note_push(agent, LONGEST_PUSH)
            if agent.order:
                self.referee.watch(agent, agent.order, must_end=agent.id in walkers)

    def advance(self, dt):
        self.world.step(dt)

    def play(self, count, dt):
        for _ in range(count):
            faults = self.referee.step(dt, self.time_scale)
            assert not faults, "\n".join(faults)

    def unsubscribe(self):
        while self.unsubscribers:
            self.unsubscribers.pop()()

    def let_orders_end(self):
        self.unsubscribe()
        for agent in self.world.agents:
            agent.resume()
            agent.moved_by_game = False
        deadline = self.world.time + LONGEST_WAIT
        while waiting := [errand.agent for errand in self.referee.errands.values() if errand.must_end]:
            assert self.world.time < deadline, f"hung: {[(each.id, each.position, each.activity) for each in waiting]}"
            self.play(1, 0.25)

    @contextlib.contextmanager
    def may_refuse(self):
        """A call may find that it cannot be done, as where there is no floor; but then it must change nothing."""

        def state():
            return list(self.layout), shapes_of(self.layout, {}), [each.order for each in self.world.agents]

        before = state()
        try:
            yield
        except NavError:
            assert state() == before

    def name(self):
        self.names += 1
        return f"part {self.names}"

    def one_of(self, things):
        things = list(things)
        return self.chance.choice(things) if things else None

    def parts(self, kind):
        return [self.layout[name] for name in self.layout if isinstance(self.layout[name], kind)]

    def agent(self):
        return self.one_of(self.world.agents)

    def disc(self, *, besides=None):
        return self.one_of(each for each in [*self.world.agents, *self.world.bodies] if each is not besides)

    def height(self):
        return self.chance.choice([0, 0, 0, UPPER])

    def point(self):
        """Anywhere, but often where things meet: on an agent, or on round numbers."""
        x, y, kind = self.chance.uniform(-1, 21), self.chance.uniform(-1, 9), self.chance.random()
        if kind < 0.15 and (agent := self.agent()):
            x, y, z = agent.position
            return x, y, UPPER * (z > UPPER / 2)
        return (round(x), round(y), self.height()) if kind < 0.4 else (x, y, self.height())

    def point_near(self, point, least, most):
        angle = self.chance.choice([0, math.pi / 2, self.chance.uniform(0, math.tau)])
        length = self.chance.uniform(least, most)
        return point[0] + length * math.cos(angle), point[1] + length * math.sin(angle), point[2]

    def place(self):
        part = self.one_of(self.parts(Room | Area))
        return self.chance.choice([part, part.name]) if part and self.chance.random() < 0.2 else self.point()

    def outline(self, least, most):
        x, y, z = self.point()
        return square(x, y, self.chance.uniform(least, most), self.chance.choice([0, self.chance.random()])), z

    def keys(self):
        return self.chance.sample(KEYS, self.chance.randrange(3))

    def radius(self):
        return self.chance.choice([0.2, 0.4, 0.4, 0.5, 0.9])

    def ceiling(self):
        return self.chance.choice([None, None, 1, 2.5])

    def patience(self):
        return self.chance.choice([0, 0.5, 2])

    def traits(self):
        chance = self.chance
        return {
            "radius": self.radius(),
            "speed": chance.choice([1, 3, 3, 6, 20]),
            "team": chance.choice(["default", "default", "default", "raiders"]),
            "keys": self.keys(),
            "priority": chance.randrange(2),
            "mass": chance.choice([1, 1, 5]),
            "acceleration": chance.choice([None, None, 8]),
            "turn_rate": chance.choice([None, None, 360]),
            "height": chance.choice([None, None, 0.5, 3.5]),
            "max_slope": chance.choice([None, None, 10]),
        }

    def new_agent(self):
        with self.may_refuse():
            return self.world.add_agent(self.place(), **self.traits())

    def send(self, agent):
        goal = self.place()
        with self.may_refuse():
            order = agent.go_to(goal, patience=self.patience())
            self.referee.watch(agent, order, must_end=True, goal=goal if isinstance(goal, tuple) else None)
