"""What a program can see of the package: its names, their arguments, the commands' flags, and JSON fields."""

import importlib
import inspect

import typer.main

import verify
from verify.cli.app import app


def lookup(dotted):
    """`verify.asf.Satisfactions.law`, found as a program would find it."""
    package, *names = dotted.split(".")
    found = importlib.import_module(package)
    for name in names:
        found = getattr(found, name)
    return found


def arguments(function):
    """The names that may be given by position, in order; those given by keyword; and those that must be given."""
    parameters = [it for it in inspect.signature(function).parameters.values() if it.name != "self"]
    named = [it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    return {
        "positional": [it.name for it in named if it.kind is not it.KEYWORD_ONLY],
        "keywords": [it.name for it in named if it.kind is not it.POSITIONAL_ONLY],
        "required": [it.name for it in named if it.default is it.empty],
        "variadic": [it.kind.name for it in parameters if it not in named],
    }


def commands(command=None, name="verify"):
    """Each command's flags, with whether they take a value; and those that must be given."""
    command = command or typer.main.get_command(app)
    options = [it for it in command.params if it.param_type_name == "option"]
    found = {
        name: {
            "switches": [flag for it in options if it.is_flag for flag in (*it.opts, *it.secondary_opts)],
            "options": [flag for it in options if not it.is_flag for flag in it.opts],
            "required": [it.opts[0] for it in options if it.required],
        }
    }
    for child_name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{name} {child_name}")
    return found


def json_fields(value, path=""):
    """The path of every field, such as `points[].loss`."""
    if isinstance(value, list):
        return {field for item in value for field in json_fields(item, f"{path}[]")}
    if isinstance(value, dict):
        below = {f"{path}.{key}".lstrip("."): item for key, item in value.items()}
        return {*below, *(field for place, item in below.items() for field in json_fields(item, place))}
    return set()


def result_of(expression):
    return eval(expression, {"verify": verify})
