import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from slr_cli.core.estimators import ESTIMATORS
from tests.helpers import FIVE, ROOT

PACKAGE = ROOT / "slr_cli"
MAY_IMPORT = {
    "cli": {"api", "analysis", "output", "options"},
    "api": {"analysis", "output", "options", "reading.formats.source"},
    "analysis": {"data", "reading", "core", "options"},
    "data": {"reading", "core", "options"},
    "reading": {"options.read_options"},
    "options": {"core"},
    "core": set(),
    "output": {"core.axes", "core.model"},
}
HEAVY = {"numpy", "pyarrow", "pyarrow.compute", "pandas", "rich", "matplotlib", "openpyxl", "python_calamine"}
HEAVY |= {"charset_normalizer"}


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


TREES = {name_of(path): ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            members = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (member if member in TREES else node.module for member in members)


def is_within(module, folders):
    return any(f"{module}.".startswith(f"slr_cli.{folder}.") for folder in folders)


def test_every_folder_has_a_place_among_the_layers():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_each_folder_imports_only_those_below_it(folder):
    found = {name for module in TREES if is_within(module, [folder]) for name in imports_of(module)}
    layered = {name for name in found if is_within(name, MAY_IMPORT)}
    assert {name for name in layered if not is_within(name, [folder, *MAY_IMPORT[folder]])} == set()
    libraries = {name.partition(".")[0] for name in found} - set(sys.stdlib_module_names) - {"slr_cli"}
    assert libraries == {"numpy"} if folder == "core" else not libraries & {"scipy", "statsmodels", "sklearn"}


def test_there_is_no_import_cycle():
    graph = {module: {name for name in imports_of(module) if name in TREES} - {"slr_cli"} for module in TREES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_no_code_asks_which_estimator_it_has():
    comparisons = [(module, node) for module in TREES for node in ast.walk(TREES[module]) if type(node) is ast.Compare]
    asking = {module for module, node in comparisons if any(repr(name) in ast.unparse(node) for name in ESTIMATORS)}
    assert asking == set()


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["fit", "--help"], {"numpy"}),  # the choices of --method come from the estimators
        (["fit", "data.csv"], {"numpy", "pyarrow", "rich"}),
        (["fit", "data.csv", "--diagnose", "--format", "json"], {"numpy", "pyarrow"}),
        (["fit", "money.csv", "--by", "g", "--format", "csv"], {"numpy", "pyarrow"}),
    ],
)
def test_a_run_loads_no_library_that_it_does_not_need(slr, arguments, needed):
    slr.write(FIVE)
    slr.write("g,x,y\na,2024-01-01,$5\na,2024-01-02,NA\na,NA,$1\na,2024-01-03,$7\n", "money.csv")
    script = "import sys; from slr_cli.cli.main import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert set(ran.stdout.splitlines()[-1].split()) & HEAVY == needed
