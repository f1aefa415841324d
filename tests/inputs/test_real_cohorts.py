"""Run when SUBBAND_COHORTS names a folder with lidc, sarcoma, geometry and tables."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subband.cohorts.listing import list_samples
from subband.cohorts.sheet import read_sheet
from subband.images.decoding import read_scan

COHORTS = Path(os.environ.get("SUBBAND_COHORTS", ""))
pytestmark = pytest.mark.skipif(not os.environ.get("SUBBAND_COHORTS"), reason="SUBBAND_COHORTS is not set")


def assert_twins(first, second):
    np.testing.assert_allclose(first.values, second.values, atol=1e-6 * second.values.max())
    np.testing.assert_allclose([first.origin, first.spacing], [second.origin, second.spacing], atol=0.001)
    assert first.units == second.units
    assert 2 * (first.mask & second.mask).sum() / (first.mask.sum() + second.mask.sum()) >= 0.98


@pytest.mark.parametrize("modality", ["CT", "MR_T1", "PET"])
def test_each_sarcomas_series_and_structure_set_give_its_nifti(modality):
    series = {each.patient: each for each in read_sheet(COHORTS / f"sarcoma/dicom_{modality}.csv")}
    for nifti in read_sheet(COHORTS / f"sarcoma/nifti_{modality}.csv"):
        assert_twins(*(read_scan(each.path, each.mask) for each in (series[nifti.patient], nifti)))


def test_the_ibsi_phantom():
    folder = COHORTS / "geometry/ibsi_1_ct_radiomics_phantom"
    nifti = read_scan(folder / "nifti/image/phantom.nii.gz", folder / "nifti/mask/mask.nii.gz")
    assert_twins(read_scan(folder / "dicom/image", folder / "dicom/mask"), nifti)


@pytest.mark.parametrize(
    ("segmentation", "twin", "label"),
    [("liver", "liver_seg", 1), *(("partial_overlaps", f"partial_overlaps-{n}", k) for k, n in enumerate("12311", 1))],
)
def test_segmentations_give_their_label_maps(segmentation, twin, label):
    folder = COHORTS / "geometry/seg"
    masks = (folder / f"{segmentation}.dcm", folder / f"{twin}.nrrd")
    assert_twins(*(read_scan(folder / "ct-3slice", mask, label) for mask in masks))


def test_every_lung_nodule_is_a_ct_volume_with_a_mask():
    scans = (read_scan(each.path, each.mask) for each in read_sheet(COHORTS / "lidc/samples.csv"))
    assert {(scan.is_volume, scan.units, scan.mask_values) for scan in scans} == {(True, "HU", (1,))}


def test_radiomics_tables_give_what_pandas_reads():
    paths = sorted(COHORTS.glob("tables/design/*.csv"))
    assert paths
    for path in paths:
        listing, table = list_samples(path), pd.read_csv(path)
        expected = table.drop(columns=["ID", "Target", *table.filter(regex="diagnostics_|general_info_")])
        assert (listing.problems, list(listing.features)) == ([], list(expected.columns.str.strip())), path.name
        np.testing.assert_allclose(listing.features, expected, atol=1e-12)
        assert [each.label for each in listing.samples] == list(map(str, table.Target))
