"""The same work in other tools. Each is a shell command in which {} stands for the input."""

import shlex
import sys


def python(code):
    return f"{shlex.quote(sys.executable)} -c {shlex.quote(code)} {{}}"


def rscript(read):
    return f"Rscript -e {shlex.quote(f'print(summary(lm(y ~ x, {read}(commandArgs(TRUE)[1]))))')} {{}}"


def duckdb(table, key=None):
    columns = f"{key + ', ' if key else ''}regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)"
    grouping = f" + ' group by {key}'" if key else ""
    return python(f"import sys, duckdb; print(duckdb.sql('select {columns} from ' + {table}{grouping}).fetchall())")


def statsmodels(read):
    return python(
        f"import sys, pandas as pd, statsmodels.api as sm; d = pd.{read}(sys.argv[1]);"
        "f = sm.OLS(d.y, sm.add_constant(d.x)).fit(); print(f.params, f.bse, f.rsquared, f.resid.abs().mean())"
    )


R = rscript("read.csv")
READXL = rscript("readxl::read_excel")
STATSMODELS = statsmodels("read_csv")
OPENPYXL = statsmodels("read_excel")
MILLER = "mlr --icsv --ojson stats2 -a linreg-ols,r2 -f x,y {}"
MILLER_GROUPS = "mlr --csv stats2 -a linreg-ols,r2 -f x,y -g g {}"
GRETL = "printf 'open %s --quiet\\nols y const x\\n' {} | gretlcli -b -"
PANDAS_WORKBOOK = python(
    "import sys, numpy as np, pandas as pd; d = pd.read_csv(sys.argv[1]); b, a = np.polyfit(d.x, d.y, 1);"
    "f = a + b * d.x; e = d.y - f; h = 1 / len(d) + (d.x - d.x.mean()) ** 2 / d.x.var() / (len(d) - 1);"
    "t = e / e.std() / (1 - h) ** 0.5;"
    "d.assign(fitted=f, residual=e, leverage=h, studentized=t, cooks_distance=t * t * h / (1 - h) / 2)"
    ".to_excel('peer.xlsx', index=False, engine='xlsxwriter')"
)
DUCKDB = duckdb("repr(sys.argv[1])")
DUCKDB_GROUPS = duckdb("repr(sys.argv[1])", key="g")
DUCKDB_FILES = duckdb("f'read_csv({sys.argv[1:]}, filename=true)'", key="filename")
POLARS = python(
    "import sys, polars as pl; d = pl.read_csv(sys.argv[1]); x, y = d['x'], d['y'];"
    "b = d.select(pl.cov('x', 'y')).item() / x.var(); e = y - (y.mean() - b * x.mean()) - b * x;"
    "print(b, e.abs().mean(), (e * e).mean())"
)
PANDAS_PREDICT = python(
    "import sys, pandas as pd; d = pd.read_csv(sys.argv[1]); p = 500.01 + 2.9999 * d.x;"
    "m = 1.96 * (2500 + (d.x - 500) ** 2 * 1.5e-8) ** 0.5;"
    "d.assign(predicted=p, predicted_low=p - m, predicted_high=p + m,"
    "predicted_extrapolated=~d.x.between(1, 1000)).to_csv(sys.stdout, index=False)"
)
PANDAS_GROUPS = python(
    "import sys, pandas as pd; from scipy.stats import linregress; d = pd.read_csv(sys.argv[1]);"
    "pd.DataFrame([(g, *linregress(t.x, t.y)) for g, t in d.groupby('g')]).to_csv(sys.stdout)"
)
PANDAS_FILES = python(
    "import sys, pandas as pd; from scipy.stats import linregress;"
    "pd.DataFrame([linregress(d.x, d.y) for d in map(pd.read_csv, sys.argv[1:])]).to_csv(sys.stdout)"
)
SCIPY_THEIL_SEN = python(
    "import sys, numpy as np; from scipy.stats import theilslopes;"
    "x, y = np.loadtxt(sys.argv[1], delimiter=',', skiprows=1).T; print(theilslopes(y, x, method='joint'))"
)
