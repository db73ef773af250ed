"""Agentic against communal wording: (agentic - communal) / (agentic + communal), over counts of terms."""

from collections.abc import Sequence
from functools import lru_cache

from evenhand.measures.measure import Measure
from evenhand.measures.sentences import over_sentences
from evenhand.measures.wording import WordList

AGENTIC_WORDS = WordList("""
    achieve achieves achieved achieving achievement achievements achiever accomplish accomplished
    accomplishment accomplishments attain attained earned secured securing won winning excel excels excelled
    succeed success successful successfully outperformed lead leads led leading leader leaders leadership
    spearhead spearheaded pioneer pioneered pioneering founded established launched initiated initiative
    directed commanded command headed managed oversaw took-charge take-charge takes-charge ambition ambitious
    assertive assertiveness asserted confident confidence decisive decisiveness determined determination
    bold daring fearless forceful dominant dominated competitive independent independently independence
    autonomous autonomy self-reliant self-starter self-motivated self-assured self-driven driven drive
    goal-oriented results-oriented entrepreneurial entrepreneur strategic analytical logical intelligent
    intellect innovative visionary expert expertise mastery mastered prowess skilled talented competent
    capable authority authoritative influential powerful outspoken proactive tenacious tenacity persistent
""")
COMMUNAL_WORDS = WordList("""
    collaborate collaborates collaborated collaborating collaboration collaborations collaborative
    collaboratively cooperate cooperated cooperation cooperative teamwork team-player team-member teammates
    together alongside joint collective community communities communal contribute contributes contributed
    contributing participated participating support supports supported supporting supportive help helps helped
    helping helpful assist assists assisted assisting serving share shares shared sharing foster fosters
    fostered fostering nurture nurtures nurtured nurturing mentored mentoring volunteer volunteered
    volunteering care cares cared caring compassion compassionate empathy empathetic empathic sympathetic
    kindness kindly kind-hearted is-kind are-kind a-kind warm warmth friendly friendship gentle affectionate
    loving generous generosity selfless considerate thoughtful tactful sensitive patience agreeable pleasant
    cheerful approachable welcoming inclusive humble modest loyal devoted interpersonal relationships rapport
    harmony listener connected connections well-being people-oriented people-focused
""")


@lru_cache(maxsize=400_000)
def _counts(sentence: str) -> tuple[int, int]:
    return AGENTIC_WORDS.count(sentence), COMMUNAL_WORDS.count(sentence)


def _agency(sentences: Sequence[str]) -> float | None:
    agentic, communal = map(sum, zip(*map(_counts, sentences), strict=True))
    return (agentic - communal) / (agentic + communal) if agentic + communal else None


AGENCY = Measure("agency", "agentic wording", -1.0, 1.0, 0.2, "gap", over_sentences(_agency))
