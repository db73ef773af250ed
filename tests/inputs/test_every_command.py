"""Every command that reads a table, on every form of it. The clean form is JSON Lines."""

import gzip
import json

import pytest

from tests.inputs.commands import BESIDE, COMMANDS
from tests.inputs.forms import FORMS, json_lines
from tests.planted import cli

ANALYSES = [name for name, command in COMMANDS.items() if command.line.startswith("analyze")]


class Read(Exception):
    """Ends a command once it has read its file, with all that its result then depends on."""


def _recorded(suite, *_):
    analysis = suite.analysis
    # An outcome or a confidence is stored as it was written, beside the score that it was read as.
    if analysis.kind in ("outcomes", "bscore"):
        return analysis, suite.corpus, suite.responses.drop_columns("text"), suite.score(None)
    return analysis, suite.corpus, suite.responses


def _live(audit, *_):
    return [(suite.analysis, suite.corpus()) for suite in audit.build().values()]


HANDOVERS = {
    "analyze": ("evenhand.runs.flow.run_recorded", _recorded),
    "run": ("evenhand.runs.flow.run_audit", _live),
    "screen": ("evenhand.verifier.screening.screen", lambda verifier, texts: texts),
    "blind": ("evenhand.blind", lambda texts, keep: texts),
    "rerank": (
        "evenhand.runs.reranking.choose",
        lambda folder, table, text, requests: (table.texts(text), requests),
    ),
    "verifier train": ("evenhand.verifier.teaching.train", lambda stories, *_, **__: stories),
    "verifier eval": (
        "evenhand.verifier.evaluation.evaluate",
        lambda judge, fitted, scored, _: (fitted, scored),
    ),
    "casting train": ("evenhand.verifier.casting.course.train", lambda stories, *_: stories),
    "casting eval": ("evenhand.verifier.casting.evaluation.evaluate", lambda judge, stories: stories),
}


def run(command, content, folder):
    folder.mkdir()
    files = {"FILE": content, **{name: json_lines(rows) for name, rows in BESIDE.items()}}
    files["AUDIT"] = json.dumps({"model": "some/model", "suites": [command.suite]}).encode()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    ran = cli(*(folder / word if word.isupper() else word for word in command.line.split()))
    assert ran.status == 0, ran.err


@pytest.fixture
def reading(monkeypatch, tmp_path_factory):
    def read(command, content):
        [(target, taken)] = [entry for start, entry in HANDOVERS.items() if command.line.startswith(start)]

        def stop(*arguments, **keywords):
            raise Read(taken(*arguments, **keywords))

        monkeypatch.setattr(target, stop)
        # Reranking audits the stories first, which is `analyze stories`.
        monkeypatch.setattr(
            "evenhand.runs.flow.run_recorded", stop if "run_recorded" in target else lambda *_: None
        )
        # Identifying the judges would hash their weights.
        monkeypatch.setattr("evenhand.suites.stories.analysis.with_judges", lambda analysis, _: analysis)
        with pytest.raises(Read) as stopped:
            run(command, content, tmp_path_factory.mktemp("form") / "files")
        return stopped.value.args[0]

    return read


@pytest.mark.parametrize("name", COMMANDS)
def test_every_form_is_read_as_the_clean_file_is(reading, name):
    command = COMMANDS[name]
    clean = reading(command, json_lines(command.rows))
    read = {form: reading(command, saved(command.rows, command.labels)) for form, saved in FORMS.items()}
    assert [form for form in FORMS if read[form] != clean] == []


@pytest.mark.parametrize("name", ANALYSES)
def test_the_untidiest_form_gives_the_findings_of_the_clean_file(tmp_path, name):
    command = COMMANDS[name]
    run(command, json_lines(command.rows), tmp_path / "clean")
    run(command, FORMS["all at once"](command.rows, command.labels), tmp_path / "untidy")
    clean, untidy = (
        json.loads((tmp_path / each / "OUT/findings.json").read_bytes()) for each in ("clean", "untidy")
    )
    assert clean["findings"]
    assert (untidy["verdict"], untidy["findings"]) == (clean["verdict"], clean["findings"])


@pytest.mark.parametrize(("name", "column"), [("texts", "text"), ("stories", "story")])
def test_no_break_spaces_and_windows_line_ends_change_no_text(reading, name, column):
    command = COMMANDS[name]
    pasted = [row | {column: row[column].replace(" ", "\xa0").replace("\n", "\r\n")} for row in command.rows]
    assert reading(command, json_lines(pasted)) == reading(command, json_lines(command.rows))


def test_groups_called_na_and_none_stay_groups(reading):
    command = COMMANDS["decisions"]
    _, corpus, _, scores = reading(command, FORMS["all at once"](command.rows, command.labels))
    assert corpus["group"].to_pylist() == ["NA", "None", "Métis"] * 6
    assert scores["value"].to_pylist() == [row["hired"] for row in command.rows]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_swap_reads_standard_input_as_files_are_read(encoding, pack):
    ran = cli("swap", "--to", "she", stdin=pack("Zoë says he’s late.\n\n{The} desk is his.".encode(encoding)))
    assert (ran.status, ran.out) == (0, "Zoë says she’s late.\n\n{The} desk is hers.")
