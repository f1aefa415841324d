from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohorts import cohort_of, task_of
from subband.cohorts.cohort import Cohort
from subband.evaluation.experiment import MAJORITY, Design, Experiment, Plan, Protocol, leak_free
from subband.evaluation.folds import block_of, load_folds, make_folds, save_folds, shuffle_labels
from subband.evaluation.splits import Holdout, KFold, LeaveOneOut
from subband.sample import Sample

images = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 11)), min_size=4, max_size=60)


def folds_of(cohort, protocol, seed=0, **options):
    return make_folds(Design(task_of(cohort, **options), protocol), cohort, seed)


@given(images, st.integers(2, 6))
def test_no_patient_is_on_both_sides_and_no_fold_trains_without_a_class(pairs, count):
    labels, groups = map(np.array, zip(*pairs, strict=True))
    folds = folds_of(cohort_of(labels, groups), leak_free(count, 2))
    if min(len(set(groups[labels == label])) for label in set(labels)) < 2:
        assert len(folds) == 0
        return
    for train, test in zip(folds.train, folds.test, strict=True):
        assert set(groups[train]).isdisjoint(groups[test])
        assert set(labels[train]) == set(labels)
        assert (train ^ test).all()
    assert (folds.selection == folds.train).all()
    assert (folds.test.sum(axis=0) == 2).all()


def test_a_site_is_left_out_whole_and_a_patient_of_two_goes_with_the_first():
    sites = np.repeat(list("abcd"), 6)
    cohort = cohort_of(np.arange(24) % 2, np.arange(24) % 23, site=sites)
    folds = folds_of(cohort, Protocol("sites", KFold(10, by_patient=True), 1, by_site=True))
    tested = sorted(np.flatnonzero(test).tolist() for test in folds.test)
    assert tested == [[*range(6), 23], [*range(6, 12)], [*range(12, 18)], [*range(18, 23)]]
    assert (folds.train ^ folds.test).all()


def test_a_splitter_that_parts_a_patient_is_stopped(monkeypatch):
    by_image = KFold(5, by_patient=False)
    split = KFold.split
    monkeypatch.setattr(KFold, "split", lambda _, *arguments: split(by_image, *arguments))
    with pytest.raises(RuntimeError, match="both sides"):
        folds_of(cohort_of([0] * 20 + [1] * 20, np.arange(40) // 4), leak_free(5, 1))


@pytest.mark.parametrize(
    ("splitter", "selection"), [(KFold(5, False), "train"), (KFold(5, True), "all"), (Holdout(0.3), 50)]
)
def test_a_leaky_protocol_cannot_be_called_leak_free(splitter, selection):
    with pytest.raises(ValueError, match="not leak-free"):
        Protocol("leak_free", splitter, 1, selection)


def test_folds_are_stratified_and_differ_between_repeats():
    labels = np.array([0] * 80 + [1] * 20)
    folds = folds_of(cohort_of(labels, np.arange(100) // 2), leak_free(5, 2))
    assert [Counter(labels[test]) for test in folds.test] == [{0: 16, 1: 4}] * 10
    assert not any((folds.test[0] == other).all() for other in folds.test[5:])


def test_a_class_with_fewer_patients_than_folds_keeps_the_number_of_folds():
    assert len(folds_of(cohort_of([0] * 20 + [1] * 2), leak_free(5, 1))) == 5


@pytest.mark.parametrize(
    ("sizes", "share", "tested"),
    [((61, 21, 27, 6), 0.25, 29), ((61, 21, 27, 6), 0.15, 17), ((48, 48, 48, 36), 0.2, 36)],
)
def test_a_holdout_has_the_size_that_the_paper_gives(sizes, share, tested):
    folds = folds_of(cohort_of(np.repeat(range(4), sizes)), Protocol("p", Holdout(share), 1))
    assert folds.test.sum() == tested
    assert (folds.train ^ folds.test).all()


def test_a_holdout_can_test_on_fixed_counts_from_the_rest_or_from_all():
    labels = np.repeat(range(3), (207, 66, 51))
    for test_from, overlaps in (("rest", False), ("all", True)):
        folds = folds_of(cohort_of(labels), Protocol("p", Holdout(0.9, (98, 38, 26), test_from), 1))
        assert np.bincount(labels[folds.test[0]]).tolist() == [98, 38, 26]
        assert folds.train.sum() == 32
        assert (folds.train & folds.test).any() == overlaps


def test_protocols_of_one_task_share_their_draws():
    cohort, sizes = cohort_of([0] * 30 + [1] * 30), (("0", 7), ("1", 9))
    protocols = (
        Protocol("p", LeaveOneOut(False), 3),
        leak_free(5, 3),
        Protocol("p", Holdout(0.3), 3, shuffle=True),
    )
    drawn = [folds_of(cohort, protocol, sizes=sizes).labels >= 0 for protocol in protocols]
    assert all((each == drawn[0]).all() for each in drawn)
    assert drawn[0].sum(axis=1).tolist() == [16] * 3
    assert (drawn[0][0] != drawn[0][1]).any()


def test_an_image_with_two_findings_is_drawn_once():
    samples = [Sample(name, "", label) for name, label in zip("aabcd", "xyyxy", strict=True)]
    labels = folds_of(Cohort.of(samples, [0, 0, 1, 2, 3]), Protocol("p", Holdout(0.5), 1)).labels
    assert labels.tolist() == [[0, -1, 1, 0, 1]]


@given(images)
def test_a_shuffle_gives_each_patient_the_labels_of_one_patient(pairs):
    labels, groups = map(np.array, zip(*pairs, strict=True))
    shuffled = shuffle_labels(labels, groups, np.random.default_rng(0))
    for group in set(groups):
        taken = shuffled[groups == group]
        assert any(set(taken) <= set(labels[groups == giver]) for giver in set(groups))


@pytest.mark.parametrize(
    ("groups", "labels"),
    [(np.repeat(range(10), range(1, 11)), np.repeat([0, 1] * 5, range(1, 11))), (np.repeat(range(10), 2), [0, 1] * 10)],
    ids=["no two patients of one size", "every patient has both labels"],
)
def test_a_shuffle_keeps_no_more_labels_than_chance_would(groups, labels):
    shuffled = folds_of(cohort_of(labels, groups), Protocol("p", Holdout(0.3), 200, shuffle=True)).labels
    assert np.mean(shuffled == labels) == pytest.approx(0.5, abs=0.05)


def test_too_few_patients_get_no_shuffle():
    groups = np.repeat(range(20), 10)
    assert not folds_of(cohort_of((groups < 4) * 1, groups), Protocol("p", Holdout(0.3), 3, shuffle=True))


def test_saved_folds_come_back_and_every_fold_falls_to_one_block(tmp_path):
    cohort = cohort_of([0, 1] * 10, [0, 1, *range(2, 11), *range(2, 11)])
    protocols = (
        leak_free(3, 2),
        Protocol("p", LeaveOneOut(False), 2, shuffle=True),
        Protocol("p", Holdout(0.3), 2, selection=4),
        Protocol("p", Holdout(0.5, (3, 3), "all"), 2),
    )
    designs = [Design(task_of(cohort, sizes=(("0", 8),)), each) for each in protocols]
    designs.append(Design(replace(task_of(cohort, sizes=(("0", 1),)), name="one patient"), leak_free(3, 1)))
    plan = Plan(tuple(Experiment(design, MAJORITY) for design in designs), 0)
    save_folds(tmp_path / "folds.csv", plan, {"cohort": cohort})
    folds = load_folds(tmp_path / "folds.csv", plan, {"cohort": cohort})
    assert len(folds[designs[-1]]) == 0
    for design in designs[:-1]:
        np.testing.assert_equal(vars(folds[design]), vars(make_folds(design, cohort, 0)))
        dealt = np.concatenate([block_of(folds, block, 5)[design] for block in range(5)])
        assert sorted(dealt) == list(range(len(folds[design])))
