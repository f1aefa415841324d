import os
import shutil

import numpy as np
import pytest

from commands import write_study
from subband.features import cache, packs
from subband.features.cache import FeatureCache, compute
from subband.features.packs import MOST_SMALL, Packs
from subband.features.pruning import compact, prune
from subband.features.sources import ImageFeatures
from subband.images.preparation import Preparation, content_digest, files_digest
from subband.sample import Sample
from subband.step import step

HH, HISTOGRAM = (ImageFeatures(step(name), Preparation()) for name in ("hh", "histogram"))
DIMMED = ImageFeatures(step("hh"), Preparation(gain=0.5))


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    samples = [Sample(row["image"], str(folder / row["image"]), row["label"]) for row in write_study(folder)]
    return [(sample, content_digest(sample, files_digest(sample.path))) for sample in samples]


def job(folder, images, *sources):
    """How many vectors it computed."""
    opened = FeatureCache(folder)
    computed = sum(opened.fill(*image, sources) for image in images)
    opened.save()
    return computed


def packs_in(folder):
    return sorted(folder.glob("*/*.pack"))


def test_an_added_image_costs_only_itself_and_packs_do_not_pile_up(images, tmp_path):
    for count in range(1, len(images) + 1):
        assert job(tmp_path, images[:count], HH) == 1
        assert len(packs_in(tmp_path)) <= MOST_SMALL
    asked = [*images[::-1], images[3]]
    assert FeatureCache(tmp_path).matrix(asked, HH).tolist() == [compute(each, [HH])[0].tolist() for each, _ in asked]


def test_a_reader_finds_what_another_process_has_merged_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "FULL", 40)
    for number in range(12):
        (writer := Packs(tmp_path, "a")).add(str(number), np.full(3, number))
        writer.save()
    reader, rival = Packs(tmp_path, "a"), Packs(tmp_path, "a")
    writer.merge()
    rival.merge()
    assert len(list(tmp_path.iterdir())) == 3
    found = {name: vector.tolist() for name, vector in reader.read(map(str, range(13)))}
    assert found == {str(number): [number] * 3 for number in range(12)}


@pytest.mark.parametrize(
    "damage",
    [lambda stored: b"", lambda stored: stored[:40], lambda stored: stored[:-9], lambda stored: stored[:-1] + b"\x7f"],
)
def test_damage_is_recomputed_once(images, tmp_path, monkeypatch, damage):
    clean = FeatureCache(tmp_path).matrix(images[:3], HH)
    (pack,) = packs_in(tmp_path)
    pack.write_bytes(damage(pack.read_bytes()))
    assert np.array_equal(FeatureCache(tmp_path).matrix(images[:3], HH), clean)
    monkeypatch.setattr(cache, "compute", None)
    assert np.array_equal(FeatureCache(tmp_path).matrix(images[:3], HH), clean)


def test_a_killed_job_keeps_what_it_saved_on_the_way(images, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SAVED_EVERY", -1)
    FeatureCache(tmp_path).fill(*images[0], [HH])
    assert job(tmp_path, images[:2], HH) == 1


def test_pruning_drops_older_code_and_nothing_else(images, tmp_path):
    folder, plugin = tmp_path / "cache", tmp_path / "mine.py"
    plugin.write_text("def method(image):\n    return [image.mean()]\n")
    mine = ImageFeatures(step(f"{plugin}:method"), Preparation())
    for part in (images[:2], images[2:4]):
        job(folder, part, HH, HISTOGRAM, mine, DIMMED)
    (current,) = folder.glob("hh-*")
    older = shutil.copytree(current, folder / f"hh-{'0' * 24}")
    (older / ("1" * 24)).write_text("a vector of 0.1.0")
    theirs = [folder / "notes" / ("1" * 24), folder / f"hh-{'2' * 24}" / "notes.txt"]
    abandoned, unfinished = (current / f".{digit * 12}.partial.pack" for digit in "01")
    for file in (*theirs, abandoned, unfinished):
        file.parent.mkdir(exist_ok=True)
        file.write_text("")
    os.utime(abandoned, (1e9, 1e9))
    assert prune(folder)[0] == 7
    compact(folder)
    assert [file.exists() for file in (older, abandoned, unfinished, *theirs)] == [False, False, True, True, True]
    assert len(list(folder.glob("*/[!.]*.pack"))) == 4
    assert job(folder, images[:4], HH, HISTOGRAM, mine, DIMMED) == 0

    plugin.unlink()
    prune(folder, [HH])
    assert not list(folder.glob("method-*"))
    assert [job(folder, images[:4], source) for source in (HH, HISTOGRAM, DIMMED)] == [0, 0, 4]
