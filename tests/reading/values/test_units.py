import pytest

from tests.helpers import XY


def table(cells):
    return {"x": range(len(cells)), "y": cells}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["512MiB", "1GiB", "1.5 GiB"], [512, 1024, 1536]),
        (["0.5MB", "1000kB", "1500000B"], [0.5, 1, 1.5]),
        (["0", "512M", "1.0G"], [0, 512, 1024]),
        (["500ms", "1s", "1500000µs"], [500, 1000, 1500]),
        (["30min", "1h", "5400s"], [30, 60, 90]),
        (["$500K", "$1M", "$0.0015B"], [500, 1000, 1500]),
        (["$500", "$1K", "$1.5k"], [500, 1000, 1500]),
        (["1.0D+02", "0.2d+03", "3.0D+02"], [100, 200, 300]),
        (['"=""12"""', '"=""14"""', '="16"'], [12, 14, 16]),
    ],
)
@pytest.mark.parametrize("size", [16, 1 << 20])
def test_units_of_one_family_are_converted_to_the_first(slr, small_blocks, cells, values, size):
    small_blocks(size)
    record = slr.fit(table(cells), *XY)
    assert (record["intercept"], record["slope"]) == pytest.approx((values[0], values[1] - values[0]), abs=1e-9)
    assert record["r_squared"] == pytest.approx(1)


def test_k_with_m_reads_two_ways(slr):
    assert "1,000 or by 1,024" in slr.refusal(table(["700K", "900K", "1.1M"]), *XY, "--skip-invalid")


@pytest.mark.parametrize(
    ("cells", "good", "bad"),
    [
        (["10%", "20%", "30%"], ["40%", "0.4"], ["40", "40kg"]),
        (["512MiB", "1GiB", "1.5GiB"], ["2GiB", "2048 MiB"], ["2048", "2s"]),
        (["$1", "$2", "$3"], ["$4", "4"], ["€4", "4%"]),
        (["10", "20", "30"], ["40", "$40"], ["40%", "40kg"]),
        (["0.1", "0.2", "0.3"], ["40%"], ["0.4kg"]),
    ],
)
def test_a_typed_value_is_read_as_a_cell_of_its_column(slr, cells, good, bad):
    """Each good value is y at x = 3."""
    slr.fit(table(cells), *XY, "--save", "model.json")
    for value in good:
        assert slr.fit(table(cells), *XY, "--solve", value)["solutions"][0]["solved"] == pytest.approx(3)
        [asked] = slr("predict", "model.json", "--solve", value, "--format", "json").records
        assert asked["solutions"][0]["solved"] == pytest.approx(3)
        gates = [slr("fit", "data.csv", *XY, "--at", at, "--require", f"predicted<{value}").code for at in (2.9, 3.1)]
        assert gates == [0, 3]
    for value in bad:
        assert f"--solve '{value}'" in slr.refusal(table(cells), *XY, "--solve", value)
        assert slr("fit", "data.csv", *XY, "--at", 1, "--require", f"predicted<{value}").code == 2


def test_new_rows_are_converted_to_the_unit_of_the_model(slr):
    slr.fit(table(["512MiB", "1GiB", "1.5GiB"]), *XY, "--save", "model.json")
    [row] = slr("predict", "model.json", slr.write("y\n2GiB\n"), "--inverse").rows
    assert float(row["solved"]) == pytest.approx(3)
    assert "has no units" in slr("predict", "model.json", slr.write("y\n2\n"), "--inverse").err


def test_pooled_files_share_a_unit(slr):
    first, second = slr.write("x,y\n1,250ms\n2,500ms\n", "a.csv"), slr.write("x,y\n4,1s\n8,2s\n", "b.csv")
    assert slr.fit(first, second, "--pool")["slope"] == pytest.approx(250)
    assert "mixed units" in slr.refusal(first, second, "--pool", "--solve", 3)


@pytest.mark.parametrize("delimiter", "\t;")
def test_pooled_files_share_a_decimal_mark(slr, delimiter):
    texts = {"open": "x|y\n1|1.000\n2|2.000\n", "comma": "x|y\n3|3.000,0\n", "point": "x|y\n4|4000.0\n"}
    open_, comma, point = (slr.write(text.replace("|", delimiter), name) for name, text in texts.items())
    assert slr.fit(open_, comma, "--pool")["slope"] == pytest.approx(1000)
    assert "--decimal" in slr.fits(open_, comma, point, "--pool")[0]["message"]
