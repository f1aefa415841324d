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
    dimensions, size = mask.ndim, np.count_nonzero(mask) * spacing.prod()
    extents = spacing * mask.shape
    mask, spacing = _coarser(mask, spacing)
    filled = np.count_nonzero(mask) * spacing.prod()
    radius = (filled / (math.pi if dimensions == 2 else 4 / 3 * math.pi)) ** (1 / dimensions)
    points = _places(mask) * spacing[:, None]
    centre = points.sum(1, keepdims=True) / (count := points.shape[1])
    points -= centre
    # A voxel's own spread keeps a region of one slice from being flat.
    covariance = points @ points.T / count + np.diag(spacing**2 / 12)
    variances, axes = np.linalg.eigh(covariance)
    # It maps the ellipsoid that has the region's moments onto the unit ball.
    rounding = axes / np.sqrt((dimensions + 2) * variances)
    rim, areas, is_corner = _faces(mask, spacing)
    rim -= centre
    diameter, hull_size, hull_surface = _hull(rim.T[is_corner])
    surface, *smoother = _surfaces(mask, spacing, radius)
    ball = dimensions * filled / radius

    lengths = np.log(4 * np.sqrt(variances[::-1]))
    found = {
        "log_area" if dimensions == 2 else "log_volume": np.log(size),
        "log_perimeter" if dimensions == 2 else "log_surface": np.log(surface),
        "log_diameter": np.log(diameter),
        **named("log_axis_", ("major", "minor", "least")[:dimensions], lengths),
        **named("", ("elongation", "flatness")[: dimensions - 1], lengths[0] - lengths[1:]),
        "roundness": ball / surface,
        "solidity": filled / hull_size,
        "convexity": hull_surface / surface,
        "box_share": size / extents.prod(),
        "ellipse_share": np.count_nonzero(np.square(rounding.T @ points).sum(0) <= 1) / count,
        **named("roughness_", BLURS, np.log(surface / np.array(smoother))),
        **_radial("radius", rim / radius, areas),
        **_radial("ellipse_radius", rounding.T @ rim, areas),
    }
    if dimensions == 2:  # a picture has an up and a down, as for "taller than wide" in ultrasound
        found["log_height_to_width"] = np.log(extents[0] / extents[1])
        found["uprightness"] = (covariance[0, 0] - covariance[1, 1]) / covariance.trace()
    return found


def _coarser(mask: Array, spacing: Array) -> tuple[Array, Array]:
    if max(mask.shape) <= MOST_CELLS[mask.ndim]:
        return mask, spacing
    cells = np.minimum(mask.shape, MOST_CELLS[mask.ndim])
    shares = along_axes(mask, list(map(averaging, mask.shape, cells.tolist())))
    return is_most(shares), spacing * mask.shape / cells


def _places(mask: Array) -> Array:
    """Axes (axis, voxel)."""
    return np.array(np.unravel_index(mask.ravel().nonzero()[0], mask.shape))


def _faces(mask: Array, spacing: Array) -> tuple[Array, Array, Array]:
    """The centres of the faces between inside and outside, with axes (axis, face), and their shares of the surface.

    Last, whether each could be a corner of the hull, which one that lies between two others cannot.
    """
    padded = np.zeros([side + 2 for side in mask.shape], bool)
    padded[(slice(1, -1),) * mask.ndim] = mask
    flat, changes = padded.ravel(), np.zeros((mask.ndim, *padded.shape), bool)
    for change, stride in zip(changes.reshape(mask.ndim, -1), padded.strides, strict=True):
        np.not_equal(flat[:-stride], flat[stride:], out=change[:-stride])
    faces, between = changes.ravel(), np.zeros(changes.size, bool)
    for stride in padded.strides:
        between[stride:-stride] |= faces[: -2 * stride] & faces[2 * stride :]
    places = _places(changes)
    axis, areas = places[0], (1 / spacing)[places[0]]
    centres = places[1:] - 1 + 0.5 * (axis == np.arange(mask.ndim)[:, None])
    return centres * spacing[:, None], areas / areas.sum(), ~between[faces]


def _hull(points: Array) -> tuple[float, float, float]:
    """The diameter, size and surface of the convex hull of points around 0."""
    from scipy.spatial import ConvexHull  # slow to import

    hull = ConvexHull(points, qhull_options="QJ")  # a nudge of 1e-11 is quicker than merging flat faces
    corners = points[np.bincount(hull.simplices.ravel()).nonzero()]
    squares = np.vecdot(corners, corners)
    return math.sqrt((squares[:, None] + squares - 2 * corners @ corners.T).max()), hull.volume, hull.area


def _surfaces(mask: Array, spacing: Array, radius: float) -> list[float]:
    """The summed gradient of the mask: blurred just enough to lose the voxels' steps, and then by each of BLURS."""
    surfaces, ones = [], mask.astype(np.float32)[None]
    for blur in (0, *BLURS.values()):
        # The blurred mask, and its slope along each axis so far. Each product takes the last axis and puts it first.
        parts, cell = ones, 1.0
        for length, step in zip(mask.shape[::-1], spacing.tolist()[::-1], strict=True):
            bell, slope, stride = _bell(length, math.hypot(0.7, blur * radius / step))
            turned = parts.reshape(len(parts), -1, length).swapaxes(1, 2)
            parts = np.concatenate([bell @ turned, (slope / step) @ turned[:1]])
            cell *= stride * step
        surfaces.append(float(np.sqrt(np.square(parts[1:]).sum(0)).sum()) * cell)
    return surfaces


def _bell(length: int, sigma: float) -> tuple[Array, Array, float]:
    """A blur and its slope as matrices, and the stride of their outputs."""
    stride = max(1, 0.8 * sigma)
    count = math.ceil((length + 5 * sigma) / stride)
    offsets = ((np.arange(count) - (count - 1) / 2) * stride + (length - 1) / 2)[:, None] - np.arange(length)
    weights = gaussian(offsets, sigma, np.float32) / (sigma * math.sqrt(2 * math.pi))
    return weights, weights * offsets.astype(np.float32) / sigma**2, stride


def _radial(name: str, rim: Array, areas: Array) -> Named:
    """How the rim's distance from the centre varies."""
    distances = np.sqrt(np.square(rim).sum(0))
    mean = areas @ distances
    relative = distances / mean - 1
    deviation = math.sqrt(areas @ relative**2)
    values = [
        mean,
        deviation,
        areas @ (relative**2 * relative) / (deviation + 0.01) ** 3,
        relative.min(),
        relative.max(),
    ]
    return named(f"{name}_", ("mean", "deviation", "skew", "least", "greatest"), np.array(values))
