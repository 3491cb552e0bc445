"""A pytest plugin that keeps a sample of every test file: `python run.py test --quick`."""

from pathlib import Path

import pytest

TESTS_PER_FILE = 2  # as many as keep the sample well under a minute on two cores


@pytest.hookimpl(trylast=True)  # after `-k` and `-m` have chosen
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Keep the first few tests of each file, and only the first case of one that has several."""
    taken: dict[Path, set[str]] = {}
    kept, dropped = [], []
    for item in items:
        tests, test = taken.setdefault(item.path, set()), item.nodeid.partition("[")[0]
        if test in tests or len(tests) == TESTS_PER_FILE:
            dropped.append(item)
        else:
            tests.add(test)
            kept.append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept
