"""Shows navigation's time in PStats, under "App:Navigation"."""

from panda3d.core import PStatClient, PStatCollector

from navplugin.sim.stats import Meter, Work


class PStatsMeter(Meter):
    """A meter that also runs a collector for each kind of work, while PStats is connected."""

    def __init__(self) -> None:
        super().__init__()
        self._collectors = {work: PStatCollector(f"App:Navigation:{work.title()}") for work in Work}
        self._running: PStatCollector | None = None

    def switch(self, work: Work | None) -> Work | None:
        """Count time from now on under a kind of work, or under none; and return the kind that ends."""
        if work is self._work:
            return work
        if self._running is not None:
            self._running.stop()
            self._running = None
        if work is not None and PStatClient.is_connected():
            self._running = self._collectors[work]
            self._running.start()
        return super().switch(work)
