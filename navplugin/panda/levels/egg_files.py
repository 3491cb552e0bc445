"""Checks that the files which an egg includes are there. Panda3D would load it without them."""

import re
from collections.abc import Callable, Iterator

from panda3d.core import DSearchPath, Filename
from panda3d.egg import EggData, EggExternalReference, EggGroupNode

from navplugin.errors import NavError

INCLUSION = re.compile(rb"<\s*file\s*>", re.IGNORECASE)


def check_inclusions(file: Filename, read: Callable[[Filename], bytes]) -> None:
    """Refuse an egg if one that it includes, at any depth, is missing, is broken or includes itself."""
    sound: set[str] = set()

    def check(each: Filename, trail: tuple[str, ...]) -> None:
        name = each.get_fullpath()
        if name in trail:
            raise NavError(f"{name!r} includes itself")
        if name in sound or not (INCLUSION.search(read(each)) or trail):
            return
        egg, folders = EggData(), DSearchPath()
        if not egg.read(each):
            raise NavError(f"{name!r} is not a sound egg file. Panda3D's own message is on stderr")
        for holder in (name, *trail):
            folders.append_directory(Filename(holder).get_dirname())
        for other in _included(egg):
            other.set_extension("egg")  # as Panda3D does
            if not EggData.resolve_egg_filename(other, folders):
                raise NavError(f"{each.get_basename()} includes {other.get_fullpath()!r}, and there is no such file")
            other.make_canonical()
            check(other, (name, *trail))
        sound.add(name)

    check(file, ())


def _included(egg: EggData) -> Iterator[Filename]:
    pending: list[EggGroupNode] = [egg]
    while pending:
        for child in pending.pop().get_children():
            if isinstance(child, EggExternalReference):
                yield Filename(child.get_filename())
            elif isinstance(child, EggGroupNode):
                pending.append(child)
