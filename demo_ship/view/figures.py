"""Models that walk. Their limbs swing as far as their nodes travel, so feet do not slide at any speed."""

import enum
import math

from panda3d.core import NodePath, TextNode

from demo_ship.assets import copy_model
from demo_ship.view.mesh import Mesh, Paint, rgba
from demo_ship.view.text import IN_SCENE, text_node

STRIDES = {"skitter": 1.0, "stalker": 2.0, "brute": 2.1}  # metres in one swing of the legs, to and fro
STRIDE = 1.9  # of a person
SWING = 42.0  # degrees
FULL_SWING_SPEED = 2.0  # metres a second
EASE_TIME = 0.1  # seconds in which a figure gets two thirds of the way into a pose
TELEPORT = 3.0  # metres in a frame that are no step


class Pose(enum.Enum):
    """How a figure holds itself: degrees of lean, degrees that its arms are raised, its height, and its shaking."""

    UPRIGHT = (0, 0, 1, 0)
    CHARGING = (14, 55, 1, 0)
    PANICKED = (6, 160, 1, 0.25)
    CROUCHED = (22, 35, 0.72, 0)
    FORCING = (16, 85, 1, 1)
    FALLEN = (88, 150, 1, 0)


class Figure:
    """A model, its shadow, and a mark over its head."""

    def __init__(self, node: NodePath, model: str, radius: float, halo: Paint | None = None) -> None:
        self._node, self._was_at, self._stride = node, node.get_pos(), STRIDES.get(model, STRIDE)
        self.root = node.attach_new_node("figure")
        self._model = copy_model(model, self.root)
        self._model.set_bin("fixed", 9)  # after the marks on the floor, some of which ignore depth
        self._limbs = [
            (kind, int(limb.get_name().split()[1]), limb)
            for kind in ("leg", "arm", "paddle", "tail")
            for limb in self._model.find_all_matches(f"**/{kind} *")
            if limb.get_parent().get_name() != limb.get_name()  # the glTF loader names a node's mesh after it
        ]
        self._phase = self._time = self._vigour = 0.0
        self._pose = list[float](Pose.UPRIGHT.value)
        shadow = Mesh("shadow")
        shadow.add_ring((0, 0), (0, radius * 1.7), 0.03, ((0, 0, 0, 0.65), (0, 0, 0, 0)))
        if halo:
            shadow.add_ring((0, 0), (radius + 0.16, radius + 0.26), 0.04, (halo, halo))
        shadow.attach_to(self.root, is_clear=True).set_bin("fixed", 3)
        self._mark = text_node("", (1, 1, 1), TextNode.A_center, IN_SCENE)
        self._mark.set_shadow(0.05, 0.05)
        self.sign = self.root.attach_new_node(self._mark)
        self.sign.set_z(2.2 + radius)
        self.sign.set_billboard_point_eye()
        self.sign.set_light_off()
        self.sign.set_depth_test(False)
        self.sign.set_bin("fixed", 20)

    def mark(self, text: str, paint: Paint = (1, 1, 1), size: float = 1.0) -> None:
        """Write something over its head."""
        if self._mark.get_text() != text:
            self._mark.set_text(text)
            self._mark.set_text_color(rgba(paint))
        self.sign.set_scale(size)

    def update(self, pose: Pose, dt: float) -> None:
        """Move on by dt seconds."""
        step = (self._node.get_pos() - self._was_at).xy.length()
        step, self._was_at = step * (step < TELEPORT), self._node.get_pos()
        if not dt:
            return
        share = 1 - math.exp(-dt / EASE_TIME)
        self._time += dt
        self._phase += math.tau * step / self._stride
        self._vigour += (min(1, math.sqrt(step / dt / FULL_SWING_SPEED)) - self._vigour) * share
        self._pose = [now + (wanted - now) * share for now, wanted in zip(self._pose, pose.value, strict=True)]
        lean, arms, height, shaking = self._pose
        swing, shake = self._vigour * math.sin(self._phase), shaking * math.sin(self._time * 22)
        self._model.set_pos_hpr_scale(
            (0, 0.08 * shake - 0.8 * (lean / 90) ** 3, 0.06 * abs(swing) + lean / 400),
            (0, -lean - 5 * self._vigour, 3 * swing),
            (1, 1, height + 0.02 * math.sin(self._time * 3)),
        )
        for kind, side, limb in self._limbs:
            if kind == "leg":
                limb.set_p(lean * (pose is not Pose.FALLEN) + side * SWING * swing)
            elif kind == "arm":
                limb.set_p(arms + side * (0.8 * SWING * swing * (1 - arms / 220) + 18 * shake))
            elif kind == "paddle":
                outward = math.copysign(1, limb.get_x())
                lift = max(0, side * self._vigour * math.cos(self._phase))
                limb.set_hpr(outward * side * 0.7 * SWING * swing, 0, -outward * 25 * lift)
            else:
                limb.set_h(18 * swing + 12 * math.sin(self._time * 2.5))
