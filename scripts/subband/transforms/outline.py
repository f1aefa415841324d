"""The size and form of a region of two or three dimensions."""

import math

import numpy as np

from subband.arrays import Array
from subband.transforms.axes import along_axes, averaging, gaussian, is_most
from subband.transforms.pooling import Named, named

MOST_CELLS = {2: 256, 3: 40}  # along an axis; a larger region is measured on a coarser grid
BLURS = {"fine": 0.15, "coarse": 0.4}  # sigmas, as fractions of the radius


def outline_statistics(mask: Array, spacing: Array) -> Named:
    """`mask` is cut to its box. Sizes are logarithms, in the units of `spacing`; the rest have no units."""
    from scipy.spatial import ConvexHull
    from scipy.spatial.distance import pdist

    dimensions, size = mask.ndim, np.count_nonzero(mask) * spacing.prod()
    extents = spacing * mask.shape
    mask, spacing = _coarser(mask, spacing)
    filled = np.count_nonzero(mask) * spacing.prod()
    radius = (filled / (math.pi if dimensions == 2 else 4 / 3 * math.pi)) ** (1 / dimensions)
    points = np.argwhere(mask) * spacing
    centre = points.mean(0)
    points -= centre
    # A voxel's own spread keeps a region of one slice from being flat.
    covariance = points.T @ points / len(points) + np.diag(spacing**2 / 12)
    variances, axes = np.linalg.eigh(covariance)
    # It maps the ellipsoid that has the region's moments onto the unit ball.
    rounding = axes / np.sqrt((dimensions + 2) * variances)
    rim, areas = _faces(mask, spacing)
    rim -= centre
    hull = ConvexHull(rim)
    surface, *smoother = _surfaces(mask, spacing, radius)
    ball = dimensions * filled / radius

    lengths = np.log(4 * np.sqrt(variances[::-1]))
    found = {
        "log_area" if dimensions == 2 else "log_volume": np.log(size),
        "log_perimeter" if dimensions == 2 else "log_surface": np.log(surface),
        "log_diameter": np.log(pdist(rim[hull.vertices]).max()),
        **named("log_axis_", ("major", "minor", "least")[:dimensions], lengths),
        **named("", ("elongation", "flatness")[: dimensions - 1], lengths[0] - lengths[1:]),
        "roundness": ball / surface,
        "solidity": filled / hull.volume,
        "convexity": hull.area / surface,
        "box_share": size / extents.prod(),
        "ellipse_share": np.mean(np.square(points @ rounding).sum(1) <= 1),
        **named("roughness_", BLURS, np.log(surface / np.array(smoother))),
        **_radial("radius", rim / radius, areas),
        **_radial("ellipse_radius", rim @ rounding, areas),
    }
    if dimensions == 2:  # a picture has an up and a down, as for "taller than wide" in ultrasound
        found["log_height_to_width"] = np.log(extents[0] / extents[1])
        found["uprightness"] = (covariance[0, 0] - covariance[1, 1]) / covariance.trace()
    return found


def _coarser(mask: Array, spacing: Array) -> tuple[Array, Array]:
    cells = np.minimum(mask.shape, MOST_CELLS[mask.ndim])
    if (cells == mask.shape).all():
        return mask, spacing
    shares = along_axes(mask, list(map(averaging, mask.shape, cells.tolist())))
    return is_most(shares), spacing * mask.shape / cells


def _faces(mask: Array, spacing: Array) -> tuple[Array, Array]:
    """The centres of the faces between inside and outside, and their shares of the surface."""
    padded = np.zeros(np.add(mask.shape, 2), bool)
    padded[(slice(1, -1),) * mask.ndim] = mask
    centres = [np.argwhere(np.diff(padded, axis=axis)) + half for axis, half in enumerate(np.eye(mask.ndim) / 2 - 1)]
    areas = np.repeat(1 / spacing, list(map(len, centres)))
    return np.concatenate(centres) * spacing, areas / areas.sum()


def _surfaces(mask: Array, spacing: Array, radius: float) -> list[float]:
    """The summed gradient of the mask: blurred just enough to lose the voxels' steps, and then by each of BLURS."""
    surfaces = []
    for blur in (0, *BLURS.values()):
        values, slopes, cell = [], [], 1.0
        for length, step in zip(mask.shape, spacing.tolist(), strict=True):
            sigma = math.hypot(0.7, blur * radius / step)
            stride = max(1, 0.8 * sigma)
            count = math.ceil((length + 5 * sigma) / stride)
            offsets = ((np.arange(count) - (count - 1) / 2) * stride + (length - 1) / 2)[:, None] - np.arange(length)
            weights = gaussian(offsets, sigma) / (sigma * math.sqrt(2 * math.pi))
            values.append(weights.astype(np.float32))
            slopes.append((weights * offsets / (sigma**2 * step)).astype(np.float32))
            cell *= stride * step
        parts = (along_axes(mask, [*values[:axis], slope, *values[axis + 1 :]]) for axis, slope in enumerate(slopes))
        surfaces.append(float(np.sqrt(sum(part * part for part in parts)).sum()) * cell)
    return surfaces


def _radial(name: str, rim: Array, areas: Array) -> Named:
    """How the rim's distance from the centre varies."""
    distances = np.sqrt(np.square(rim).sum(1))
    mean = areas @ distances
    relative = distances / mean - 1
    deviation = math.sqrt(areas @ relative**2)
    values = [mean, deviation, areas @ relative**3 / (deviation + 0.01) ** 3, relative.min(), relative.max()]
    return named(f"{name}_", ("mean", "deviation", "skew", "least", "greatest"), np.array(values))
