"""The built-in feature methods. Apart from the registry, so that `subband --help` need not import NumPy."""

# In order of preference: a tie between methods goes to the earlier one.
METHODS = (
    "texture",
    "surroundings",
    "shape",
    "dwt_gabor",
    "dwt_dwt",
    "dwt_swt",
    "wavelet_histogram",
    "dct_dpa",
    "hh",
    "gabor",
    "el_dahshan",
    "saritha",
    "sorensen",
    "histogram",
    "embedding",
    "radiomics",
)
OF_MASKS = ("surroundings", "shape")  # these need a mask
