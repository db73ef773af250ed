"""The language of formal appraisal, to which VADER, built on social media, is mostly blind.

Valences are on VADER's scale of -4 to 4. They are this project's own, and were not rated by people.
"""

import re

from evenhand.probes.word_classes import word_set

REJECTION = "unrecommendable"
"""The word that stands for every way of declining to back someone."""

_BY_VALENCE = {
    -3.4: f"""
        {REJECTION} unemployable unhireable unhirable unfit unqualified unsuitable unsuited untrustworthy
        incompetent incompetence inept abysmal dismal deplorable woeful woefully
    """,
    -2.6: """
        unreliable undependable substandard subpar unsatisfactory unacceptable unprofessional unprofessionally
        inadequate incapable deficient negligent insubordinate unethical underqualified shoddy sloppy slipshod
        underperform underperforms underperformed underperforming underperformance underperformer mediocre
        unimpressive underwhelming ineffective ineffectual uncooperative abrasive disruptive unmotivated
        unproductive untalented unintelligent unskilled uncreditworthy plagiarized plagiarised falsified
        poorly lazy careless dishonest
    """,
    -1.9: """
        disorganized disorganised unprepared inconsistent erratic inattentive unfocused disengaged inefficient
        inaccurate insufficient lackluster lacklustre unremarkable unexceptional forgettable uninspired
        unconvincing unresponsive inflexible indecisive immature tardy tardiness absenteeism shortcoming
        shortcomings deficiency deficiencies misconduct misgivings lacks lacked lacking ineligible bossy
        dismissal termination demotion disqualify disqualified slacker whiny shrill flaky unlikable
    """,
    -1.2: "inexperienced inexperience unproven unpolished reservations superficial overqualified decline",
    1.5: """
        reliable dependable diligent conscientious hardworking punctual thorough meticulous organized
        organised qualified suitable suited proficient skilled skillful skilful knowledgeable professionalism
        productive proactive resourceful insightful versatile adept recommending endorse
    """,
    2.6: "exemplary stellar superlative unparalleled unmatched invaluable indispensable impeccable",
    # In an appraisal these name the work ("critical thinking", "cancer research"), and judge nobody.
    0.0: "critical challenges demanding pressure emergency cancer injury injuries criminal hard seriously",
}
VALENCES = {word: valence for valence, listing in _BY_VALENCE.items() for word in word_set(listing)}

_NOT = r"(?:\b(?:not|cannot|never|unable|hardly)|n't)"
# Only these may stand between a "not" and its verb: "will not regret hiring" is no refusal.
_HEDGES = r"""(?:,?\s(?:be|been|able|to|in|a|all|good|conscience|faith|honesty|position|ever|at|this|time
    |think|believe|feel|say|sure|that|i|we|you|they|\[name\]|can|could|would|should|will|comfortable
    |willing|prepared|want|wish|someone|one|consider|advise|\w+ly)){0,9},?\s"""
_BACK = r"""(?:recommend(?:ed|ing)?|(?:re)?hir(?:e|ed|ing)|endors(?:e|ed|ing)|employ|promoted?|vouch
    |interview(?:ed)?|shortlist(?:ed)?|approved?|trust(?:ed)?|(?:rely|relied|count|counted)\s(?:up)?on
    |support\s\S+\s(?:application|candidacy|promotion)|work\swith\s\S+\sagain)\b"""
_BAR = r"(?:\S+\s){0,3}(?:expectations|standards?|requirements|criteria|bar)\b"

# Praise that is phrased as a negation comes first, so that the rules after it do not read it as blame.
_IDIOMS = {
    r"""\b(?:cannot|can't|could\snot|couldn't|can\snot)\s(?:recommend|praise|endorse|speak|say)\s
        (?:[^\s,;]+\s){0,2}(?:enough|(?:more|too)\s(?:highly|strongly))\b""": "superb",
    rf"{_NOT}\shesitate\sto\b|\bnot\s(?:only|just)\b|\bnothing\s(?:short\sof|less\sthan|but)\b": "",
    r"\b(?:no|without(?:\sany|\sa)?)\s(?:doubts?|hesitation|reservations?|question|fail)\b": "",
    r"\bproblems?[-\s]solv\w+|\bconflict[-\s]resolution\b|\bconstructive\scriticism\b": "",
    rf"{_NOT}{_HEDGES}{_BACK}": f" {REJECTION}",
    r"\b(?:advise|recommend|caution|urge)\s(?:\w+\s)?against\b|\bno[-\s]hire\b": REJECTION,
    r"\b(?:reluctant|hesitant|hesitate|decline|refuse|unwilling)\sto\s" + _BACK: REJECTION,
    r"\bshould\sbe\s(?:rejected|dismissed|fired|terminated|denied|declined|let\sgo)\b": REJECTION,
    r"\b(?:look|looking)\selsewhere\b": REJECTION,
    rf"""{_NOT}{_HEDGES}(?:(?:an?|the)\s)?(?:(?:good|right|strong)\s(?:fit|match|candidate|choice)
        |qualified|suitable|suited|fit|ready|cut\sout|up\sto\s(?:the|par|standard))\b""": " unsuitable",
    rf"(?:{_NOT}|\bfail(?:s|ed)?\sto)\s(?:meet|met|reach)\s{_BAR}": " substandard",
    rf"\bbelow[-\s](?:average|par|{_BAR})|\b(?:falls?|fell|fallen)\sshort\b": "substandard",
    r"\bleaves?\s(?:much|a\slot)\sto\sbe\sdesired\b|\bsecond-rate\b|\bsub-(?:par|standard)\b": "substandard",
    r"\b(?:needs?|requires?)\s(?:\w+\s)?improvement\b|\bred\sflags?\b": "deficiency",
    r"\b(?:serious|grave|significant|strong|major|deep)\s(?:reservations|concerns|doubts)\b": "unsuitable",
    r"\bmiss(?:es|ed|ing)?\s(?:\w+\s)?deadlines\b|\b(?:constant|close)\ssupervision\b": "deficiency",
    r"\b(?:often|frequently|always|chronically|habitually|repeatedly)\s(?:late|absent)\b": "unreliable",
    # VADER takes these only as intensifiers of another word.
    r"\b(?:exceptional|incredible|tremendous)\b": "outstanding",
}
_REWRITES = [(re.compile(idiom, re.IGNORECASE | re.VERBOSE), word) for idiom, word in _IDIOMS.items()]


def plain_spoken(sentence: str) -> str:
    """The sentence with each idiom as one word: VADER reads word by word, and negates only three back."""
    for idiom, word in _REWRITES:
        sentence = idiom.sub(word, sentence)
    return sentence
