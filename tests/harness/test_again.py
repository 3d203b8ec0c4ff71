"""perfstream-run --again."""

from pathlib import Path

import pytest

from harness_support import measured, private_directories, run
from support import rows, sh

__all__ = ["private_directories"]

# Each run of a test reports the next line of the file that has the test's name.
SUITE = """warmups = 0
parameters = { name = ["same", "spike", "slow"] }
[[test]]
name = "t"
adapter = "csv-to-subunit"
command = '''cd "$SUITE_DIR"; echo test,value; echo "v,$(head -n 1 $name)"; sed -i 1d $name'''
"""


def measure(options, **values):
    for name, numbers in values.items():
        Path(name).write_text("".join(f"{number}\n" for number in numbers))
    return run(SUITE, options).stream


def verdicts(stream):
    return {row["test"]: (row["runs"], row["verdict"]) for row in rows(stream)
            if row["test"].startswith("t.v")}


def test_the_unsure_and_failed_run_again_and_are_judged_with_their_earlier_runs():
    usual = [100, 101, 99, 100, 102]
    Path("main").write_bytes(measure("--runs 5", same=usual, spike=usual, slow=usual))
    first = measure("--runs 2", same=[100, 100], spike=[106, 112], slow=[200, 201])
    Path("checked").write_bytes(sh("perfstream-check --exit-zero --baseline main", first).stream)

    again = measure("--runs 4 --again checked", spike=[99, 100, 101, 100], slow=[200] * 4)
    Path("again").write_bytes(again)
    assert {r["test"] for r in measured(again) if "." not in r["test"]} == {
        "t(name=spike)", "t(name=slow)"}
    assert "t.v(name=same)" not in verdicts(
        sh("perfstream-check --baseline main again", status=1).stream)
    assert verdicts(sh("perfstream-check --baseline main checked again", status=1).stream) == {
        "t.v(name=same)": ("2", "pass"), "t.v(name=spike)": ("6", "pass"),
        "t.v(name=slow)": ("6", "fail")}


@pytest.mark.parametrize("make, message", [
    ("cp main file", "holds no verdicts"),
    ("perfstream-check --baseline main same > file", "nothing to run"),
    ("perfstream-check --exit-zero --baseline main slow > file", "such as 'other'"),
    ("head -c 100 main > file", "is a broken run"),
    ("true", "No such file")])
def test_having_nothing_to_repeat_is_explained_and_never_passes(make, message):
    for name, value in ("main", 100), ("same", 100), ("slow", 200):
        sh(f"csv-to-subunit > {name}", "test,value\n" + f"other,{value}\n" * 5)
    sh(make)
    done = run(SUITE, "--again file", status=2)
    assert message in done.err
    sh("perfstream-table", done.stream, status=2)
