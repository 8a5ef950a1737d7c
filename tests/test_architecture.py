import re
import subprocess
import sys

import pytest

from tests.helpers import FIVE, ROOT

MAY_IMPORT = {
    "cli": {"analysis", "output"},
    "analysis": {"data", "reading", "core"},
    "data": {"reading", "core"},
    "reading": set(),
    "core": set(),
    "output": set(),
}
HEAVY = {
    "numpy",
    "pyarrow",
    "pandas",
    "rich",
    "matplotlib",
    "openpyxl",
    "python_calamine",
    "charset_normalizer",
    "pyarrow.compute",
}


def imports_of(path):
    return [
        name.split(".")
        for name in re.findall(r"(?m)^ *(?:from|import) ([\w.]+)(?: |$)", path.read_text(encoding="utf-8"))
    ]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_each_folder_imports_only_those_below_it(folder):
    found = [parts for path in (ROOT / "slr_cli" / folder).rglob("*.py") for parts in imports_of(path)]
    folders = {name for parts in found if parts[0] == "slr_cli" for name in parts[1:2]} & set(MAY_IMPORT)
    assert folders <= MAY_IMPORT[folder] | {folder}
    libraries = {parts[0] for parts in found} - set(sys.stdlib_module_names) - {"slr_cli"}
    assert libraries == {"numpy"} if folder == "core" else not libraries & {"scipy", "statsmodels", "sklearn"}


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["fit", "--help"], set()),
        (["fit", "data.csv"], {"numpy", "pyarrow"}),
        (["fit", "money.csv", "--by", "g", "--format", "csv"], {"numpy", "pyarrow"}),
    ],
)
def test_a_run_loads_no_library_that_it_does_not_need(slr, arguments, needed):
    slr.write(FIVE)
    slr.write("g,x,y\na,2024-01-01,$5\na,2024-01-02,NA\na,NA,$1\na,2024-01-03,$7\n", "money.csv")
    script = "import sys; from slr_cli.cli.main import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert set(ran.stdout.splitlines()[-1].split()) & HEAVY == needed
