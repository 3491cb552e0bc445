"""The steps between a search's answer and a route."""

from navplugin._kernels import Polyline, RouteView, improve, rejoin, splice, split_head, string_pull


def finish_route(found: Polyline, trail: Polyline, view: RouteView) -> Polyline:
    """Turn an answer that `smooth` has been over into a route that starts at the agent's feet.

    Only its head is worked on again, so a long answer costs the frame little more than a short one.
    """
    head, tail = split_head(found, trail, view)
    return rejoin(improve(string_pull(splice(trail, head), view), view), tail)
