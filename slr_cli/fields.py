"""The one flat vocabulary of JSON, CSV, --get and --require."""


def _coefficient(name: str) -> tuple[str, ...]:
    return tuple(name + suffix for suffix in ("", "_se", "_t", "_p", "_low", "_high"))


def _answer(question: str, name: str) -> tuple[str, ...]:
    return question, *(name + suffix for suffix in ("", "_low", "_high", "_mean_low", "_mean_high", "_extrapolated"))


OUTCOME = ("source", "status", "message")
SETTINGS = ("x", "y", "method", "se_type", "log", "weights", "has_intercept", "level")
ESTIMATES = (
    *("n", "n_dropped", "df", *_coefficient("slope"), *_coefficient("intercept")),
    *("r", "r_squared", "adj_r_squared", "mse", "rmse", "mae", "residual_se", "loo_rmse"),
    *("x_mean", "y_mean", "x_variance", "y_variance", "covariance", "x_min", "x_max"),
)
DATES = ("x_unit", "x_origin")
PREDICTION = _answer("at", "predicted")
SOLUTION = _answer("target", "solved")
BY_FLAG = {
    "--train-size": ("test_n", "test_mse", "test_rmse", "test_mae", "test_r_squared"),
    "--cv": ("cv_folds", "cv_mse", "cv_rmse", "cv_mae", "cv_r_squared"),
    "--scale": ("scaled_slope", "scaled_intercept"),
    "--diagnose": (
        *("f", "ss_model", "ss_residual", "aic", "bic", "durbin_watson"),
        *("breusch_pagan_p", "jarque_bera_p", "curvature_p", "lack_of_fit_p"),
    ),
    "--at": PREDICTION,
    "--solve": SOLUTION,
}
ALWAYS = (*OUTCOME, *SETTINGS, *ESTIMATES, *DATES, "warnings")

COUNTS = {"n", "n_dropped", "df", "test_n", "cv_folds"}
BOOLEANS = {"has_intercept", "predicted_extrapolated", "solved_extrapolated"}
TEXTS = {*OUTCOME, *SETTINGS, "x_unit", "warnings"} - BOOLEANS - {"level"}
# These hold an instant, in microseconds since 1970, for a fit whose x is dates.
INSTANTS = {"x_origin", "at", *SOLUTION[1:-1]}


def group_field(column: str) -> str:
    return f"group_{column}"
