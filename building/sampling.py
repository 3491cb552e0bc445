"""A pytest plugin that keeps one test of every file: `python run.py test --quick`."""

from pathlib import Path

import pytest


@pytest.hookimpl(trylast=True)  # after `-k` and `-m` have chosen
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Keep the first case of each file's first test."""
    firsts: dict[Path, pytest.Item] = {}
    for item in items:
        firsts.setdefault(item.path, item)
    config.hook.pytest_deselected(items=[item for item in items if item is not firsts[item.path]])
    items[:] = firsts.values()
