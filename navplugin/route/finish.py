"""The steps between a search's answer and a route."""

from navplugin._kernels import Polyline, RouteView, improve, splice, string_pull


def finish_route(found: Polyline, trail: Polyline, view: RouteView) -> Polyline:
    """Turn a search's answer into a route that starts at the agent's feet."""
    return improve(string_pull(splice(trail, found), view), view)
