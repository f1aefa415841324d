"""Leak-free classification of medical images by wavelet, Gabor and DCT features."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Resolved on first use: scikit-learn takes a second to import, and most callers never need it.
_HOMES = {
    "extract": "subband.features.registry",
    "feature_names": "subband.features.registry",
    "read_image": "subband.images.decoding",
    "read_scan": "subband.images.decoding",
    "FeatureExtractor": "subband.features.transformer",
    "DiscriminantPower": "subband.models.discriminant_power",
    "IntensityBins": "subband.models.intensity_bins",
    "InputError": "subband.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'subband' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
