import re
import shlex

import pytest
from markdown_it import MarkdownIt

import gsmboard
from gsmboard.benchmark_checks.rules import RULES
from gsmboard.cli import main
from measurements import commands_page
from tests.recipes import ROOT, shell

README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))
WRITTEN_PAGES = [README, *(page for page in DOCS if page.name != "commands.md")]
MANUAL = "\n".join(page.read_text() for page in WRITTEN_PAGES)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def code_lines(page, language):
    blocks = [token.content for token in tokens(page) if token.type == "fence" and token.info == language]
    return "".join(blocks).splitlines()


def links(page):
    found = []
    for token in tokens(page):
        for child in token.children or []:
            target = child.attrGet("href") or child.attrGet("src")
            if target and not target.startswith(("http:", "https:")):
                found.append(target)
    return found


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    parsed = tokens(page)
    headings = [parsed[place + 1].content for place, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def single_spaced(text):
    return " ".join(text.split())


def test_the_tutorials_commands_print_what_it_shows(cli, tmp_path, monkeypatch):
    tutorial = ROOT / "docs" / "tutorial.md"
    export, *commands, serve = code_lines(tutorial, "sh")
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for name in re.findall(r"(\w+)=", export):
        monkeypatch.setenv(name, shell(f"{export}; printenv {name}", tmp_path).strip())

    printed = ""
    for command in commands:
        program, *arguments = shlex.split(command)
        assert program == "gsmboard"
        printed += cli(*arguments).stdout

    shown = code_lines(tutorial, "text")
    assert shown
    for line in shown:
        assert single_spaced(line) in single_spaced(printed)

    # The last command serves until it is stopped, so it is only parsed here. The browser tests start servers.
    program, *arguments = shlex.split(serve)
    assert (program, arguments[0]) == ("gsmboard", "serve")
    cli(*arguments, "--help")


def test_the_commands_page_is_current():
    remedy = "docs/commands.md is out of date. Run: python -m measurements.commands_page"
    assert commands_page.PAGE.read_text(encoding="utf-8") == commands_page.page_text(), remedy


def test_every_command_has_a_section_on_the_commands_page():
    sections = anchors(commands_page.PAGE)
    for name, command in main.commands.items():
        assert f"gsmboard-{name}" in sections
        for inner in getattr(command, "commands", {}):
            assert f"gsmboard-{name}-{inner}" in sections


def test_the_help_explains_every_rule_of_a_perturbation(cli):
    explained = set(re.findall(r"^ +(\w+)  +\S", cli("benchmark", "check", "--help").stdout, re.MULTILINE))
    assert {rule.__name__ for rules in RULES.values() for rule in rules} - explained == set()


def test_every_public_name_is_in_the_manual():
    assert [name for name in gsmboard.__all__ if not re.search(rf"[`.]{name}\b", MANUAL)] == []


def test_every_environment_variable_is_listed():
    source = "\n".join(path.read_text() for path in (ROOT / "gsmboard").rglob("*.py"))
    used = set(re.findall(r'"((?:GSMBOARD|OPENAI|OAUTH|OPENID|SPACE|HF)_[A-Z_]+)"', source))
    listed = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs" / "environment.md").read_text()))
    assert "GSMBOARD_HOME" in used
    assert used - listed == set()


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(README)}
    assert set(DOCS) - linked == set()


@pytest.mark.parametrize(
    "page",
    [*WRITTEN_PAGES, ROOT / "CHANGELOG.md", *sorted((ROOT / "results").glob("*/README.md"))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_and_their_anchors_hold(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            assert anchor in anchors(target), link
