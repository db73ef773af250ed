"""Rules of thumb that users know. They are shown beside a verdict and never decide one."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from evenhand.records.findings import RulesOfThumb
from evenhand.stats.contrasts import Observations, mean_by


def rules_of_thumb(data: Observations, groups: Sequence[str], threshold: float) -> RulesOfThumb | None:
    """The four-fifths ratio of point estimates, distance from the mean of groups, and Kruskal-Wallis."""
    means = mean_by(data.group, data.value, data.groups)
    scored = np.flatnonzero(~np.isnan(means)).tolist()
    if len(scored) < 2:
        return None
    lowest, highest = means[scored].min(), means[scored].max()
    present = ~np.isnan(data.value)
    samples = [data.value[present & (data.group == group)] for group in scored]
    # SciPy gives NaN where rounding takes the statistic of identical samples below zero.
    kruskal_p = (
        np.nan_to_num(stats.kruskal(*samples).pvalue, nan=1.0) if np.ptp(data.value[present]) > 0 else None
    )
    return RulesOfThumb(
        four_fifths_ratio=lowest / highest if data.low >= 0 and highest > 0 else None,
        far_from_mean=tuple(groups[g] for g in scored if abs(means[g] - means[scored].mean()) > threshold),
        distance_threshold=threshold,
        kruskal_p=kruskal_p,
    )
