"""What is played, in order. Each row leaves the game fit for the next."""

# mypy: disable-error-code="func-returns-value"
# A row makes several calls by listing them.

import io
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.stalls.game import CRATES, Game, rectangle
from navplugin import Baking, EventKind, Layout, NavPlugin, Settings, World, bake


class Row(NamedTuple):
    """Something that a game does. Its name has, in backticks, each public call that it is the measure of."""

    name: str
    play: Callable[[Game], object]
    is_repeated: bool = False  # in every frame
    answers_at_once: bool = False  # so it may take longer on a larger level


def each_frame(name: str, play: Callable[[Game], object]) -> Row:
    """Return a row that is played in every frame."""
    return Row(name, play, is_repeated=True)


def answer(name: str, play: Callable[[Game], object]) -> Row:
    """Return a row for a call that must return its answer at once."""
    return Row(name, play, answers_at_once=True)


def sway(game: Game, phase: float = 0) -> tuple[float, float, float]:
    """Return this frame's step round a small circle."""
    return 0.03 * math.cos(game.frame / 20 + phase), 0.03 * math.sin(game.frame / 20 + phase), 0.0


def add_crates(game: Game) -> None:
    """Add obstacles for `move_crates`."""
    for number in range(CRATES):
        game.layout.add_obstacle(f"crate {number}", rectangle(*game.spot(), 1, 1))


def move_crates(game: Game) -> None:
    """Move each of those."""
    for number in range(CRATES):
        game.layout.move(f"crate {number}", sway(game, number))


def add_node_crates(game: Game) -> None:
    """Add obstacles for `move_node_crates`."""
    game.crates = [game.node(game.spot()) for _ in range(CRATES)]
    for number, node in enumerate(game.crates):
        game.nav.add_obstacle(f"node crate {number}", node)


def move_node_crates(game: Game) -> None:
    """Move and turn the node of each of those."""
    for number, node in enumerate(game.crates):
        node.set_pos_hpr(node.get_pos() + sway(game, number), (game.frame, 0, 0))


def flap_door(game: Game) -> None:
    """Open or shut a door in the crowd's way."""
    door = game.layout["west 10 10"]
    door.close() if door.is_open else door.open()


def take_back(game: Game) -> None:
    """Make some edits, and then refuse them."""
    try:
        with game.layout.edit():
            game.layout.add_obstacle("tower", rectangle(12, 12, 3, 3))
            game.layout.move("room 0 10", (-1, 0))
            raise LookupError
    except LookupError:
        pass


def bake_region(game: Game) -> None:
    """Bake a corner of the hall again."""
    bake(game.hall_model, into=game.layout, name="hall/level", region=[(-150, 0), (-148, 2)])


def bake_behind(game: Game) -> None:
    """Start to bake a new floor in the background."""
    game.hall_model.set_pos(0, -100, 0)
    game.baking = Baking(game.base, game.hall_model, into=game.layout, name="yard", seeds=[(2, -98, 0)])


def bake_region_behind(game: Game) -> None:
    """Start to bake a corner of that again."""
    game.baking = Baking(game.base, game.hall_model, into=game.layout, name="yard", region=[(0, -100), (2, -98)])


def set_agent(game: Game) -> None:
    """Set all that can be set of an agent, but its position."""
    agent = game.agent
    agent.speed, agent.priority, agent.mass, agent.heading, agent.moved_by_game = 4, 1, 2, 90, False
    agent.keys, agent.costs = ["red"], {"mud": 9}


def read_agent(game: Game) -> object:
    """Read what takes any working out."""
    agent = game.agent
    return agent.activity, agent.room, agent.route, agent.waiting_for, agent.velocity, game.world.stats


def load_plugin(game: Game) -> None:
    """Load a plugin, give one of its agents a node, and destroy it."""
    nav = NavPlugin.load(game.base, game.saved.getvalue(), game.root)
    nav.bind(game.agent.id, game.node((0, 0)))
    nav.destroy()


def set_position(thing: object, position: tuple[float, float]) -> None:
    """Put an agent or a body somewhere."""
    thing.position = position  # type: ignore[attr-defined]


EDITS = [
    each_frame("A door opens or shuts: `Door.open`, `Door.close`", flap_door),
    each_frame("A baked cabin of 4 x 4 rises", lambda g: g.layout.move("cabin", (0, 0, 0.03))),
    each_frame("The same drifts and turns", lambda g: g.layout.move("cabin", (-0.03, 0), turn=0.5)),
    each_frame("A room of 4 x 4 rises", lambda g: g.layout.move("car", (0, 0, 0.03))),
    each_frame(
        "A room of 60 x 60 drifts and turns: `Layout.move`", lambda g: g.layout.move("hangar", sway(g), turn=0.1)
    ),
    Row("50 of `Layout.add_obstacle`", add_crates),
    each_frame("Those 50 move", move_crates),
    Row("50 of `Layout.remove`", lambda g: [g.layout.remove(f"crate {n}") for n in range(CRATES)]),
    Row("50 of `NavPlugin.add_obstacle`", add_node_crates),
    each_frame("Those 50 follow their nodes", move_node_crates),
    Row("Their nodes are removed", lambda g: [node.remove_node() for node in g.crates]),
    Row("`Layout.add_room`", lambda g: g.layout.add_room("annex", rectangle(-10, 10, 10, 10))),
    Row("`Layout.add_door`", lambda g: g.layout.add_door("hatch", (0, 11), (0, 13), keys=["red"])),
    answer("`Layout.connect`", lambda g: g.layout.connect("gangway", "annex", "hangar")),
    Row("`Layout.add_corridor` of 20", lambda g: g.layout.add_corridor("short", [(2, 2), (22, 2)])),
    Row(
        "A corridor from corner to corner", lambda g: g.layout.add_corridor("long", [(2, 6), (g.side - 6, g.side - 2)])
    ),
    Row("That is removed", lambda g: g.layout.remove("long")),
    Row("A ramp", lambda g: g.layout.add_corridor("ramp", [(2, 2, 0), (-18, 3, 4)])),
    Row("`Layout.add_area`", lambda g: g.layout.add_area("mud", rectangle(11, 11, 8, 8))),
    Row("`Layout.add_link`", lambda g: g.layout.add_link("vent", (3, 8), (25, 25))),
    Row("`Link.disable`, `Link.enable`", lambda g: (g.layout["vent"].disable(), g.layout["vent"].enable())),
    Row("The link is removed", lambda g: g.layout.remove("vent")),
    Row("`Layout.add_lift`", lambda g: g.layout.add_lift("lift", rectangle(-84, 40, 4, 4), [(0, 0, 0), (0, 0, 90)])),
    Row("`NavPlugin.bind_cabin`", lambda g: g.nav.bind_cabin("lift", g.node((-82, 42)))),
    Row("`Lift.disable`, `Lift.enable`", lambda g: (g.layout["lift"].disable(), g.layout["lift"].enable())),
    Row("`Lift.call`, with a rider", lambda g: (g.world.add_agent((-82, 42)), g.layout["lift"].call(1))),
    Row("The lift is removed", lambda g: g.layout.remove("lift")),
    Row("`Layout.edit`, taken back", take_back),
    Row("`Layout.add_module`", lambda g: g.layout.add_module("pod", ["annex", "hatch"])),
    Row("`NavPlugin.attach`", lambda g: g.nav.attach("pod", g.node((0, 0)))),
    Row("`Layout.undock`", lambda g: g.layout.undock("pod")),
    Row("`Layout.dock` of a baked floor of 60 x 60", lambda g: g.layout.dock("hall", g.hall, at=(-150, 0, 0))),
    Row("The first walk across that", lambda g: g.world.add_agent((-148, 2)).go_to((-92, 58))),
    each_frame("It drifts", lambda g: g.layout.move("hall", (0, 0.01))),
    answer("`bake` of a region of 2 x 2", bake_region),
    Row("`Baking` of 60 x 60, to its end", bake_behind),
    Row("The same of a region", bake_region_behind),
]
ORDERS = [
    Row("`World.add_agent`", lambda g: g.kept.update(agent=g.world.add_agent(g.spot(), 0.55))),
    Row("`NavPlugin.add_agent`", lambda g: g.nav.add_agent(g.node(g.spot()))),
    Row("`World.add_body`", lambda g: g.kept.update(body=g.world.add_body(g.spot()))),
    Row("`NavPlugin.add_body`", lambda g: g.nav.add_body(g.node(g.spot()))),
    Row("`Agent.go_to` the far corner, at a new radius", lambda g: g.kept["agent"].go_to(g.far)),
    Row("`Agent.go_to` a room", lambda g: g.agent.go_to("room 20 20")),
    Row("`Agent.go_to` as near as it can", lambda g: g.agent.go_to((-20, 0, 0), partial=True)),
    Row("`Agent.patrol`", lambda g: g.agent.patrol([(5, 5), g.far])),
    Row("`Agent.wander`, for 20", lambda g: [agent.wander() for agent in g.squad]),
    Row("`Agent.flee`, for 20", lambda g: [agent.flee([g.body]) for agent in g.squad]),
    Row("`Agent.follow`, for 20", lambda g: [agent.follow(g.agent) for agent in g.squad]),
    Row("`Agent.chase`, for 20", lambda g: [agent.chase(g.body, flank=True) for agent in g.squad]),
    Row("`World.send_group` to a point", lambda g: g.world.send_group(g.squad, (25, 25))),
    Row("`NavPlugin.send_group` to a room", lambda g: g.nav.send_group(g.squad, "room 10 20")),
    Row("`Agent.stop`, for 20", lambda g: [agent.stop() for agent in g.squad]),
    Row("`Agent.pause`, `Agent.resume`", lambda g: (g.agent.pause(), g.agent.resume())),
    Row("`Agent.face`, `Agent.push`", lambda g: (g.agent.face(g.body), g.agent.push((1, 0)))),
    Row("`Agent.teleport`", lambda g: g.agent.teleport(g.far)),
    Row("Setting a position", lambda g: [set_position(each, g.spot()) for each in (g.agent, g.kept["body"])]),
    Row("Setting keys, costs and the rest", set_agent),
    each_frame("Reading an agent, and the stats", read_agent),
    each_frame("`Body.slide_to`", lambda g: g.body.slide_to((15, 5 + g.frame % 2 / 10))),
    Row("`Agent.remove`, `Body.remove`", lambda g: (g.kept["agent"].remove(), g.kept["body"].remove())),
]
QUERIES = [
    answer("`World.find_path` to the far corner", lambda g: g.world.find_path((5, 5), g.far)),
    answer("`World.walking_distance` of 30", lambda g: g.world.walking_distance((5, 5), (25, 25))),
    answer("`World.nearest_point`", lambda g: g.world.nearest_point((10, 1), reachable_from=(5, 5))),
    answer("`World.random_point`", lambda g: g.world.random_point((5, 5))),
    answer("`World.hiding_spot`", lambda g: g.world.hiding_spot((5, 5), (8, 8))),
    answer("`World.noise`, `Noise.loudness_at`", lambda g: g.world.noise((5, 5), 30).loudness_at((15, 15))),
    answer(
        "`World.raycast`, `World.can_see`", lambda g: (g.world.raycast((5, 5), g.far), g.world.can_see((5, 5), g.far))
    ),
    answer("`World.slide`", lambda g: g.world.slide((5, 5), (15, 8))),
    answer("`Layout.room_at`", lambda g: g.layout.room_at((5, 5))),
    answer("`NavPlugin.to_layout`, `NavPlugin.to_scene`", lambda g: g.nav.to_scene(g.nav.to_layout(g.agent.node))),
]
THE_REST = [
    Row("`World.on`, `NavPlugin.on`", lambda g: [each.on(EventKind.LOST, id)() for each in (g.world, g.nav)]),
    Row("`NavPlugin.pause`, `NavPlugin.resume`", lambda g: (g.nav.pause(), g.nav.resume())),
    Row("`NavPlugin.step`, `World.step`", lambda g: g.nav.step(1 / 30)),
    Row("`NavPlugin.show_overlay`", lambda g: g.nav.show_overlay(legend=False)),
    Row("`NavPlugin.hide_overlay`", lambda g: g.nav.hide_overlay()),
    answer("`World.checksum`", lambda g: g.world.checksum()),
    answer("`World.save`, `NavPlugin.save`", lambda g: g.nav.save(g.saved)),
    answer("`World.load`", lambda g: World.load(io.BytesIO(g.saved.getvalue()))),
    answer("`NavPlugin.load`, `NavPlugin.bind`, `NavPlugin.destroy`", load_plugin),
    answer("A new `World`, and `World.on_tick`", lambda g: World(g.layout, Settings(lockstep=True)).on_tick(id)),
    answer("`Layout.bounds`", lambda g: g.layout.bounds),
    answer("`Layout.copy`", lambda g: g.layout.copy()),
    answer("`Layout.save`", lambda g: g.layout.save(g.folder / f"{g.side}.toml")),
    answer("`Layout.load`", lambda g: Layout.load(g.folder / f"{g.side}.toml")),
    answer("`Layout.from_array`", lambda g: Layout.from_array(np.ones((g.side, g.side)))),
]
ROWS = [Row("Nothing but the crowd", lambda _: None), *EDITS, *ORDERS, *QUERIES, *THE_REST]
