import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import minmax_scale

from tests.helpers import FIVE, XY, assert_fields, noisy


def errors(prefix, y, predicted, weights=None):
    return {
        f"{prefix}_mse": metrics.mean_squared_error(y, predicted),
        f"{prefix}_rmse": metrics.root_mean_squared_error(y, predicted),
        f"{prefix}_mae": metrics.mean_absolute_error(y, predicted),
        f"{prefix}_r_squared": metrics.r2_score(y, predicted, sample_weight=weights),
    }


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_scaled_split_equals_scikit_learn(slr, small_blocks, is_weighted):
    small_blocks()
    data = noisy(101)
    x, y, w = data["x"][:, None], data["y"], data["w"] if is_weighted else np.ones(101)
    train, test = np.split(np.random.RandomState(101).permutation(101), [int(101 * 0.85)])
    line = LinearRegression().fit(x[train], y[train], w[train])
    scaled = LinearRegression().fit(minmax_scale(x)[train], minmax_scale(y)[train], w[train])
    record = slr.fit(
        data, *XY, "--scale", "minmax", "--train-size", 0.85, "--seed", 101, *["--weights", "w"] * is_weighted
    )
    assert_fields(record, {"n": 85, "test_n": 16, "slope": line.coef_[0], "x_max": x[train].max()})
    assert_fields(record, {"scaled_slope": scaled.coef_[0], "scaled_intercept": scaled.intercept_})
    assert_fields(record, errors("test", y[test], line.predict(x[test]), w[test]))


@pytest.mark.parametrize("folds", [2, 7, 300])
@pytest.mark.parametrize("has_intercept", [True, False])
def test_cross_validation_equals_scikit_learn(slr, small_blocks, folds, has_intercept):
    small_blocks(1024)
    data = noisy(300)
    predicted = cross_val_predict(
        LinearRegression(fit_intercept=has_intercept),
        data["x"][:, None],
        data["y"],
        cv=KFold(folds, shuffle=True, random_state=5),
        params={"sample_weight": data["w"]},
    )
    record = slr.fit(data, *XY, "--weights", "w", "--cv", folds, "--seed", 5, *["--no-intercept"] * (not has_intercept))
    assert_fields(record, errors("cv", data["y"], predicted, data["w"]))


def test_a_fold_without_which_there_is_no_line_gives_null(slr):
    assert slr.fit("x,y\n0.1,1\n0.1,2\n0.1,4\n0.1,3\n7,5\n", "--cv", 5)["cv_rmse"] is None


def test_too_few_rows_for_the_split_or_the_folds(slr):
    assert "--train-size" in slr.refusal(FIVE, "--train-size", 0.3)
    assert "--cv 6" in slr.refusal(FIVE, "--cv", 6)
