import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import brentq

from tests.helpers import XY, assert_fields, codes, noisy

POWERS = {None: 0, "1/x": 1, "1/x2": 2}


def bands(data, weights, log):
    """A function of x that gives statsmodels' prediction and limits, in the data's units."""
    to_x, to_y = (np.log if name in (log or "") else np.asarray for name in "xy")
    fit = sm.WLS(to_y(data["y"]), sm.add_constant(to_x(data["x"])), data["x"] ** -POWERS[weights]).fit()

    def at(x):
        found = fit.get_prediction([1, to_x(x)], weights=np.array([x ** -POWERS[weights]]))
        values = np.concatenate([found.predicted_mean, found.conf_int(obs=True)[0], found.conf_int()[0]])
        return dict(
            zip(
                ["", "_low", "_high", "_mean_low", "_mean_high"],
                np.exp(values) if to_y is np.log else values,
                strict=True,
            )
        )

    return at


@pytest.mark.parametrize("log", [None, "x", "y", "xy"])
@pytest.mark.parametrize("weights", POWERS)
@pytest.mark.parametrize("is_falling", [False, True])
def test_answers_equal_statsmodels_and_its_inverse(slr, log, weights, is_falling):
    random = np.random.default_rng(1)
    x = random.uniform(10, 30, 30).round(2)
    data = {"x": x, "y": (100 + (-2 if is_falling else 2) * x + random.normal(0, 1, 30)).round(2)}
    at = bands(data, weights, log)
    target = at(17.0)[""]
    flags = ["--weights", weights] * bool(weights) + ["--log", log] * bool(log)
    record = slr.fit(data, "--at", 21, "--solve", target, *flags)
    assert_fields(record["predictions"][0], {f"predicted{end}": value for end, value in at(21.0).items()})
    for kind in "", "_mean":
        crossings = sorted(
            brentq(lambda x, end=kind + end: at(x)[end] - target, 8, 35, xtol=1e-13) for end in ("_low", "_high")
        )
        assert_fields(
            record["solutions"][0],
            {"solved": 17, f"solved{kind}_low": crossings[0], f"solved{kind}_high": crossings[1]},
        )


@pytest.mark.parametrize("weights", POWERS)
def test_95_percent_intervals_cover_95_percent(slr, weights):
    groups, true_x, random = 3000, 30.0, np.random.default_rng(2)
    x = np.tile([2.0, 5, 10, 20, 35, 50], groups)

    def observe(x):
        return 1 + 2 * x + random.normal(0, 0.05, len(x)) * x ** (POWERS[weights] / 2)

    flags = ["--weights", weights] * bool(weights)
    fits = slr.fits(
        {"g": np.repeat(range(groups), 6), "x": x, "y": observe(x)},
        "--by",
        "g",
        "--at",
        true_x,
        "--solve",
        61,
        "--save",
        "m.json",
        *flags,
    )
    new_y = observe(np.full(groups, true_x))
    inverse = slr("predict", "m.json", slr.write({"g": range(groups), "y": new_y}), "--inverse").rows
    covered = [
        [
            fit["slope_low"] < 2 < fit["slope_high"],
            fit["predictions"][0]["predicted_low"] < y < fit["predictions"][0]["predicted_high"],
            fit["predictions"][0]["predicted_mean_low"] < 61 < fit["predictions"][0]["predicted_mean_high"],
            fit["solutions"][0]["solved_mean_low"] < true_x < fit["solutions"][0]["solved_mean_high"],
            float(row["solved_low"]) < true_x < float(row["solved_high"]),
        ]
        for fit, y, row in zip(fits, new_y, inverse, strict=True)
    ]
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 5, abs=0.013)


def test_extrapolation_is_flagged_only_outside_the_data(slr):
    record = slr.fit("x,y\n0.1,3\n0.2,5\n0.3,4\n0.4,8\n0.7,10\n", "--at", 0.1, "--at", 0.7, "--at", 0.71)
    assert [each["predicted_extrapolated"] for each in record["predictions"]] == [False, False, True]
    assert codes(record) == ["extrapolation"]


def test_an_unclear_slope_gives_no_limits_and_says_why(slr):
    data = "x,y\n1,5\n2,3\n3,6\n4,4\n5,5\n"
    [solution] = slr.fit(data, "--solve", 9)["solutions"]
    assert (solution["solved"], solution["solved_low"], solution["solved_mean_high"]) == (pytest.approx(47), None, None)
    assert "not clearly different from zero" in slr.screen(data, "--solve", 9).prose


def test_a_flat_line_never_gets_there(slr):
    assert "never reaches 9" in slr.screen("x,y\n1,5\n2,5\n3,5\n4,5\n", "--solve", 9).out


@pytest.mark.parametrize("flags", [["--weights", "w"], ["--se", "hc3"]])
def test_one_observation_has_no_interval_when_its_spread_is_unknown(slr, flags):
    [prediction] = slr.fit(noisy(), *XY, "--at", 5, *flags)["predictions"]
    assert prediction["predicted_low"] is None and prediction["predicted_mean_low"] < prediction["predicted"]
    assert "no interval" in slr.screen(noisy(), *XY, "--at", 5, *flags).prose


def test_questions_keep_the_digits_of_a_large_offset(slr):
    start = 17 * 10**17
    record = slr.fit({"x": [start + x for x in range(1, 6)], "y": [3, 5, 4, 8, 10]}, "--at", start + 4)
    assert record["predictions"][0]["predicted"] == pytest.approx(7.7)


def test_a_question_that_reads_two_ways_beside_decimal_commas(slr):
    data = "x;y\n1.000,5;1\n2.000;2\n3.000;4\n"
    assert "is unclear" in slr.refusal(data, "--at", "2.500")
    assert slr.fit(data, "--at", "2.500", "--decimal", ",")["predictions"][0]["at"] == 2500


def test_questions_in_dates(slr):
    data = "x,y\n01/03/2024,3\n08/03/2024,5\n15/03/2024,4\n22/03/2024,8\n29/03/2024,10\n"
    record = slr.fit(
        data, "--per", "week", "--at", "2024-03-15", "--at", "08/03/2024", "--solve", 11.95, "--solve", 0.9
    )
    assert [(each["at"], each["predicted"]) for each in record["predictions"]] == [
        ("2024-03-15T00:00:00", pytest.approx(6)),
        ("2024-03-08T00:00:00", pytest.approx(4.3)),
    ]
    assert [each["solved"] for each in record["solutions"]] == ["2024-04-08T12:00:00", "2024-02-23T00:00:00"]
    assert "before the data begin" in slr.screen(data, "--solve", 0.9).prose
    assert slr.fit(data, "--solve", 1e300)["solutions"][0]["solved"] is None
    assert "write it as a date" in slr.refusal(data, "--at", 5)
