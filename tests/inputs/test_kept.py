import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from commands import picture, save
from subband.cohorts.inspection import inspect
from subband.images import kept
from subband.images.preparation import read_sample
from subband.sample import Sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs reach the file through /proc")


@pytest.fixture
def keeping(monkeypatch):
    monkeypatch.setenv(kept.VARIABLE, "")
    kept._store.cache_clear()
    with kept.start_keeping.__wrapped__(8 * 40_000) as file:
        yield file


@pytest.fixture
def samples(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(12):
        save(tmp_path / f"{number}.png", picture(rng, 1))
        save(tmp_path / f"{number}_mask.png", np.uint8(rng.random((48, 48)) > 0.5))
    return [Sample(str(n), str(tmp_path / f"{n}.png"), "a", mask=str(tmp_path / f"{n}_mask.png")) for n in range(12)]


def test_scans_are_kept_as_they_were_decoded_until_the_room_is_used(keeping, samples):
    decoded = list(map(read_sample, samples))
    inspect(samples, threads=2)
    found = list(map(kept.kept, samples))
    assert 5 < sum(map(bool, found)) < 12
    for scan, sample in zip(decoded, samples, strict=True):
        if kept.kept(sample):
            Path(sample.path).unlink()
        again = read_sample(sample)
        assert (again.values == scan.values).all() and (again.mask == scan.mask).all() and again.header == scan.header
    assert kept.kept(replace(samples[0], mask=samples[1].mask)) is None


def test_nothing_is_served_from_a_record_that_was_cut_short_or_after_it(keeping, samples):
    inspect(samples[:2])
    keeping.truncate(os.fstat(keeping.fileno()).st_size - 1000)
    inspect(samples[2:4])
    assert [bool(kept.kept(each)) for each in samples[:4]] == [True, False, False, False]


def test_another_file_at_that_path_is_left_alone(monkeypatch, samples, tmp_path):
    (other := tmp_path / "other").touch()
    monkeypatch.setenv(kept.VARIABLE, f"{other} {other.stat().st_ino + 1} 1000000")
    inspect(samples)
    assert other.read_bytes() == b""
