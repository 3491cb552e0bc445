"""A quick, seeded run of the fuzzer."""

import pytest
from fuzzing import SEEDS, fuzz


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_is_either_playable_or_refused_by_name(tmp_path, name):
    assert fuzz(name, tmp_path, 60, seed=0).keys() == {"loaded", "refused"}
