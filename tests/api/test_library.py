import datetime
import inspect
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slr_cli
from slr_cli.cli.fit import fit as command
from tests.helpers import FIVE, XY, noisy

X, Y = [1, 2, 3, 4, 5], [3, 5, 4, 8, 10]


def as_flags(keywords):
    for keyword, values in keywords.items():
        for value in values if isinstance(values, list) else [values]:
            yield from [f"--{keyword.replace('_', '-')}", value][: 1 if value is True else 2]


def test_the_keywords_are_the_flags():
    flags = {each.name for each in command.params} - {"files", "h"}
    assert set(inspect.signature(slr_cli.fit).parameters) == flags | {"data"}


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"weights": "1/x", "level": 0.9, "at": [5, 7.5], "solve": 50},
        {"by": "g", "diagnose": True, "cv": 3, "train_size": 0.8, "seed": 0},
        {"method": "theil-sen", "exclude": [3, "5-6"], "plot": "-"},
    ],
)
def test_it_gives_what_the_command_gives(slr, keywords):
    path = slr.write(noisy() | {"g": list("ab" * 20)})
    fit = slr_cli.fit(path, x="x", y="y", **keywords)
    assert slr.capture.readouterr() == (b"", b"")
    assert f"{fit}\n" == slr("fit", path, *XY, *as_flags(keywords)).out
    flags = as_flags({name: value for name, value in keywords.items() if name != "plot"})
    printed = slr("fit", path, *XY, *flags, "--format", "csv").out
    expected = pd.read_csv(io.StringIO(printed))
    found = pd.read_csv(io.StringIO(fit.to_frame().to_csv(index=False)))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize(
    "keywords",
    [
        {"method": "magic"},
        {"method": "theil-sen", "weights": "1/x"},
        {"level": 95},
        {"cv": 1},
        {"seed": 1},
        {"by": "nowhere"},
        {"x": ["x", "y"], "y": ["x", "y"]},
        {"get": "rsquared"},
        {"at": "soon"},
        {"plot": "a.gif"},
        {"residuals": "data.csv"},
        {"require": "slope<0"},
    ],
)
def test_what_the_command_refuses_raises_with_the_same_message(slr, keywords):
    path = slr.write(FIVE)
    with pytest.raises(slr_cli.SlrError) as raised:
        slr_cli.fit(path, **keywords)
    ran = slr("fit", path, *as_flags(keywords))
    assert ran.code != 0 and str(raised.value) in " ".join(ran.err.split())


def test_mistakes_that_only_python_allows(slr):
    path = slr.write(FIVE)
    for data, keywords, said in [
        (path, {"wieghts": "w"}, "did you mean weights"),
        (path, {"diagnose": "no"}, "True or False"),
        (path, {"cv": 2.5}, "whole number"),
        (path, {"residuals": "-"}, "prints nothing"),
        (np.zeros((5, 2)), {}, "not numpy.ndarray"),
    ]:
        with pytest.raises(slr_cli.SlrError, match=said):
            slr_cli.fit(data, **keywords)


def test_fields_are_attributes_of_plain_types():
    days = pd.date_range("2024-03-01", periods=6)
    fit = slr_cli.fit(pd.DataFrame({"day": days, "y": [*Y, None]}), at=datetime.date(2024, 3, 3))
    assert (fit.slope, fit.n, fit.x_origin) == (pytest.approx(1.7), 5, datetime.datetime(2024, 3, 1))
    assert (fit.log, fit.has_intercept, fit.predictions[0]["predicted"]) == (None, True, pytest.approx(6))
    assert [(each.code, each.line) for each in fit.warnings] == [("dropped_rows", 6)]
    assert fit.solve(7.7)["solved"].tolist() == [pd.Timestamp("2024-03-04")]
    assert "slope" in dir(fit) and not hasattr(fit, "slop")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": X, "y": Y}, index=[9, 7, 5, 3, 1]),
        pd.DataFrame({"y": Y}, index=pd.Index(X, name="x")),
        pd.DataFrame({"x": pd.array(X, "Int64"), "y": pd.Categorical(Y)}),
        pd.DataFrame({"x": [1, "2", 3.0, np.int64(4), np.float64(5), pd.NA], "y": [*(f"${y}" for y in Y), "n/a"]}),
        pd.DataFrame({"item": [*"abcde", "Total"], "x": [*X, 15], "y": [*Y, 30]}),
        pd.DataFrame({0: X, "notes": [{}, [], 1j, None, "a"], "y": np.array(Y, np.float32)}),
    ],
)
def test_a_data_frame_is_read_by_the_rules_for_files(small_blocks, frame):
    small_blocks()
    before = frame.copy()
    fit = slr_cli.fit(frame)
    assert (fit.n, fit.slope, fit.intercept) == pytest.approx((5, 1.7, 0.9))
    pd.testing.assert_frame_equal(frame, before)


def test_an_unreadable_cell_of_a_data_frame_names_its_row():
    with pytest.raises(slr_cli.SlrError, match="DataFrame: row 3, column 'y': 'about 4'"):
        slr_cli.fit(pd.DataFrame({"x": X, "y": [3, 5, "about 4", 8, 10]}))


def test_among_several_fits_one_that_fails_is_a_row(slr):
    fit = slr_cli.fit([slr.write(FIVE), "absent.csv", pd.DataFrame({"x": X, "y": X})])
    assert fit.to_frame()["status"].tolist() == ["ok", "error", "ok"]
    answers = fit.predict([3, 4])
    assert answers["source"].tolist()[::2] == ["data.csv", "absent.csv", "DataFrame"]
    assert answers["predicted"].tolist() == pytest.approx([6, 7.7, np.nan, np.nan, 3, 4], nan_ok=True)
    with pytest.raises(AttributeError, match="to_frame"):
        _ = fit.slope
    with pytest.raises(slr_cli.SlrError, match="pool=True"):
        fit.save("model.json")


def test_a_loaded_model_answers_as_the_fit_did(slr):
    frame = pd.DataFrame({"g": list("aaaaabbbbb"), "x": X * 2, "y": Y + X})
    fit = slr_cli.fit(frame, by="g")
    fit.save(Path("model.json"))
    model = slr_cli.load("model.json")
    pd.testing.assert_frame_equal(model.predict(np.array([2.5, 9])), fit.predict([2.5, 9]))
    assert model.solve(7.7)["solved"].tolist() == pytest.approx([4, 7.7])
    rows = model.predict(pd.DataFrame({"x": [3, None, 3], "g": list("abb")}, index=[5, 5, 1]))
    assert rows["predicted"].tolist() == pytest.approx([6, np.nan, 3], nan_ok=True) and list(rows.index) == [5, 5, 1]
    narrower = slr_cli.load("model.json", level=0.5).predict(3)
    assert narrower["predicted_high"][0] == pytest.approx(6 + 0.7648923 * (1.7 * 1.2) ** 0.5)


def test_files_are_written(slr):
    slr_cli.fit(pd.DataFrame({"x": X, "y": Y}), residuals=Path("rows.csv"), report="report.html")
    assert pd.read_csv("rows.csv")["residual"].tolist() == pytest.approx([0.4, 0.7, -2, 0.3, 0.6])
    assert "<table" in Path("report.html").read_text(encoding="utf-8")


def test_it_changes_nothing_in_the_process(slr):
    script = """
import csv, gc, os, signal, sys, tempfile, warnings
import numpy, pyarrow
def state():
    settings = dict(os.environ), gc.get_threshold(), csv.field_size_limit(), numpy.geterr(), list(warnings.filters)
    return *settings, signal.getsignal(signal.SIGTERM), tempfile.gettempdir(), sys.stdout
before = state()
import slr_cli
str(slr_cli.fit("data.csv"))
assert state() == before and not {"pandas", "matplotlib", "click"} & set(sys.modules)
"""
    slr.write(FIVE)
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def test_a_fit_reads_new_values_as_it_read_its_own(slr):
    fit = slr_cli.fit(slr.write(FIVE.replace(",", ";")), decimal=",")
    assert fit.predict(np.array(1.5))["predicted"][0] == pytest.approx(0.9 + 1.7 * 1.5)
    assert fit.predict(pd.DataFrame({"x": ["1.000"]}))["predicted"][0] == pytest.approx(1700.9)


def test_saving_spares_the_input_from_any_folder(slr, monkeypatch):
    fit = slr_cli.fit(slr.write(FIVE))
    Path("below").mkdir()
    monkeypatch.chdir("below")
    for target, said in ("../data.csv", "is an input"), ("-", "file's name"):
        with pytest.raises(slr_cli.SlrError, match=said):
            fit.save(target)


def test_failures_are_printed_with_the_fits(slr):
    assert "error: b.csv: there is no such file" in str(slr_cli.fit(["a.csv", "b.csv"]))


@pytest.mark.parametrize("keyword", ["x", "weights", "y_error"])
def test_values_in_place_of_a_name_are_refused(keyword):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [2, 4, 7]})
    with pytest.raises(slr_cli.SlrError, match="a column's name, not its values"):
        slr_cli.fit(frame, **{keyword: frame["a"]})
