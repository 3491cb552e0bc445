"""A player who moves as people do, under a real plugin whose worker is late, at uneven frame times."""

import math
import random
import time

import numpy as np
import pytest
from hunts import FOUR_ROOMS, LIVELY, Person, flicks, off_by, reached, surges
from panda3d.core import ClockObject
from promises import gap, outline

from navplugin import Layout, NavPlugin, Settings
from navplugin.world.world import simulation_of

SECONDS = 25
LATE_FRAMES = 8  # the worker is up to this many behind


@pytest.fixture(scope="module")
def base(base):
    ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
    return base


class Game:
    """The worker's planning is held back for a few frames each time, and each search for a fifth of a second."""

    def __init__(self, base, layout, start, seed):
        self.base, self.random = base, random.Random(seed)
        self.root = base.render.attach_new_node("level")
        self.nav = NavPlugin(base, layout, root=self.root, settings=Settings(seed=seed, search_delay=0.2))
        self.player = self.nav.add_body(self.node(start), 0.35)
        self.times, self.speeds, self.headings, self.gaps = [], [], [], []
        self._planner, self.late = simulation_of(self.nav.world).planner, 0
        work = self._planner.work
        self._planner.work = lambda: time.sleep(0.0001) if self.late > 0 else work()

    def node(self, position):
        node = self.root.attach_new_node("unit")
        node.set_pos(*position, 0)
        return node

    def play(self, person, seconds):
        agents, end = self.nav.world.agents, self.nav.world.time + seconds
        while self.nav.world.time < end:
            dt = self.random.choice([1 / 120, 1 / 60, 1 / 60, 1 / 45, 1 / 25]) * self.random.uniform(0.8, 1.2)
            self.base.clock.set_dt(dt)
            x, y = person.move(dt) if person else (0, 0)
            self.player.slide_to((self.player.position[0] + x, self.player.position[1] + y))
            self.base.taskMgr.step()
            self.late -= 1
            if self.late <= 0:
                while self._planner.is_busy or simulation_of(self.nav.world).searches.is_busy:
                    time.sleep(0.0002)
                self.late = self.random.randint(1, LATE_FRAMES)
            self.times.append(self.nav.world.time)
            self.speeds.append([math.hypot(*each.velocity) for each in agents])
            self.headings.append([each.node.get_h() for each in agents])
            self.gaps.append(min(gap(each, self.player) for each in agents))

    def per_agent(self):
        """Return the surges and the flicks of each agent, on average."""
        top = self.nav.world.agents[0].speed
        return (
            np.mean([surges(each, top) for each in np.transpose(self.speeds)]),
            np.mean([flicks(self.times, each) for each in np.transpose(self.headings)]),
        )


@pytest.fixture(params=["hall", "rooms"])
def game(base, request, seed):
    layout = Layout.from_array([[mark != "#" for mark in row] for row in FOUR_ROOMS.split()])
    if request.param == "hall":
        layout = Layout(cell_size=0.5)
        layout.add_room("hall", outline(-60, -60, 60, 60))
    made = Game(base, layout, (6, 5), seed)
    yield made
    made.late = 0
    made.nav.destroy()
    made.root.remove_node()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("traits", [{}, LIVELY], ids=["unlimited", "lively"])
def test_a_pack_keeps_on_a_person_and_changes_pace_no_more_often_than_they_do(game, seed, traits):
    pack = [game.nav.add_agent(game.node((1 + n % 2, 2 + n // 2)), 0.3, 4.5, **traits) for n in range(7)]
    for hunter in pack:
        hunter.chase(game.player, flank=seed == 1)
    person, events = Person(seed, 3), reached(game.nav.world)
    game.play(person, SECONDS)
    surged, flicked = game.per_agent()
    assert events
    assert np.mean(np.array(game.gaps) < 0.5) > 0.8
    assert surged <= person.changes
    assert flicked <= person.changes / 4
    game.play(None, 15)
    assert not np.any(game.speeds[-60:])
    assert all(off_by(each, game.player.position) < 2 for each in pack if gap(each, game.player) < 0.25)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("order", ["follow", "flee"])
def test_followers_and_fugitives_move_as_calmly(game, seed, order):
    crew = [game.nav.add_agent(game.node((1 + n % 2, 2 + n // 2)), 0.35, 3.5, **LIVELY) for n in range(7)]
    for each in crew:
        getattr(each, order)(game.player, distance=2 if order == "follow" else 6)
    person = Person(seed, 2.2)
    game.play(person, SECONDS)
    surged, flicked = game.per_agent()
    assert surged <= person.changes
    assert flicked <= person.changes / 4
    assert order == "flee" or max(game.nav.world.walking_distance(each, game.player) for each in crew) < 11


@pytest.mark.parametrize("seed", [0])
def test_a_node_is_faced_and_is_turned_as_soon_as_its_heading_is_set(game):
    guard, lamp = game.nav.add_agent(game.node((2, 2))), game.node((2, 6))
    guard.heading = 135
    assert guard.node.get_h() == pytest.approx(135)
    guard.face(lamp)
    game.play(None, 0.5)
    lamp.set_pos(6, 2, 0)
    game.play(None, 1)
    assert guard.node.get_h() == pytest.approx(-90, abs=1)
    guard.face(None)
    game.play(None, 0.1)
    assert list(game.nav.world.bodies) == [game.player]
