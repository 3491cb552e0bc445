"""Getting something to draw on: a window, a hidden buffer, or nothing."""

import os
import sys
from pathlib import Path
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    Filename,
    GraphicsPipe,
    GraphicsPipeSelection,
    Material,
    PNMImage,
    WindowProperties,
    load_prc_file_data,
)

SIZE = (1280, 720)  # pixels
OVERSAMPLING = 2  # screenshots are drawn this much larger and shrunk, since software renderers do not smooth edges
SOFTWARE = "p3tinydisplay"  # Panda3D's own renderer, which needs no drivers
NO_BUFFER = "neither EGL nor Panda3D's software renderer can draw a picture here"

CONFIG = """
audio-library-name null
print-pipe-types false
notify-level-display fatal
notify-level-x11display fatal
notify-level-egldisplay fatal
notify-level-device fatal
default-directnotify-level error
depth-bits 24
"""  # a renderer that is missing is expected, and is reported in plain words once all have been tried


def start_engine() -> ShowBase:
    """Start Panda3D without loading any renderer."""
    load_prc_file_data("ship-chase", CONFIG)
    return ShowBase(windowType="none")


def open_window(base: ShowBase) -> bool:
    """Open a window, and say whether that could be done."""
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        return False
    properties = WindowProperties(WindowProperties.get_default())
    properties.set_title("ship-chase")
    properties.set_size(*SIZE)
    for module in ("pandagl", SOFTWARE):
        pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
        if _open(base, module, pipe, type="onscreen", props=properties):
            base.disable_mouse()
            return True
    return False


def open_buffer(base: ShowBase) -> bool:
    """Open a buffer that needs no display, through EGL or else in software, and say whether that could be done."""
    size = (SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING)
    for kind, module in (("eglGraphicsPipe", "p3headlessgl"), ("TinyOffscreenGraphicsPipe", SOFTWARE)):
        pipe = GraphicsPipeSelection.get_global_ptr().make_pipe(kind, module)
        if _open(base, module, pipe, type="offscreen", size=size):
            assert base.win is not None
            base.win.set_active(False)  # a frame is drawn only to be saved
            base.adjustWindowAspectRatio(SIZE[0] / SIZE[1])
            return True
    return False


def save_screenshot(base: ShowBase, file: Path) -> bool:
    """Draw the scene into the buffer and save it, and say whether that could be done."""
    assert base.win is not None
    base.win.set_active(True)
    base.graphicsEngine.render_frame()
    base.win.set_active(False)
    large, small = PNMImage(), PNMImage(*SIZE)
    if not base.win.get_screenshot(large):
        return False
    large.remove_alpha()
    small.quick_filter_from(large)
    return small.write(Filename.from_os_specific(str(file)))


def _open(base: ShowBase, module: str, pipe: GraphicsPipe | None, **options: Any) -> bool:
    """Try one renderer."""
    if not (pipe and pipe.is_valid() and base.open_main_window(pipe=pipe, requireWindow=False, **options)):
        return False
    if module == SOFTWARE:  # with no material, it multiplies lit vertices by their colour twice
        white = Material()
        white.set_ambient((1, 1, 1, 1))
        white.set_diffuse((1, 1, 1, 1))
        base.render.set_material(white, 2)  # outranks the models' own "no material"
    return True
