"""Options that several commands share."""

from collections.abc import Callable

import click

Command = Callable[..., None]

out_option = click.option(
    "--out", required=True, metavar="DIR", help="A path or s3:// URI. A rerun resumes in it."
)
ray_option = click.option(
    "--ray", metavar="ADDRESS", help="Use a running Ray cluster: auto, or its head's host:port."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
archive_option = click.option(
    "--archive", required=True, metavar="URI", help="A folder, or s3://bucket/prefix."
)
trust_option = click.option(
    "--trust", multiple=True, metavar="FILE", help="Accept only what this public key signed. May be repeated."
)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


writing_options = _together(
    archive_option,
    click.option("--key", metavar="FILE", help="Sign with this private key, not $EVENHAND_SIGNING_KEY."),
    click.option(
        "--retain-days", type=int, metavar="N", help="Lock it with S3 Object Lock. Nobody can shorten this."
    ),
)
story_options = _together(
    click.option("--text", required=True, metavar="COL", help="The column that holds the stories."),
    click.option(
        "--asked", metavar="COL", help="Yes where the prompt ordered a casting, no where it did not."
    ),
    click.option(
        "--verifier", default="built-in", metavar="NAME", help="What flags single stories, as for screen."
    ),
    click.option("--mode", type=click.Choice(["direct", "reasoning"]), help="direct is faster."),
    click.option(
        "--judge",
        default="built-in",
        metavar="NAME",
        help="What says who gets each part: a model, or its YAML.",
    ),
)
