"""The state machine's agents, bodies, orders and callbacks."""

import io
import math

import numpy as np
import pytest
from machine_base import LONGEST_PUSH, MOST_AGENTS, Base, act

from benchmarks.soak.ship import square
from navplugin import Activity, Area, Door, EventKind, Link, NavError, Outcome, World


def with_agent(function):
    """Make a rule that is about one agent, and does nothing while there is none."""

    def about_one(self):
        if agent := self.agent():
            function(self, agent)

    about_one.__name__ = function.__name__
    return act(about_one)


class AgentRules(Base):
    def new_body(self):
        return self.world.add_body(self.point(), self.radius())

    def move_body_to(self, body, point):
        body.position = point

    def give(self, agent, kind, make_order, *, must_end=False):
        old = agent.order
        with self.may_refuse():
            order = make_order()
            assert (agent.order, order.kind) == (order, kind)
            assert old is None or old.outcome is Outcome.CANCELLED
            self.referee.watch(agent, order, must_end=must_end)

    @act
    def add_agents(self):
        for _ in range(min(3, MOST_AGENTS - len(self.world.agents))):
            if (agent := self.new_agent()) and self.chance.random() < 0.7:
                self.send(agent)

    @act
    def add_body(self):
        body = self.new_body()
        assert self.world[body.id] is body

    @act
    def move_body(self):
        if body := self.one_of(self.world.bodies):
            self.move_body_to(body, self.point())
            assert body.slide_to(self.point_near(body.position, 0, 2)) == body.position

    @act
    def remove_discs(self):
        for disc in filter(None, [self.agent(), self.one_of(self.world.bodies)]):
            order = getattr(disc, "order", None)
            disc.remove()
            disc.remove()
            assert order is None or order.outcome is Outcome.CANCELLED
            with pytest.raises(NavError, match="removed"):
                _ = disc.position

    @act
    def send_everyone(self):
        for agent in self.world.agents:
            self.send(agent)

    @with_agent
    def go_to(self, agent):
        self.send(agent)

    @with_agent
    def go_part_way(self, agent):
        self.give(
            agent, "go_to", lambda: agent.go_to(self.place(), patience=self.patience(), partial=True), must_end=True
        )

    @act
    def send_group(self):
        agents = [each for each in self.world.agents if self.chance.random() < 0.8]
        with self.may_refuse():
            orders = self.group_sender().send_group(agents, self.place(), patience=self.patience())
            for agent, order in zip(agents, orders, strict=True):
                self.referee.watch(agent, order, must_end=True)

    def group_sender(self):
        return self.world

    @with_agent
    def chase(self, agent):
        self.give(
            agent,
            "chase",
            lambda: agent.chase(self.disc(besides=agent), self.chance.choice([0, 0.2, 2]), self.chance.random() < 0.5),
        )

    @with_agent
    def follow(self, agent):
        self.give(agent, "follow", lambda: agent.follow(self.disc(besides=agent), distance=self.chance.uniform(1, 4)))

    @with_agent
    def form_up(self, agent):
        offset = self.chance.uniform(-3, 3), self.chance.uniform(-3, 3)
        self.give(agent, "follow", lambda: agent.follow(self.disc(besides=agent), offset=offset))

    @with_agent
    def face(self, agent):
        with self.may_refuse():
            agent.face(self.chance.choice([None, self.disc(besides=agent), self.place()]))
        agent.heading = heading = self.chance.uniform(-179, 179)
        assert agent.heading == pytest.approx(heading)

    @with_agent
    def go_and_turn(self, agent):
        place, heading = self.place(), self.chance.uniform(-720, 720)
        self.give(agent, "go_to", lambda: agent.go_to(place, patience=self.patience(), heading=heading), must_end=True)

    @with_agent
    def flee(self, agent):
        threats = [self.disc(besides=agent), self.place()][self.chance.randrange(2) :]
        self.give(agent, "flee", lambda: agent.flee(threats, distance=self.chance.uniform(2, 10)))

    @with_agent
    def patrol(self, agent):
        posts, is_shuttle = [self.place() for _ in range(3)], self.chance.random() < 0.5
        self.give(
            agent,
            "patrol",
            lambda: agent.patrol(posts, wait=(0, 1), back_and_forth=is_shuttle, patience=self.patience()),
        )

    @with_agent
    def wander(self, agent):
        around = self.chance.choice([None, self.place()])
        self.give(agent, "wander", lambda: agent.wander(around, within=self.chance.uniform(1, 9), wait=self.patience()))

    @with_agent
    def stop(self, agent):
        order = agent.order
        agent.stop()
        assert agent.order is None
        assert order is None or (order.outcome, order.blocker) == (Outcome.CANCELLED, None)

    @with_agent
    def pause_or_resume(self, agent):
        was_paused, order = agent.is_paused, agent.order
        agent.resume() if was_paused else agent.pause()
        assert (agent.is_paused, agent.order) == (not was_paused, order)

    @with_agent
    def teleport(self, agent):
        with self.may_refuse():
            agent.teleport(self.place())
            assert agent.crossing is None

    @with_agent
    def shove(self, agent):
        with self.may_refuse():
            agent.position = self.point_near(agent.position, 0, 3)

    @with_agent
    def push(self, agent):
        seconds = self.chance.choice([0, 0.25, LONGEST_PUSH])
        agent.push(self.point_near((0, 0, 0), 0, 6), duration=seconds)
        self.referee.note_push(agent, seconds)

    @with_agent
    def refit(self, agent):
        traits, costs = self.traits(), {area.name: 1.5 for area in self.parts(Area)[:1]}
        agent.speed, agent.priority, agent.keys, agent.costs = (
            traits["speed"],
            traits["priority"],
            traits["keys"],
            costs,
        )
        assert (agent.speed, agent.priority, agent.costs) == (traits["speed"], traits["priority"], costs)
        assert agent.keys == set(traits["keys"])
        agent.mass = traits["mass"]
        assert agent.mass == traits["mass"]

    @with_agent
    def rebuild(self, agent):
        traits = self.traits() | {"height": self.chance.choice([0.5, 2, 3.5])}
        for name in ("radius", "height", "max_slope", "team", "acceleration", "turn_rate"):
            setattr(agent, name, traits[name])
            assert getattr(agent, name.replace("radius", "full_radius")) == traits[name]
        agent.costs = {area.name: self.chance.choice([1, math.inf]) for area in self.parts(Area)}
        self.referee.note_rebuild(agent)

    @with_agent
    def let_the_game_move(self, agent):
        agent.moved_by_game = True
        for _ in range(10):
            if agent not in self.world.agents:
                return
            if not agent.crossing:
                assert math.hypot(*agent.desired_velocity[:2]) < math.inf
                agent.position = np.add(agent.position, np.multiply(agent.desired_velocity, 0.05))
            self.play(1, 0.05)
        if agent in self.world.agents:
            agent.moved_by_game = self.chance.random() < 0.3

    @act
    def delay_searches(self):
        self.world.search_delay = delay = self.chance.choice([0, 0.1, 1])
        assert self.world.search_delay == self.world.settings.search_delay == delay

    @act
    def subscribe(self):
        """From now on, one kind of event has the game do something more, from within the step."""

        def flip_door(_):
            if door := self.one_of(self.parts(Door)):
                door.close() if door.is_open else door.open()

        def send_on(event):
            if event.agent in self.world.agents:
                self.send(event.agent)

        reaction = self.chance.choice([flip_door, send_on, lambda event: event.agent and event.agent.remove()])
        self.unsubscribers.append(self.group_sender().on(self.chance.choice(list(EventKind)), reaction))

    @act
    def count_ticks(self):
        if self.world.settings.lockstep:
            first, ticks = self.world.tick, []
            unsubscribe = self.world.on_tick(ticks.append)
            self.play(3, 0.1)
            unsubscribe()
            assert ticks == list(range(first + 1, self.world.tick + 1))

    @act
    def look_at_everyone(self):
        assert self.world.stats.searches >= 0
        for agent in self.world.agents:
            route = agent.route
            numbers = [*agent.velocity, agent.heading, agent.current_speed, route.length, *route.points.flat]
            assert np.isfinite(numbers).all()
            assert agent.team in ("default", "raiders")
            assert agent.room is None or agent.room.name
            assert (agent.has_floor, agent.activity) != (False, Activity.MOVING)
            assert agent.waiting_for is not agent

    @with_agent
    def ride_a_link(self, agent):
        """To a room that has no other way in."""
        end = (5 * self.names, -12, 0)
        self.layout.add_room(self.name(), square(*end[:2], 4))
        self.layout.add_link(self.name(), agent.position, end, duration=0.5)
        self.referee.watch(agent, agent.go_to(end, patience=1), must_end=True, goal=end)
        for _ in range(8):
            self.play(1, 0.2)
            if agent in self.world.agents and (crossing := agent.crossing):
                assert 0 <= crossing.progress <= 1
                assert isinstance(crossing.link, Link)
                assert crossing.kind == crossing.link.kind
                assert np.isfinite([crossing.start, crossing.end]).all()

    @act
    def save_and_load(self):
        self.unsubscribe()
        self.world.save(file := io.BytesIO())
        twin = World.load(file.getvalue())
        for _ in range(self.chance.randrange(1, 12)):
            self.play(1, 0.11)
            twin.step(0.11)
        assert twin.checksum() == self.world.checksum()
        assert [each.position for each in twin.agents] == [each.position for each in self.world.agents]
        self.adopt(twin)

    @act
    def wait_for_every_order(self):
        self.let_orders_end()
