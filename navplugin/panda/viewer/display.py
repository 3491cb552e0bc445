"""Gives the viewer something to draw on: a window, or a buffer that needs no display."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsPipeSelection, PNMImage, StringStream, WindowProperties, load_prc_file_data

from navplugin.errors import NavError
from navplugin.layout.files.source import cause_of
from navplugin.layout.files.storage import write_atomically

SOFTWARE = "p3tinydisplay"  # Panda3D's own renderer, which needs no drivers
MAX_BUFFER_SIDE = 4096  # pixels; within that, a picture is drawn at twice its size and shrunk, to smooth its edges
QUIET = ("display", "x11display", "glxdisplay", "device", "text")  # we say ourselves if no renderer works


@contextlib.contextmanager
def engine() -> Iterator[ShowBase]:
    """Run Panda3D, with no window yet."""
    settings = ["audio-library-name null", "print-pipe-types false", "default-directnotify-level error"]
    settings += ["depth-bits 24", *(f"notify-level-{category} fatal" for category in QUIET)]
    load_prc_file_data("navplugin view", "\n".join(settings))
    base = ShowBase(windowType="none")
    try:
        yield base
    finally:
        base.destroy()


def open_window(base: ShowBase, size: tuple[int, int], title: str) -> None:
    """Open a window, with OpenGL or else in software."""
    wanted = WindowProperties(WindowProperties.get_default())
    wanted.set_size(*size)
    wanted.set_title(f"{title} - navplugin")
    may_have_display = sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY")
    pipes = map(
        GraphicsPipeSelection.get_global_ptr().make_module_pipe, ("pandagl", SOFTWARE) if may_have_display else ()
    )
    working = (pipe for pipe in pipes if pipe and pipe.is_valid())
    if not any(
        base.open_main_window(type="onscreen", pipe=pipe, props=wanted, requireWindow=False) for pipe in working
    ):
        raise NavError("there is no display to open a window on; write a picture instead, with --output FILE.png")
    base.disable_mouse()


def open_buffer(base: ShowBase, size: tuple[int, int]) -> None:
    """Open a buffer for a picture of some size. It is drawn in software, so that it is the same on any machine."""
    scale = 2 if 2 * max(size) <= MAX_BUFFER_SIDE else 1
    pipe = GraphicsPipeSelection.get_global_ptr().make_pipe("TinyOffscreenGraphicsPipe", SOFTWARE)
    larger = (size[0] * scale, size[1] * scale)
    if not (pipe and base.open_main_window(type="offscreen", pipe=pipe, size=larger, requireWindow=False)):
        raise NavError("this Panda3D has no software renderer to draw a picture with")
    base.adjustWindowAspectRatio(size[0] / size[1])


def save_picture(base: ShowBase, file: Path, size: tuple[int, int]) -> None:
    """Draw the scene, and write it as a PNG."""
    base.graphicsEngine.render_frame()
    drawn, picture, stream = PNMImage(), PNMImage(*size), StringStream()
    if not (base.win and base.win.get_screenshot(drawn)):
        raise NavError("Panda3D could not draw the picture")
    picture.quick_filter_from(drawn)
    picture.write(stream, "picture.png")
    try:
        write_atomically(file, stream.get_data())
    except OSError as error:
        raise NavError(f"{file} cannot be saved: {cause_of(error)}") from None
