"""The README and the docs against the product. The examples that need data run in orchestration/test_analyst.py."""

import ast
import re
import shlex
import tomllib

import pytest
from typer.main import get_command

from cli.main import application
from tests.support.manual import PAGES, ROOT, blocks, command_lines, prose

COMMAND = get_command(application())
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def parse(words):
    """As the command line would, but no command runs."""
    command, context, words = COMMAND, None, list(words)
    while hasattr(command, "commands") and words:
        start = next(n for n, word in enumerate(words) if not word.startswith("-"))
        context = command.make_context("", [*words[:start], words[start]], context)
        command, words = command.commands[words[start]], words[start + 1 :]
    if not hasattr(command, "commands"):
        command.make_context("", words, context)


def options(command):
    own = {name for parameter in command.params for name in parameter.opts}
    return own.union(*map(options, getattr(command, "commands", {}).values()))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("wrong", ["runs", "run --yaer 2024", "trace fields", "charities crawl --skip-rich"])
def test_a_wrong_line_does_not_parse(wrong):
    with pytest.raises(Exception, match=r"runs|No such option|Missing"):
        parse(wrong.split())


@each_page
def test_every_command_line_parses(page):
    mentioned = [shlex.split(line) for line in re.findall(r"`landbruget ([^`]+)`", prose(page))]
    # A sentence may name a command without its arguments.
    for words in command_lines(page) + [words for words in mentioned if words[1:] or words[0] not in COMMAND.commands]:
        parse(words)


@pytest.mark.parametrize("page", [p for p in PAGES if p.name != "performance.md"], ids=lambda page: page.name)
def test_every_option_in_a_sentence_exists(page):
    assert set(re.findall(r"`(--[a-z0-9-]+)", prose(page))) <= {"--help", *options(COMMAND)}


def test_every_relative_link_resolves():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/dictionary/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", prose(PAGES[0]))) == {page.name for page in PAGES[1:]}


@each_page
def test_examples_are_well_formed_and_what_they_import_exists(page):
    for settings in blocks(page, "toml"):
        tomllib.loads(settings)
    for code in blocks(page, "python"):
        imports = [node for node in ast.parse(code).body if isinstance(node, ast.Import | ast.ImportFrom)]
        exec(compile(ast.Module(imports, []), page.name, "exec"), {})


def test_the_examples_of_a_new_source_run():
    for code in blocks(ROOT / "docs/extending.md", "python"):
        exec(code, {})
