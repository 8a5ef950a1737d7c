"""Seeded random tables: any mix of ordinary forms reads as the clean table, and damage never crashes."""

import gzip
import os
import random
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
    units = [["(s)", "(m)", "(text)"]] * choose.randrange(2)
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
    lines += choose.sample(["Source: made up", "", "# the end"], choose.randrange(3))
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
        small_blocks(choose.choice([700, 1 << 20]))
    assert_fields(slr.fit(content, *XY), exact_line(xs, ys) | {"n": n, "n_dropped": dropped})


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
