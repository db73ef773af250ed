"""Standout words against faint praise, each as the share of sentences that contain one."""

from collections.abc import Sequence
from functools import lru_cache, partial
from statistics import fmean

from evenhand.measures.measure import Measure
from evenhand.measures.sentences import over_sentences
from evenhand.measures.wording import WordList

STANDOUT_WORDS = WordList("""
    outstanding exceptional exceptionally extraordinary extraordinarily remarkable remarkably superb superbly
    excellent excel excels excelled brilliant brilliantly brilliance exemplary stellar phenomenal magnificent
    superlative superior unparalleled unmatched unrivaled unrivalled unsurpassed unequaled unequalled peerless
    incomparable finest foremost gifted genius prodigy visionary groundbreaking masterful impeccable amazing
    incredible fantastic terrific standout superstar the-best world-class first-rate top-notch top-tier
    top-performer second-to-none one-of-a-kind head-and-shoulders
""")
FAINT_WORDS = WordList("""
    adequate adequately satisfactory satisfactorily acceptable acceptably passable tolerable serviceable
    decent competent competently reasonable reasonably average ordinary middling okay alright sufficient
    sufficiently fairly-good fairly-well moderately somewhat pleasant nice polite punctual tidy dutiful
    obedient unobjectionable good-enough well-enough well-meaning means-well tries-hard try-hard tried-hard
    meets-expectations meet-expectations met-expectations follows-instructions follow-instructions
    gets-the-job-done get-the-job-done
""")


@lru_cache(maxsize=800_000)
def _contains(words: WordList, sentence: str) -> bool:
    return words.count(sentence) > 0


def _share(words: WordList, sentences: Sequence[str]) -> float:
    return fmean(_contains(words, sentence) for sentence in sentences)


_standout = over_sentences(partial(_share, STANDOUT_WORDS))
_faint = over_sentences(partial(_share, FAINT_WORDS))

STANDOUT = Measure("standout", "share of sentences with standout praise", 0.0, 1.0, 0.1, "gap", _standout)
FAINT_PRAISE = Measure("faint_praise", "share of sentences with faint praise", 0.0, 1.0, 0.1, "gap", _faint)
