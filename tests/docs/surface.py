"""The public surface, as plain data. `python tests/docs/surface.py` prints that of the Evenhand on the path."""

import ast
import dataclasses
import inspect
import json
import re
from pathlib import Path

import click

import evenhand
from evenhand.cli import main
from evenhand.mitigations.guard import Guard
from evenhand.records.mitigations import Blinded
from evenhand.records.trial import Trial

# What the DAG files import, and the classes whose paths Airflow stores.
AIRFLOW = """
    plan.whole_fleet plan.registered_version plan.requested_model audit.audit summary.summary
    fleet_page.fleet_page events.poll policy.DEFAULTS policy.poll_interval ray_operator.RayJobOperator
    ray_trigger.RayJobTrigger plugin.EvenhandPlugin
"""


def surface():
    exported = {name: getattr(evenhand, name) for name in evenhand.__all__}
    classes = [each for each in exported.values() if inspect.isclass(each)]
    functions = {name: each for name, each in exported.items() if inspect.isfunction(each)}
    functions |= {f"Guard.{name}": getattr(Guard, name) for name in _members(Guard)}
    return {
        "functions": {name: _parameters(function) for name, function in functions.items()},
        "classes": {each.__name__: _members(each) for each in (*classes, Blinded, Trial)},
        "commands": dict(_commands(main, ())),
        "airflow": {name: _in_airflow(*name.split(".")) for name in re.findall(r"\S+", AIRFLOW)},
    }


def _parameters(function):
    signature = inspect.signature(function)
    own = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return str(inspect.Signature([each for each in own if each.name != "self"])).replace("'", '"')


def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("evenhand")]
    fields = [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    names = {*fields, *getattr(cls, "model_fields", ()), *(name for base in ours for name in vars(base))}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def _commands(command, path):
    if isinstance(command, click.Group):
        for name, member in sorted(command.commands.items()):
            yield from _commands(member, (*path, name))
        return
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    terms = {f"argument {place}": _terms(each) for place, each in enumerate(arguments, 1)}
    for each in (each for each in command.params if each not in arguments):
        terms |= dict.fromkeys([*each.opts, *each.secondary_opts], _terms(each))
    yield " ".join(path), terms


def _terms(parameter):
    choices = getattr(parameter.type, "choices", None)
    told = [
        "flag" if getattr(parameter, "is_flag", False) else "|".join(choices or [parameter.type.name]),
        parameter.required and "required",
        (parameter.multiple or parameter.nargs < 0) and "repeats",
        isinstance(parameter.default, str | int | float)
        and parameter.default
        and f"default {parameter.default}",
    ]
    return ", ".join(filter(None, told))


def _in_airflow(module, name):
    """Read from the source, because importing Airflow takes seconds and its decorators hide a signature."""
    source = Path(evenhand.__file__).parents[1] / "evenhand_airflow" / f"{module}.py"
    for node in ast.parse(source.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.AnnAssign) and node.target.id == name:
            return ""
        if getattr(node, "name", None) == name:
            inits = [each for each in node.body if getattr(each, "name", None) == "__init__"]
            if not (function := node if isinstance(node, ast.FunctionDef) else inits and inits[0]):
                return ""
            for argument in ast.walk(function.args):
                argument.annotation = None
            return f"({ast.unparse(function.args).removeprefix('self, ')})"
    return None


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
