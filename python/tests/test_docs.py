"""The examples in the README and the manual run as they are written, and its links hold.

Each page runs from top to bottom in a scratch folder: an empty one for a guide, and otherwise one that holds
``examples/``. Blocks marked ``python`` run whole. Of blocks marked ``sh``, every command runs but those that
install, build or test the project, and those that serve the page, which has its own tests.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SET_UP = re.compile(r"(\w+=\S* +)*(cargo|pip|git|cd|python3? -m|maturin|\.?/?(scripts|bench|\.ci|\.venv)/)")
SERVES = re.compile(r"askless (demo|label (?!.*--terminal))")
THROUGH_CARGO = re.compile(r"^cargo run (?!.*--example).*?-- ")


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def script(page, language):
    text = "\n".join(blocks(page, language))
    if language == "python":
        return text
    commands = (THROUGH_CARGO.sub("askless ", line) for line in text.replace("\\\n", " ").splitlines())
    return "\n".join(
        command for command in commands if command and not (SET_UP.match(command) or SERVES.match(command))
    )


EXAMPLES = [
    pytest.param(page, runner, script(page, language), id=f"{name(page)}-{language}")
    for page in PAGES
    for language, runner in [("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])]
    if script(page, language)
]


@pytest.mark.parametrize(("page", "runner", "text"), EXAMPLES)
def test_the_examples_run(page, runner, text, tmp_path):
    if page.parent.name != "guides":
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "MPLBACKEND": "agg"}
    done = subprocess.run([*runner, text], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # A shell lets the condition of a loop fail.
    assert not re.search(r"^(error:|Traceback)", done.stderr, re.MULTILINE), done.stderr


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link that stays within the repository."""
    for path, anchor in re.findall(r"\]\(([^:)#]*)#?([^:)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "bench/README.md", ROOT / "examples/README.md"], ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/**/*.md")) - {target for target, _ in links(index)} == {index}
