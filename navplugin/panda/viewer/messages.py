"""Holds back what Panda3D prints while the command loads a model."""

import contextlib
import sys
from collections.abc import Iterator

from panda3d.core import Notify, StringStream

from navplugin.errors import NavError


@contextlib.contextmanager
def panda_messages_held() -> Iterator[None]:
    """Print Panda3D's messages only after a NavError. Otherwise they are about textures, which a bake does not use."""
    notify, held = Notify.ptr(), StringStream()
    notify.set_ostream_ptr(held, False)
    try:
        yield
    except NavError:
        sys.stderr.write(held.get_data().decode(errors="replace"))
        raise
    finally:
        notify.set_ostream_ptr(None, False)  # which stands for stderr
