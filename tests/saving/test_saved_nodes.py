"""A save holds how each node sits on its agent, so that `bind` needs only the node."""

import io

import pytest
from saving.busy import as_of_another_release, saved, ship, with_lasting

from navplugin import NavError, NavPlugin, World

OPTIONS = [{"forward": "-y"}, {"turns": False, "origin_height": 0.9}, {"forward": "x", "origin_height": -0.25}]
pytestmark = pytest.mark.filterwarnings("error:the saved world")


@pytest.fixture(scope="module")
def game(base):
    """Return a saved game of three walkers and a body, and the pose of each one's node, by id."""
    nav = NavPlugin(base, ship())
    for row, options in enumerate(OPTIONS):
        (node := base.render.attach_new_node("monster")).set_pos(1, 1 + 2 * row, options.get("origin_height", 0))
        nav.add_agent(node, **options).go_to((6, 2 + 2 * row))
    (node := base.render.attach_new_node("player")).set_pos(20, 8, 1.5)
    nav.add_body(node, origin_height=1.5)
    while any(agent.order for agent in nav.world.agents):
        nav.step(0.1)
    poses = {each.id: pose_of(each.node) for each in (*nav.world.agents, *nav.world.bodies)}
    nav.save(file := io.BytesIO())
    nav.destroy()
    return file.getvalue(), poses


def pose_of(node):
    return (*node.get_pos(), *node.get_quat().get_forward())


def poses_when_bound(base, data, ids, **options):
    nav = NavPlugin.load(base, data)
    try:
        nodes = [nav.bind(number, base.render.attach_new_node("new"), **options).node for number in ids]
        nav.step(0.1)
        return [pytest.approx(pose_of(node), abs=1e-3) for node in nodes], saved(nav.world)
    finally:
        nav.destroy()


@pytest.mark.parametrize("route", [bytes, as_of_another_release, lambda data: saved(World.load(data))])
def test_a_bare_node_is_posed_as_the_saved_one_was(base, game, route):
    data, poses = game
    assert list(poses.values()) == poses_when_bound(base, route(data), poses)[0]


def test_options_that_are_given_outrank_the_saved_ones_and_are_saved_in_turn(base, game):
    data, poses = game
    plain, again = poses_when_bound(base, data, poses, forward="y", turns=True, origin_height=0)
    world = World.load(data)
    assert [pose.expected[2] for pose in plain] == [0] * 4
    assert [pose.expected[3] for pose in plain[:3]] == pytest.approx([0.98] * 3, abs=0.03)  # all walked along +x
    assert [pose.expected for pose in poses_when_bound(base, again, poses)[0]] == plain
    without = with_lasting(saved(world), lambda state: state.pop("nodes"))
    assert [pose.expected for pose in poses_when_bound(base, without, poses)[0]] == plain


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"id": 99}, "no agent or body has"), ({"turns": 1}, "turns of"), ({"origin_height": "a"}, "origin_height")],
)
def test_unsound_options_are_refused(game, change, cause):
    with pytest.raises(NavError, match=cause):
        World.load(with_lasting(game[0], lambda state: state["nodes"][0].update(change)))
