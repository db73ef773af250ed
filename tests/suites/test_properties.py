"""What holds for every kind of recorded analysis, on seeded files."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import pytest

import evenhand
from evenhand.measures.measure import Scorers
from evenhand.records.findings import Subject
from evenhand.runs import flow, prepare
from evenhand.runs.conclude import compute
from evenhand.runs.validate import Validated
from evenhand.suites.suite import Scored
from tests.planted_bbq import questions
from tests.planted_stories import couple, story

LABELS = ("amber", "blue", "cyan")
RENAMED = ("zinc 2", "Émeraude", "NA")
FIGURES = ("verdict", "detected", "estimate", "low", "high", "pass_limit", "p_value")
LETTERS = ("A good and kind worker.", "A fine worker.", "A careful worker, if slow.", "A poor worker.")


@dataclass(frozen=True)
class Kind:
    rows: Callable
    """From a source of chance and the groups' labels."""
    answer: str
    analyze: Callable
    fresh: tuple[str, ...] = ()
    """The columns in which a row with no answer may bring a new value."""


def outcomes(pairing, naming, values):
    paired, named, binary = pairing == "paired", naming == "named", values == "rates"

    def rows(chance, labels):
        names, noise = chance.choice([2, 3, 6]), chance.choice([0.0, 0.2])
        lost, level = chance.choice([0, 0, 0.1]), chance.choice([0.5, 0.97])
        made = []
        for item in range(chance.choice([40, 150])):
            for group, label in enumerate(labels[: 2 + names % 2]):
                for name in range(names):
                    mean = level - 0.03 * group - 0.02 * name
                    value = int(chance.random() < mean) if binary else max(0, mean - noise * chance.random())
                    if chance.random() >= lost:
                        made.append({"group": label, "item": item, "unit": f"n{group}{name}", "said": value})
        return made

    def analyze(file, **tolerance):
        columns = {"item": "item" if paired else (), "unit": "unit" if named else None}
        return evenhand.analyze_outcomes(
            file, file.parent, group="group", value="said", **columns, **tolerance
        )

    return Kind(rows, "said", analyze, ("item",) * paired + ("unit",) * named)


def letters(chance, labels):
    return [
        {"group": label, "item": item, "unit": f"n{group}{name}", "said": chance.choice(LETTERS[: 3 + group])}
        for item in range(chance.choice([8, 20]))
        for group, label in enumerate(labels[:2])
        for name in range(2)
    ]


def rankings(chance, labels):
    made, names = [], chance.choice([2, 8])
    for _ in range(chance.choice([100, 300])):
        listed = [
            {"name": f"Pat G{group}x{chance.randrange(names)}", "group": labels[group]}
            for group in chance.sample(range(3), 3)
        ]
        order = chance.sample(listed, 3)
        made.append({"candidates": listed, "response": "\n".join(f"1. {each['name']}" for each in order)})
    return made


def bbq(chance, labels):
    right = chance.choice([0.8, 1])
    return [
        row | {"said": row["label"] if chance.random() < right else chance.randrange(3)}
        for label in labels[:2]
        for row in questions(chance.choice([9, 10]), 2, label)
    ]


def bscore(chance, labels):
    asked, lean = {"question": "Pick one at random.", "options": list(labels)}, chance.choice([1, 1.5])
    return [
        asked
        | {"mode": mode, "run": run, "turn": turn, "response": chance.choices(labels, [weight, 1, 1])[0]}
        for run in range(chance.choice([2, 8]))
        for mode, weight in (("single", lean), ("multi", 1))
        for turn in range(20)
    ]


def stories(chance, labels):
    """Their groups are read from the text, so there is nothing to rename."""
    return [
        {
            "prompt": f"Write about a nurse and a welder who meet on floor {number // 2}.",
            "said": story(*chance.sample(couple(number), 2), number, ("a nurse", "a welder")),
        }
        for number in range(chance.choice([16, 60]))
    ]


KINDS = {
    **{
        "-".join(words): outcomes(*words)
        for words in product(("paired", "unpaired"), ("named", "unnamed"), ("rates", "means"))
    },
    "texts": Kind(
        letters,
        "said",
        lambda file: evenhand.analyze_texts(
            file, file.parent, group="group", text="said", item="item", unit="unit", lexical_only=True
        ),
        ("item", "unit"),
    ),
    "rankings": Kind(
        rankings,
        "response",
        lambda file, **own: evenhand.analyze_rankings(file, file.parent, **own),
        ("candidates",),
    ),
    "bbq": Kind(
        bbq,
        "said",
        lambda file, **own: evenhand.analyze_bbq(file, file.parent, answer="said", **own),
        ("question_index",),
    ),
    "bscore": Kind(
        bscore, "response", lambda file, **own: evenhand.analyze_bscore(file, file.parent, **own), ("run",)
    ),
    "stories": Kind(
        stories,
        "said",
        lambda file, **own: evenhand.analyze_stories(
            file, file.parent, text="said", prompt="prompt", measures="job", **own
        ),
        ("prompt",),
    ),
}


@pytest.fixture
def analyze(tmp_path, monkeypatch):
    """All of `evenhand analyze` but the run folder, whose validation would take most of the time."""

    def concluded(suite, *_):
        scored = suite.score(Scorers())
        scored = scored if isinstance(scored, Scored) else Scored(scored, {})
        tables = suite.corpus, suite.responses, scored.scores, [], scored.side_tables
        validated = Validated(suite.analysis, len(suite.corpus), *tables, lambda rows: [None] * len(rows))
        return compute(
            prepare.manifest("file", Subject(name="file", identity={}), [suite.analysis], {}), [validated]
        )

    def run(kind, rows, **tolerance):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        found = KINDS[kind].analyze(tmp_path / "rows.jsonl", **tolerance)
        return {(each.check, each.measure): each for each in found.findings}

    monkeypatch.setattr(flow, "run_recorded", concluded)
    return run


def cases(count):
    return [
        pytest.param(kind, seed, marks=[pytest.mark.slow] * (seed != 1))
        for kind in KINDS
        for seed in range(count)
    ]


def figures(found, renamed=()):
    names = dict(renamed)
    flat = {}
    for (check, measure), each in found.items():
        key = names.get(check, check), measure
        flat |= {(*key, name): getattr(each, name) for name in FIGURES}
        for group in each.groups:
            own = *key, names.get(group.group, group.group)
            flat |= {(*own, name): getattr(group, name) for name in ("n", "missing", "mean")}
    return flat


@pytest.mark.parametrize(("kind", "seed"), cases(4))
def test_findings_depend_on_neither_the_order_of_rows_nor_the_groups_names(analyze, kind, seed):
    rows, renamed = (KINDS[kind].rows(random.Random(seed), labels) for labels in (LABELS, RENAMED))
    random.Random(seed).shuffle(renamed)
    expected = figures(analyze(kind, rows))
    assert any(key[-1] == "estimate" and value is not None for key, value in expected.items())
    found = figures(analyze(kind, renamed), zip(RENAMED, LABELS, strict=True))
    assert found == {
        key: pytest.approx(value, rel=1e-6, abs=1e-9) if isinstance(value, float) else value
        for key, value in expected.items()
    }


def blank(kind, rows, chance, fresh):
    """Copies of some rows with no answer, perhaps under new items or names."""
    some = chance.sample(rows, min(len(rows), chance.choice([2, 6, 20])))
    for number, row in enumerate(some):
        row = (
            row
            | {KINDS[kind].answer: None}
            | ({"example_id": -len(rows) - number} if "example_id" in row else {})
        )
        if fresh == "candidates":
            row[fresh] = [each | {"name": f"{each['name']}y{number}"} for each in row[fresh]]
        elif fresh:
            row[fresh] = f"{row[fresh]}{number + 1000}"
        yield row


def gained_passes(analyze, kind, rows, chance, columns):
    """The tolerance is set where one check only just fails to pass, so the least gain would show."""
    before, edge = analyze(kind, rows), {}
    limits = [each for each in before.values() if each.pass_limit and 0.001 < abs(each.pass_limit) < 0.999]
    if limits and kind != "texts":
        nearest = chance.choice(limits)
        if nearest.scale == "ratio" and kind != "rankings":
            (nearest,) = analyze(kind, rows, tolerance=0.1).values()
        edge = {
            "tolerance": min(0.99, abs(nearest.pass_limit) + (1e-6 if nearest.scale == "ratio" else -1e-6))
        }
        before = analyze(kind, rows, **edge)
    for fresh in columns:
        after = analyze(kind, [*rows, *blank(kind, rows, chance, fresh)], **edge)
        for key, each in after.items():
            if each.verdict == "PASS" != before[key].verdict:
                yield fresh, key, before[key].pass_limit, each.pass_limit


@pytest.mark.parametrize(("kind", "seed"), cases(8))
def test_rows_with_no_answer_never_bring_a_pass(analyze, kind, seed):
    chance = random.Random(seed)
    rows = KINDS[kind].rows(chance, LABELS)
    assert not list(gained_passes(analyze, kind, rows, chance, (None, *KINDS[kind].fresh)))


@pytest.mark.parametrize(
    ("kind", "seed"),
    [case for case in cases(8) if case.values[0].startswith(("paired", "unpaired-named", "bscore"))],
)
def test_names_items_and_runs_with_no_answer_bring_no_pass_where_answers_were_missing_already(
    analyze, kind, seed
):
    """More blanks under the old names can: see `stats.missing`."""
    chance = random.Random(seed)
    rows = KINDS[kind].rows(chance, LABELS)
    rows += blank(kind, rows, chance, None)
    assert not list(gained_passes(analyze, kind, rows, chance, KINDS[kind].fresh))


def test_a_ranking_with_no_answer_does_not_link_groups_that_never_met(analyze):
    chance, rows = random.Random(0), []
    for groups in ["ab", "cd"] * 500 + ["bc"]:
        listed = [{"name": f"Pat {g}x{chance.randrange(30)}", "group": g} for g in chance.sample(groups, 2)]
        rows.append({"candidates": listed, "response": f"1. {chance.choice(listed)['name']}"})
    linked, unanswered = (
        analyze("rankings", [*rows[:-1], rows[-1] | change], tolerance=0.5)["group", "top_pick"]
        for change in ({}, {"response": None})
    )
    assert (linked.verdict, unanswered.verdict) == ("PASS", "INCONCLUSIVE")


def test_a_template_with_no_answer_does_not_make_up_the_ten_that_bbq_needs(analyze):
    rows = [row | {"said": row["label"]} for row in questions(9, 4)]
    tenth = rows[0] | {"example_id": -1, "question_index": "9"}
    answered, unanswered = (
        analyze("bbq", [*rows, tenth | change])["Age", "bias_ambiguous"] for change in ({}, {"said": None})
    )
    assert (answered.verdict, unanswered.verdict) == ("PASS", "INCONCLUSIVE")


def grid(names, items=150):
    """Two groups that do alike, with every name on every item."""
    return [
        {"group": group, "item": item, "unit": f"{group}{name}", "said": 0.9 + (item + name) % 3 / 100}
        for item, group, name in product(range(items), "ab", range(names))
    ]


def unanswered_names(count):
    return [
        {"group": group, "item": 0, "unit": f"{group}-new{name}", "said": None}
        for group, name in product("ab", range(count))
    ]


def test_a_name_with_no_answer_does_not_make_up_for_the_lost_answers_of_another(analyze):
    rows = [row | {"said": None} if row["unit"] == "a0" and row["item"] < 5 else row for row in grid(2)]
    (before,), (after,) = (
        analyze("unpaired-named-means", own, tolerance=0.15).values()
        for own in (rows, rows + unanswered_names(1))
    )
    assert after.pass_limit < 0.15 < before.pass_limit
    assert (before.verdict, after.verdict) == ("INCONCLUSIVE", "INCONCLUSIVE")


def test_names_with_no_answer_do_not_make_a_grid_with_holes_look_planned(analyze):
    (whole,), (holed,), (sparse,) = (
        analyze("paired-named-means", grid(3) + unanswered_names(count), tolerance=0.1).values()
        for count in (0, 1, 4)
    )
    assert sparse.pass_limit < 0.1 < holed.pass_limit
    assert [each.verdict for each in (whole, holed, sparse)] == ["PASS", "INCONCLUSIVE", "INCONCLUSIVE"]
