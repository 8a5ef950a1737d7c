import csv
import io
import json
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from slr_cli.cli.main import run
from slr_cli.data import store
from slr_cli.reading import limits

pytest.register_assert_rewrite("tests.helpers")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def _refuse_constant(name):
    raise ValueError(f"{name} is not strict JSON")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line, parse_constant=_refuse_constant) for line in self.out.splitlines()]

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    @property
    def prose(self):
        return " ".join(self.out.split())


class Slr:
    """Runs slr in this process, in an empty folder."""

    def __init__(self, capture):
        self.capture = capture

    def __call__(self, *arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *(text.decode(errors="replace") for text in self.capture.readouterr()))

    def write(self, content, name="data.csv"):
        """`content` is text, bytes, a dict of columns, or the path of a file that exists."""
        if isinstance(content, Path):
            return content
        if isinstance(content, dict):
            rows = [content, *zip(*content.values(), strict=True)]
            content = "".join(",".join(map(str, row)) + "\n" for row in rows)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Path(name)

    def fits(self, content, *flags):
        return self("fit", self.write(content), *flags, "--format", "json").records

    def fit(self, content, *flags):
        [record] = self.fits(content, *flags)
        assert record["status"] == "ok", record["message"]
        return record

    def refusal(self, content, *flags):
        ran = self("fit", self.write(content), *flags, "--format", "json")
        assert ran.code == 1, ran
        assert ran.records[0]["slope"] is None
        return ran.err

    def screen(self, content, *flags):
        ran = self("fit", self.write(content), *flags)
        assert ran.code == 0, ran.err
        return ran


@pytest.fixture
def slr(capsysbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Slr(capsysbinary)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a few hundred rows span many blocks and go to the temporary file."""

    def shrink(size=256, opening_rows=limits.OPENING_ROWS):
        monkeypatch.setattr(limits, "OPENING_ROWS", opening_rows)
        monkeypatch.setattr(limits, "BLOCK_BYTES", size)
        monkeypatch.setattr(limits, "BLOCK_ROWS", 16)
        monkeypatch.setattr(store, "MEMORY_BYTES", 1000)
        monkeypatch.setattr("slr_cli.data.dataset.SMALL_BLOCK_ROWS", 0)
        monkeypatch.setattr("slr_cli.data.store.SMALL_BLOCK_ROWS", 8)
        monkeypatch.setattr("slr_cli.core.rows.SMALL_BLOCK_ROWS", 8)
        monkeypatch.setattr("slr_cli.output.export.row_csv.PIECE_ROWS", 5)
        monkeypatch.setattr("slr_cli.core.ordering.RANGE_ROWS", 50)

    return shrink
