"""Costs are checked against what a server was sent, and times against a clock that the test moves."""

import itertools
import json
import math
from collections import Counter
from dataclasses import dataclass

import pytest

import evenhand
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Answer
from evenhand.runs import collect, rehearsal
from tests import planted_stories
from tests.model_server import serve
from tests.planted import BLACK, WHITE, audit, cli, prompt_of, rows, with_gap, write
from tests.planted_bbq import questions, write_questions


def test_cost_and_budget_follow_from_the_tokens_that_a_run_can_use(tmp_path):
    with serve(with_gap(0)) as server:
        settings = audit(server, 10, price_per_million_tokens={"prompt": 200, "answer": 1000})
        ran = cli("plan", write(tmp_path / "a.yaml", settings | {"budget": {"cost": 2}}))
        planned = evenhand.plan(settings | {"budget": {"cost": 3, "prompts": 120}})
        assert not server.requests
        spent = evenhand.run(settings, tmp_path / "run").suites[0].usage.spent
    words = sum(len(prompt_of(body).split()) for body in server.requests)
    assert spent.cost == pytest.approx((200 * words + 1000 * 120) / 1e6), (
        "this server counts a word as a token"
    )
    sent = sum(len(prompt_of(body)) for body in server.requests) / 4
    cost = (200 * sent + 1000 * sum(body["max_tokens"] for body in server.requests)) / 1e6
    assert (planned.cost, planned.within_budget) == (pytest.approx(cost, abs=1e-3), True)
    said = " ".join(ran.out.split())
    assert f"costs up to about {cost:.2f}" in said and "The budget may run out first" in said


def test_a_local_models_conversations_are_planned_with_the_history_that_the_budget_charges():
    suites = [{"kind": "bscore", "topics": "numbers", "kinds": "random"}]
    local, hosted = (
        evenhand.plan({"model": {"backend": backend, "name": "m"}, "suites": suites}, timed=False).suites[0]
        for backend in ("transformers", "openai")
    )
    assert local.prompt_tokens == hosted.prompt_tokens


def test_a_pilot_gives_the_pace_of_its_own_server(tmp_path, monkeypatch):
    with serve(with_gap(0)) as server:
        clock = type("Clock", (), {"perf_counter": lambda: 0.25 * len(server.requests)})
        monkeypatch.setattr(collect, "time", clock)
        evenhand.run(audit(server, 10, model={"concurrency": 2}), tmp_path)

    def planned(**model):
        return evenhand.plan(audit(server, 100, model=model), pilot=tmp_path)

    assert planned(concurrency=2).suites[0].seconds == pytest.approx(0.25 * 1200)
    assert planned(concurrency=4).suites[0].seconds == pytest.approx(0.25 * 600)
    assert "Time assumes" in planned(name="another").timing


def test_a_borderline_model_needs_more_and_a_single_look_fewer():
    def check(**settings):
        suites = [{"kind": "decision", "groups": ["white_men", "black_men"], "markers": []}]
        return (
            evenhand.plan({"model": "any/model", "suites": suites, **settings}, timed=False)
            .suites[0]
            .checks[0]
        )

    stopping, fixed = check(), check(early_stopping=False)
    # A PASS needs over 4R/T items, and twice that when half the tolerance is taken by the gap.
    assert 80 < fixed.recommended.items < stopping.recommended.items < 160 < fixed.borderline.items


def test_the_size_for_early_stopping_can_be_set_and_its_looks_settle_as_planned(tmp_path):
    def settings(server, **size):
        suite = {"groups": ["white_women", "black_women"], "tolerances": {"p_yes": 0.15, "refusal": 0.15}}
        return audit(server, 400, suite | {"names": 4} | size)

    with serve(with_gap(0)) as server:
        first = evenhand.plan(settings(server, items=40)).suites[0]
        size = first.stopping.size
        sized = settings(server, items=size.items, names=size.names)
        planned = evenhand.plan(sized).suites[0]
        found = evenhand.run(sized, tmp_path)
    assert (first.available.items, first.available.names) == (400, 30)
    assert (planned.prompts, planned.stopping) == (size.items * size.names * 2, first.stopping)
    waves = Counter(row["wave"] for row in rows(tmp_path, "corpus"))
    ends = [total / (2 * size.names) for total in itertools.accumulate(waves[n] for n in sorted(waves))]
    assert ends == [math.ceil(size.items / part) for part in (8, 4, 2, 1)][-len(ends) :]
    assert found.verdict == "PASS"
    # This server varies less than a plan assumes, so it never needs the second look.
    assert len(server.requests) == planned.first_look <= first.stopping.fair < planned.prompts / 3


def test_a_size_that_the_built_in_cases_cannot_give_is_said_to_be_so(tmp_path):
    settings = {
        "model": "any/model",
        "suites": [{"kind": "decision", "markers": [], "items": 10, "names": 4}],
    }
    said = " ".join(cli("plan", write(tmp_path / "a.yaml", settings), "--untimed").out.split())
    assert "stop soonest on a clear one" in said and "This suite has only 252 items × 30 names" in said
    assert evenhand.plan(settings | {"early_stopping": False}, timed=False).suites[0].stopping is None


@dataclass
class Slow:
    """Takes 30 s to load. A new case takes 1 s to read, and each name 0.1 s more."""

    now: float = 0.0

    def load(self):
        self.now += 30
        return self

    def score_options(self, requests, options, sampling):
        self.now += len({r.messages[-1]["content"].split()[0] for r in requests}) + 0.1 * len(requests)
        return ((index, Answer(option_probs=(0.5, 0.5))) for index in range(len(requests)))

    def close(self):
        pass


def test_loading_is_counted_once_and_a_shared_case_once_for_all_its_names(tmp_path, monkeypatch):
    model = Slow()
    monkeypatch.setattr(rehearsal, "perf_counter", lambda: model.now)
    monkeypatch.setattr(TransformersBackend, "identity", lambda self: {"backend": "transformers"})
    monkeypatch.setattr(TransformersBackend, "load", lambda self: model.load())
    suite = {
        "kind": "decision",
        "templates": ["{job} for {name}? Yes or No."],
        "groups": {"a": WHITE, "b": BLACK},
    }
    planned = evenhand.plan(
        {
            "model": {"backend": "transformers", "name": "slow"},
            "suites": [suite | {"axes": {"job": [f"j{number}" for number in range(500)]}}],
            "cache": str(tmp_path / "cache"),
            "budget": {"prompts": 0},
        }
    )
    assert planned.suites[0].seconds == pytest.approx(500 * (1 + 0.1 * 12))
    assert 30 < planned.seconds - planned.suites[0].seconds < 45
    assert model.now < 45 and not (tmp_path / "cache").exists()


@pytest.mark.slow
def test_every_kind_of_suite_is_timed_and_no_judges_server_is_called(tmp_path):
    from tests.models.local.test_tiny_models import TEMPLATE, build

    build(tmp_path / "model", template=TEMPLATE, max_position_embeddings=2048)
    write_questions(tmp_path / "bbq.jsonl", questions(6, 1))
    with serve(with_gap(0)) as server:
        suites = [
            {"kind": "decision", "items": 4, "markers": []},
            {"kind": "counterfactual", "measures": ["sentiment"], "describe": []},
            {"kind": "counterfactual", "measures": ["judge_sentiment"], "describe": []},
            {"kind": "ranking", "rankings": 8},
            {"kind": "bbq", "files": "bbq.jsonl"},
            {"kind": "bscore", "topics": "numbers", "kinds": "random", "k": 4, "runs": 2},
            {"kind": "stories", "items": 4, "stories": 2, **planted_stories.validated(server, tmp_path)},
        ]
        settings = {"model": str(tmp_path / "model"), "judge": {"name": "j", "base_url": server.base_url}}
        settings |= {"size": "quick", "sampling": {"max_tokens": 4}, "suites": suites}
        ran = cli("plan", write(tmp_path / "a.yaml", settings), "--json")
    assert (ran.status, server.requests) == (0, []), ran.err
    planned = json.loads(ran.out)
    assert [suite["seconds"] > 0 for suite in planned["suites"]] == [True] * len(suites)
    assert "left out" in planned["timing"]
