"""Writes the sample files. All of them are synthetic: seeded noise around a known line."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent


def house_prices(random):
    square_feet = np.clip(random.normal(1850, 520, 60), 700, None).round(-1).astype(int)
    price = (52_000 + 168 * square_feet + random.normal(0, 31_000, 60)) // 500 * 500
    district = random.choice(["north", "south", "centre"], 60)
    return pd.DataFrame({"district": district, "square_feet": square_feet, "price": price.astype(int)})


def savings(random):
    months = random.randint(3, 181, 120)
    share = (6 + 0.11 * months + random.normal(0, 2.4, 120)).clip(0.5).round(1)
    share[[17, 83]] = np.nan
    return pd.DataFrame({"Experience(in months)": months, "% of savings from income": share})


def calibration(random):
    concentration = np.repeat([1, 2, 5, 10, 20, 50, 100], 3)
    absorbance = 0.004 + 0.0121 * concentration * (1 + random.normal(0, 0.025, 21))
    return pd.DataFrame({"concentration": concentration, "absorbance": absorbance.round(4)})


def disk_usage(random):
    used = 312 + 1.15 * np.arange(90) + random.normal(0, 2.5, 90)
    return pd.DataFrame({"date": pd.date_range("2026-10-01", periods=90), "used_gb": used.round(1)})


if __name__ == "__main__":
    for seed, make in enumerate([house_prices, calibration, disk_usage], 1):
        make(np.random.RandomState(seed)).to_csv(FOLDER / f"{make.__name__}.csv", index=False)
    savings(np.random.RandomState(4)).to_excel(FOLDER / "savings.xlsx", index=False, sheet_name="Savings")
