"""`predict` gives the right label or none."""

import numpy as np
import pytest

from commands import save
from pictures import LABELS, SIDE, save_dicom, tissue
from whole_study import labels_for, study_of

pytestmark = pytest.mark.xdist_group("foreign")
RNG = np.random.default_rng(0)
Y, X = np.indices((SIDE, SIDE))
JUNK = (
    0 * X,
    (X + Y) % 2 * 255,
    (X // 8 + Y // 8) % 2 * 60 + 95,
    RNG.integers(256, size=X.shape),
    tissue(RNG, (0.2, 0.2), 14),
)


def grainy(n):
    return (tissue(RNG, (2, 2), 14) + RNG.normal(0, (2, 6)[n % 2], X.shape)).clip(0, 255)


WRITERS = {
    "dicom": lambda path, pixels, gain: save_dicom(path.with_suffix(".dcm"), pixels * 16 * gain, 12 + 2 * (gain > 1)),
    "mr": lambda path, pixels, gain: save_dicom(path.with_suffix(".dcm"), pixels * 4 * gain, Modality="MR"),
    "png": lambda path, pixels, gain: save(path.with_suffix(".png"), (pixels * 16 * gain).astype(np.uint16)),
}


@pytest.mark.parametrize(("kind", "gain"), [("dicom", 4), ("mr", 3), ("png", 16)])
def test_another_scale_or_another_picture_never_gets_a_wrong_label(tmp_path, kind, gain):
    write = WRITERS[kind]
    for n in range(32):
        write(tmp_path / "scans" / LABELS[n % 2] / f"id{n}" / "scan", grainy(n), 1)
    for n in range(20):
        write(tmp_path / "same" / f"{n:02}", pixels := grainy(n), 1)
        write(tmp_path / "scaled" / f"{n:02}", pixels, gain)
    for n, pixels in enumerate(JUNK):
        write(tmp_path / "junk" / str(n), pixels.astype(float), 1)
    model, truth = (
        study_of(tmp_path / "scans", tmp_path, features=["texture", "histogram"]).model(),
        np.tile(LABELS, 10),
    )
    same, scaled, junk = (labels_for(model, tmp_path / name) for name in ("same", "scaled", "junk"))
    assert (same["predicted"] == truth).all()
    assert ((scaled["predicted"] == truth) | (scaled["reason"] != "")).all()
    assert (junk["predicted"] == "").all()
    assert (junk["reason"] != "").all()
    assert junk.filter(like="score_").isna().all(axis=None)


def test_another_modality_gets_no_label(tmp_path):
    for n in range(12):
        save_dicom(tmp_path / "scans" / LABELS[n % 2] / f"{n}.dcm", grainy(n), Modality="MG", PatientID=f"id{n}")
    save_dicom(tmp_path / "new.dcm", grainy(0), Modality="US")
    model = study_of(tmp_path / "scans", tmp_path, features=["hh"]).model()
    assert labels_for(model, tmp_path / "new.dcm")["reason"].item().startswith("its modality is US")
