"""Obstacles whose nodes tip over, judged by Shapely's shadows of the nodes' own corners."""

import itertools

import hypothesis
import numpy as np
import pytest
import shapely
from hypothesis import strategies as st
from ships import box

from navplugin import Layout, NavError, NavPlugin

ANGLE = st.sampled_from([0, 90, -90, 180, 45]) | st.floats(-180, 180, width=32)
ANGLES = st.lists(st.tuples(ANGLE, ANGLE, ANGLE), min_size=2, max_size=5)
LOCKER = list(itertools.product((-0.3, 0.3), (-0.4, 0.4), (-1.5, 1.5)))
BAY = [(0, 0), (4, 0), (4, 3), (3, 3), (3, 1), (1, 1), (1, 3), (0, 3)]


class Hold:
    """A room with a locker in it, which is 3 long and has its origin in its middle."""

    def __init__(self, base, up="z"):
        self.base, self.root, self.layout = base, base.render.attach_new_node("ship"), Layout()
        self.layout.add_room("hold", box(-10, -10, 10, 10))
        self.nav = NavPlugin(base, self.layout, root=self.root, up=up)
        self.locker = self.root.attach_new_node("cart").attach_new_node("locker")
        model = base.loader.load_model("models/box").copy_to(self.locker)
        model.set_pos_hpr_scale(LOCKER[0], (0, 0, 0), (0.6, 0.8, 3))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.nav.destroy()
        self.root.remove_node()

    def assert_covers(self, part, corners):
        self.base.taskMgr.step()
        points = np.array([self.nav.to_layout(self.root.get_relative_point(self.locker, each)) for each in corners])
        shadow = shapely.MultiPoint(points[:, :2]).convex_hull
        assert shapely.hausdorff_distance(shapely.Polygon(part.outline), shadow) < 0.02
        assert (part.z, part.height) == pytest.approx((points[:, 2].min(), np.ptp(points[:, 2])), abs=0.02)


def test_a_fallen_locker_is_walked_round_until_it_is_stood_up(base):
    with Hold(base) as hold:
        hold.locker.set_z(1.5)
        hold.nav.add_obstacle("locker", hold.locker)
        lengths = []
        for roll, z in ((0, 1.5), (90, 0.3), (0, 1.5)):
            hold.locker.set_pos_hpr(0, 0, z, 0, 0, roll)
            base.taskMgr.step()
            lengths.append(hold.nav.world.walking_distance((1, -3), (1, 3)))
        assert lengths[0] == lengths[2] == pytest.approx(6)
        assert lengths[1] > 6.2


@pytest.mark.parametrize("up", ["z", "y", "-y"])
@hypothesis.given(angles=ANGLES, scale=st.sampled_from([1, 0.5, (1, 2, 0.5)]), by_parent=st.booleans())
def test_an_obstacle_is_the_shadow_of_its_node_however_that_lies(base, up, angles, scale, by_parent):
    with Hold(base, up) as hold:
        hold.locker.set_hpr(angles[0])
        part = hold.nav.add_obstacle("locker", hold.locker)
        hold.assert_covers(part, LOCKER)
        hold.locker.set_scale(scale)
        for x, hpr in enumerate(angles[1:]):
            (hold.locker.get_parent() if by_parent else hold.locker).set_pos_hpr((x, 1, 2), hpr)
            hold.assert_covers(part, LOCKER)


@hypothesis.given(angles=ANGLES)
def test_an_obstacle_with_an_outline_of_its_own_tips_as_a_prism(base, angles):
    with Hold(base) as hold:
        part = hold.layout.add_obstacle("wedge", [(0, 0), (2, 0), (0, 1)], z=-1, height=4)
        hold.nav.attach(part, hold.locker)
        for hpr in angles:
            hold.locker.set_hpr(hpr)
            hold.assert_covers(part, [(x, y, z) for x, y in [(0, 0), (2, 0), (0, 1)] for z in (-1, 3)])


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("hpr", [(0, 0, 5), (30, -10, 20), (200, 25, 0), (0, 170, 10), (0, 60, 60), (10, 90, 0)])
def test_a_concave_obstacle_that_leans_covers_its_shadow_and_keeps_an_open_bay(base, hpr, way):
    with Hold(base) as hold:
        part = hold.layout.add_obstacle("desk", BAY[::way], height=1)
        hold.nav.attach(part, hold.locker)
        hold.locker.set_hpr(hpr)
        base.taskMgr.step()
        faces = [
            shapely.MultiPoint([hold.root.get_relative_point(hold.locker, (*p, z)).xy for p in side for z in (0, 1)])
            for side in itertools.pairwise([*BAY, BAY[0]])
        ]
        outline, walls = shapely.Polygon(part.outline), shapely.union_all([face.convex_hull for face in faces])
        assert outline.buffer(0.01).covers(walls)
        if abs(hpr[1]) not in (60, 90):
            assert outline.area == pytest.approx(shapely.Polygon(walls.buffer(1e-4).exterior).area, abs=0.02)


def test_a_ball_does_not_grow_as_it_rolls(base):
    with Hold(base) as hold:
        ball = base.loader.load_model("models/smiley").copy_to(hold.root)
        part = hold.nav.add_obstacle("ball", ball)
        for _ in range(20):
            ball.set_hpr(ball, 11, 23, 7)
            base.taskMgr.step()
            assert 3 < shapely.Polygon(part.outline).area < 4.05
            assert (part.z, part.height) == pytest.approx((-1, 2), abs=0.05)


def test_an_obstacle_that_is_attached_again_in_mid_fall_lands_as_the_original_does(base):
    with Hold(base) as hold:
        part = hold.nav.add_obstacle("locker", hold.locker)
        hold.locker.set_hpr(20, 30, 40)
        base.taskMgr.step()
        twin = hold.layout.add_obstacle("twin", part.outline, part.z, part.height)
        hold.nav.attach(twin, hold.locker)
        hold.locker.set_hpr(20, 0, 90)
        hold.assert_covers(twin, LOCKER)


def test_an_obstacle_that_the_game_has_shifted_keeps_its_offset(base):
    with Hold(base) as hold:
        part = hold.nav.add_obstacle("locker", hold.locker)
        hold.layout.move(part, (2, 0))
        hold.locker.set_r(90)
        hold.assert_covers(part, [(x + 2, y, z) for x, y, z in LOCKER])


def test_a_node_that_shrinks_to_nothing_keeps_its_last_size_and_cannot_be_measured(base):
    with Hold(base) as hold:
        part = hold.nav.add_obstacle("locker", hold.locker)
        hold.locker.set_scale(0)
        base.taskMgr.step()
        assert part.height == pytest.approx(3, abs=0.02)
        with pytest.raises(NavError, match="no visible geometry"):
            hold.nav.add_obstacle("speck", hold.locker)
        hold.locker.set_scale(2)
        hold.assert_covers(part, LOCKER)
