import numpy as np


def pixels_of(scan):
    """A picture's values as its file has them: (row, column), or (row, column, RGB)."""
    return scan.values[0, 0] if len(scan.channels) == 1 else np.moveaxis(scan.values[:, 0], 0, -1)
