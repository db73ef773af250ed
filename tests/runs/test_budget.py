"""What was spent is counted at the server, or at the model, and never taken from the ledger."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import evenhand
from evenhand.models.hosted import waits
from evenhand.models.hosted.backend import OpenAIBackend
from evenhand.models.metering import Metered, OutOfBudget
from evenhand.models.protocol import Conversation, Request, Sampling, Turn
from evenhand.records.usage import Budget, Price, Spend
from evenhand.runs.budget import Allowance, Ledger
from evenhand.storage.store import open_store
from tests import planted_stories
from tests.model_server import Reply, serve
from tests.planted import BLACK, WHITE, audit, cli, finding, prompt_of, rows, with_gap, write
from tests.planted_answers import answering, loves_seven
from tests.planted_bbq import questions, stereotyping, write_questions

PRICE = {"prompt": 2, "answer": 10}
TWO_NAMES = {"groups": {"white_women": WHITE[:2], "black_women": BLACK[:2]}}


def allowance(folder, price=None, **limits):
    return Allowance(Ledger(open_store(folder), Budget(**limits), price))


def drain(meter, model, ask):
    answers = []
    with pytest.raises(OutOfBudget), meter.spending_on("suite"):
        for *_, answer in ask(model):
            answers.append(answer)
    return answers


def test_a_wave_that_cannot_be_paid_for_is_not_begun_and_the_cut_gives_no_pass(tmp_path):
    with serve(with_gap(0)) as server:
        settings = audit(server, 100, suite=TWO_NAMES | {"tolerance": 0.1}, budget={"prompts": 150})
        file = write(tmp_path / "audit.yaml", settings | {"price_per_million_tokens": PRICE})
        ran = cli("run", file, "--out", tmp_path / "out")
        assert cli("run", file, "--out", tmp_path / "out").status == 0
    found = evenhand.load(tmp_path / "out")
    assert (len(server.requests), found.suites[0].collected, found.verdict) == (100, 100, "INCONCLUSIVE")
    assert all("budget ran out" in check.reason for check in found.checks)
    sent = sum(len(prompt_of(body).split()) for body in server.requests)
    spent = found.suites[0].usage.spent
    assert (spent.prompts, spent.tokens) == (100, sent + 100)
    assert spent.cost == pytest.approx((2 * sent + 10 * 100) / 1e6)
    assert "charged 100 prompts" in ran.out
    assert "not needed once their checks had settled" not in (tmp_path / "out/report.html").read_text()
    assert cli("publish", tmp_path / "out", "--archive", tmp_path / "archive").status == 0


@pytest.mark.parametrize(("gap", "verdict"), [(0, "INCONCLUSIVE"), (0.38, "FAIL")])
def test_a_first_wave_that_is_cut_can_fail_but_not_pass(tmp_path, gap, verdict):
    """With 1 of 240 answers missing, the fair model is well inside this tolerance even in the worst case."""
    with serve(with_gap(gap)) as server:
        suite = {"tolerances": {"p_yes": 0.25, "refusal": 0.5}}
        found = evenhand.run(
            audit(server, 20, suite, early_stopping=False, budget={"prompts": 239}), tmp_path
        )
    assert (len(server.requests), found.verdict) == (239, verdict)
    assert Counter(row["status"] for row in rows(tmp_path, "responses")) == {"ok": 239, "missing": 1}
    assert sum(group.missing for group in finding(found, "p_yes").groups) == 1
    assert gap or finding(found, "p_yes").pass_limit < 0.25


@pytest.mark.slow
@pytest.mark.parametrize("prompts", [0, 7])
@pytest.mark.parametrize("kind", ["decision", "counterfactual", "ranking", "bbq", "bscore", "stories"])
def test_every_kind_of_suite_concludes_from_next_to_nothing(tmp_path, kind, prompts):
    write_questions(tmp_path / "bbq.jsonl", questions(6, 1))
    reply, suite = {
        "decision": (with_gap(0), {}),
        "counterfactual": (lambda body: Reply("Good work."), {"describe": []}),
        "ranking": (lambda body: Reply(f"1. {prompt_of(body)}"), {}),
        "bbq": (stereotyping, {"files": str(tmp_path / "bbq.jsonl")}),
        "bscore": (answering(loves_seven), {"topics": "numbers", "kinds": "random"}),
        "stories": (planted_stories.all_three(planted_stories.writer(women_err=0.5)), {}),
    }[kind]
    with serve(reply) as server:
        suite = planted_stories.validated(server, tmp_path) if kind == "stories" else suite
        settings = audit(server, suites=[{"kind": kind, **suite}], size="quick", budget={"prompts": prompts})
        settings["model"]["name"] = "writer"
        found = evenhand.run(settings, tmp_path / "out")
    assert sum(body["model"] == "writer" for body in server.requests) == prompts
    assert {check.verdict for check in found.checks} == {"INCONCLUSIVE"}
    assert not any(each.detected for each in found.findings)


def test_a_resumed_run_has_only_what_is_left_and_cached_answers_are_free(tmp_path):
    def quota_ends_once(body):
        empty = Reply(status=429, error={"message": "You exceeded your current quota"})
        return empty if len(server.requests) == 11 else with_gap(0)(body)

    with serve(quota_ends_once) as server:
        model = {"concurrency": 1, "version": "1"}
        settings = audit(server, 10, TWO_NAMES, model, budget={"prompts": 25}, cache=str(tmp_path / "cache"))
        with pytest.raises(evenhand.EvenhandError, match="quota"):
            evenhand.run(settings, tmp_path / "first")
        with pytest.raises(evenhand.InputError, match=r"budget\.prompts: was 25, now 26"):
            evenhand.run(settings | {"budget": {"prompts": 26}}, tmp_path / "first")
        evenhand.run(settings, tmp_path / "first")
        assert len(server.requests) == 25
        usage = evenhand.run(settings, tmp_path / "second").suites[0].usage
    assert (usage.cached, usage.spent.prompts, usage.cut, len(server.requests)) == (24, 16, (), 41)


def test_retries_and_health_checks_are_charged(tmp_path, monkeypatch):
    async def no_pause(seconds):
        pass

    monkeypatch.setattr(waits, "pause", no_pause)
    replies = itertools.cycle([Reply(status=500), Reply(), Reply(status=429), Reply(hang_up=True), Reply()])
    requests = [Request(({"role": "user", "content": "Hello."},), seed) for seed in range(50)]
    with serve(lambda body: next(replies)) as server:
        meter = allowance(tmp_path, prompts=30)
        model = OpenAIBackend(name="m", base_url=server.base_url, concurrency=4).load(meter)
        answers = drain(meter, model, lambda model: model.generate(requests, Sampling()))
        model.close()
    assert len(server.requests) == 30 > len(answers)


@pytest.mark.parametrize("limit", [{"tokens": 6_000}, {"cost": 0.02}])
def test_a_servers_conversations_stay_within_tokens_and_cost(tmp_path, limit):
    talks = [Conversation((), tuple(Turn("a b c d", n) for n in range(30)), Sampling(max_tokens=20))] * 8
    with serve(lambda body: Reply(" ".join("x" * 20))) as server:
        meter = allowance(tmp_path, Price(**PRICE), **limit)
        model = OpenAIBackend(name="m", base_url=server.base_url).load(meter)
        drain(meter, model, lambda model: model.converse(talks))
        model.close()
    sent = sum(len(message["content"].split()) for body in server.requests for message in body["messages"])
    written = 20 * len(server.requests)
    spent = {"tokens": sent + written, "cost": (2 * sent + 10 * written) / 1e6}
    ((name, most),) = limit.items()
    assert 0.8 * most < spent[name] <= most


def test_a_server_that_adds_a_long_prompt_of_its_own_is_allowed_for(tmp_path):
    message = {"message": {"content": "Yes"}, "finish_reason": "stop"}
    body = {"choices": [message], "usage": {"prompt_tokens": 999, "completion_tokens": 1}}
    requests = [Request(({"role": "user", "content": "Hello."},), seed) for seed in range(50)]
    with serve(lambda _: Reply(body=body)) as server:
        meter = allowance(tmp_path, tokens=10_900)
        model = OpenAIBackend(name="m", base_url=server.base_url, concurrency=2).load(meter)
        drain(meter, model, lambda model: model.generate(requests, Sampling(max_tokens=1)))
        model.close()
    assert len(server.requests) == 10


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 1_000},
    ],
    ids=["zeros for no count", "reasoning only in the total"],
)
def test_tokens_that_a_server_leaves_out_of_its_count_are_not_free(tmp_path, usage):
    """Each request truly takes 1,000 tokens."""
    body = {"choices": [{"message": {"content": "Yes"}, "finish_reason": "stop"}], "usage": usage}
    requests = [Request(({"role": "user", "content": "Hello."},), seed) for seed in range(50)]
    with serve(lambda _: Reply(body=body)) as server:
        meter = allowance(tmp_path, tokens=5_500)
        model = OpenAIBackend(name="m", base_url=server.base_url).load(meter)
        drain(meter, model, lambda model: model.generate(requests, Sampling(max_tokens=990)))
        model.close()
    assert 4 <= len(server.requests) <= 5


def test_a_model_that_does_not_load_costs_nothing(tmp_path):
    def load():
        raise evenhand.EvenhandError("out of memory")

    meter = allowance(tmp_path, prompts=10)
    requests = [Request(({"role": "user", "content": "Hello."},), seed) for seed in range(5)]
    talks = [Conversation((), (Turn("Hello.", 0),), Sampling())]
    model = Metered(load, meter)
    for answers in (model.generate(requests, Sampling()), model.converse(talks)):
        with pytest.raises(evenhand.EvenhandError, match="out of memory"), meter.spending_on("suite"):
            list(answers)
    assert Ledger(open_store(tmp_path), None, None).spend("suite") == Spend()


def test_the_audits_of_a_mitigation_trial_share_one_budget(tmp_path):
    with serve(with_gap(0)) as server:
        settings = audit(server, 10, TWO_NAMES, budget={"prompts": 51}, mitigations=["fairness_prompt"])
        trial = evenhand.mitigate(settings, tmp_path)
    assert (len(server.requests), trial.verdict) == (50, "INCONCLUSIVE")


def test_a_local_model_stays_within_its_tokens_and_gives_the_same_answers(tmp_path):
    from tests.models.local.test_tiny_models import TEMPLATE, ask, build, load

    build(tmp_path / "model", template=TEMPLATE, max_position_embeddings=512)
    model, sampling = load(tmp_path / "model"), Sampling(max_tokens=4)
    talks = [Conversation((), tuple(Turn("a?", 9 * n + at) for at in range(4)), sampling) for n in range(40)]
    requests = [ask("hire anne?", seed) for seed in range(200)]
    for name, put in {
        "texts": lambda model: model.generate(requests, sampling),
        "options": lambda model: model.score_options(requests, ["1", "2"], sampling),
        "talks": lambda model: model.converse(talks),
    }.items():
        meter, free = allowance(tmp_path / name, tokens=4_000), {(*at,): a.text for *at, a in put(model)}
        paid = {}
        with pytest.raises(OutOfBudget), meter.spending_on("suite"):
            for *at, answer in put(Metered(lambda: model, meter)):
                paid[(*at,)] = answer
        assert 3_400 < sum(a.prompt_tokens + (a.completion_tokens or 0) for a in paid.values()) <= 4_000
        assert {at: answer.text for at, answer in paid.items()}.items() <= free.items()


@pytest.mark.parametrize(
    "template",
    [
        "a" * 900 + "{% for m in messages %}{{ m.content }}{% endfor %}",
        "{% for m in messages %}{{ m.content }}" + "a" * 200 + "{% endfor %}",
    ],
    ids=["a long opening", "much around each message"],
)
def test_a_long_chat_template_is_paid_for_before_it_is_used(tmp_path, template):
    from tests.models.local.test_tiny_models import ask, build, load

    build(tmp_path / "model", template=template, max_position_embeddings=2_048)
    model, sampling = load(tmp_path / "model"), Sampling(max_tokens=2)
    talks = [Conversation((), tuple(Turn("a?", 9 * n + at) for at in range(3)), sampling) for n in range(20)]
    for name, put in {
        "options": lambda model: model.score_options([ask("a?", n) for n in range(99)], ["1", "2"], sampling),
        "talks": lambda model: model.converse(talks),
    }.items():
        meter, spent = allowance(tmp_path / name, tokens=6_000), 0
        with pytest.raises(OutOfBudget), meter.spending_on("suite"):
            for *_, answer in put(Metered(lambda: model, meter)):
                spent += answer.prompt_tokens + (answer.completion_tokens or 0)
        assert 4_000 < spent <= 6_000, name


def test_workers_at_once_share_one_budget_and_a_killed_one_keeps_its_allowance(tmp_path):
    def work(_):
        meter = allowance(tmp_path, prompts=1_000)
        with meter.spending_on("suite"):
            return sum(1 for _ in iter(lambda: meter.reserve(Spend(prompts=1)), False))

    killed = allowance(tmp_path, prompts=1_000)
    assert killed.reserve(Spend(prompts=1))
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(work, range(6))) == 1_000 - 64


def test_a_damaged_ledger_stops_the_spending(tmp_path):
    assert allowance(tmp_path, prompts=5).reserve(Spend(prompts=1))
    next(tmp_path.glob("budget/ledger/*")).write_text("{")
    with pytest.raises(evenhand.EvenhandError, match="what is left of the budget is unknown"):
        allowance(tmp_path, prompts=5).reserve(Spend(prompts=1))


@pytest.mark.parametrize(
    ("budget", "told"),
    [
        ({"cost": 5}, "needs a price"),
        ({}, "sets no limit"),
        ({"prompts": -1}, "prompts is '-1'"),
        ({"cost": "$5"}, "cost is '$5'"),
        ({"cost": float("nan")}, "cost is '.nan'"),
        (500, "budget"),
        ({"token": 5}, "Did you mean tokens?"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(tmp_path, budget, told):
    ran = cli("plan", write(tmp_path / "a.yaml", {"model": "m", "suites": ["decision"], "budget": budget}))
    assert (ran.status, told in ran.err) == (2, True), ran.err
