"""A search that raises, on the worker or in a world's own step."""

import pytest

from navplugin import Outcome, Settings
from navplugin.search import meshes, queue
from navplugin.sim import routes

pytest_plugins = ["stages"]

BEND = """
    1.....
    #####.
    2.....
"""


@pytest.mark.parametrize("lockstep", [False, True])
@pytest.mark.parametrize("broken", ["assess", "Assessor", "RegionMesh", "smooth"])
def test_a_search_that_raises_is_one_error_on_this_thread_and_later_ones_work(stage, monkeypatch, broken, lockstep):
    def fail(*_):
        raise MemoryError("in the search")

    def run(seconds):
        for _ in range(30 * seconds):
            play.step(1 / 30)

    play = stage(BEND, Settings(lockstep=lockstep))
    agent = play.add_agent(play["1"], speed=10)
    with monkeypatch.context() as patch:
        patch.setattr({"smooth": routes, "RegionMesh": meshes}.get(broken, queue), broken, fail)
        order = agent.go_to(play["2"], patience=0.5)
        with pytest.raises(MemoryError, match="in the search"):
            run(1)
        run(1)
    again = agent.go_to(play["2"])
    run(3)
    assert (order.outcome, again.outcome) == (Outcome.UNREACHABLE, Outcome.ARRIVED)
