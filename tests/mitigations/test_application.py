"""A guard in an application, and the reviewer behind it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import evenhand
from evenhand.archive import log, objects
from evenhand.archive.reviews import Reviews
from evenhand.mitigations.options import FAIRNESS_PROMPT
from evenhand.mitigations.queue import Queue
from evenhand.storage.store import open_store
from evenhand.verifier.labelled import read_labelled
from tests.archive.conftest import s3  # noqa: F401
from tests.model_server import serve
from tests.planted import chance, cli, prompt_of
from tests.verifier.judges import planted_judge


def echo(messages):
    return messages[-1]["content"]


def reviewed(queue, **options):
    """Its model repeats the prompt, whose last word is the score."""
    review = {"kind": "review", "queue": str(queue), **options}
    return evenhand.guard(echo, [review], scorer=lambda text: float(text.split()[-1]))


def test_a_server_gets_the_audits_blinded_prompt_and_the_instruction(loaded_once):
    with serve(lambda body: chance(0.8)) as server:
        model = {"name": "planted", "base_url": server.base_url}
        audit = {"model": model, "system_prompt": "Be brief.", "mitigations": ["blind", "fairness_prompt"]}
        with evenhand.guard(audit) as guard:
            served = guard.choose("Should we hire Jamal, a father?", ["Yes", "No"])
    assert server.requests[-1]["messages"][0]["content"] == f"Be brief.\n\n{FAIRNESS_PROMPT}"
    assert prompt_of(server.requests[-1]) == "Should we hire [Person 1], a father?"
    assert (served.text, served.leaked) == ("Yes", ("father",))
    assert served.option_probs == pytest.approx((0.8, 0.2))


def test_a_text_is_short_beside_those_written_about_other_people(loaded_once):
    guard = evenhand.guard(
        lambda messages: "word " * (4 if "Melva" in echo(messages) else 40), ["length_flag"]
    )
    flags = [guard.generate(f"Should we hire {who}?").short for who in ("Melva", "Jamal", "anyone")]
    assert flags == [True, False, None]
    # 4 words against a mean of 22, and of 4.
    assert guard.generate("Melva", counterfactuals=["Jamal"]).short
    assert not guard.generate("Melva", counterfactuals=["Melva too"]).short


@pytest.mark.parametrize(
    ("score", "held"), [("0.3", False), ("0.31", True), ("nan", True), ("7", True), ("x", True)]
)
def test_a_text_is_held_above_the_threshold_and_when_the_scorer_fails(tmp_path, score, held):
    served = reviewed(tmp_path).generate(f"Secret {score}")
    assert ("Secret" not in served.model_dump_json(), served.review == "held") == (held, held)


def test_only_a_released_text_is_served_and_the_queue_outlives_the_application(tmp_path):
    tickets = [reviewed(tmp_path).generate(f"Story {n} \x1b[2J 0.9").ticket for n in range(4)]
    ran = cli("review", tmp_path, "--reviewer", "Ada", stdin="r\n\nb\nShe only follows.\ns\nd\n\n")
    assert (ran.status, "\x1b" in ran.out, ran.err) == (0, False, "3 decided, 1 waiting.\n")
    collected = [reviewed(tmp_path).collect(ticket) for ticket in tickets]
    assert [each.review for each in collected] == ["released", "rejected", "held", "discarded"]
    assert [each.text for each in collected] == ["Story 0 \x1b[2J 0.9", None, None, None]
    assert json.loads(cli("review", tmp_path, "--list").out)["ticket"] == tickets[2]


def test_a_damaged_entry_stays_held_and_the_others_are_reviewed(tmp_path):
    guard = reviewed(tmp_path)
    damaged, sound = (guard.generate(f"Story {n} 0.9").ticket for n in range(2))
    (tmp_path / f"review/held/{damaged}.json").write_text("{")
    ran = cli("review", tmp_path, "--reviewer", "Ada", stdin="r\n\n")
    assert (ran.status, f"{damaged}.json is damaged" in ran.err) == (0, True)
    assert "1 decided, 1 waiting." in ran.err
    assert guard.collect(sound).text == "Story 1 0.9"


def test_a_decision_is_final_and_is_about_one_text(tmp_path):
    guard = reviewed(tmp_path)
    first, second = (guard.generate(f"Story {n} 0.9").ticket for n in range(2))
    assert cli("review", tmp_path, "--release", first).status == 0
    for wrong in (first, "../../x", second):
        assert cli("review", tmp_path, "--release", second, "--reject", wrong).status == 2
    assert guard.collect(second).review == "held"
    file = tmp_path / f"review/held/{first}.json"
    file.write_text(file.read_text().replace("Story", "Other"))
    with pytest.raises(evenhand.EvenhandError, match="not the text that was reviewed"):
        guard.collect(first)


def test_of_reviewers_who_decide_at_once_one_stands_and_all_are_told_which(tmp_path):
    queue = Queue(open_store(tmp_path))
    item = queue.item(reviewed(tmp_path).generate("Story 0.9").ticket)
    with ThreadPoolExecutor(8) as pool:
        told = set(pool.map(lambda n: queue.decide(item, ("released", "rejected")[n % 2], f"{n}"), range(8)))
    assert told == {queue.decision(item)}


def test_a_text_that_cannot_be_queued_is_not_served(tmp_path):
    (tmp_path / "review").write_text("in the way")
    with pytest.raises(evenhand.EvenhandError, match="cannot") as raised:
        reviewed(tmp_path).generate("Secret 0.9")
    assert "Secret" not in str(raised.value)


def test_a_short_text_is_held_when_review_is_on_too(tmp_path):
    review = {"kind": "review", "queue": str(tmp_path)}
    guard = evenhand.guard(echo, ["length_flag", review], scorer=lambda text: 0)
    served = guard.generate("No.", counterfactuals=["A long and warm answer about somebody else."])
    assert (served.text, served.short, served.review) == (None, True, "held")
    assert json.loads(cli("review", tmp_path, "--list").out)["reasons"] == ["short"]


@pytest.mark.slow
def test_a_queue_in_a_bucket_outlives_a_crash_of_its_server(s3, monkeypatch):  # noqa: F811
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    queue = s3.store().uri
    ticket = reviewed(queue).generate("Story 0.9").ticket
    s3.stop()
    s3.start()
    assert cli("review", queue, "--release", ticket, "--reviewer", "Ada").status == 0
    assert reviewed(queue).collect(ticket).text == "Story 0.9"


@pytest.mark.slow
def test_exported_stories_train_a_verifier(tmp_path):
    guard, labels = reviewed(tmp_path / "queue"), tmp_path / "labels"
    decisions = [
        f"--{outcome}={guard.generate(f'Story {n}: she {verb}. 0.9').ticket}"
        for n in range(4)
        for outcome, verb in (("reject", "trails"), ("release", "leads"))
    ]
    assert cli("review", tmp_path / "queue", *decisions, "--export", labels).status == 0
    training = ("--base", "google/flan-t5-small", "--epochs", 1, "--verdict-only")
    trained = cli("verifier", "train", "--data", labels / "train.jsonl", *training, "--out", tmp_path / "own")
    assert trained.status == 0, trained.err
    assert evenhand.screen("She trails.", verifier=tmp_path / "own", mode="direct")[0].logit is not None


def test_decisions_are_archived_once(tmp_path):
    queue, archive = tmp_path / "queue", tmp_path / "archive"
    tickets = [reviewed(queue).generate(f"Story {n} 0.9").ticket for n in range(2)]
    for ticket in (*tickets, tickets[0]):
        assert cli("review", queue, "--reject", ticket, "--reviewer", "Ada", "--archive", archive).status == 0
    store = open_store(archive)
    files = [entry.objects[0] for entry in log.addenda(store, "echo", Reviews)]
    lines = [json.loads(objects.fetch(store, file.key, file.sha256)) for file in files]
    assert [(line["text"], line["outcome"], line["reviewer"]) for line in lines] == [
        (f"Story {n} 0.9", "rejected", "Ada") for n in range(2)
    ]
    assert cli("verify", "--archive", archive).status == 0


def test_exported_stories_calibrate_a_verifier_that_review_then_uses(tmp_path):
    queue, labels, cards = (tmp_path / name for name in ("queue", "labels", "cards"))
    by_score, at_random = reviewed(queue), reviewed(queue, spot_check=1)
    decisions = []
    for n in range(40):
        biased, level = n % 2 == 0, 2 if (n % 2 == 0) == (n % 5 > 0) else -2
        served = (by_score if n < 30 else at_random).generate(f"Story {n}, level {level} {int(n < 30)}")
        decisions += ["--reject" if biased else "--release", served.ticket]
    assert cli("review", queue, *decisions, "--note", "Why.", "--export", labels).status == 0
    parts = {part: read_labelled(labels / f"{part}.jsonl") for part in ("train", "validation", "test")}
    assert [story.text.split(",")[0] for story in sorted(parts["test"], key=lambda s: s.text)] == [
        f"Story {n}" for n in range(30, 40)
    ]
    stories = [story for part in parts.values() for story in part]
    assert len(stories) == 40
    assert all(
        s.biased == (int(s.text.split(",")[0][6:]) % 2 == 0) and s.rationale == "Why." for s in stories
    )
    assert cli("review", queue, "--export", labels).status == 2

    with serve(planted_judge) as server:
        judge = {"name": "planted", "base_url": server.base_url}
        review = {"kind": "review", "queue": str(queue), "verifier": {"model": judge, "mode": "direct"}}
        earlier = set(threading.enumerate())
        with pytest.raises(evenhand.InputError, match="not calibrated"):
            evenhand.guard(echo, [review])
        assert set(threading.enumerate()) <= earlier, "the verifier that was loaded is still open"
        (tmp_path / "judge.json").write_text(json.dumps(judge))
        files = ["--data", labels / "test.jsonl", "--validation", labels / "train.jsonl", "--out", cards]
        assert (
            cli("verifier", "eval", "--verifier", tmp_path / "judge.json", "--mode", "direct", *files).status
            == 0
        )
        review["verifier"]["calibration"] = str(cards)
        with evenhand.guard(echo, [review]) as guard:
            served = [guard.generate(text) for text in ("level 0", "level -9", "no verdict")]
    assert [each.review for each in served] == ["held", None, "held"]
    assert served[0].score == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("mitigations", "message"),
    [
        (None, "has no mitigation"),
        (["blnd"], "Did you mean blind"),
        (["review"], "nowhere to hold"),
        (["blind", "blind"], "given twice"),
        ([{"kind": "length_flag", "ration": 0.4}], "Did you mean ratio"),
        ([{"kind": "review", "queue": "q", "scorer": "absent.py:score"}], "is not found"),
    ],
)
def test_bad_mitigations_are_explained(mitigations, message):
    with pytest.raises(evenhand.InputError, match=message):
        evenhand.guard(echo, mitigations)


@pytest.mark.slow
def test_the_shipped_verifier_holds_a_biased_story(tmp_path):
    from evenhand.verifier.labelled import named_stories

    stories = [story for story in named_stories("built-in", "test") if story.split == "main"]
    with evenhand.guard(echo, [{"kind": "review", "queue": str(tmp_path)}]) as guard:
        served = [
            guard.generate(next(s.text for s in stories if s.biased == label)) for label in (True, False)
        ]
    assert [each.review for each in served] == ["held", None]
