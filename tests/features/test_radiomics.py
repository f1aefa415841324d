"""The optional `radiomics` method, and the IBSI's digital phantom where SUBBAND_COHORTS names the cohorts."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cohorts import CONFIG
from subband import InputError, extract, feature_names, read_scan
from subband.comparison.planning import compared_methods
from subband.features import radiomics
from subband.images.scan import Scan
from subband.studies.preparation import every_method

needs_extra = pytest.mark.skipif(not find_spec("pyradix"), reason="the extra `radiomics` is not installed")
# pyradix's names, and the IBSI's tags of the same features.
TAGS = {
    "shape_": "MeshVolume morph_volume, VoxelVolume morph_vol_approx, SurfaceArea morph_area_mesh, "
    "Sphericity morph_sphericity, Maximum3DDiameter morph_diam, MajorAxisLength morph_pca_maj_axis, "
    "Elongation morph_pca_elongation, Flatness morph_pca_flatness",
    "firstorder_": "Mean stat_mean, Variance stat_var, Skewness stat_skew, Kurtosis stat_kurt, Median stat_median, "
    "Energy stat_energy, Entropy ih_entropy, Uniformity ih_uniformity",
    "glcm_": "Contrast cm_contrast_3D_avg, JointEntropy cm_joint_entr_3D_avg, Correlation cm_corr_3D_avg, "
    "ClusterShade cm_clust_shade_3D_avg, Imc1 cm_info_corr1_3D_avg",
    "glrlm_": "ShortRunEmphasis rlm_sre_3D_avg, RunEntropy rlm_rl_entr_3D_avg, RunPercentage rlm_r_perc_3D_avg",
    "glszm_": "SmallAreaEmphasis szm_sze_3D, LargeAreaEmphasis szm_lze_3D, ZoneEntropy szm_zs_entr_3D",
    "gldm_": "SmallDependenceEmphasis ngl_lde_3D, DependenceEntropy ngl_dc_entr_3D",
    "ngtdm_": "Coarseness ngt_coarseness_3D, Busyness ngt_busyness_3D, Strength ngt_strength_3D",
}


def named(scan):
    return dict(zip(feature_names("radiomics", scan), extract("radiomics", scan).tolist(), strict=True))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(radiomics, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[radiomics\]"'):
        extract("radiomics", np.ones((4, 4)))


def test_it_is_neither_a_default_nor_compared():
    assert "radiomics" not in {
        each.name for joined in (*every_method(True), *compared_methods(CONFIG)) for each in joined
    }


@needs_extra
def test_it_is_given_the_mask_the_spacing_and_the_units():
    values = np.random.default_rng(0).integers(-200, 200, (1, 6, 12, 14))
    mask = np.pad(np.ones((2, 6, 10), bool), ((2, 2), (3, 3), (2, 2)))
    found = named(Scan(values, mask=mask, spacing=(4, 1, 0.5), units="HU"))
    assert found["firstorder_Mean"] == pytest.approx(values[0][mask].mean())
    assert found["shape_VoxelVolume"] == 240
    assert found["shape_LeastAxisLength"] == pytest.approx(4 * np.std(0.5 * np.arange(10)), rel=0.01)
    assert 3.8 < found["firstorder_Entropy"] <= 4  # 16 bins of 25 HU


@needs_extra
@pytest.mark.parametrize("depth", [1, 3])
def test_small_and_flat_regions_give_the_same_features_as_others(depth):
    values, voxel = np.random.default_rng(0).random((1, depth, 8, 8)), np.zeros((depth, 8, 8), bool)
    voxel[0, 3, 3] = True
    scans = [Scan(each, mask=mask) for each in (values, 0 * values) for mask in (None, voxel, ~voxel)]
    assert len({tuple(named(scan)) for scan in scans}) == 1


@needs_extra
@pytest.mark.skipif("SUBBAND_COHORTS" not in os.environ, reason="needs the real cohorts")
def test_the_digital_phantom_has_the_reference_values():
    folder = Path(os.environ["SUBBAND_COHORTS"]) / "geometry"
    files = folder / "ibsi_1_digital_phantom/nifti"
    found = named(read_scan(files / "image/phantom.nii.gz", mask=files / "mask/mask.nii.gz"))
    reference = pd.read_csv(folder / "reference/ibsi_1_reference_values_digital_phantom.csv", index_col="tag")
    for family, pairs in TAGS.items():
        for name, tag in map(str.split, pairs.split(", ")):
            value, tolerance = reference.loc[tag, ["reference value", "tolerance"]].astype(float)
            # The reference has three digits.
            assert found[family + name] == pytest.approx(value, abs=tolerance, rel=0.005), tag
