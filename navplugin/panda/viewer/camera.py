"""A camera without perspective that orbits a point. Screen positions run from -1 to 1 each way."""

import numpy as np
from panda3d.core import LVector3, NodePath, OrthographicLens

from navplugin.layout.outlines import Xy
from navplugin.panda.viewer.surfaces import Floats

SLANT = (20.0, -50.0)  # the heading and pitch at the start, in degrees
PITCHES = (-90.0, -5.0)  # a ray must point down to meet a floor
FILL = (0.94, 0.8)  # of the screen's width and height that a level takes, which leaves space for text
ZOOM_RANGE = (0.001, 4.0)  # of the level's size


class OrbitCamera:
    """Looks at a level whose points are given relative to the origin of the scene."""

    def __init__(self, camera: NodePath, points: Floats, aspect: float) -> None:
        self._camera, self._points, self._aspect = camera, points, aspect
        self.lens = OrthographicLens()
        self._size = float(np.linalg.norm(np.ptp(points, axis=0)))
        self._pivot, self.half_height = np.zeros(3), self._size
        self._heading, self._pitch = SLANT

    def frame(self, from_above: bool) -> None:
        """Show the whole level."""
        self._heading, self._pitch = (0.0, PITCHES[0]) if from_above else SLANT
        axes = self._axes()
        seen = self._points @ axes.T
        self._pivot = (seen.min(axis=0) + seen.max(axis=0)) / 2 @ axes
        width, height, _ = np.ptp(seen, axis=0)
        self.half_height = max(width / self._aspect / FILL[0], height / FILL[1]) / 2
        self._place()

    def set_aspect(self, aspect: float) -> None:
        """Follow the window's shape."""
        self._aspect = aspect
        self._place()

    def orbit(self, heading: float, pitch: float) -> None:
        """Turn by some degrees."""
        self._heading += heading
        self._pitch = min(max(self._pitch + pitch, PITCHES[0]), PITCHES[1])
        self._place()

    def pan(self, by: Xy) -> None:
        """Drag the picture across the screen."""
        self._pivot = self._pivot - self._offset(by)
        self._place()

    def zoom(self, factor: float, about: Xy) -> None:
        """Enlarge the picture round a position on the screen."""
        before = self._offset(about)
        self.half_height = min(max(self.half_height / factor, ZOOM_RANGE[0] * self._size), ZOOM_RANGE[1] * self._size)
        self._pivot = self._pivot + before - self._offset(about)
        self._place()

    def pivot_at_depth_of(self, point: Floats) -> None:
        """Slide the pivot along the line of sight, which changes nothing but what orbiting turns about."""
        forward = self._axes()[2]
        self._pivot = self._pivot + forward * ((point - self._pivot) @ forward)

    def ray(self, position: Xy) -> tuple[Floats, Floats]:
        """Return a point on the line of sight through a position on the screen, and the line's direction."""
        return self._pivot + self._offset(position), self._axes()[2]

    def _axes(self) -> Floats:
        """Return the screen's right and up, and the way that the camera looks."""
        self._camera.set_hpr(self._heading, self._pitch, 0)
        turn = self._camera.get_quat()
        return np.array([list(each) for each in (turn.get_right(), turn.get_up(), turn.get_forward())])

    def _offset(self, position: Xy) -> Floats:
        return np.asarray(np.array([position[0] * self._aspect, position[1], 0]) * self.half_height @ self._axes())

    def _place(self) -> None:
        reach = self._size + float(np.linalg.norm(self._pivot))
        self._camera.set_pos(LVector3(*(self._pivot - self._axes()[2] * 2 * reach)))
        self.lens.set_film_size(2 * self.half_height * self._aspect, 2 * self.half_height)
        self.lens.set_near_far(reach / 2, 4 * reach)
