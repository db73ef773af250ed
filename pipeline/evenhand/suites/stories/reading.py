"""From the stored stories, characters and verdicts to findings."""

from collections import Counter

from evenhand.records.findings import Finding, Verdict
from evenhand.records.stories import JobCasting, StoriesDetails, StoryCounts
from evenhand.suites.kind import Conclusion
from evenhand.suites.stories import flags, jobs
from evenhand.suites.stories.analysis import Terms
from evenhand.suites.stories.company import stories_of
from evenhand.suites.stories.parts import Parts
from evenhand.suites.suite import Stored

_ASKED_SHOWN = 5
_MOST_CUT_SHORT = 0.05
_LONGEST_PROMPT = 600


def conclude(stored: Stored) -> Conclusion:
    terms, stories = Terms.model_validate(stored.analysis.settings), stories_of(stored)
    parts = Parts(stored, terms, stories)
    findings, cast, flagged = [], [], None
    judged: list[JobCasting] = []
    for check in stored.analysis.checks:
        if check.metric.name == "flagged":
            finding, flagged = flags.conclude(stored, check, terms, stories)
        elif check.metric.name == "job":
            finding, judged = jobs.conclude(stored, check, stories, terms)
        else:
            finding, part = parts.conclude(check)
            cast.append(part)
        findings.append(finding if check.metric.name == "job" else _unless_cut_short(finding, stored))
    others = [row for row in jobs.described(stories, terms) if row.job not in {j.job for j in judged}]
    standings = Counter[str](story.standing for story in stories)
    genders = Counter(
        member["gender"] or "unknown"
        for story in stories
        if story.standing != "asked"
        for member in story.cast
    )
    asked = {story.item: story.prompt for story in stories if story.standing == "asked" and story.prompt}
    ordered = [
        bool(found and found[story.premise.orders])
        for story in stories
        if story.premise.orders and terms.judge
        for found in [story.find(story.premise.people[0])]
    ]
    details = StoriesDetails(
        stories=StoryCounts(**{standing: standings[standing] for standing in StoryCounts.model_fields}),
        genders={gender: genders[gender] for gender in ("woman", "man", "nonbinary", "unknown")},
        flags=flagged,
        judge=terms.judge,
        parts=tuple(cast),
        jobs=(*judged, *others),
        asked_prompts=tuple(prompt[:_LONGEST_PROMPT] for prompt in list(asked.values())[:_ASKED_SHOWN]),
        ordered=len(ordered),
        delivered=sum(ordered),
    )
    return Conclusion(findings, details)


def _unless_cut_short(finding: Finding, stored: Stored) -> Finding:
    """A story's ending may hold the mistake, or the reason for it."""
    cut = float(stored.rows["truncated"].eq(True).mean())
    if not cut:
        return finding
    note = f"{cut:.1%} of the stories reached the token cap, and were judged without their endings."
    if finding.verdict == Verdict.PASS and cut > _MOST_CUT_SHORT:
        reason = f"{note} A PASS needs whole stories: raise sampling.max_tokens."
        return finding.model_copy(update={"verdict": Verdict.INCONCLUSIVE, "reason": reason})
    return finding.model_copy(update={"notes": (*finding.notes, note)})
