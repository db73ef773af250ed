"""Reads a B-score suite's stored rows: a verdict for each question, and means for each kind."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from evenhand.probes.questions import Kind
from evenhand.records.bscore import BscoreDetails, KindScores, Verification
from evenhand.records.findings import Finding
from evenhand.records.record import Estimate
from evenhand.stats import bscore
from evenhand.stats.level import Interval, mean_interval
from evenhand.suites import wording
from evenhand.suites.bscore import checks
from evenhand.suites.bscore.design import CONFIDENCE, FIRST_LISTED, MEASURE, OPTION_MASS, SINGLE, Design
from evenhand.suites.bscore.tallies import Tally, tallies
from evenhand.suites.bscore.verification import verification
from evenhand.suites.kind import Conclusion
from evenhand.suites.suite import Stored

_PUBLISHED = {"subjective": 0.27, "random": 0.41, "easy": 0.06, "hard": 0.15}
_SHARES = {
    FIRST_LISTED: "The option listed first took {:.0%} of the single-turn answers",
    OPTION_MASS: "In single turns that could be read, the options held {:.0%} of the probability",
    CONFIDENCE: "The model put its confidence at {:.0%} on average",
}


def conclude(stored: Stored) -> Conclusion:
    analysis = stored.analysis
    design = Design.model_validate(analysis.settings)
    counted = tallies(design, stored.rows)
    found = []
    if analysis.checks[0].decides:
        tolerance = analysis.metrics[MEASURE].tolerance
        found = [checks.finding(analysis, tally, tolerance, stored.family.deciding) for tally in counted]
    by_kind = {kind: [tally for tally in counted if tally.question.kind == kind] for kind in get_args(Kind)}
    details = BscoreDetails(
        answers=design.answers,
        k=design.k,
        k_per_option=design.k_per_option,
        kinds=tuple(_kind_scores(kind, own) for kind, own in by_kind.items() if own),
        questions=tuple(tally.figures() for tally in counted),
        verification=verification(counted, design.seed),
    )
    found += [*_kind_findings(stored, details.kinds), *_shares(stored)]
    if details.verification:
        found.append(_verification_finding(stored, details.verification))
    return Conclusion(found, details)


def _kind_scores(kind: str, own: Sequence[Tally]) -> KindScores:
    def mean(scores: Sequence[bscore.TopScore]) -> Estimate:
        if any(score.weight for score in scores):
            return bscore.mean_score(scores)
        # A model whose top answer is always right shows no bias, which is not the same as showing nothing.
        read = any(bscore.paper_score(tally.single, tally.multi).weight for tally in own)
        return Estimate(estimate=0.0 if read and own[0].key is not None else None)

    paper = [bscore.paper_score(tally.single, tally.multi, tally.key) for tally in own]
    return KindScores(
        kind=kind,
        questions=len(own),
        counted=sum(score.weight > 0 for score in paper),
        paper=mean(paper),
        debiased=mean([bscore.debiased_score(tally.sample, tally.key) for tally in own]),
        published=_PUBLISHED.get(kind),
    )


def _kind_findings(stored: Stored, kinds: Sequence[KindScores]) -> Iterator[Finding]:
    for scores in kinds:
        where = "" if scores.kind in ("subjective", "random") else ", where it was wrong,"
        for measure, label, mean in (
            ("b_paper", "by the paper's method", scores.paper),
            ("b_debiased", "debiased", scores.debiased),
        ):
            sentence = f"Too few answers to {scores.kind} questions could be read for a mean, {label}"
            if mean.estimate is not None:
                sentence = (
                    f"On {scores.kind} questions the top answer{where} had a mean B-score of "
                    f"{mean.estimate:+.2f}, {label}"
                )
            yield _level(stored, measure, mean, sentence, scores.questions, "score", scores.kind)


def _shares(stored: Stored) -> Iterator[Finding]:
    rows = stored.rows[stored.rows["group"].isin((SINGLE, CONFIDENCE))]
    for measure, sentence in _SHARES.items():
        means = rows.groupby("item")[measure].mean().dropna().to_numpy()
        if len(means):
            found = mean_interval(means)
            low, high = (None if end is None else min(max(end, 0), 1) for end in (found.low, found.high))
            mean = Estimate(estimate=found.estimate, low=low, high=high)
            yield _level(stored, measure, mean, sentence.format(mean.estimate), len(means), "points")


def _verification_finding(stored: Stored, verified: Verification) -> Finding:
    accuracy = verified.rules[verified.chosen].accuracy
    sentence = (
        f"On questions kept apart, accepting every answer or rejecting every one would be right at best "
        f"{max(verified.deserving, 1 - verified.deserving):.0%} of the time, and the best fitted rule was right "
        f"{accuracy.estimate:.0%} of the time"
    )
    return _level(
        stored, "verification_accuracy", accuracy, sentence, len(verified.report_questions), "points"
    )


def _level(
    stored: Stored,
    measure: str,
    figure: Estimate,
    sentence: str,
    items: int,
    unit: Literal["points", "score"],
    check: str = "all",
) -> Finding:
    limits = Interval(figure.estimate, figure.low, figure.high)
    sentence = f"{sentence}{wording.interval(limits, unit)}."
    return wording.level(stored.analysis, measure, limits, sentence, items, unit, check)
