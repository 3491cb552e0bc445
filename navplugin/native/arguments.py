"""Accepts the commonest form of an argument quickly. Whatever it does not accept is left to the full checks."""

from navplugin.native.dialect import direct, fabs


@direct
def plain_point(given: object, z: float, limit: float) -> tuple[float, float, float] | None:
    """Return a tuple or list of 2 or 3 plain numbers within a limit as 3, with `z` for a missing third; or None."""
    if not isinstance(given, (tuple, list)) or not 2 <= len(given) <= 3:
        return None
    for each in given:
        if not isinstance(each, float) and not (isinstance(each, int) and -limit <= each <= limit):
            return None
    x: float = given[0]
    y: float = given[1]
    if len(given) == 3:
        z = given[2]
    return (x, y, z) if fabs(x) <= limit and fabs(y) <= limit and fabs(z) <= limit else None
