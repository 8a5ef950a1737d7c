import os
import re
import subprocess
import sys

import numpy as np
import pytest
from rich.cells import cell_len

from tests.helpers import FIVE, SLR, XY, noisy, process


def test_the_default_screen(slr):
    """By hand: the residuals are 0.4, 0.7, -2, 0.3 and 0.6, and the leverages 0.6, 0.3, 0.2, 0.3 and 0.6."""
    assert [" ".join(line.split()) for line in slr.screen(FIVE).out.splitlines()] == [
        "y = 0.9 + 1.7 × x",
        "Each 1 more in x goes with 1.7 more in y.",
        "data.csv: 5 rows used, none dropped",
        "",
        "Estimate Std. error 95% interval p-value",
        "slope 1.70000 0.412311 0.387844 to 3.01216 0.026",
        "intercept 0.900000 1.36748 -3.45193 to 5.25193 0.557",
        "",
        "R² 0.8500 share of the variation that the line explains",
        "RMSE 1.00995 residual SD 1.3038; leave-one-out 1.4618",
        "MAE 0.800000",
        "MSE 1.02000",
    ]


@pytest.mark.parametrize("offset", [2000, 1_700_000_000])
def test_the_equation_reproduces_the_fitted_values(slr, offset):
    data = noisy()
    intercept, slope = map(
        float, re.match(r"y = (\S+) \+ (\S+) × x", slr.screen(data | {"x": data["x"] + offset}, *XY).out).groups()
    )
    assert intercept + slope * (offset + 10) == pytest.approx(
        np.polyval(np.polyfit(data["x"], data["y"], 1), 10), abs=1e-3
    )


def test_r_squared_below_1_never_prints_as_1(slr):
    for size in 1e4, 1e12:
        screen = slr.screen({"x": range(5), "y": size * np.arange(5) + [1, -1, 0, -1, 1]}).out
        assert re.search(r"R² +>?0\.99999999", screen)


@pytest.mark.parametrize("name", ["a very long name " * 6, "面积" * 30, "[bold]\x1b[31mred\x9b"])
@pytest.mark.parametrize("flags", [["--explain"], ["--by", "g"]])
@pytest.mark.parametrize("unit", [1, -1e-150])
def test_every_screen_fits_80_columns_and_text_stays_text(slr, name, flags, unit):
    data = noisy()
    path = slr.write({name + "x": data["x"], name + "y": data["y"] * unit, "g": [name + "a", name + "b"] * 20})
    more = (
        "--at",
        5,
        "--solve",
        50 * unit,
        "--cv",
        3,
        "--train-size",
        0.8,
        "--diagnose",
        "--scale",
        "minmax",
        "--plot",
        "-",
    )
    for screen in slr.screen(path, *flags, *more).out, slr("describe", path).out:
        assert max(map(cell_len, screen.splitlines())) <= 80
        assert screen.replace("\n", "").isprintable()


def test_the_working_can_be_followed_by_hand(slr):
    prose = slr.screen(FIVE, "--explain").prose
    steps = [
        "15 / 5 = 3",
        "30 / 5 = 6",
        "10 / 4 = 2.5",
        "17 / 4 = 4.25",
        "4.25 / 2.5 = 1.7",
        "6 - 1.7 × 3 = 0.9",
        "3 3 4 6 -2",
    ]
    steps += ["5.1 / 5 = 1.02", "√1.02 = 1.00995", "4 / 5 = 0.8", "1 - 5.1 / 34 = 0.85"]
    steps += ["√(5.1 / 3) = 1.3038405", "1.3038405 / √10 = 0.41231056", "1.7 / 0.41231056 = 4.1231056", "± 3.1824463"]
    places = [prose.index(step) for step in steps]
    assert places == sorted(places)


def test_what_is_unusual_is_labelled(slr):
    assert "uncentred" in slr.screen(FIVE, "--no-intercept").out
    logged = slr.screen("x,y\n1,3\n2,12\n3,27\n4,48\n", "--log", "xy", "--at", 5).prose
    assert "y = 3 × x^2" in logged and "75 (the median)" in logged and "scale of ln(y)" in logged


def test_several_fits_are_a_row_each(slr):
    ran = slr("fit", slr.write(FIVE), "absent.csv")
    rows = [line.split() for line in ran.out.splitlines()]
    assert ["data.csv", "5", "1.70000", "0.4123", "0.026", "0.900000", "0.8500"] in rows and [
        "absent.csv",
        "failed",
    ] in rows


def test_a_console_that_lacks_the_characters(slr):
    ran = process(
        "fit", slr.write(FIVE.replace("x", "Δt")), "--plot", "-", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert ran.returncode == 0 and b"y = 0.9 + 1.7 * ?t" in ran.stdout


def on_a_terminal(arguments, stream, feed=lambda child, terminal: None, **variables):
    import pty

    terminal, other_end = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | variables
    )
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, stream: other_end}
    with subprocess.Popen([*SLR, *map(str, arguments)], env=environment, **streams) as child:
        seen = feed(child, terminal) or b""
    os.write(other_end, b"END")
    while not seen.endswith(b"END"):
        seen += os.read(terminal, 65536)
    os.close(terminal)
    os.close(other_end)
    return seen.decode().replace("\r", "").removesuffix("END")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_the_same_text_with_colour(slr):
    plain, arguments = slr.screen(FIVE).out, ["fit", "data.csv"]
    coloured = on_a_terminal(arguments, "stdout")
    assert coloured != plain == re.sub(r"\x1b\[[0-9;]*m", "", coloured)
    assert on_a_terminal(arguments, "stdout", NO_COLOR="1") == plain
    assert "\x1b" not in on_a_terminal(["fit", slr.write(FIVE.replace("x", "\x1b[2Jx")), "--format", "csv"], "stdout")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_once_the_work_has_lasted():
    def stall_until_it_shows(child, terminal):
        seen = b""
        while b"Reading" not in seen:
            seen += os.read(terminal, 65536)
        child.stdin.write(FIVE.encode())
        return seen

    assert "Reading" in on_a_terminal(["fit"], "stderr", stall_until_it_shows)


def test_past_some_hundreds_of_fits_the_screen_shows_the_first(slr):
    screen = slr.screen({"g": np.repeat(range(250), 4), "x": [1, 2, 3, 4] * 250, "y": [3, 5, 4, 8] * 250}, "--by", "g")
    assert screen.out.count("1.40000") == 200 and "first 200 of 250 fits; --format csv" in screen.prose


Y = [3, 5, 4, 8, 10]
STEPS = np.arange(1, 6)


@pytest.mark.parametrize(
    ("x", "y", "flags", "sentence"),
    [
        (STEPS / 1000, Y, [], "Each 0.001 more in x goes with 1.7 more in y."),
        (STEPS * 10**6, Y, [], "Each 1,000,000 more in x goes with 1.7 more in y."),
        (
            [f"{x}%" for x in STEPS],
            [f"${-y}" for y in Y],
            [],
            "Each 1 percentage point more in x goes with $1.7 less in y.",
        ),
        (["(s)", *STEPS], ["(m)", *Y], [], "Each 1 s more in x goes with 1.7 m more in y."),
        ([f"2024-01-01 0{x}:00" for x in STEPS], Y, [], "y rises by 1.7 an hour."),
        ([f"202{x}-01-01" for x in STEPS], 1.128**STEPS, ["--log", "y"], "y rises by 12.8% a year."),
        (STEPS, STEPS**-1.5, ["--log", "xy"], "1% more x goes with 1.48% less y."),
        (2**STEPS, Y, ["--log", "x"], "Doubling x goes with 1.7 more in y."),
        (STEPS, [3, 9, 1, 8, 4], [], "goes with 0.1 more in y, which could be chance."),
    ],
)
def test_the_slope_in_words(slr, x, y, flags, sentence):
    assert sentence in slr.screen({"x": x, "y": y}, *flags).prose


def test_one_fit_with_many_warnings_is_one_screen(slr):
    random = np.random.default_rng(0)
    x = random.lognormal(7.5, 0.4, 3000).round()
    y = [*(1e5 * np.exp(x / 2000 + random.normal(0, 0.25, 3000))).round()]
    y[5], y[9] = "NA", 9e6
    screen = slr.screen({"square_feet": x, "price": y}).out
    assert screen.count("Warning:") >= 4 and len(screen.splitlines()) <= 24


def test_many_fits_give_each_warning_once(slr):
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    ran = slr("fit", slr.write({"g": np.arange(20_000) % 1000, "x": x, "y": x + noise}), "--by", "g", "--get", "n")
    lines = ran.err.splitlines()
    assert len(lines) == len({line.split()[1] for line in lines}) > 1
    assert all("of 1,000 fits (chance alone gives about 10)" in line for line in lines)


def test_many_questions_are_one_table(slr):
    rows = [line.split()[:2] for line in slr.screen(FIVE, "--at", 2, "--at", 3).out.splitlines()]
    assert rows[-3:] == [["x", "Predicted"], ["2", "4.3"], ["3", "6"]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_errors_wrap_between_words_on_a_terminal(slr):
    arguments = ["fit", slr.write(FIVE + "6,about seven\n7,8\n")]
    said = on_a_terminal(arguments, "stderr")
    assert max(map(len, said.splitlines())) <= 80 and said.split() == slr(*arguments).err.split()
