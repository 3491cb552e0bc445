"""Leaves out what Panda3D prints about textures while the command loads a model."""

import contextlib
import re
import sys
from collections.abc import Iterator

from panda3d.core import Notify, StringStream

ABOUT_TEXTURES = re.compile(r"^:(gobj|pnmimage)\b.*(texture|image).*\n?", re.IGNORECASE | re.MULTILINE)


@contextlib.contextmanager
def panda_messages_held() -> Iterator[None]:
    """Print Panda3D's messages at the end, except those about textures, which a bake does not use."""
    notify, held = Notify.ptr(), StringStream()
    notify.set_ostream_ptr(held, False)
    try:
        yield
    finally:
        notify.set_ostream_ptr(None, False)  # which stands for stderr
        sys.stderr.write(ABOUT_TEXTURES.sub("", held.get_data().decode(errors="replace")))
