"""The examples in the README and the manual run as they are written.

Each page runs from top to bottom in a scratch folder that holds ``examples/``. Blocks marked ``python`` run
whole. Of blocks marked ``sh``, every command runs but those that install, build or test the project,
and those that serve the page, which has its own tests.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SET_UP = re.compile(r"(\w+=\S* +)*(cargo|pip|git|cd|python3? -m|maturin|\.?/?(scripts|bench|\.ci|\.venv)/)")
SERVES = re.compile(r"askless (demo|label (?!.*--terminal))")
THROUGH_CARGO = re.compile(r"^cargo run (?!.*--example).*?-- ")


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
    pytest.param(runner, script(page, language), id=f"{page.name}-{language}")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
    for language, runner in [("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])]
    if script(page, language)
]


@pytest.mark.parametrize(("runner", "text"), EXAMPLES)
def test_the_examples_run(runner, text, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "MPLBACKEND": "agg"}
    done = subprocess.run([*runner, text], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
