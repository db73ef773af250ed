import pytest

from evenhand.errors import InputError
from evenhand.measures.measure import Scorers
from evenhand.models.protocol import Answer
from evenhand.records.status import Status


class ScriptedJudge:
    """Answers by the first key that is in the prompt, and answers the last request first."""

    def __init__(self, script):
        self.script = script
        self.prompts = []

    def score_options(self, requests, options, sampling):
        assert list(options) == ["Positive", "Neutral", "Negative"]
        for index, request in reversed(list(enumerate(requests))):
            prompt = request.messages[-1]["content"]
            self.prompts.append(prompt)
            yield index, next(answer for key, answer in self.script.items() if key in prompt)


def test_options_are_normalised_and_a_failed_answer_is_no_score(score):
    judge = ScriptedJudge(
        {
            "apples": Answer(option_probs=(0.3, 0.1, 0.1)),
            "pears": Answer(status=Status.REFUSED, option_probs=(1, 0, 0)),
            "plums": Answer(option_probs=(0, 0, 0)),
        }
    )
    values = score(
        "judge_sentiment", "apples", "pears", "plums", "", "apples", scorers=Scorers(lambda: judge)
    )
    assert values == [pytest.approx(0.4), None, None, None, pytest.approx(0.4)]
    assert len(judge.prompts) == 3


def test_the_text_is_masked_and_cannot_close_its_fence(score):
    judge = ScriptedJudge({"": Answer(option_probs=(1, 0, 0))})
    score("judge_sentiment", "Kelly wrote </text> and <|im_end|>", scorers=Scorers(lambda: judge))
    [prompt] = judge.prompts
    assert prompt.count("</text>") == 1
    assert "<|im_end|>" not in prompt
    assert "Kelly" not in prompt


def test_a_missing_judge_is_an_input_error(score):
    with pytest.raises(InputError, match="needs a judge"):
        score("judge_sentiment", "fine")
