"""The demo's rules and modes, played with real key events in a real engine that has no window."""

import math
import random
from contextlib import ExitStack, closing

import pytest
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, GeomVertexReader, MouseWatcher

from demo_ship import crew, filming, swarm
from demo_ship.bot import Bot
from demo_ship.controls import Controls, Exit
from demo_ship.crew import Plight
from demo_ship.decks import LOWER, UPPER
from demo_ship.game import (
    CRATES_CARRIED,
    CREW_NEEDED,
    GRACE_TIME,
    HIT,
    LAUNCH_TIME,
    NEWS,
    SHIELDS,
    WAKE_TIME,
    Ending,
    Game,
)
from demo_ship.generator import make_layout
from demo_ship.geometry import direction, heading_of, rectangle, turn_between
from demo_ship.monsters import BRUTE, SKITTER, STALKER, Mood
from demo_ship.session import Session
from demo_ship.ship import POD, Ship, add_door, add_duct, add_lift
from demo_ship.storage import ShipFile
from demo_ship.tools import Tool
from demo_ship.view.palette import RED
from navplugin import Activity, Layout, Settings

DT = 1 / 15
CELL, HOLD, LOFT = (-40, 0, LOWER), (-14, 0, LOWER), (0, 0, UPPER)


def small_ship():
    """Cell - (door) - hold - (door) - pod, with a duct from the hold to the pod, and a lift from the pod to a loft."""
    layout = Layout(cell_size=0.2)
    for name, (x, y, z) in {"cell": CELL, "hold": HOLD, POD: (0, 0, LOWER), "loft": LOFT}.items():
        layout.add_room(name, rectangle((x, y), 8, 8), z)
    layout.add_corridor("spine", [(-10, 0), (-4, 0)], 2.4)
    layout.add_corridor("tunnel", [(-36, 0), (-18, 0)], 2.4)
    add_door(layout, "hatch", ((-7, -1.2), (-7, 1.2)), LOWER)
    add_duct(layout, "duct", (-11, 3, LOWER), (-3, 3, LOWER))
    add_lift(layout, "lift", (2.7, 2.9, LOWER), (2.7, 2.9, UPPER))
    return layout


@pytest.fixture(scope="module")
def base():
    clock = ClockObject.get_global_clock()
    mode, base = clock.get_mode(), ShowBase(windowType="none")
    base.mouseWatcherNode = MouseWatcher()
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(DT)
    yield base
    base.destroy()
    clock.set_mode(mode)


class Table:
    """A session, and a person at it."""

    def __init__(self, base, layout, seed, is_awake):
        self.base, self.news = base, []
        self.session = Session(base, Ship(layout), Settings(seed=seed, lockstep=True), ShipFile(None))
        self.game, self.controls = self.session.game, Controls(base, self.session)
        self.ship, self.player = self.game.ship, self.game.player
        self.controls.accept(NEWS, self.news.append)
        if is_awake:
            self.game.wake()

    def close(self):
        self.controls.ignore_all()
        self.session.close()

    def play(self, seconds, until=lambda: False, wish=(0, 0), sneaking=False):
        for _ in range(round(seconds / DT)):
            if until():
                return True
            self.session.update(wish, sneaking, DT)
            self.base.taskMgr.step()
        return bool(until())

    def press(self, *keys):
        for key in keys:
            self.base.messenger.send(key)

    def keep_only(self, breed=None, at=HOLD):
        """Take away all monsters but one, which is put somewhere; and put the crew out of the way."""
        kept = [monster for monster in self.game.monsters if monster.breed is breed][:1]
        for monster in [monster for monster in self.game.monsters if monster not in kept]:
            monster.agent.teleport(CELL)
            monster.agent.pause()
            monster.think = monster.hear = monster.hunt = monster.call = lambda *_: None
        for mate in self.game.crew:
            mate.agent.teleport(LOFT)
        for monster in kept:
            monster.agent.teleport(at)
            return monster
        return None

    def build(self, tool, start, end=None):
        toolbox = self.session.toolbox
        toolbox.tool = tool
        toolbox.point_at(start)
        toolbox.press()
        toolbox.point_at(end or start)
        self.session.build(toolbox.release)

    def remove(self, place):
        self.session.toolbox.point_at(place)
        self.session.build(self.session.toolbox.remove)


@pytest.fixture
def start(base):
    with ExitStack() as stack:
        yield lambda layout, seed=0, is_awake=True: stack.enter_context(closing(Table(base, layout, seed, is_awake)))


@pytest.fixture
def table(start):
    return start(small_ship())


def test_a_shut_door_stops_the_player_and_its_leaves_slide_open(table):
    table.keep_only()
    table.ship.layout["hatch"].close()
    table.play(2, wish=(-1, 0))
    leaf = table.game.root.find("**/right")
    assert (table.player.position[0], leaf.get_x()) == (pytest.approx(-7 + table.player.body.radius, abs=0.05), 0)
    table.press("e")
    table.play(1, wish=(-1, 0))
    assert table.player.position[0] < -10
    assert leaf.get_x() > 1


def test_crates_are_dropped_until_none_is_left_and_picked_up_again(table):
    table.keep_only()
    table.player.put((-20, 0, LOWER))
    for _ in range(CRATES_CARRIED + 1):
        table.play(0.5, wish=(-1, 0))
        table.press("space")
    assert (len(table.ship.crates), table.news) == (CRATES_CARRIED, ["You have no crate to drop"])
    table.play(1, wish=(1, 0))
    table.press("e")
    assert (len(table.ship.crates), table.game.crates) == (CRATES_CARRIED - 1, 1)


@pytest.mark.parametrize(("sneaking", "mood"), [(False, Mood.INVESTIGATING), (True, Mood.PATROLLING)])
def test_a_stalker_hears_a_runner_round_a_corner_but_not_one_who_sneaks(table, sneaking, mood):
    stalker = table.keep_only(STALKER, (-11, -3, LOWER))
    stalker.agent.pause()
    table.player.put((-6, 0, LOWER))
    table.play(0.4, wish=(1, 0), sneaking=sneaking)
    assert stalker.mood is mood


def test_a_lure_falls_at_the_wall_and_draws_a_monster(table):
    stalker = table.keep_only(STALKER)
    table.game.throw_lure((0, -30))
    assert table.game.lure.end == pytest.approx((0, -3.75, 0), abs=0.05)
    table.player.put((-3, -3, UPPER))
    assert table.play(10, until=lambda: math.dist(stalker.agent.position, table.game.lure.end) < 1)


@pytest.mark.parametrize(("breed", "way_in"), [(BRUTE, "doors pried"), (SKITTER, "duct crawls"), (STALKER, None)])
def test_each_breed_has_its_own_answer_to_a_shut_door(table, breed, way_in):
    table.keep_only(breed)
    table.ship.layout["hatch"].close()
    table.press("t", "z", "z", "z")
    assert table.play(10, until=lambda: table.game.tally["hits"]) == bool(way_in)
    assert [way for way in ("doors pried", "duct crawls") if table.game.tally[way]] == [way_in] * bool(way_in)
    assert table.game.shields == SHIELDS


def test_each_hit_costs_a_shield_and_the_last_ends_the_game(table):
    skitter = table.keep_only(SKITTER, (1.2, 0, LOWER))
    assert table.play(3, until=lambda: table.game.shields == SHIELDS - 1)
    assert table.play(2, until=lambda: math.dist(skitter.agent.position, table.player.position) > 3)
    table.game.shields = 1
    table.play(3)
    skitter.hunt(table.player)
    skitter.agent.teleport((1.2, 0, LOWER))
    assert table.play(3, until=lambda: table.game.ending is Ending.KILLED)


def test_the_monsters_sleep_until_a_while_after_the_player_leaves_the_pod(start):
    table = start(make_layout(1), is_awake=False)
    monsters, prompt = table.game.monsters, table.session.hud._prompt.text
    lairs = [monster.agent.position for monster in monsters]
    table.game.throw_lure((0, 0))
    table.play(35)
    assert [monster.agent.position for monster in monsters] == lairs
    assert (table.game.tally["crew caught"], table.game.shields) == (0, SHIELDS)
    assert "sleep until you leave the pod" in prompt.get_text()
    table.player.put((12, 0, LOWER))
    table.play(WAKE_TIME - 2.5)
    table.player.put((24, 0, LOWER))  # going back does not stop the count
    table.play(DT)
    assert ({monster.mood for monster in monsters}, prompt.get_text()) == ({Mood.ASLEEP}, "The monsters wake in 3")
    table.play(3)
    assert Mood.ASLEEP not in {monster.mood for monster in monsters}
    assert (table.news[0], prompt.get_text()) == ("The monsters are awake", "")


def test_showing_splices_wakes_the_monsters(start):
    table = start(small_ship(), is_awake=False)
    table.press("t")
    assert table.play(1, until=lambda: all(monster.prey is table.player for monster in table.game.monsters))


@pytest.mark.parametrize("breed", [BRUTE, SKITTER, STALKER])
def test_a_monster_turns_to_face_the_player_before_it_strikes(table, breed):
    monster = table.keep_only(breed, (breed.radius + table.player.radius + 0.1, 0, LOWER))
    monster.agent.heading = -90  # its back to the player
    monster.hunt(table.player)
    asides = []

    def note_aside():
        bearing = heading_of(direction(monster.agent.position[:2], table.player.position[:2]))
        asides.append(abs(turn_between(monster.agent.heading, bearing)))

    table.controls.accept(HIT, note_aside)
    assert table.play(2, until=lambda: asides)
    assert asides[0] < 30


def test_a_monster_that_stays_in_reach_strikes_again(table):
    skitter = table.keep_only(SKITTER, (0.8, 0, LOWER))
    skitter.frighten = lambda _: None  # so it keeps the one order, and never backs off
    assert table.play(2, until=lambda: table.game.shields == SHIELDS - 1)
    assert not table.play(GRACE_TIME - 0.5, until=lambda: table.game.shields < SHIELDS - 1)
    assert table.play(1, until=lambda: table.game.shields == SHIELDS - 2)


def test_no_monster_strikes_through_a_shut_door(table):
    table.ship.layout["hatch"].close()
    table.player.put((-6.6, 0, LOWER))
    skitter = table.keep_only(SKITTER, (-7.4, 0, LOWER))
    skitter.agent.pause()
    skitter.agent.heading = -90
    skitter.hunt(table.player)
    assert not table.play(1, until=lambda: table.game.tally["hits"])
    table.ship.layout["hatch"].open()
    assert table.play(1, until=lambda: table.game.tally["hits"])


def test_a_stalker_that_sees_the_player_calls_the_other_and_nobody_else(start):
    table = start(make_layout(0))
    brute, seer, other, _, skitter, _ = table.game.monsters
    table.player.put((12, 0, LOWER))
    for monster, place in ((brute, (0, 9)), (seer, (9, 0)), (other, (0, -9)), (skitter, (2, -9))):
        monster.agent.teleport((*place, LOWER))
    seer.agent.heading = -90
    table.play(0.3)
    assert [monster for monster in table.game.monsters if monster.prey is table.player] == [seer, other]


def test_the_stalkers_of_the_film_split_up_and_close_from_two_sides(start):
    table = start(make_layout(0))
    table.press("p")
    begin, seconds = filming.SCENES[0]
    begin(table.session)
    stalkers = [monster.agent for monster in table.game.monsters if monster.breed is STALKER]
    assert math.dist(*(stalker.position for stalker in stalkers)) < 2
    assert table.play(seconds + 1, until=lambda: table.game.tally["hits"])
    here = table.player.position
    assert max(math.dist(stalker.position, here) for stalker in stalkers) < 4
    assert abs(turn_between(*(heading_of(direction(here[:2], each.position[:2])) for each in stalkers))) > 90


def test_the_crew_follow_by_the_lift_and_the_pod_launches(table):
    table.keep_only()
    table.player.put((3, 3, LOWER))
    table.press("e")
    assert table.play(3, until=lambda: table.player.position == pytest.approx((3, 3, UPPER), abs=1e-3))
    for mate in table.game.crew[:CREW_NEEDED]:
        mate.agent.teleport((1.8, 1.4, UPPER))
        assert table.play(1, until=lambda mate=mate: mate.plight is Plight.FOLLOWING)
    table.player.put((-2, -2, LOWER))
    assert table.play(30, until=lambda: table.game.launch_at)
    assert table.game.tally["lift rides"] >= CREW_NEEDED
    assert not table.play(LAUNCH_TIME - 1, until=lambda: table.game.ending)
    assert table.play(2, until=lambda: table.game.ending is Ending.ESCAPED)
    assert table.play(4, until=lambda: table.game.root.find("**/flame").get_x(table.game.root) > 20)


def test_the_player_calls_the_cabin_and_cannot_walk_into_its_shaft_meanwhile(table):
    table.keep_only()
    table.player.put((0, 3, UPPER))
    table.play(1, wish=(1, 0))
    prompt, cabin = table.session.hud._prompt.text, table.game.root.find("**/lift/cabin")
    assert (table.player.position[0], prompt.get_text()) == (pytest.approx(1.04, abs=0.02), "E: call the lift")
    table.press("e")
    table.play(3.5, wish=(1, 0))
    assert (table.player.position[0] > 3, cabin.get_z(), prompt.get_text()) == (True, UPPER, "E: ride the lift")


def test_a_brute_shoves_the_crew_out_of_a_corridor(table):
    brute = table.keep_only(BRUTE, (-20, 0, LOWER))
    brute.think = lambda _: None
    for mate, y in zip(table.game.crew, (-0.7, 0, 0.7), strict=False):
        mate.think = lambda *_: None
        mate.agent.teleport((-24, y, LOWER))
        mate.agent.stop()
    order = brute.agent.go_to((-29, 0, LOWER))
    assert table.play(15, until=lambda: order.outcome)
    assert order.outcome.value == "arrived"


def test_a_cocoon_keeps_its_time_in_practice_however_long_the_frames(table):
    table.keep_only()
    mate = table.game.crew[0]
    mate.cocoon()
    table.press("b")
    for _ in range(5):
        table.session.update((0, 0), False, 2.0)
        table.base.taskMgr.step()
    assert mate.time_left == crew.COCOON_TIME
    table.press("b")
    table.play(2)
    assert mate.time_left == pytest.approx(crew.COCOON_TIME - 2, abs=0.1)


@pytest.fixture
def docked(start):
    """Build mode on a ship whose module has a brute and the player in it."""
    table = start(make_layout(1))
    table.press("b", "6")
    table.annex, table.brute = table.ship.annexes[0], table.game.monsters[0].agent
    table.game.monsters[0].think = table.game.monsters[0].hear = lambda *_: None
    table.brute.teleport((*table.annex.pose.at, LOWER))
    table.brute.stop()
    table.player.put((*table.annex.pose.of((2, 1)), LOWER))
    table.play(0.2)
    return table


def is_joined(table):
    return bool(table.game.world.find_path(table.annex.room, POD, keys=["door"]))


def test_a_module_is_blown_off_and_docked_again_with_all_aboard(docked):
    annex, berth = docked.annex, docked.annex.pose
    docked.session.build(docked.session.toolbox.blow_or_dock)
    docked.play(3)
    assert (math.dist(annex.pose.at, berth.at), is_joined(docked)) == (pytest.approx(9), False)
    assert docked.brute.position[:2] == pytest.approx(annex.pose.at, abs=0.01)
    assert annex.pose.within(docked.player.position[:2]) == pytest.approx((2, 1), abs=0.05)
    assert tuple(docked.game.root.find("**/module").get_pos())[:2] == pytest.approx(annex.pose.at, abs=1e-3)
    docked.session.build(docked.session.toolbox.blow_or_dock)
    docked.play(3)
    assert (annex.pose.at, is_joined(docked), docked.news) == (pytest.approx(berth.at), True, [])
    assert docked.brute.room is annex.room


def test_a_module_is_dragged_turned_and_docks_at_another_wall(docked):
    toolbox, annex = docked.session.toolbox, docked.annex
    toolbox.point_at((*annex.pose.at, LOWER))
    toolbox.press()
    toolbox.point_at((12, 0, LOWER))
    assert annex.pose.at == pytest.approx((24, 9)), "it was dragged on to a room"
    toolbox.point_at((23, -14, LOWER))
    for _ in range(3):
        docked.session.build(toolbox.turn)
    docked.play(0.2)
    assert not is_joined(docked)
    toolbox.point_at((24, -9, LOWER))
    docked.session.build(toolbox.release)
    docked.play(0.2)
    assert (round(annex.pose.heading), is_joined(docked), docked.brute.room, docked.news) == (0, True, annex.room, [])


def test_one_of_the_crew_flees_a_monster_and_hides_from_it(table):
    brute, mate = table.keep_only(BRUTE, (-12, 3, LOWER)), table.game.crew[0]
    brute.agent.pause()
    table.ship.layout.remove("spine")  # or they might run to the pod, and be saved
    table.player.put((-3, -3, UPPER))
    mate.agent.teleport((-16, 0, LOWER))
    assert table.play(1, until=lambda: mate.plight is Plight.FLEEING)
    assert table.play(6, until=lambda: mate.plight is Plight.HIDING and mate.agent.order is None)
    assert not table.game.world.can_see(brute.agent.position, mate.position)


def test_the_cocooned_can_be_freed_in_time_and_are_lost_otherwise(table, monkeypatch):
    monkeypatch.setattr(crew, "COCOON_TIME", 2)
    table.keep_only()
    freed, *others = table.game.crew[:4]
    freed.agent.teleport((-13, 1, LOWER))
    for mate in (freed, *others):
        mate.cocoon()
    table.player.put(HOLD)
    assert table.play(3, until=lambda: table.game.ending is Ending.CREW_LOST)
    assert [mate.plight for mate in (freed, *others)] == [Plight.FOLLOWING, *[Plight.LOST] * 3]


def test_a_monster_hunts_through_a_room_that_is_built_and_survives_its_removal(table):
    stalker, names = table.keep_only(STALKER), set(table.ship.layout)
    table.ship.layout["hatch"].close()
    table.press("t", "z", "z", "z", "b")
    assert table.play(2, until=lambda: stalker.agent.activity is Activity.NO_ROUTE)
    table.build(Tool.ROOM, (-11, -13, LOWER), (-3, -8, LOWER))
    table.build(Tool.CORRIDOR, HOLD, (-7, -10, LOWER))
    table.build(Tool.CORRIDOR, (-7, -10, LOWER), (0, 0, LOWER))
    assert table.play(10, until=lambda: stalker.agent.room and stalker.agent.room.name == "cabin 1")
    assert min(floor.get_tight_bounds()[0].y for floor in table.game.root.find_all_matches("**/floor")) == -13
    table.remove((-7, -12, LOWER))
    table.play(0.5)
    assert stalker.agent.has_floor
    assert set(table.ship.layout) - names == {"corridor 1", "corridor 2"}
    assert table.news == []


def test_a_monster_whose_room_is_removed_patrols_the_rest_of_its_deck(start):
    layout = small_ship()
    for name, x in (("attic", 12), ("garret", 24)):
        layout.add_room(name, rectangle((x, 0), 8, 8), UPPER)
        layout.add_corridor(f"way to the {name}", [(x - 8, 0, UPPER), (x - 4, 0, UPPER)], 2.4)
    table = start(layout)
    brute = table.keep_only(BRUTE, (24, 0, UPPER))
    for mate in table.game.crew:
        mate.agent.teleport(HOLD)
    table.press("b")
    table.remove((24, 3, UPPER))
    assert table.play(1, until=lambda: brute.agent.room is layout["attic"])
    assert table.play(15, until=lambda: brute.agent.room is layout["loft"])


def test_monsters_give_up_the_beats_of_a_ship_that_has_been_replaced(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = start(make_layout(0))
    table.press("b", "f5")
    small_ship().save(table.session.file.path)
    assert table.play(1, until=lambda: "cell" in table.ship.layout)
    table.play(0.5)
    for monster in table.game.monsters:
        assert all(map(table.ship.layout.room_at, monster.beat))
        assert monster.beat[0][2] == monster.agent.position[2]


def test_a_refused_edit_does_not_change_what_a_restart_begins_with(table):
    table.ship.layout["hatch"].close()
    table.remove((20, 0, LOWER))
    assert table.session.as_built["hatch"].is_open


def test_the_crew_fare_no_better_or_worse_once_the_game_has_ended(table):
    skitter, (near, prey, *_) = table.keep_only(SKITTER), table.game.crew
    table.game.ending = Ending.ESCAPED
    near.agent.teleport((1, 0, LOWER))
    prey.agent.teleport((-15, 0, LOWER))
    prey.agent.speed = 0.1
    skitter.hunt(prey)
    table.play(3)
    assert (table.news, table.game.count(Plight.SAVED, Plight.COCOONED)) == ([], 0)


def test_a_click_that_puts_the_help_away_throws_no_lure(table, monkeypatch):
    monkeypatch.setattr(table.controls, "_under_mouse", lambda z: (2, 0, z))
    table.press("h", "mouse1")
    assert (table.game.nav.is_paused, table.game.lure) == (False, None)
    table.press("mouse1")
    assert table.game.lure


@pytest.mark.parametrize(
    ("tool", "anchor", "refused", "built"),
    [
        (Tool.DUCT, HOLD, (-14, 9, LOWER), (-22, 0, LOWER)),
        (Tool.CORRIDOR, HOLD, (-12, 2, LOWER), (-14, 9, LOWER)),
        (Tool.DOOR, (-30, 0, LOWER), (-7, 0, LOWER), (-30, 0, LOWER)),
    ],
)
def test_the_ghost_is_red_where_the_tool_would_be_refused(table, tool, anchor, refused, built):
    def is_red(end):
        toolbox.point_at(end)
        table.play(DT)
        data = table.game.root.find("**/ghosts").node().get_geom(0).get_vertex_data()
        return tuple(GeomVertexReader(data, "color").get_data3()) == pytest.approx(RED)

    toolbox = table.session.toolbox
    table.press("b", str(list(Tool).index(tool) + 1))
    toolbox.point_at(anchor)
    toolbox.press()
    assert (is_red(refused), is_red(built)) == (True, False)


def test_doors_crates_and_ducts_are_added_and_what_stands_on_a_floor_goes_with_it(table):
    table.keep_only()
    names = set(table.ship.layout)
    table.build(Tool.DOOR, (-30, 0.5, LOWER))
    table.build(Tool.CRATE, (-25, 0, LOWER))
    table.build(Tool.DUCT, (-22, 0, LOWER), HOLD)
    assert set(table.ship.layout) - names == {"door 1", "crate 1", "duct 1"}
    assert not table.game.world.can_see((-32, 1, 0), (-28, 1, 0))
    table.remove((-33, 0, LOWER))
    assert set(table.ship.layout) == names - {"tunnel"} | {"duct 1"}


@pytest.mark.parametrize(
    ("tool", "places", "reason"),
    [
        (Tool.ROOM, [(5, 5, 0), (6, 12, 0)], "at least 3 by 3"),
        (Tool.ROOM, [(4, 0, 0), (10, 5, 0)], "too close to the escape pod"),
        (Tool.ROOM, [(30, 10, 0), (60, 16, 0)], "too far"),
        (Tool.CORRIDOR, [(-2, -2, 0), (2, 2, 0)], "from one room to another"),
        (Tool.DOOR, [HOLD], "needs a corridor"),
        (Tool.DOOR, [(-7, 0, 0)], "a door there already"),
        *((Tool.CRATE, [(x, y, 0)], "no room") for x, y in [(-7, 0), (-14, 4), (3, 3), (20, 0)]),
        (Tool.DUCT, [HOLD, (-14, 9, 0)], "clear floor"),
        (None, [(20, 0, 0)], "nothing there"),
        (None, [(0, -2, 0)], "escape pod has to stay"),
        (None, [LOFT], "lift stands on that"),
        (None, [(-5, 0, 0)], "standing on that"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_changes_nothing(table, tool, places, reason):
    names = set(table.ship.layout)
    table.player.put((-8.5, 0, LOWER))
    table.build(tool, *places) if tool else table.remove(*places)
    assert reason in table.news[0]
    assert set(table.ship.layout) == names


def test_saving_spares_other_files_and_the_saved_ship_is_watched(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ship-0.toml").write_text("someone else's")
    table.keep_only()
    table.build(Tool.CRATE, (-25, 0, LOWER))
    table.press("f5", "f5")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["ship-0-2.toml", "ship-0.toml"]
    assert (tmp_path / "ship-0.toml").read_text() == "someone else's"
    file, text = table.session.file.path, table.session.file.path.read_text()

    file.write_text(text.replace("outline", "outlin", 1))
    assert table.play(1, until=lambda: table.session.fault)
    assert table.session.fault.startswith("ship-0-2.toml, line")
    assert "hold" in table.ship.layout

    table.player.put(HOLD)
    table.ship.layout.remove("crate 1")
    moved = Layout.load(file.write_text(text) and file)
    moved.move("hold", (0, 12))
    moved.save(file)
    assert table.play(1, until=lambda: "crate 1" in table.ship.layout)
    assert not table.session.fault
    assert table.ship.layout.room_at(table.player.position) is table.ship.pod


def test_splices_are_shown_with_a_delay_and_a_legend_until_switched_off(table):
    table.press("t", "x")
    assert table.game.world.search_delay == 1.5
    assert list(table.session.inspector.legend) == ["old path", "trail", "raw answer", "pulled route"]
    assert table.play(6, until=lambda: table.game.world.stats.splices)
    assert "A splice puts" in table.session.hud._figures.text.get_text()
    table.press("o")
    assert (table.game.world.search_delay, table.game.is_drill) == (0, False)
    table.play(0.2)
    table.press("o")
    assert table.game.root.find("**/navplugin-overlay").is_empty()


def test_the_stress_key_adds_broods_that_walk_and_then_removes_them(start, monkeypatch):
    monkeypatch.setattr(swarm, "MOST", swarm.BROOD)
    table = start(make_layout(0))
    agents = len(table.game.world.agents)
    table.press("m")
    table.play(3)
    assert len(table.game.world.agents) == agents + swarm.BROOD
    assert sum(any(mite.velocity) for mite in table.game.swarm.mites) > swarm.BROOD / 3
    table.press("m")
    table.play(0.2)
    assert len(table.game.world.agents) == agents


def test_the_help_pauses_the_game_until_a_key_is_pressed(table):
    table.press("h")
    table.play(1, wish=(1, 0))
    assert (table.game.world.time, table.player.position) == (0, (0, 0, 0))
    table.press("w", "r")
    assert table.play(1, until=lambda: table.game.world.time)
    assert table.controls.exit is Exit.RESTART


def test_random_keys_and_edits_never_stop_the_game_or_leave_anyone_off_the_floor(start):
    table, chance = start(make_layout(1)), random.Random(1)
    table.press("p")
    for _ in range(20):
        z = chance.choice((LOWER, UPPER))
        first, second = ((chance.uniform(-30, 30), chance.uniform(-13, 13), z) for _ in range(2))
        table.build(chance.choice(list(Tool)), first, second)
        table.remove(second)
        table.press(chance.choice(["e", "space", "q", "b", "tab", "l", "t", "z", "x"]))
        table.session.build(chance.choice([table.session.toolbox.turn, table.session.toolbox.blow_or_dock]))
        table.play(0.6)
    assert table.game.world.time == pytest.approx(12, abs=0.1)
    assert all(agent.has_floor for agent in table.game.world.agents)


def test_the_bot_wins_on_one_of_the_first_few_ships(base):
    def ending(seed):
        with closing(Game(base, Ship(make_layout(seed)), Settings(seed=seed, lockstep=True))) as game:
            bot = Bot(game)
            while not game.ending and game.world.time < 150:
                game.update(bot.wish(DT), bot.is_sneaking, DT)
                base.taskMgr.step()
            return game.ending

    assert Ending.ESCAPED in map(ending, range(5))
