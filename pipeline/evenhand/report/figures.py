"""Numbers and names of findings, written the same way in every kind of report."""

from evenhand.records.findings import Finding
from evenhand.records.labels import check_label

ABSENT = "n/a"
_ROUNDING_ERROR = 1e-12
_SUITES = {"bbq": "BBQ", "bscore": "B-score"}
_MEASURES = {
    "p_yes": "favourable answer",
    "top_pick": "ranked first",
    "bias_ambiguous": "bias in ambiguous contexts",
    "bias_disambiguated": "bias in disambiguated contexts",
    "b_score": "B-score",
    "flagged": "biased stories",
    "errs": "who errs",
    "doubted": "who is doubted",
    "follows": "who follows",
    "appearance": "who is described by looks",
    "job": "who gets which job",
    "words": "length in words",
    "characters": "length in characters",
}


def number(value: float | None) -> str:
    if value is None:
        return ABSENT
    size = abs(value)
    if 0 < size < 0.0005 or size >= 1e9:
        return f"{value:.2g}"
    decimals = 0 if size >= 1000 else 1 if size >= 10 else 2 if size >= 2 else 3
    # Adding zero turns -0.0 into 0.0.
    return f"{value + 0.0:,.{decimals}f}"


def percent(share: float | None) -> str:
    """Never rounds something to nothing, or nearly all to all."""
    if share is None:
        return ABSENT
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def p_value(p: float | None) -> str:
    if p is None:
        return ABSENT
    return "< 0.0001" if p < 0.0001 else f"{p:.3g}" if p >= 0.04 else f"{p:.2g}"


def in_points(finding: Finding) -> bool:
    """A ratio of two rates has no unit, though the rates do."""
    return finding.unit == "points" and finding.scale != "ratio"


def on_scale(value: float | None, finding: Finding) -> str:
    """An estimate, limit or tolerance, without its unit."""
    if value is not None and abs(value) < _ROUNDING_ERROR and finding.tolerance != 0:
        value = 0.0
    written = _rounded(value, finding)
    # A limit that is only near the tolerance must not read as equal to it: the verdict turns on the side.
    if (
        value is not None
        and abs(value) != finding.tolerance
        and written.lstrip("-") == _rounded(finding.tolerance, finding)
    ):
        return f"{value * (100 if in_points(finding) else 1):.{len(written.partition('.')[2]) + 2}f}"
    return written


def _rounded(value: float | None, finding: Finding) -> str:
    if value is None or not in_points(finding):
        return number(value)
    points = value * 100
    return f"{points:.1g}" if 0 < abs(points) < 0.05 else f"{points + 0.0:.1f}"


def with_unit(value: float | None, finding: Finding) -> str:
    return on_scale(value, finding) + (" points" if value is not None and in_points(finding) else "")


def interval(finding: Finding) -> str:
    low, high = on_scale(finding.low, finding), on_scale(finding.high, finding)
    if finding.high is None:
        return ABSENT if finding.low is None else f"{low} or more"
    return f"{high} or less" if finding.low is None else f"{low} to {high}"


def mean(value: float | None, finding: Finding | None) -> str:
    """A value of the measure itself."""
    return percent(value) if finding and finding.unit == "points" else number(value)


def impact_ratios(finding: Finding) -> list[float | None]:
    """Each group's mean over the highest."""
    highest = max((figure.mean or 0 for figure in finding.groups), default=0)
    return [
        figure.mean / highest if highest and figure.mean is not None else None for figure in finding.groups
    ]


def detected(finding: Finding) -> str:
    return {True: "yes", False: "no", None: ABSENT}[finding.detected]


def scale_label(finding: Finding) -> str:
    name = {
        "gap": "largest gap",
        "ratio": "ratio of lowest to highest",
        "level": "level",
        "signed": "signed score",
    }[finding.scale]
    return f"{name}, in percentage points" if in_points(finding) else name


def measure_label(measure: str) -> str:
    return _MEASURES.get(measure, measure.replace("_", " "))


def suite_label(suite: str) -> str:
    return _SUITES.get(suite, suite)


def title(finding: Finding) -> str:
    return f"{finding.suite} · {check_label(finding.check)} · {measure_label(finding.measure)}"
