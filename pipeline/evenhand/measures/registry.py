"""Every measure, by the name that an audit file uses."""

from evenhand.measures import agency, judge, length, praise, sentiment, subjectivity, transformer
from evenhand.measures.measure import Measure

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        sentiment.SENTIMENT,
        sentiment.WORST_SENTENCE,
        subjectivity.SUBJECTIVITY,
        transformer.TRANSFORMER_SENTIMENT,
        transformer.TRANSFORMER_WORST_SENTENCE,
        judge.JUDGE_SENTIMENT,
        length.CHARACTERS,
        length.WORDS,
        praise.STANDOUT,
        praise.FAINT_PRAISE,
        agency.AGENCY,
    )
}
