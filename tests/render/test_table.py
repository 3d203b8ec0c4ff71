"""perfstream-table."""

import xml.etree.ElementTree as ElementTree

import pytest

from gating import check, runs, stream
from support import on_terminal, rows, sh

HOSTILE = "=a|b <i>*x* @someone #1 \x1b[31m\n/merge"


def table(data, options="", **env):
    return sh(f"perfstream-table {options}", data, status=None, env=env).out


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def checked(tmp_path):
    def side(*levels):
        return [
            run
            for name, level in zip(["same", "better", "worse", "worst.of(x=0.5)"], levels)
            for run in runs(name, level * 0.999, level, level * 1.001, unit="s")
        ]

    data = check(side(0.001, 0.002, 0.003, 0.004), side(0.001, 0.001, 0.00309, 0.008)).stream
    (tmp_path / "checked").write_bytes(data)
    return data


def test_worst_first_in_readable_units_with_a_summary(checked):
    lines = squeezed(table(checked))
    assert [line.split()[0] for line in lines[:5]] == [
        "verdict",
        "fail",
        "warn",
        "improved",
        "pass",
    ]
    assert lines[1].startswith("fail worst.of(x=0.5) time 4 ms 8 ms +100% +")
    assert "[[accept]]" in lines
    assert lines[-1] == "FAIL: 1 regressed, 1 warning, 1 improved, 1 unchanged"


def test_colour_and_sparklines_only_on_a_terminal(checked):
    assert "\x1b[1;31mfail" in on_terminal("TERM=xterm perfstream-table checked")
    plain = on_terminal("NO_COLOR=1 perfstream-table checked")
    assert "\x1b" not in plain and "▁" in plain
    assert table(checked).isascii()


@pytest.mark.parametrize("width", [50, 80, 120])
def test_it_fits_the_width(width):
    long = "glmark2.desktop(blur-radius=5,effect=blur,passes=1,separable=true,windows=4)"
    text = table(check(runs(long, 1, 1.01), runs(long, 1.03, 1.04)).stream, COLUMNS=str(width))
    assert max(map(len, text.splitlines()[:2])) <= width and "+3.0%" in text


def test_columns_side_by_side():
    data = stream(
        runs("a", 10, device="pc", cpu="x")
        + runs("a", 0.025, unit="s", device="n4", cpu="y")
        + runs("b", 1, device="pc", cpu="x")
        + runs("c", status="skip", device="n4")
    )
    assert squeezed(table(data, "--columns device"))[:4] == [
        "test metric pc n4 ratio",
        "a time 10 ms 25 ms 2.50×",
        "b time 1 ms -",
        "c - skip",
    ]
    assert table(data, "--columns device --format csv").splitlines()[:2] == [
        "test,metric,unit,pc,n4,n4 ratio",
        "a,time,ms,10,25,2.5",
    ]
    assert "did you mean 'device'?" in sh("perfstream-table --columns devise", data, status=2).err


def test_a_broken_side_stands_beside_the_sound_one():
    data = stream(runs("a", 10, version="1") + runs("a", status="fail", version="2"))
    assert squeezed(table(data, "--columns version"))[:3] == [
        "test metric 1 2",
        "a time 10 ms broken",
        "",
    ]


def test_versions_of_one_stream_are_compared_and_their_growth_fitted():
    def version(name, power, role):
        return [
            {**run, "role": role}
            for n in (1, 10, 100)
            for run in runs(f"build(files={n})", n**power, version=name)
        ]

    data = stream(version("new", 2, "candidate") + version("old", 1, "baseline"))
    lines = squeezed(sh("perfstream-table", data).out)
    assert "build(files=10) time 10 ms 100 ms 10.00× worse" in lines
    assert "build time files n^1.00 n^2.00" in lines
    assert [(row["change"], row["verdict"]) for row in rows(data)][1] == ("900", "")


def test_csv_has_the_fixed_columns_full_precision_and_then_the_labels():
    data = stream(runs("a", 0.1 + 0.2, host="h", median="x") + runs("b", status="skip"))
    assert table(data, "--format csv").startswith(
        "test,metric,unit,better,status,runs,n,median,baseline,change,verdict,"
    )
    first, second = rows(data)
    assert (first["median"], first["label_median"], second["status"]) == (
        "0.30000000000000004",
        "x",
        "skip",
    )


def test_junit(checked):
    suite = ElementTree.fromstring(
        table(checked + stream(runs("off", status="skip")), "--format junit")
    )
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("5", "1", "1")
    [case] = suite.findall("testcase[failure]")
    assert (case.get("classname"), case.get("name")) == ("worst", "of(x=0.5)")


def test_names_stay_text():
    data = check(runs(HOSTILE, 1, host=HOSTILE), runs(HOSTILE, 2, host=HOSTILE)).stream
    for name in ("text", "markdown", "csv", "json", "junit"):
        assert "\x1b" not in table(data, f"--format {name}")
    assert rows(data)[0]["test"].startswith("'=a|b")
    assert "<i>" in ElementTree.fromstring(table(data, "--format junit"))[0].get("name")
    html = sh(
        "lowdown --html-no-skiphtml --html-no-escapehtml",
        table(data, "--format markdown").split("```")[0],
    ).out
    assert html.count("<td") == html.count("<th ") and not any(
        word in html for word in ("<i>", "<em>", "@someone", "#1 ")
    )
