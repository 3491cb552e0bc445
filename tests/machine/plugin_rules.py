"""The state machine's rules for what only the plugin has."""

import io
import math
import time

import pytest
from agent_rules import AgentRules, with_agent
from machine_base import act, slab

from navplugin import Baking, Lift, NavError, NavPlugin, Obstacle, Outcome

LAYERS = ("grid", "frontier", "routes", "trails", "splices", "reservations", "labels")


class PluginRules(AgentRules):
    engine = None  # the test's fixture sets this
    is_stepped_by_hand = False

    def make_world(self, layout, settings):
        self.root = self.engine.base.render.attach_new_node("ship")
        self.nav = NavPlugin(self.engine.base, layout, self.root, settings)
        return self.nav.world

    def advance(self, dt):
        self.nav.step(dt) if self.is_stepped_by_hand else self.engine.run_frame(dt)

    def teardown(self):
        if self.world:
            orders = [agent.order for agent in self.world.agents if agent.order]
            self.nav.destroy()
            self.root.remove_node()
            assert all(order.outcome is Outcome.CANCELLED for order in orders)
            with pytest.raises(NavError, match="destroyed"):
                self.world.step(0)

    def node(self):
        node = self.root.attach_new_node("unit")
        node.set_pos(self.nav.to_scene(self.point()))
        return node

    def new_agent(self):
        with self.may_refuse():
            return self.nav.add_agent(self.node(), **self.traits(), forward=self.chance.choice([None, "-y"]))

    @with_agent
    def tilt(self, agent):
        agent.tilts = tilts = not agent.tilts
        assert agent.tilts == tilts

    def new_body(self):
        return self.nav.add_body(self.node(), self.radius())

    def move_body_to(self, body, point):
        body.node.set_pos(*point)
        self.play(1, 0.05)

    def group_sender(self):
        return self.nav

    def let_orders_end(self):
        self.let_time_run()
        super().let_orders_end()

    def let_time_run(self):
        self.nav.resume()
        self.nav.time_scale = self.time_scale = 1

    @act
    def save_and_load(self):
        self.let_time_run()
        self.play(1, 0.05)  # a new referee knows of no edit that has yet to be felt
        nodes = {each.id: each.node for each in [*self.world.agents, *self.world.bodies]}
        self.nav.save(file := io.BytesIO())
        old, self.nav = self.nav, NavPlugin.load(self.engine.base, file.getvalue(), self.root)
        assert [each.position for each in self.nav.world.agents] == [each.position for each in self.world.agents]
        self.adopt(self.nav.world)
        old.destroy()
        for number, node in nodes.items():
            assert self.nav.bind(number, node).id == number

    @act
    def step_by_hand(self):
        self.let_time_run()
        self.is_stepped_by_hand = True
        self.play(3, 0.07)
        self.is_stepped_by_hand = False

    @act
    def change_the_clock(self):
        self.nav.time_scale = self.chance.choice([0.3, 1, 1, 3])
        self.nav.pause() if self.chance.random() < 0.2 else self.nav.resume()
        self.time_scale = 0 if self.nav.is_paused else self.nav.time_scale

    @act
    def fly_the_ship(self):
        self.root.set_pos_hpr(self.point(), (self.chance.uniform(0, 360), 20, 30))
        node = self.node()
        assert math.dist(self.nav.to_layout(node), node.get_pos()) < 1e-3

    @with_agent
    def chase_a_node(self, agent):
        self.give(agent, "chase", lambda: agent.chase(self.node()))

    @act
    def remove_a_node(self):
        if disc := self.disc():
            disc.node.detach_node()
            self.let_time_run()
            self.play(2, 0.05)
            assert disc not in [*self.world.agents, *self.world.bodies]

    @act
    def drag_a_crate(self):
        node = self.node()
        if (crate := self.one_of(self.parts(Obstacle))) and self.chance.random() < 0.5:
            with self.may_refuse():
                self.unsubscribers.append(self.nav.attach(crate, node))
        else:
            model = slab()
            model.reparent_to(node)
            model.set_scale(0.1)
            model.set_p(20)
            self.nav.add_obstacle(self.name(), node)
        for _ in range(3):
            node.set_pos_hpr(node, (0.2, 0.1, 0), (10, 0, 0))
            self.play(1, 0.05)

    @act
    def bind_a_cabin(self):
        if lift := self.one_of(self.parts(Lift)):
            self.unsubscribers.append(self.nav.bind_cabin(lift, self.node()))

    @act
    def show_or_hide_overlay(self):
        assert self.nav.show_overlay(*self.chance.sample(LAYERS, 3))
        self.play(2, 0.05)
        if self.chance.random() < 0.8:
            self.nav.hide_overlay()

    @act
    def bake_meanwhile(self):
        baking = Baking(self.engine.base, slab(), cell_size=0.5)
        self.play(1, 0.05)
        assert 0 <= baking.progress <= 1
        if self.chance.random() < 0.5:
            baking.cancel()
            return
        while not baking.is_done:
            time.sleep(0.002)
            self.play(1, 0)
        assert list(baking.result())
