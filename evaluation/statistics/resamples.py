"""Bootstrap means, intervals and covariances, with the vignette as the unit.

`draws[b, v]` is how often resample b drew vignette v. `values[v, j]` is vignette v's figure in column j, or NaN.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

RESAMPLES = 2000
# With fewer, even the lowest and the highest value would hold the truth between them well under 95% of the time.
MIN_VIGNETTES = 5


class Resampled(NamedTuple):
    """A statistic of each column: its value, its value in each resample, and the vignettes behind it."""

    value: Floats
    replicates: Floats
    n: NDArray[np.int64]

    @property
    def has_interval(self) -> Mask:
        return (self.n >= MIN_VIGNETTES) & ~np.isnan(self.value)

    @property
    def errors(self) -> Floats:
        """A resample that drew none of a column's vignettes counts as no error."""
        return np.nan_to_num(self.replicates - self.value)


def draw(vignettes: int, seed: int, resamples: int = RESAMPLES) -> Floats:
    shares = np.full(vignettes, 1 / vignettes)
    return np.random.default_rng(seed).multinomial(vignettes, shares, size=resamples).astype(float)


def ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)


def means(values: Floats, draws: Floats, sizes: Floats | None = None) -> Resampled:
    """`sizes` is how many known values each resample drew in each column, for a caller that has it already."""
    present = ~np.isnan(values)
    filled, n = np.where(present, values, 0.0), present.sum(axis=0)
    sizes = draws @ present.astype(float) if sizes is None else sizes
    return Resampled(ratio(filled.sum(axis=0), n), ratio(draws @ filled, sizes), n)


def slope(x: Floats, y: Floats, draws: Floats) -> Resampled:
    """The least-squares slope of y on whole numbers x, as one column."""
    present = ~np.isnan(y)
    terms = np.where(present[:, None], np.column_stack([np.ones(len(x)), x, y, x * x, x * y]), 0.0)
    n, sum_x, sum_y, sum_xx, sum_xy = np.vstack([terms.sum(axis=0), draws @ terms]).T
    slopes = ratio(n * sum_xy - sum_x * sum_y, n * sum_xx - sum_x**2)
    return Resampled(slopes[:1], slopes[1:, None], np.array([present.sum()]))


def intervals(resampled: Resampled) -> tuple[Floats, Floats]:
    """Each column's 95% interval; NaN where there are too few vignettes.

    Plain percentiles are too narrow for a small sample, so the tails are moved out as Student's t would move them
    (the expanded percentile interval). At 200 vignettes that widens an interval by about 1%.
    """
    # SciPy is slow to import, and every web process imports this module.
    from scipy.special import ndtr, stdtrit

    n = np.maximum(resampled.n, 2)
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025))
    ordered = np.sort(np.ascontiguousarray(resampled.replicates.T), axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    low, high = (np.where(resampled.has_interval, _at(ordered, share * last), np.nan) for share in (tail, 1 - tail))
    return low, high


def covariance(resampled: Resampled) -> Floats:
    """The columns' covariance matrix; NaN in the row and column of one that has no interval."""
    centred = resampled.errors
    centred -= centred.mean(axis=0)
    known = resampled.has_interval
    return np.where(np.outer(known, known), centred.T @ centred / (len(centred) - 1), np.nan)


def _at(ordered: Floats, places: Floats) -> Floats:
    rows = np.arange(len(ordered))
    below, above = ordered[rows, np.floor(places).astype(int)], ordered[rows, np.ceil(places).astype(int)]
    return below + (above - below) * (places % 1)
