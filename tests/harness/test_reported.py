"""What perfstream-run makes of the results, doubts and scopes of a test's adapter."""

from pathlib import Path

import pytest

from harness_support import gated, measured, private_directories, run
from support import rows, sh

__all__ = ["private_directories"]

TWO = 'runs = 3\nwarmups = 0\n[[version]]\nname = "old"\n[[version]]\nname = "new"\n'
ADAPTED = '[[test]]\nname = "it"\nadapter = "csv-to-subunit"\n'
FRAMES = ADAPTED + """command = '''echo test,metric,value,better
    echo x,fps,60,higher; echo x,stalls,2,lower'''
    """


def test_the_runs_of_a_round_share_an_id_that_no_other_invocation_has():
    first, second = (measured(run(TWO + FRAMES).stream) for _ in range(2))
    rounds = {result["round"] for result in first}
    assert len(rounds) == 3 and not rounds & {result["round"] for result in second}
    for one in rounds:
        assert {(r["test"], r["labels"]["version"]) for r in first if r["round"] == one} == {
            (test, version) for test in ("it", "it.x") for version in ("old", "new")}


@pytest.mark.parametrize("line, later, subject", [
    ("y,time,10,", "", "it.y"), ("y,time,10,", "y,time,,skip", "it.y"),
    ("x,memory,10,", "", "memory of it.x")])
def test_what_only_some_runs_measure_is_no_clean_pass(line, later, subject):
    done = run(TWO + ADAPTED + f"""command = '''echo test,metric,value,status; echo x,time,10,
        if [ $VERSION_NAME = old ] || [ ! -e $KEPT_DIR/ran ]
        then echo {line}; else echo {later}; fi; touch $KEPT_DIR/ran'''""")
    assert done.err.count("measured in only") == 1
    assert f"{subject} was measured in only 1 of 3 runs on new" in done.err
    sh("perfstream-check | perfstream-table --warn-status 3", done.stream, status=3)


def test_an_adapters_doubts_are_passed_on_once():
    done = run(TWO + """[[test]]
        name = "it"
        adapter = "perfstream-run --runs 1 --steady --command true"
        command = "true"
        """)
    assert done.err.count("it: 'steady' has no effect on one version") == 1
    assert b"it: 'steady' has no effect" in done.stream


def test_what_an_adapter_puts_out_of_scope_is_not_missing():
    Path("inner.toml").write_text("runs = 1\n" + "".join(
        f"[[test]]\nname = '{name}'\ncommand = 'true'\n" for name in ("a", "b")))
    suite = """runs = 1
        warmups = 0
        parameters = { n = [1] }
        [[test]]
        name = "it"
        adapter = "subunit"
        command = 'perfstream-run "$SUITE_DIR/inner.toml" %s'
        """
    Path("baseline").write_bytes(run(suite % "").stream)
    checked = sh("perfstream-check --baseline baseline --fail 1e9",
                 run(suite % "--shard 1/2").stream)
    assert {row["test"] for row in rows(checked.stream)} == {"it(n=1)", "it.a(n=1)"}


@pytest.mark.parametrize("top, own, metrics, message, status", [
    ("gate = ['time']", "", ["fps", "stalls"], "names none of the adapter's metrics", 0),
    ("gate = ['fps']", "", ["fps"], "leaves out the adapter's stalls", 0),
    ("gate = ['time']", "gate = ['fps']", ["fps"], None, 0),
    ("", "gate = ['fsp']", [], "names 'fsp', which the adapter does not report", 3)])
def test_a_gate_list_ungates_no_reported_metric_in_silence(top, own, metrics, message, status):
    done = run(f"{top}\n{FRAMES}{own}", "--runs 1 --warn-status 3", status=status)
    assert [name for result in measured(done.stream)[1:] for name in gated(result)] == metrics
    assert message in done.err if message else "gate" not in done.err
