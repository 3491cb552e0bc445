"""The viewer's mouse and keys."""

import math

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject

from navplugin.layout.outlines import Xy
from navplugin.panda.viewer.viewer import TEXT_HEIGHT, Viewer, add_text

HELP = (
    "Click: start, then goal      Drag: orbit      Right drag: pan      Wheel: zoom      F: fit      T: from above\n"
    "Down / Up: fewer or more decks      - / +: radius      O: open shut doors      C: clear      Esc: quit"
)
FRAME_RATE = 60  # a second, at most: a software renderer would take a whole core
CLICK_SLIP = 0.015  # of half the screen: a press that moves further is a drag
ORBIT_DEGREES = 120.0  # for a drag across half the screen
ZOOM_STEP, RADIUS_STEP = 1.25, 1.25
ORBIT_BUTTON, PAN_BUTTONS = "mouse1", ("mouse2", "mouse3")


class Controls(DirectObject):
    """Works a viewer until the user quits."""

    def __init__(self, base: ShowBase, viewer: Viewer) -> None:
        self._base, self._viewer, self._is_done = base, viewer, False
        self._held: str | None = None
        self._pointer: Xy = (0.0, 0.0)
        self._is_dragging = False
        add_text(base.a2dBottomLeft, 2 * TEXT_HEIGHT).set_text(HELP)
        for button in (ORBIT_BUTTON, *PAN_BUTTONS):
            self.accept(button, self._press, [button])
            self.accept(f"{button}-up", self._release, [button])
        actions = {
            ("wheel_up",): lambda: self._zoom(ZOOM_STEP),
            ("wheel_down",): lambda: self._zoom(1 / ZOOM_STEP),
            ("arrow_down", "page_down"): lambda: self._change_deck(-1),
            ("arrow_up", "page_up"): lambda: self._change_deck(1),
            ("+", "=", "shift-=", "shift-+"): lambda: viewer.set_radius(viewer.radius * RADIUS_STEP),
            ("-",): lambda: viewer.set_radius(viewer.radius / RADIUS_STEP),
            ("f",): lambda: self._frame(from_above=False),
            ("t",): lambda: self._frame(from_above=True),
            ("o",): viewer.toggle_doors,
            ("c",): viewer.show_path,
            ("escape", "q"): self._quit,
            ("aspectRatioChanged",): lambda: viewer.camera.set_aspect(base.get_aspect_ratio()),
        }
        for events, action in actions.items():
            for event in events:
                self.accept(event, action)

    def run(self) -> None:
        """Draw frames until Escape is pressed. Closing the window raises SystemExit."""
        clock = ClockObject.get_global_clock()
        clock.set_mode(ClockObject.M_limited)
        clock.set_frame_rate(FRAME_RATE)
        while not self._is_done:
            self._base.taskMgr.step()
            self._drag()

    def _position(self) -> Xy:
        watcher = self._base.mouseWatcherNode
        return (watcher.get_mouse_x(), watcher.get_mouse_y()) if watcher.has_mouse() else self._pointer

    def _press(self, button: str) -> None:
        self._held, self._pointer, self._is_dragging = button, self._position(), False

    def _release(self, button: str) -> None:
        self._drag()
        held, self._held = self._held, None
        if self._is_dragging:
            self._viewer.draw_marks()  # other rooms may now be hidden
        elif held == button == ORBIT_BUTTON and (found := self._viewer.floor_at(self._pointer)):
            start = self._viewer.ends if len(self._viewer.ends) == 1 else []
            self._viewer.show_path(*start, found)
            if start:
                print(self._viewer.outcome, flush=True)

    def _drag(self) -> None:
        now = self._position()
        if not self._held or not (self._is_dragging or math.dist(now, self._pointer) > CLICK_SLIP):
            return
        if not self._is_dragging:
            self._viewer.pivot_on_floor()
        dx, dy = now[0] - self._pointer[0], now[1] - self._pointer[1]
        self._pointer, self._is_dragging = now, True
        if self._held == ORBIT_BUTTON:
            self._viewer.camera.orbit(-dx * ORBIT_DEGREES, dy * ORBIT_DEGREES)
        else:
            self._viewer.camera.pan((dx, dy))

    def _zoom(self, factor: float) -> None:
        self._viewer.camera.zoom(factor, self._position())
        self._viewer.draw_marks()

    def _frame(self, *, from_above: bool) -> None:
        self._viewer.camera.frame(from_above)
        self._viewer.draw_marks()

    def _change_deck(self, step: int) -> None:
        count = self._viewer.deck_count
        deck = max(1, (self._viewer.deck or count) + step)
        self._viewer.show_deck(deck if deck < count else None)

    def _quit(self) -> None:
        self._is_done = True
