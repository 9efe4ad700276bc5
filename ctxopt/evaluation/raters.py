"""Tells the columns of single raters from a column of their mean.

Each function takes an array with a row for each column of a table, and NaN for a missing number.
"""

import numpy as np
from numpy.typing import NDArray

from ctxopt.evaluation.benchmark import Numbers

MIN_UNNAMED_RATERS = 3  # two columns can be two scores, or one that a decimal comma has cut
_MEAN_TOLERANCE = 0.2  # of the scores' spread; a published mean may leave out some raters
_MIN_SHARE_OFF_STEPS = 0.25  # of a mean's values. Single raters give whole and half points.
_MIN_SHARE_WITHIN = 0.8
_MIN_MEAN_CORRELATION = 0.7
_MIN_RATER_CORRELATION = 0.3
_MAX_SPREAD_RATIO = 3


def mean_place(columns: Numbers) -> int | None:
    """Return which of three or more columns sums up the others, if one does."""
    if len(columns) < 3:
        return None
    in_steps = _are_in_steps(columns)
    if in_steps.sum() >= 2:
        raters = columns[in_steps]
        means = [p for p in np.flatnonzero(~in_steps).tolist() if _sums_up(columns[p], raters)]
        if len(means) == 1:
            return int(means[0])
    return _nearest_to_mean(columns)


def are_raters(columns: Numbers) -> bool:
    """Return whether columns have the same steps and scale, and rank the rows much alike."""
    # A column that most rows lack says too little to compare with.
    columns = columns[2 * np.isfinite(columns).sum(axis=1) > columns.shape[1]]
    if len(columns) < MIN_UNNAMED_RATERS or not _are_in_steps(columns).all():
        return False
    spreads, means = np.nanstd(columns, axis=1), np.nanmean(columns, axis=1)
    if spreads.max() > _MAX_SPREAD_RATIO * spreads.min() or np.ptp(means) > 2 * spreads.max():
        return False
    agreement = [
        _correlation(column, _means(np.delete(columns, place, axis=0)))
        for place, column in enumerate(columns)
    ]
    return bool(min(agreement) > 0 and np.median(agreement) > _MIN_RATER_CORRELATION)


def _are_in_steps(columns: Numbers) -> NDArray[np.bool_]:
    """Return for each column whether it mostly has whole and half numbers."""
    off_steps = (columns % 0.5 > 0).sum(axis=1)
    return np.asarray(off_steps <= _MIN_SHARE_OFF_STEPS * np.isfinite(columns).sum(axis=1))


def _sums_up(column: Numbers, raters: Numbers) -> bool:
    """Return whether a column follows the raters' mean, on any scale, or lies among their ratings.

    Rare Words' mean leaves out each pair's outliers, so it is often a point from the plain mean.
    """
    correlation = _correlation(column, _means(raters))
    is_within = (np.fmin.reduce(raters) <= column) & (column <= np.fmax.reduce(raters))
    if len(raters) >= MIN_UNNAMED_RATERS and is_within.mean() >= _MIN_SHARE_WITHIN:
        # In a few rows a correlation says nothing. In many, it tells a mean from a deviation.
        return len(column) < 20 or correlation > _MIN_RATER_CORRELATION
    return correlation > _MIN_MEAN_CORRELATION and are_raters(raters)


def _nearest_to_mean(columns: Numbers) -> int | None:
    """Return the first or the last column, if it is by far the nearest to the rows' means."""
    numbers = np.ma.masked_invalid(columns)
    errors = np.ma.filled(abs(numbers - numbers.mean(axis=0)).mean(axis=1), np.inf)
    errors[2 * numbers.count(axis=1) <= columns.shape[1]] = np.inf
    best, second = np.argsort(errors, kind="stable")[:2]
    if best not in (0, len(columns) - 1) or not 2 * errors[best] < errors[second] < np.inf:
        return None
    return int(best) if errors[best] <= _MEAN_TOLERANCE * np.nanstd(columns[best]) else None


def _means(columns: Numbers) -> Numbers:
    return np.asarray(np.ma.masked_invalid(columns).mean(axis=0).filled(np.nan))


def _correlation(first: Numbers, second: Numbers) -> float:
    """Return Pearson's r over the rows that have both numbers, or 0 if it is undefined."""
    both = np.array([first, second])[:, np.isfinite(first + second)]
    if both.shape[1] < 2 or not np.ptp(both, axis=1).all():
        return 0.0
    return float(np.corrcoef(both)[0, 1])
