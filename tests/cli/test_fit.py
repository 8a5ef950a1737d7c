import os
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from slr_cli import __version__
from slr_cli.cli.commands import GROUPS
from slr_cli.cli.main import COMMANDS
from slr_cli.options.declaration import flag_name
from slr_cli.options.fit_options import FitOptions
from tests.helpers import FIVE, XY, exact_line, noisy, process
from tests.reading.writers import book, saved

# Each changes the outcome on the data that `ordinary_data` makes for it.
OPTIONS = [
    *(["--by", "g"], ["--pool"], ["--sheet", "b"], ["--delimiter", "~"], ["--decimal", ","], ["--encoding", "cp1251"]),
    *(["--date-format", "%Y/%d/%m"], ["--na", "12.25"], ["--skip-invalid"], ["--exclude", "9"], ["--keep-total"]),
    *(["--no-intercept"], ["--weights", "w"], ["--log", "xy"], ["--method", "theil-sen"], ["--se", "hac"]),
    *(["--level", "0.8"], ["--per", "week"], ["--scale", "minmax"], ["--train-size", "0.8"], ["--cv", "3"]),
    *(
        ["--seed", "3"],
        ["--diagnose"],
        ["--explain"],
        ["--require", "slope<0"],
        ["--at", "20240115"],
        ["--solve", "50"],
    ),
    *(["--format", "csv"], ["--get", "slope_low,rmse"], ["--plot", "-"], ["--residuals", "-"], ["--save", "out.json"]),
    *(["--where", "row()!=20"], ["--transpose"], ["--ahead", "2"], ["--season", "weekday"], ["--y-error", "w"]),
    *(["--x-error", "0.5"], ["--calibration"], ["--replicates", "3"], ["--method", "deming"], ["--title", "Spring"]),
    *(["--report", "out.xlsx"], ["--residuals", "out.csv"]),
]
# These shape other numbers than the ones that --get, --residuals - or a failed gate would show.
ADD_FIELDS = {"--scale", "--cv", "--diagnose", "--at", "--solve", "--ahead", "--calibration"}


def ordinary_data(slr, names):
    data = noisy(24)
    x, y = np.arange(1, 25), [*data["y"][np.argsort(data["x"])]]
    y[5] = 12.25
    x_cells = x.tolist()
    if names & {"--per", "--date-format", "--season"}:
        x_cells = [f"2024/{day:02}/01" if "--date-format" in names else f"2024-01-{day:02}" for day in x]
    rows = [["x", "y", "w", "g"], *map(list, zip(x_cells, y, data["w"].tolist(), "ab" * 12, strict=True))]
    rows[3:3] = [[x_cells[0], "oops", 1, "a"]] * ("--skip-invalid" in names)
    rows += [[x_cells[-1], round(sum(y), 2), 1, "Total"]] * ("--keep-total" in names)
    rows = [*map(list, zip(*rows, strict=True))] if "--transpose" in names else rows
    if "--sheet" in names:
        content = saved(book(a=[row[:12] for row in rows[:12]], b=rows).save)
    else:
        delimiter = "~" if "--delimiter" in names else ";"
        text = "".join(delimiter.join(map(str, row)) + "\n" for row in rows)
        text = text.replace(".", ",") if "--decimal" in names else text
        content = text.replace("y", "у").encode("cp1251") if "--encoding" in names else text
    files = [slr.write(content), slr.write(content, "more.csv")] if "--pool" in names else [slr.write(content)]
    return [*files, "--x", "x", "--y", "у" if "--encoding" in names and "--sheet" not in names else "y"]


def outcome(slr, *arguments):
    ran = slr("fit", *arguments)
    written = {
        path.name: path.stat().st_size if path.suffix == ".xlsx" else path.read_bytes() for path in Path().glob("out.*")
    }
    for name in written:
        os.unlink(name)
    return ran, written


def test_the_pairs_cover_every_option():
    assert {each[0] for each in OPTIONS} | {"--x", "--y"} == {flag_name(keyword) for keyword, _ in FitOptions.flags()}


@pytest.mark.parametrize("first", OPTIONS, ids=" ".join)
def test_each_pair_of_options_works_or_says_why_not(slr, first):
    for second in (pair[1] for pair in combinations(OPTIONS, 2) if pair[0] is first):
        names = {first[0], second[0]}
        start = ordinary_data(slr, names)
        both = outcome(slr, *start, *first, *second)
        ran = both[0]
        if ran.code in (1, 2):
            assert any(name in ran.err for name in names) or "Total" in ran.err, (second, ran.err)
            assert ran.code == 2 or names & {"--sheet", "--keep-total", "--date-format"}, (second, ran.err)
            continue
        assert ran.code == 3 * ("--require" in names), (second, ran.err)
        for kept, dropped in (first, second), (second, first):
            is_redundant = dropped[0] == "--decimal" or (kept[0] == "--get" and dropped[0] in ADD_FIELDS)
            assert is_redundant or outcome(slr, *start, *kept) != both, f"{dropped} is ignored beside {kept}"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--seed", 1], "--train-size or --cv"),
        (["--level", 95], "between 0 and 1"),
        (["--level", "nan"], "between 0 and 1"),
        (["--log", "x", "--log", "y"], "more than once"),
        (["--where", "x"], "COLUMN OP VALUE"),
        (["--x"], "requires an argument"),
        (["--at", "soon"], "needs a number or a date"),
        (["--at", "1,500"], "reads two ways"),
        (["--log", "x", "--at", 0], "no logarithm"),
        (["--exclude", "9-2"], "18,43,2-10"),
        (["--encoding", "klingon"], "unknown"),
        (["--delimiter", "ab"], "one sign"),
        (["--plot", "a.gif"], ".png"),
        (["--get", "rsquared"], "r_squared"),
        (["--get", "cv_mse"], "needs --cv"),
        (["--require", "slope"], "FIELD OP VALUE"),
        (["--require", "slope>steep"], "a number"),
        (["--plot", "-", "--format", "json"], "standard output"),
        (["--residuals", "-", "--at", 1], "nowhere"),
        (["--residuals", "data.csv"], "is an input"),
        (["--save", "a.csv", "--residuals", "./a.csv"], "two outputs"),
    ],
)
def test_wrong_usage(slr, flags, said):
    ran = slr("fit", slr.write(FIVE), *flags)
    assert (ran.code, ran.out) == (2, "") and said in ran.err


@pytest.mark.parametrize(
    "flags",
    [
        ["data.csv", "--at", 1],
        ["--at", 1, "-o", "a.csv"],
        ["data.csv", "--format", "json"],
        ["data.csv", "--y", "y"],
        ["data.csv", "--inverse", "--x", "x"],
    ],
)
def test_wrong_usage_of_predict(slr, flags):
    slr.fit(FIVE, "--save", "model.json")
    assert slr("predict", "model.json", *flags).code == 2


def test_negative_values_are_not_flags(slr):
    assert slr.fit(FIVE, "--at", -2, "--solve", "-1e1")["predictions"][0]["predicted"] == pytest.approx(-2.5)


@pytest.mark.parametrize(
    ("conditions", "code"),
    [
        (["slope > 1.6", "n=5", "status==ok", "warnings==extrapolation", "has_intercept==true"], 0),
        (["slope>1.6", "r_squared>=0.9"], 3),
        (["predicted<12"], 3),
        (["predicted>0", "solved>2024-03-06", "solved<2024-03-06T12:00+00:00"], 0),
        (["solved>2024-03-07"], 3),
        (["solved>5"], 3),
        (["lack_of_fit_p!=1"], 3),
    ],
)
def test_requirements(slr, conditions, code):
    dated = "x,y\n" + "".join(f"2024-03-0{row}\n" for row in FIVE.split()[1:])
    flags = [part for condition in conditions for part in ("--require", condition)]
    ran = slr(
        "fit", slr.write(dated), "--at", "2024-03-02", "--at", "2024-03-09", "--solve", 11.5, "--diagnose", *flags
    )
    assert (ran.code, "does not hold" in ran.err, "slope" in ran.out) == (code, bool(code), True)


def test_several_blocks_through_a_real_pipe():
    x = np.arange(400_000) % 1000
    text = "x,y\n" + "".join(f"{value},{value * value % 97}\n" for value in x[:1000]) * 400
    runs = [process("fit", "--get", "n,slope", input=text, text=True).stdout for _ in range(2)]
    assert runs[0] == runs[1]
    assert [*map(float, runs[0].split())] == pytest.approx(
        [400_000, exact_line(x[:1000], x[:1000] ** 2 % 97)["slope"]], rel=1e-12
    )


def test_version_and_help(slr):
    assert slr("--version").out == f"slr {__version__}\n"
    lines = slr("fit", "--help").out.splitlines()
    assert [line for line in lines if line.endswith(":") and line[0] != " "] == [f"{title}:" for title in GROUPS]
    assert max(map(len, lines)) <= 80 and any(line.strip() == "Examples:" for line in lines)


@pytest.mark.parametrize(
    ("shell", "position", "offered"),
    [("bash", "4", r"plain,Sale\\ Price"), ("zsh", "4", "Sale Price"), ("fish", "s", "Sale Price")],
)
def test_completion_offers_the_columns_of_the_file(slr, shell, position, offered):
    slr.write("area,Sale Price\n1,2\n2,3\n")
    words = {"_SLR_COMPLETE": f"{shell}_complete", "COMP_WORDS": "slr fit data.csv --y s", "COMP_CWORD": position}
    ran = process(env=os.environ | words, text=True)
    assert offered in ran.stdout and "area" not in ran.stdout


def test_flags_may_come_before_the_file(slr):
    assert slr("fit", *XY, "--get", "n", slr.write(FIVE)).out == "5\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_short_help_is_one_screen_of_real_flags(slr, command):
    short, full = slr(command, "-h").out, slr(command, "--help").out
    assert len(short.splitlines()) <= 24 <= len(full.splitlines())
    assert set(re.findall(r" (--?[a-z-]+)", short)) <= {"--help", *re.findall(r" (--?[a-z-]+)", full)}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("data.csv -x size", "slr fit data.csv -x size"),
        ("fit data.csv size price", "slr fit data.csv --x size --y price"),
        ("fit data.csv price", "slr fit data.csv --y price"),
        ("fit data.csv -x size -y prize", "did you mean 'price'?"),
    ],
)
def test_first_mistakes_get_what_was_meant(slr, typed, meant):
    slr.write(FIVE.replace("x,y", "size,price"))
    assert meant in slr(*typed.split()).err
