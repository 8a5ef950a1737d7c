"""Seeded random tables: any mix of ordinary forms reads as the clean table, and damage never crashes."""

import gzip
import os
import random
import re
import shlex
from decimal import Decimal

import pytest

from tests.helpers import XY, assert_fields, exact_line
from tests.reading.writers import WRITERS

ROUNDS = int(os.environ.get("SLR_TEST_ROUNDS", "120"))


def spelled(value, mark, thousands, negative, affix):
    digits = f"{abs(value):,}".translate({ord(","): thousands, ord("."): mark})
    return (negative if value < 0 else "{}").format(affix.format(digits))


def random_file(choose, xs, ys):
    delimiter, mark = choose.choice([",", ";", "\t", "|", "   "]), choose.choice(".,")
    is_aligned = delimiter == "   "
    thousands = choose.choice(["", "'", "," if mark == "." else ".", *["\u00a0"] * (not is_aligned)])
    negative = choose.choice(["-{}", "({})", "{}-"])
    affixes = [choose.choice(["{}", "${}", "{}€", "{}kg"]) for _ in "xy"]
    notes = ["plain", "é"] if is_aligned else ["", "plain", 'say "hi"', "a,b;c", "two\nlines", "é"]
    rows = [
        [spelled(value, mark, thousands, negative, affix) for value, affix in zip(pair, affixes, strict=True)]
        for pair in zip(xs, ys, strict=True)
    ]
    dropped = choose.randrange(3)
    for _ in range(dropped):
        rows.insert(choose.randrange(len(rows)), [rows[-1][0], choose.choice(["NA", "#N/A", "."])])
    units = choose.sample([["(s)", "(m)", "(text)"], ["---", "---", "---"]], choose.randrange(3))
    rows = [
        choose.choice([["x", "y", "note"], ["X", "Y", "Note"]]),
        *units,
        *([*row, choose.choice(notes)] for row in rows),
    ]
    order, quotes_all = choose.sample(range(3), 3), choose.random() < 0.2

    def written(cell):
        needs_quotes = quotes_all or any(char in cell for char in (delimiter, '"', "\n"))
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    lines = [delimiter.join(written(row[at]) for at in order) + "\n" * (choose.random() < 0.1) for row in rows]
    lines[:0] = choose.sample(["A title, of sorts", "# a comment", "", "Issued 2024-01-01"], choose.randrange(3))
    result = "\n" + delimiter.join(["slope", "2", "fitted"][at] for at in order)
    lines += choose.sample(["Source: made up", "", "# the end", result], choose.randrange(3))
    text = "\n".join(lines).replace("\n", choose.choice(["\n", "\r\n", "\r"]))
    encoding = choose.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return choose.choice([bytes, gzip.compress])(text.encode(encoding)), dropped, encoding


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_mix_of_forms_gives_the_clean_answer(slr, small_blocks, seed):
    choose = random.Random(seed)
    n = choose.randrange(4, 60)
    xs, ys = ([Decimal(choose.randrange(-(10**7), 10**7)).scaleb(-2) for _ in range(n)] for _ in "xy")
    content, dropped, encoding = random_file(choose, xs, ys)
    if encoding == "utf-8":
        small_blocks(choose.choice([20, 700, 1 << 20]))
    assert_fields(slr.fit(content, *XY), exact_line(xs, ys) | {"n": n, "n_dropped": dropped})


def untidy_table(choose):
    """The text, and the x and y of the rows that its author means."""
    sections = [
        [(choose.randrange(1, 999), choose.randrange(1, 999)) for _ in range(choose.randrange(3, 7))] for _ in "abc"
    ]
    rows = [row for section in sections for row in section]

    def summary(label, rows, divisor=1):
        return "{},{:.6g},{:.6g}".format(label, *(sum(column) / divisor for column in zip(*rows, strict=True)))

    above, below = choose.choice([(0, 0), (0, 1), (0, 1), (0, 2), (1, 0)])
    lines = [*choose.sample(["Report", "", "Serial number,1234"], choose.randrange(3)), "item,x,y"]
    flaws = ["a,7,ND", "a,about 7,7", "\na,7,ND", "item,x,y", "# a remark", "", "a,7,-9999", "a,7,NA", "\0" * 9]
    for section in sections:
        body = [f"a,{x},{y}" for x, y in section]
        if choose.random() < 0.3:
            flaw = choose.choice(flaws)
            body.insert(choose.randrange(1, len(body)), flaw)
        lines += [summary("Subtotal", section)] * above + body
        lines += [summary("Subtotal", section), summary("Average", section, len(section))][:below]
    lines += choose.choice(
        [
            [],
            [summary("Total", rows), summary("Average", rows, len(rows))],
            ["", summary("Grand total", rows)],
            [summary("Mean", rows, len(rows)), "SD,250,260"],
            ["", "item,x,height", "a,1,2", "a,3,5"],
            ["", ",slope,2.5", ",intercept,12"],
            ["", "slope,2.5,0.3", "intercept,12,4"],
            ["a;1;2", "a;3;5", "a;4;6"],
        ][: 1 if above else None]
    )
    return "\n".join(lines) + choose.choice(["\n", "\n", "\na,7"]), *zip(*rows, strict=True)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_the_outcome_never_depends_on_where_a_block_ends(slr, small_blocks, seed):
    choose = random.Random(seed)
    path, flags = slr.write(untidy_table(choose)[0]), choose.choice([[], ["--skip-invalid"], ["--exclude", 8]])
    whole = slr("fit", path, *XY, *flags, "--get", "n,n_dropped,n_excluded,x_min,x_max,warnings")
    small_blocks(choose.randrange(8, 60))
    assert slr("fit", path, *XY, *flags, "--get", "n,n_dropped,n_excluded,x_min,x_max,warnings") == whole


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_following_the_first_advice_gives_the_clean_line(slr, seed):
    text, xs, ys = untidy_table(random.Random(seed))
    flags = [*XY]
    for _ in range(12):
        [record] = slr.fits(text, *flags)
        if record["status"] == "ok":
            break
        advice = re.search(
            r"--exclude [\d,-]*[\d-]|--na (?:'[^']*'|\S+)|--skip-invalid|--keep-total", record["message"]
        )
        if advice is None:
            assert record["message"].endswith("mend them")
            return
        flags += shlex.split(advice[0])
    assert_fields(record, exact_line(xs, ys) | {"n": len(xs)})


@pytest.mark.parametrize("format", WRITERS)
def test_damage_gives_a_result_or_a_clear_error(slr, format):
    choose = random.Random(format)
    whole = WRITERS[format]([["g", "x", "y"], *(["ab"[x % 2], x / 4, x * x % 11] for x in range(20))])
    for _ in range(ROUNDS // 4):
        content = bytearray(whole)
        for _ in range(choose.randrange(1, 4)):
            at = choose.randrange(len(content))
            junk = choose.choice([choose.randbytes(1), bytes([choose.choice(b'",;\n\r\0 #-.e%')]), b""])
            content[at : at + choose.choice([0, 1, 1, 1, 9])] = junk
        command = choose.choice([["fit", *XY], ["fit", "--by", "g"], ["fit", "--residuals", "-"], ["describe"]])
        ran = slr(*command, slr.write(bytes(content)))
        assert (ran.code == 0 and ran.out) or (ran.code == 1 and "error: " in ran.err)
