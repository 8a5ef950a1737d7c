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


def sales(random):
    months = pd.date_range("2022-01-01", periods=60, freq="MS")
    units = 400 + 3 * np.arange(60) + 60 * np.cos(months.month * np.pi / 6) + random.normal(0, 15, 60)
    return pd.DataFrame({"month": months, "units": np.round(units).astype(int)})


def standards(random):
    concentration = np.repeat([0, 0.5, 2, 10, 50], 3)
    area = 12 + 840 * concentration * random.normal(1, 0.03, 15) + random.normal(0, 4, 15)
    return pd.DataFrame({"concentration": concentration, "area": area.round().astype(int)})


def standard_addition(random):
    added = np.arange(0, 30, 5)
    return pd.DataFrame({"added": added, "signal": (0.02 * (added + 12) + random.normal(0, 0.004, 6)).round(3)})


def glucose(random):
    truth = random.uniform(3, 15, 40)
    old, new = truth + random.normal(0, 0.25, 40), 1.06 * truth + random.normal(0, 0.25, 40)
    return pd.DataFrame({"old": old.round(1), "new": new.round(1)})


def stability(random):
    months = np.array([0, 3, 6, 9, 12, 18, 24])
    return pd.DataFrame({"months": months, "assay": (100 - 0.005 * months + random.normal(0, 0.4, 7)).round(1)})


def spring(random):
    load, error = np.arange(1, 9), np.linspace(0.1, 0.4, 8).round(2)
    return pd.DataFrame({"load": load, "stretch": (2.5 * load + random.normal(0, error)).round(2), "error": error})


if __name__ == "__main__":
    for seed, make in enumerate([house_prices, calibration, disk_usage], 1):
        make(np.random.RandomState(seed)).to_csv(FOLDER / f"{make.__name__}.csv", index=False)
    for seed, make in {5: sales, 6: standards, 7: standard_addition, 8: glucose, 10: spring, 12: stability}.items():
        make(np.random.RandomState(seed)).to_csv(FOLDER / f"{make.__name__}.csv", index=False)
    savings(np.random.RandomState(4)).to_excel(FOLDER / "savings.xlsx", index=False, sheet_name="Savings")
