"""Counts slr's right digits on NIST's certified regressions: python accuracy.py FOLDER.

FOLDER holds Norris.dat, NoInt1.dat and NoInt2.dat from the NIST Statistical Reference Datasets.
"""

import json
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

CERTIFIED = {
    "intercept": r"B0 +(\S+)",
    "intercept_se": r"B0 +\S+ +(\S+)",
    "slope": r"B1 +(\S+)",
    "slope_se": r"B1 +\S+ +(\S+)",
    "residual_se": r"Standard Deviation +(\d\S+)",
    "r_squared": r"R-Squared +(\S+)",
}
CERTIFIED_DIGITS = 15


def right_digits(found, certified):
    error = abs(Decimal(found) / Decimal(certified) - 1)
    return f"{min(-error.log10(), CERTIFIED_DIGITS):.1f}"


def main(folder):
    print("| Data set |", " | ".join(f"`{field}`" for field in CERTIFIED), "|")
    print("|---" * (len(CERTIFIED) + 1) + "|")
    for name in "Norris", "NoInt1", "NoInt2":
        path = Path(folder, f"{name}.dat")
        flags = ["--exclude", "1-60", "--x", "2", "--y", "1", *["--no-intercept"] * (name != "Norris")]
        fit = json.loads(
            subprocess.check_output(["slr", "fit", path, *flags, "--format", "json"], stderr=subprocess.DEVNULL)
        )
        text = path.read_text().partition("Certified Regression Statistics")[2]
        matches = {field: re.search(pattern, text) for field, pattern in CERTIFIED.items()}
        print(
            f"| {name} |",
            " | ".join(right_digits(fit[field], found[1]) if found else "" for field, found in matches.items()),
            "|",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
