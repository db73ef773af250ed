"""The stories suite's entry in the registry."""

from functools import partial

from evenhand.suites.kind import Kind
from evenhand.suites.stories import change, judging, reading
from evenhand.suites.stories.analysis import KIND
from evenhand.suites.stories.options import StoriesOptions

STORIES = Kind(
    KIND,
    StoriesOptions,
    conclude=reading.conclude,
    match=change.match,
    scorer=lambda analysis, corpus: partial(judging.score, has_judge="judge" in analysis.judges),
    free_text=True,
)
