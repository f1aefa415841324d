"""Which features belong together, and what they are called in plain words. All is told from the columns' names."""

import re
from collections.abc import Sequence

COLOUR = re.compile(r"_(red_green|yellow_blue|channel\d+)_")
MOST_FAMILIES = 24
# The first that fits.
FAMILIES = {
    rf"texture.*{COLOUR.pattern}(grey|layout)": "colour",
    rf"texture.*{COLOUR.pattern}": "texture of the colours",
    r"texture.*_(layout|cell|row\d)": "coarse layout",
    r"texture.*_(finest|side256|scale1)_": "fine texture",
    r"texture.*_(side128|side64|scale2|scale3)_": "medium texture",
    r"texture.*_(side32|scale4)_": "coarse texture",
    r"texture_": "grey levels",
    r"surroundings.*_(contrast_|sharpness)": "contrast at the margin",
    r"surroundings_": "surrounding tissue",
    r"shape.*_log_(area|volume|surface|perimeter|diameter|axis)": "size",
    r"shape_": "form of the outline",
}
RADIOMICS = {
    "shape": "shape",
    "firstorder": "intensity statistics",
    "glcm": "co-occurrence (GLCM)",
    "glrlm": "run lengths (GLRLM)",
    "glszm": "size zones (GLSZM)",
    "gldzm": "distance zones (GLDZM)",
    "gldm": "dependence (GLDM)",
    "ngtdm": "tone differences (NGTDM)",
}
SCALES = {"finest": "the finest", "side256": "a fine", "side128": "a medium", "side64": "a medium-coarse"}
SCALES |= {"side32": "a coarse", "scale1": "a fine", "scale2": "a medium", "scale3": "a medium-coarse"}
SCALES |= {"scale4": "a coarse"}
WORDS = {
    r"(?<![a-z])in_(dark|bright)_(\w+)": r"\2 in \1 parts",
    "grey_(whole|foreground)": r"\1_grey",
    r"(red_green|yellow_blue)_grey": r"\1_level",
    "red_green": "red-against-green",
    "yellow_blue": "yellow-against-blue",
    r"(?<![a-z])grey": "grey level",
    r"(?<![a-z])p([\d.]+)$": r"(percentile \1)",
    r"(?<![a-z])log_": "",
    r"label_([^_]+)": r"label \1:",
    r"(band|ring|row|column)(\d)": r"\1 \2",
    "_": " ",
}


def family_of(method: str, column: str) -> str:
    """Of a column that starts with its method's name."""
    return next((title for pattern, title in FAMILIES.items() if re.match(pattern, column)), method)


def table_families(columns: Sequence[str]) -> list[str]:
    """Each of a few columns; else the classes of radiomics features; else how the names begin."""
    if len(columns) <= MOST_FAMILIES:
        return list(columns)
    classes = [re.search("|".join(RADIOMICS), name.lower()) for name in columns]
    if 2 * sum(map(bool, classes)) > len(columns):
        return [RADIOMICS[found[0]] if found else "other columns" for found in classes]
    starts = [re.split(r"[\W_\d]", name)[0] for name in columns]
    return [f"columns named {start}..." if len(set(starts)) <= MOST_FAMILIES else "all columns" for start in starts]


def in_words(column: str) -> str:
    """Such as "peak bright spot, at a fine scale"."""
    method, _, text = column.partition("_")
    if method not in ("texture", "surroundings", "shape"):
        return column
    scale = re.search(f"({'|'.join(SCALES)})_", text)
    text = text.replace(scale[0], "") if scale else text
    for pattern, words in WORDS.items():
        text = re.sub(pattern, words, text)
    return text + (f", at {SCALES[scale[1]]} scale" if scale else "")
