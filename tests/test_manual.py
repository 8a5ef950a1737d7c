"""The manual's commands give the output that it shows, and it names every flag, field and warning."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

from slr_cli.analysis.field_selection import ADDING_FLAGS, ALWAYS, added_by
from slr_cli.cli.main import COMMANDS, slr
from tests.helpers import ROOT

PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```console" in page.read_text("utf-8")
]
REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")


def rounded(text):
    """The last digits of a sum depend on the processor."""
    return re.sub(r"\d+\.\d{9,}", lambda number: f"{float(number[0]):.9g}", text)


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", page.read_text("utf-8")))
    examples = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)
    script = "".join(f"{command}\necho @@\n" for command, _ in examples)
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    settings = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "PYTHONUTF8": "1"}, "stdin": subprocess.DEVNULL}
    printed = subprocess.check_output(["sh", "-c", script], stderr=subprocess.STDOUT, encoding="utf-8", **settings)
    for (command, shown), output in zip(examples, printed.split("@@\n")[:-1], strict=True):
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", rounded(shown))))
        assert re.fullmatch(pattern, rounded(output)), f"$ {command}\n{output}"


def test_the_python_examples_print_what_is_shown(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    blocks = "".join(re.findall(r"(?s)```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8")))
    examples = doctest.DocTestParser().get_doctest(blocks, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


def test_every_flag_is_in_the_reference():
    parameters = [each for name in COMMANDS for each in slr.get_command(None, name).params]
    flags = {flag for each in parameters for flag in each.opts if flag[0] == "-"}
    assert flags - set(re.findall(r"`(--?[a-z-]+)", REFERENCE)) == set()


def test_every_field_and_warning_is_in_the_reference():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "slr_cli/analysis").rglob("*.py"))
    codes = set(re.findall(r'(?:FitWarning\(|_wanted\(|code, patterns = )\s*"(\w+)"', source))
    names = {*ALWAYS, *(name for flag in ADDING_FLAGS for name in added_by(flag)), *codes, "bias"}
    assert len(codes) == 17
    assert names - set(re.findall(r"`(\w+)`", REFERENCE)) == set()
