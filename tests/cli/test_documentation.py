import re
from pathlib import Path

import pytest
from typer.main import get_command

from wakelog.cli.app import app

DOCS = Path(__file__).parents[2] / "docs"
SECTIONS = [part for page in DOCS.glob("*.md") for part in re.split(r"^## ", page.read_text(), flags=re.M)]
(SHARED,) = (section for section in SECTIONS if section.startswith("What the commands share"))


def leaves(command, name):
    if not hasattr(command, "commands"):
        return {name: command}
    return {
        path: leaf
        for word, child in command.commands.items()
        for path, leaf in leaves(child, f"{name} {word}").items()
    }


COMMANDS = leaves(get_command(app), "wakelog")


def mentions(text, words):
    return re.search(rf"{words}(?![\w-])", text)


def options(command):
    return [option for option in command.params if option.param_type_name == "option"]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_gives_a_command_with_all_of_its_options(name):
    about = "".join(section for section in SECTIONS if mentions(section, name))
    assert about, f"No page in docs/ mentions `{name}`."
    flags = [max(option.opts, key=len) for option in options(COMMANDS[name])]
    assert [flag for flag in flags if not mentions(about + SHARED, flag)] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_options_have_help_and_each_option_a_variable(name):
    command = COMMANDS[name]
    assert command.help
    assert [option.name for option in options(command) if not (option.help and option.envvar)] == []


def test_the_manual_gives_no_option_that_does_not_exist():
    real = {
        flag
        for command in [get_command(app), *COMMANDS.values()]
        for option in options(command)
        for flag in option.opts
    }
    pages = (DOCS / "cli.md").read_text() + (DOCS / "import.md").read_text()
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", pages)) - real - {"--help"} == set()
