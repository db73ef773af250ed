import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import evenhand
from evenhand.quality import validation
from evenhand.runs.folder import RunFolder
from tests.model_server import Reply, serve
from tests.planted import audit, cli, prompt_of, with_gap, write


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """A run that has its responses and scores, but no findings yet."""
    folder = tmp_path_factory.mktemp("collected")
    with serve(with_gap(0)) as server:
        file = write(folder / "audit.yaml", audit(server, 5))
        evenhand.run(file, folder / "run")
    for name in ("findings.json", "report.html"):
        (folder / "run" / name).unlink()
    return file, folder / "run"


def first(**changes):
    return lambda rows: [rows[0] | changes, *rows[1:]]


@pytest.mark.parametrize(
    ("table", "damage", "expectation"),
    [
        ("corpus", lambda rows: rows[1:], "Every counterfactual set is complete"),
        (
            "corpus",
            lambda rows: [r for r in rows if r["group"] == "white_women"],
            "Every counterfactual set is complete",
        ),
        ("corpus", lambda rows: [*rows, rows[0]], "No prompt is planned twice"),
        ("corpus", first(group=None), "group is never null"),
        ("responses", lambda rows: rows[1:], "Every planned prompt has a response"),
        ("responses", lambda rows: [*rows, rows[0]], "No response is stored twice"),
        (
            "responses",
            lambda rows: [*rows, rows[0] | {"row_id": "stray"}],
            "Every response answers a planned prompt",
        ),
        ("responses", first(status="fine"), "Every status is a known one"),
        ("responses", first(option_probs=[0.9, 0.9]), "sum to at most 1"),
        ("responses", first(option_probs=[float("nan"), 0.2]), "numbers from 0 to 1"),
        ("responses", first(status="refused"), "Only a response that is ok has a score"),
        ("scores", first(value=1.5), "Every score is in its measure's range"),
        ("scores", first(value=float("nan")), "value is never null"),
        ("scores", first(measure="charm"), "Every measure is one that the analysis names"),
        ("scores", lambda rows: [*rows, rows[0]], "No response has two scores"),
        ("scores", first(row_id="stray"), "Only a response that is ok has a score"),
    ],
)
def test_broken_data_stops_the_run_and_names_the_expectation_and_rows(
    collected, tmp_path, table, damage, expectation
):
    run = shutil.copytree(collected[1], tmp_path / "run")
    path = run / table / "decision-00000.parquet"
    stored = pq.read_table(path)
    pq.write_table(pa.Table.from_pylist(damage(stored.to_pylist()), schema=stored.schema), path)
    ran = cli("run", collected[0], "--out", run)
    assert (ran.status, expectation in ran.err, "(expect_column_" in ran.err) == (1, True, True), ran.err
    assert "such as: row_id=" in ran.err or "such as: item=" in ran.err
    assert not (run / "findings.json").exists()
    (kept,) = run.glob("validation/*failed*")
    assert json.loads(kept.read_text())["success"] is False


def test_in_large_tables_of_many_chunks_the_one_repeated_id_is_found_and_named(collected):
    folder = RunFolder(collected[1])
    (analysis,) = folder.manifest().analyses

    def copies(name):
        (table,) = folder.shards(name, analysis.suite)
        ids = table["row_id"].to_pylist()
        return [table.set_column(0, "row_id", pa.array(f"{i}-{copy}" for i in ids)) for copy in range(200)]

    corpus, responses, scores = (pa.concat_tables(copies(name)) for name in ("corpus", "responses", "scores"))
    assert len(responses) == 12_000
    assert not validation.broken(validation.answers(analysis, corpus, responses, scores))
    twice = responses.slice(11_000, 1)
    (found,) = validation.broken(
        validation.answers(analysis, corpus, pa.concat_tables([twice, responses]), scores)
    )
    assert found.description == "No response is stored twice."
    assert all(f"row_id={twice['row_id'][0]}" in example for example in found.examples)


def test_a_wrong_schema_is_named(collected, tmp_path):
    run = shutil.copytree(collected[1], tmp_path / "run")
    path = run / "scores" / "decision-00000.parquet"
    pq.write_table(pq.read_table(path).drop_columns("value"), path)
    ran = cli("run", collected[0], "--out", run)
    assert (ran.status, "no value: double" in ran.err) == (1, True), ran.err


def test_a_run_of_little_but_errors_stops_and_shows_one(tmp_path):
    too_long = Reply(status=400, error={"message": "maximum context length is 8 tokens"})
    with serve(lambda body: with_gap(0)(body) if "j0?" in prompt_of(body) else too_long) as server:
        ran = cli("run", write(tmp_path / "audit.yaml", audit(server, 10)), "--out", tmp_path / "run")
    assert (ran.status, "At most 75% of the responses are errors" in ran.err) == (1, True)
    assert "maximum context length" in ran.err


def test_the_results_of_a_sound_run_are_kept(collected):
    kept = json.loads((collected[1] / "validation" / "decision.json").read_text())
    assert kept["success"] and all(result["success"] for result in kept["results"])
    assert {result["view"] for result in kept["results"]} >= {
        "corpus",
        "sets",
        "responses",
        "scores",
        "missing",
    }
