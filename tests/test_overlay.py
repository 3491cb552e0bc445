"""The overlay, in a real ShowBase that draws with Panda3D's software renderer."""

import math
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    AmbientLight,
    Camera,
    CardMaker,
    ClockObject,
    CollisionHandlerQueue,
    CollisionNode,
    CollisionRay,
    CollisionTraverser,
    FrameBufferProperties,
    GeomNode,
    GeomVertexReader,
    GraphicsPipe,
    OrthographicLens,
    WindowProperties,
    load_prc_file_data,
)

from navplugin import Layout, NavError, NavPlugin, Settings, World, bake
from navplugin.panda.viewer.display import open_buffer
from navplugin.world.world import simulation_of

HANG = 60  # seconds
SIDE, PIXELS = 16, 480  # of the square that the camera sees from above


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def hold():
    layout = Layout()
    layout.add_room("hold", box(1, 1, 15, 15))
    layout.add_obstacle("crate", box(6, 6, 10, 10))
    return layout


@pytest.fixture(scope="module")
def base():
    load_prc_file_data("", "audio-library-name null")
    showbase, clock, lens = ShowBase(windowType="none"), ClockObject.get_global_clock(), OrthographicLens()
    open_buffer(showbase, (PIXELS // 2, PIXELS // 2))
    showbase.taskMgr.remove("igLoop")  # a frame is drawn only when a test looks
    lens.set_film_size(SIDE, SIDE)
    showbase.camNode.set_lens(lens)
    showbase.camera.set_pos_hpr((SIDE / 2, SIDE / 2, 50), (0, -90, 0))
    showbase.set_background_color(0, 0, 0)
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(1 / 30)
    yield showbase
    clock.set_mode(ClockObject.M_normal)
    showbase.destroy()


class Game:
    def __init__(self, base, layout, **options):
        self.base, self.layout, self.root = base, layout, base.render.attach_new_node("ship")
        self.nav = NavPlugin(base, layout, root=self.root, **options)

    def agent(self, position, name="unit", **traits):
        node = self.root.attach_new_node(name)
        node.set_pos(*position, *[0][len(position) - 2 :])
        return self.nav.add_agent(node, **traits)

    def run(self, seconds):
        """Run frames, each of which waits for the worker's searches."""
        deadline = time.monotonic() + HANG
        for _ in range(max(1, round(seconds * 30))):
            ClockObject.get_global_clock().tick()
            self.base.taskMgr.step()
            while simulation_of(self.nav.world).searches.is_busy:
                assert time.monotonic() < deadline
                simulation_of(self.nav.world).scheduler.wake()
                time.sleep(0.001)

    def picture(self):
        """Return what is seen, by x and y."""
        self.base.graphicsEngine.render_frame()
        texture = self.base.win.get_screenshot()
        return np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8).reshape(PIXELS, PIXELS, 3).swapaxes(0, 1) / 255

    def places(self, colour):
        """Return the x and y of each pixel of a colour."""
        return (np.argwhere(abs(self.picture() - colour).max(axis=2) < 0.03) + 0.5) * SIDE / PIXELS

    def shows(self, colour, at):
        return bool((np.linalg.norm(self.places(colour) - at[:2], axis=1) < 0.25).any())

    def colour_at(self, x, y):
        return self.picture()[round(x * PIXELS / SIDE), round(y * PIXELS / SIDE)]

    def labels(self):
        return sorted(each.node().get_wtext() for each in self.base.render2d.find_all_matches("**/labels/+TextNode"))

    def vertices(self, layer):
        found = self.root.find_all_matches(f"**/{layer}/**/+GeomNode") or self.root.find_all_matches(f"**/{layer}")
        points = []
        for geom in (geom for path in found for geom in path.node().get_geoms()):
            reader = GeomVertexReader(geom.get_vertex_data(), "vertex")
            points += [tuple(reader.get_data3()) for _ in range(geom.get_vertex_data().get_num_rows())]
        return np.reshape(points, (-1, 3))


@pytest.fixture
def start(base):
    games = []

    def started(layout=None, **options):
        games.append(Game(base, layout or hold(), **options))
        return games[-1]

    yield started
    for game in games:
        game.nav.destroy()
        game.root.remove_node()


def test_a_route_is_drawn_where_it_leads_whatever_the_lights_and_wherever_the_root_goes(start):
    game = start()
    game.root.set_light(game.root.attach_new_node(light := AmbientLight("gloom")))
    light.set_color((0.1, 0.1, 0.1, 1))
    game.root.set_color_scale(1, 0, 0, 1)
    game.agent((2, 3)).go_to((14, 3))
    route = game.nav.show_overlay("routes", legend=False)["route"]
    game.run(1)
    assert game.shows(route, (13, 3))
    assert not game.shows(route, (3, 3))
    game.root.set_y(5)
    assert game.shows(route, (13, 8))
    assert not game.shows(route, (13, 3))


def test_the_grid_marks_what_is_barred_to_the_chosen_agent(start):
    game = start()
    game.nav.world.layout.add_area("fire", [(4, 1), (8, 1), (8, 5), (4, 5)], cost=float("inf"))
    fireproof, pictures = game.agent((2, 3), costs={"fire": 1}), []
    for agents in (None, [fireproof]):
        game.nav.show_overlay("grid", agents=agents, legend=False)
        game.run(0.5)
        pictures.append(game.picture().astype(float))
    reddening = (pictures[0] - pictures[1])[..., 0]
    assert (reddening > 0.15 * pictures[0].max()).sum() > 8 * (PIXELS / SIDE) ** 2


def test_the_route_of_an_agent_smaller_than_a_pixel_still_shows(start):
    game = start()
    game.agent((2, 3), radius=0.01, speed=0.1).go_to((14, 3))
    route = game.nav.show_overlay("routes", legend=False)["route"]
    game.run(0.2)
    assert len(game.places(route)) > 11 * PIXELS / SIDE


def test_where_y_is_up_it_lies_on_that_floor_and_labels_find_their_agents(start):
    game = start(up="y")
    game.root.set_p(90)  # which turns that floor to the camera
    game.nav.world.add_agent((2, 3)).go_to((14, 3))
    idler = game.nav.world.add_agent((8, 13))
    route = game.nav.show_overlay("routes", "labels", legend=False)["route"]
    game.run(0.3)
    assert game.shows(route, (13, 3))
    assert game.labels() == [f"agent {idler.id}: idle"]
    assert game.picture()[:, 11 * PIXELS // SIDE : round(12.4 * PIXELS / SIDE)].any()


def test_colours_come_out_alike_on_an_srgb_buffer(start, base, monkeypatch):
    wanted = FrameBufferProperties()
    wanted.set_rgb_color(True)
    wanted.set_srgb_color(True)
    size, flags = WindowProperties(size=(PIXELS, PIXELS)), GraphicsPipe.BF_refuse_window
    buffer = base.graphicsEngine.make_output(base.win.pipe, "srgb", 0, wanted, size, flags)
    camera = base.camera.attach_new_node(Camera("srgb", base.camNode.get_lens()))
    buffer.make_display_region().set_camera(camera)
    monkeypatch.setattr(base, "win", buffer)
    monkeypatch.setattr(base, "cam", camera)
    game = start()
    game.agent((2, 3)).go_to((14, 3))
    route = game.nav.show_overlay("routes", legend=False)["route"]
    game.run(0.3)
    is_alike = buffer.get_fb_properties().srgb_color and game.shows(route, (13, 3))
    base.graphicsEngine.remove_window(buffer)
    assert is_alike


def test_a_splice_shows_its_four_lines_and_then_goes(start):
    game = start()
    agent = game.agent((2, 3))
    colours = game.nav.show_overlay("splices", "trails", legend=False)
    agent.go_to((14, 3))
    game.run(0.4)
    game.nav.world.search_delay, asked_at = 0.7, agent.position
    agent.go_to((asked_at[0], 14))
    game.run(0.5)
    assert game.shows(colours["trail"], (asked_at[0] + 1, 3))
    assert not len(game.places(colours["raw answer"]))
    game.run(0.4)
    assert game.shows(colours["trail"], (asked_at[0] + 1, 3))
    assert game.shows(colours["raw answer"], (asked_at[0], 6))
    assert game.places(colours["old path"])[:, 0].max() > 13
    assert game.shows(colours["pulled route"], np.mean([agent.position, agent.route.points[-1]], axis=0))
    game.run(3)
    assert not game.picture().any()


def test_a_search_stays_in_sight_while_its_answer_is_held_back(start):
    game = start(settings=Settings(search_delay=3))
    colours = game.nav.show_overlay("frontier", legend=False)
    game.agent((8, 2)).go_to((7, 14))
    game.run(2.9)
    assert game.shows(colours["settled"], (5.6, 10.4))  # the corner nearest the goal
    game.run(1)
    assert not game.picture().any()


def test_a_reservation_covers_the_next_seconds_of_a_route_and_no_more(start):
    game = start()
    agent = game.agent((2, 3), speed=1)
    agent.go_to((14, 3))
    game.nav.show_overlay("reservations")
    game.run(1)
    corners = game.vertices("reservations") - agent.position
    assert 1.5 < corners[:, 0].max() <= 2.2 + agent.radius
    assert abs(corners[:, 1]).max() == pytest.approx(agent.radius, abs=1e-3)


def test_the_grid_shows_clearance_and_redraws_only_what_an_edit_changed(start):
    layout = hold()
    layout.add_room("far", box(41, 1, 55, 15))
    game = start(layout)
    game.nav.show_overlay("grid", legend=False)
    game.run(1)
    red, green, blue = game.colour_at(1.3, 3.05)
    assert red > blue
    red, green, blue = open_floor = game.colour_at(3.55, 3.55)
    assert red < green < blue

    def geoms():
        return {
            path.node().get_geom(0): path.get_tight_bounds()[0].x
            for path in game.root.find_all_matches("**/piece")
            if path.node().get_num_geoms()
        }

    before = geoms()
    layout.add_obstacle("box", box(3, 3, 4, 4))
    game.run(1)
    red, green, blue = game.colour_at(3.55, 3.55)
    assert red > green
    redrawn = [x for geom, x in geoms().items() if geom not in before]
    assert 0 < len(redrawn) < len(before) / 2
    assert max(redrawn) < 16
    layout.remove("box")
    layout.remove("far")
    game.run(1)
    assert (game.colour_at(3.55, 3.55) == open_floor).all()
    assert max(geoms().values()) < 17


def test_a_door_changes_colour_and_an_open_one_takes_no_clearance(start):
    layout = hold()
    door = layout.add_door("door", (1, 3.5), (15, 3.5))
    game = start(layout)
    colours = game.nav.show_overlay("grid", legend=False)
    game.run(1)
    assert game.shows(colours["open door"], (3, 3.5))
    red, _, blue = game.colour_at(3.55, 3.8)
    assert red < blue
    door.close()
    game.run(0.2)
    assert game.shows(colours["shut door"], (3, 3.5))


def test_a_door_without_a_height_is_drawn_on_its_own_deck_beside_a_lower_one(start):
    layout = Layout()
    layout.add_room("hold", box(1, 1, 7, 15))
    layout.add_room("loft", box(1, 1, 15, 15), z=4)
    layout.add_door("door", (7.3, 1), (7.3, 15))
    game = start(layout)
    game.nav.show_overlay("grid")
    game.run(0.5)
    assert game.vertices("parts")[:, 2].min() == pytest.approx(4)


def test_heights_limit_every_layer_to_one_deck(start):
    layout = hold()
    layout.add_room("loft", box(1, 1, 15, 15), z=4)
    layout.add_link("ladder", (13, 13, 0), (13, 13, 4))
    game = start(layout)
    game.nav.show_overlay()
    game.agent((2, 2)).go_to((2, 2, 4))
    game.agent((5, 2, 0), "below")
    game.agent((9, 2, 4), "above")
    game.run(1)
    assert np.ptp(game.vertices("routes")[:, 2]) == pytest.approx(4)
    assert game.labels() == ["above: idle", "below: idle"]
    game.nav.show_overlay(heights=(3, 5))
    game.run(1)
    assert game.labels() == ["above: idle"]
    for layer in ("floors", "routes", "labels"):
        assert game.vertices(layer)[:, 2].min() >= 3
    assert not len(game.vertices("reservations"))


def test_only_the_chosen_agents_are_shown_and_a_removed_one_is_dropped(start):
    game = start()
    chosen, other = game.agent((2, 3), "chosen"), game.agent((2, 13), "other")
    game.nav.show_overlay("routes", "labels", agents=[chosen])
    game.run(0.1)
    assert game.labels() == ["chosen: idle"]
    chosen.go_to((14, 3))
    other.go_to((14, 13))
    game.run(0.5)
    assert game.labels() == []
    assert game.vertices("routes")[:, 1].max() < 4
    chosen.node.remove_node()
    game.run(0.1)
    game.agent((2, 3), "in its row").go_to((14, 3))
    game.run(0.5)
    assert not len(game.vertices("routes"))


def test_a_label_names_the_cause_and_stands_under_its_agent(start):
    layout = Layout()
    layout.add_corridor("hall", [(1, 8), (15, 8)], width=1.3)
    game = start(layout)
    player = game.root.attach_new_node("player")
    player.set_pos(8, 8, 0)
    game.nav.add_body(player)
    agent = game.agent((5, 8), "monster")
    agent.go_to((14, 8))
    trouble = game.nav.show_overlay("labels", legend=False)["in trouble"]
    game.run(3)
    assert game.labels() == ["monster: blocked by player"]
    assert game.shows(trouble, np.add(agent.position, (0, 0.44, 0)))
    written = np.argwhere(game.picture()[:, : 7 * PIXELS // 16 + 14].any(axis=2)) * SIDE / PIXELS
    assert np.ptp(written[:, 0]) > 3
    assert written[:, 0].mean() == pytest.approx(agent.position[0], abs=0.4)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("""it's "x" {0} %s""", """it's "x" {0} %s"""),
        ("two\nlines\t", r"two\nlines\t"),
        ("\1red\1a\2\3\4\5b\5", r"\x01red\x01a\x02\x03\x04\x05b\x05"),
        ("Zoë 日\u202e🙂", r"Zoë \u65e5\u202e\U0001f642"),
        ("x" * 10_000, "x" * 24 + "..."),
        ("", "agent 0"),
    ],
    ids=["quotes", "lines", "controls", "scripts", "long", "empty"],
)
def test_any_name_is_shown_as_text(start, capfd, name, written):
    game = start()
    agent = game.agent((8, 3), name)
    game.nav.show_overlay("labels")
    game.run(0.1)
    game.picture()
    assert game.labels() == [written.replace("agent 0", f"agent {agent.id}") + ": idle"]
    assert ":text" not in capfd.readouterr().err


def test_labels_of_a_large_crowd_are_few_and_do_not_cover_each_other(start):
    game = start()
    for number in range(150):
        game.agent((1.5 + number % 30 * 0.44, 1.5 + number // 30), radius=0.2)
    game.nav.show_overlay()
    game.run(0.3)
    boxes = [each.get_tight_bounds() for each in game.base.render2d.find_all_matches("**/labels/+TextNode")]
    assert 4 < len(boxes) <= 32
    for index, (low, high) in enumerate(boxes):
        assert not any(low.x < b.x and a.x < high.x and low.z < b.z and a.z < high.z for a, b in boxes[:index])
    assert len(game.vertices("labels")) == 150 * 12 * 2  # but each has its ring


def test_the_overlay_changes_nothing_in_a_run(start):
    def track(is_shown):
        game = start(settings=Settings(seed=1, search_delay=0.2, lockstep=True))
        agents = [game.agent((2 + number, 2 + 11 * (number % 2))) for number in range(10)]
        if is_shown:
            game.nav.show_overlay()
        positions = []
        for turn in range(6):
            for number, agent in enumerate(agents):
                agent.go_to((3 + (number + turn) % 10, 3 + 10 * ((number + turn + 1) % 2)))
            game.layout.add_obstacle(f"box {turn}", box(1 + turn, 7, 2 + turn, 8))
            game.run(0.5)
            positions.append([agent.position for agent in agents])
        game.nav.destroy()
        return positions

    assert track(True) == track(False)


@pytest.mark.parametrize("ending", ["hide_overlay", "destroy"])
def test_nothing_is_left_once_it_is_off(start, base, ending):
    game = start()
    game.agent((2, 2)).go_to((14, 14))
    game.nav.show_overlay()
    game.run(0.3)
    assert game.picture().any()
    getattr(game.nav, ending)()
    getattr(game.nav, ending)()  # a second time does nothing
    assert not base.taskMgr.hasTaskNamed("navplugin-overlay")
    assert not base.render.find("**/navplugin-overlay*")
    assert not base.render2d.find("**/navplugin-overlay*")
    assert simulation_of(game.nav.world).searches.watch is simulation_of(game.nav.world).routes.watch is None


def test_the_games_rays_and_bakes_pass_it_by_and_flattening_leaves_it_working(start):
    game = start()
    agent = game.nav.world.add_agent((2, 3))
    route = game.nav.show_overlay("grid", "routes", legend=False)["route"]
    game.run(0.5)
    ray, hits, traverser = CollisionNode("ray"), CollisionHandlerQueue(), CollisionTraverser()
    ray.add_solid(CollisionRay((3.1, 3.1, 9), (0, 0, -1)))
    ray.set_from_collide_mask(GeomNode.get_default_collide_mask())
    traverser.add_collider(game.root.attach_new_node(ray), hits)
    card = CardMaker("floor")
    card.set_frame((2, 2, 0), (5, 2, 0), (5, 5, 0), (2, 5, 0))
    game.root.attach_new_node(card.generate())
    traverser.traverse(game.root)
    assert {hit.get_into_node().name for hit in hits.entries} == {"floor"}
    assert World(bake(game.root)).find_path((3, 3), (13, 3)) is None
    game.root.flatten_strong()
    agent.go_to((14, 3))
    game.run(0.3)
    assert game.shows(route, (13, 3))


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        (["route"], {}, "no overlay layer 'route'"),
        ([["grid"]], {}, "no overlay layer"),
        ([], {"agents": ["guard"]}, "agents must be agents"),
        ([], {"agents": 3}, "agents must be a list"),
        ([], {"heights": (2, 1)}, "lowest and the highest"),
        ([], {"heights": (1,)}, "lowest and the highest"),
        ([], {"heights": (0, math.nan)}, "each of heights"),
        ([], {"legend": "no"}, "legend"),
    ],
)
def test_bad_options_are_refused_and_leave_what_is_shown(start, layers, options, message):
    game = start()
    game.agent((3, 3))
    game.nav.show_overlay("labels")
    with pytest.raises(NavError, match=message):
        game.nav.show_overlay(*layers, **options)
    game.run(0.1)
    assert game.labels() == ["unit: idle"]


def test_with_no_window_it_runs_and_is_imported_only_when_asked_for():
    program = """
import sys
from direct.showbase.ShowBase import ShowBase
from navplugin import Layout, NavPlugin
from navplugin.world.world import simulation_of

base = ShowBase(windowType="none")
nav = NavPlugin(base, Layout.from_array([[1, 1, 1]]))
order = nav.world.add_agent((0.5, 0.5), speed=9).go_to((2.5, 0.5))
base.taskMgr.step()
print(any("overlay" in name for name in sys.modules))
nav.show_overlay()
while order.outcome is None:
    base.taskMgr.step()
print(order.outcome.name, base.render.find("**/piece").node().get_num_geoms() > 0)
base.destroy()
"""
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=HANG)
    assert (done.stdout.split(), done.returncode) == (["False", "ARRIVED", "True"], 0), done.stderr
