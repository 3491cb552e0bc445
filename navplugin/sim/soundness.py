"""What the simulation's systems need in order to be saved, and to refuse a state that could not be their own."""

from types import MappingProxyType

import numpy as np

from navplugin.errors import NavError

UNSAVED = MappingProxyType({"saved": False})  # as a field's metadata: a restored record has the field's default
MOST = 2**31 - 2**24  # of a count that is kept in a C int, with room to count on


def require(holds: object, fault: str) -> None:
    """Refuse a saved game unless something, or each of an array, is true."""
    if not (holds.all() if isinstance(holds, np.ndarray) else holds):
        raise NavError(fault)
