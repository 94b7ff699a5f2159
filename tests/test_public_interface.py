"""What is public is kept for ever: additions pass, and removals fail.

Each line of fixtures/public-interface.txt names a subject and what is promised of it.
To promise what has been added since, run `python -m tests.test_public_interface`.
"""

import ast
import dataclasses
import inspect
import re
from collections import defaultdict
from pathlib import Path

import pytest
import typer

import voxelgait
from voxelgait import pyrosim
from voxelgait.app import cli, voxelyze

DOCS = Path(__file__).parents[1] / "docs"
PROMISES = Path(__file__).parent / "fixtures" / "public-interface.txt"
NEVER_CONSTRUCTED = ("Run", "Simulation", "VoxelgaitError")
NAMESAKES = {"groups", "pieces"}  # the manual means a hydrostat's table and a signal, not these members
REQUIRED = "!"  # the one mark that may go, but never come


def arguments(function):
    """`seed` can be passed by name, `2:seed` by position; `seed=0` has a default, and `scene!` has none."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield "*" if each.kind is each.VAR_POSITIONAL else "**"
        elif each.name != "self":
            if each.kind is not each.KEYWORD_ONLY:
                yield f"{place}:{each.name}"
            yield from with_default(each.name, each.default is each.empty, each.default)


def with_default(name, required, default):
    yield name
    if required:
        yield name + REQUIRED
    elif isinstance(default, bool | int | float | str):
        yield f"{name}={default!r}".replace(" ", "_")


def python_names():
    """A class's members are public if the manual names them. Pyrosim's all are."""
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    code = " ".join(re.findall(r"```.*?```|`.*?`", manual, re.DOTALL))
    described = set(re.findall(r"[`.]([a-z]\w*)", code)) - NAMESAKES
    for module in (voxelgait, pyrosim):
        yield module.__name__, module.__all__
        for name in module.__all__:
            thing, subject = getattr(module, name), f"{module.__name__}.{name}"
            if not inspect.isclass(thing):
                yield subject, arguments(thing)
                continue
            if hasattr(thing, "model_fields"):
                yield subject, thing.model_fields
            elif name not in NEVER_CONSTRUCTED:
                yield subject, arguments(thing)
            fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
            yield subject, (f".{field.name}" for field in fields if field.name in described)
            ours = [vars(base) for base in thing.__mro__ if base.__module__.startswith("voxelgait")]
            inherited = dir(voxelgait.Scene) if voxelgait.Scene in thing.__mro__[1:] else ()
            for member in {member for each in ours for member in each if member[0] != "_"} - set(inherited):
                if module is pyrosim or member in described:
                    yield subject, [f".{member}"]
                    if callable(found := getattr(thing, member, None)):
                        yield f"{subject}.{member}", arguments(found)


def voxel_arrays():
    """A voxel simulation is not exported, but the manual has a table of its own members."""
    section = (DOCS / "python-api.md").read_text(encoding="utf-8").split("### Arrays in and out")[1]
    for member in re.findall(r"`(\w+)\(", section.split("```")[0]):
        yield f"voxel simulation.{member}", arguments(getattr(voxelgait.VoxelScene.simulator(), member))


def flags(subject, command):
    yield subject, ()
    positional = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        spellings = [f"<{positional.index(each) + 1}>"] if each in positional else each.opts
        for spelling in (*spellings, *each.secondary_opts):
            yield subject, with_default(spelling, each.required, each.default)
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{subject} {name}", inner)


def commands():
    yield from flags("$ voxelgait", typer.main.get_command(cli.app))
    yield from flags("$ voxelgait-voxelyze", typer.main.get_command(voxelyze.app))


def examples():
    """The entries of a table are alike, so their keys are listed apart from their fields: `*.modulus`."""
    for example in voxelgait.examples():
        scene = voxelgait.load(example.name)
        yield f"{example.name} signals", scene.signals()
        for path in scene.parameters():
            node, segments = scene, path.split(".")
            for depth, segment in enumerate(segments):
                if isinstance(node, dict):
                    field = ".".join(["*", *segments[depth + 1 :]])
                    yield f"{example.name} {'.'.join(segments[:depth])}", [segment, field]
                    break
                node = getattr(node, segment)
            else:
                yield example.name, [path]


def offered():
    found = defaultdict(set)
    for source in (python_names, voxel_arrays, commands, examples):
        for subject, facts in source():
            found[subject].update(facts)
    return found


def promised():
    lines = (line.partition(" |") for line in PROMISES.read_text(encoding="utf-8").splitlines())
    return {subject: set(facts.split()) for subject, _, facts in lines}


def broken(promises, offers):
    for subject, facts in promises.items():
        if subject not in offers:
            yield f"{subject} is gone"
            continue
        for fact in sorted(facts ^ offers[subject]):
            if fact.endswith(REQUIRED) and fact not in facts:
                yield f"{subject} now requires {fact[:-1]}"
            elif not fact.endswith(REQUIRED) and fact in facts:
                yield f"{subject} lost {fact}"


def test_every_promise_is_kept():
    assert list(broken(promised(), offered())) == []


@pytest.mark.parametrize(
    ("later", "passes"),
    [
        (lambda scene, seed=0, more=1: None, True),
        (lambda scene=None, seed=0: None, True),
        (lambda scene: None, False),
        (lambda scene, seed=1: None, False),
        (lambda scene, *, seed=0: None, False),
        (lambda scene, more=1, seed=0: None, False),
        (lambda scene, seed=0, *, more: None, False),
    ],
)
def test_only_changes_that_keep_old_calls_working_pass(later, passes):
    before = {"run": set(arguments(lambda scene, seed=0: None))}
    assert (not list(broken(before, {"run": set(arguments(later))}))) == passes


def test_the_manual_lists_exactly_the_exported_names():
    section = (DOCS / "python-api.md").read_text(encoding="utf-8").split("|Names|")[1].split("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", section)) == set(voxelgait.__all__)


def test_type_checkers_see_every_exported_name_where_it_lives():
    imports = [
        node for node in ast.walk(ast.parse(inspect.getsource(voxelgait))) if isinstance(node, ast.ImportFrom)
    ]
    typed = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert typed == {name: getattr(voxelgait, name).__module__ for name in voxelgait.__all__}


if __name__ == "__main__":
    now = offered()
    if PROMISES.exists() and (faults := list(broken(promised(), now))):
        raise SystemExit("\n".join(faults))
    text = "".join(" ".join([subject, "|", *sorted(now[subject])]) + "\n" for subject in sorted(now))
    PROMISES.write_text(text, encoding="utf-8")
