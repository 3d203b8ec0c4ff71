"""The language of perfstream-rules(5), and log-to-subunit's options."""

import random
import select
import subprocess
from pathlib import Path

import pytest

from support import SAMPLES, results, rows, sh

FIGURE = "[[rule]]\nmatch = '^(?P<test>\\w+): (?P<value>{number}) ?(?P<unit>\\S*)$'\n"


def run(rules, log, status=0, options=""):
    Path("rules.toml").write_text(rules)
    return sh(f"log-to-subunit --rules rules.toml {options}", log, status=status)


def samples(done):
    return [(result["test"], metric["name"], metric.get("unit", ""), metric["samples"])
            for result in results(done.stream) for metric in result.get("metrics", [])]


def test_a_pattern_takes_its_defaults_from_options():
    done = sh(r"log-to-subunit --pattern 'score (\d+)' --test game --unit points --better higher",
              "score 12\nnoise\nscore 14\n")
    assert samples(done) == [("game", "value", "points", [12, 14])]
    assert rows(done.stream)[0]["better"] == "higher"


def test_samples_are_converted_to_the_first_unit():
    assert samples(run(FIGURE, "a: 1.01 ms\na: 990 us\n")) == [
        ("a", "time", "ms", pytest.approx([1.01, 0.99]))]


@pytest.mark.parametrize("repeat, expected", [
    ("samples", {"time": ("1", "3")}), ("runs", {"time": ("3", "3")}),
    ("metrics", {name: ("1", "1") for name in ("time", "time #2", "time #3")})])
def test_repeat(repeat, expected):
    done = run(f'repeat = "{repeat}"\n{FIGURE}', "a: 1 s\nb: 1 s\na: 2 s\na: 3 s\n")
    assert {row["metric"]: (row["runs"], row["n"])
            for row in rows(done.stream) if row["test"] == "a"} == expected


@pytest.mark.parametrize("decimal, text, value", [
    ("", "1,5", 1.5), ("", "0,870", 0.87), ("", "1,234,567", 1234567), ("", "1.234,5", 1234.5),
    ("", "1,234.5", 1234.5), ("", "1.234", 1.234), ("", "-2e-3", -0.002),
    ("", "1234,567", 1234.567),
    (".", "1,234", 1234), (",", "1,234", 1.234), (",", "1.234", 1234), ("none", "1.234", 1234)])
def test_figures(decimal, text, value):
    rules = (f'decimal = "{decimal}"\n' if decimal else "") + FIGURE
    assert samples(run(rules, f"a: {text}\n"))[0][3] == [value]


@pytest.mark.parametrize("decimal, line, message", [
    ("", "b: 1,234 ms", "could group digits or start a fraction"),
    ("", "b: 1.2.3 ms", "took '1.2.3' for a figure"),
    (".", "b: 1,5 ms", "took '1,5' for a figure"),
    ("", "a: 2 MB", "is in 'MB' here, but was in 'ms'")])
def test_a_bad_figure_is_an_error_that_loses_nothing_else(decimal, line, message):
    rules = "[[rule]]\nmetric = 'time'\n" + FIGURE.removeprefix("[[rule]]\n")
    done = run(rules + (f'decimal = "{decimal}"' if decimal else ""), f"a: 1 ms\n{line}\nc: 3 ms\n",
               2)
    assert ":2: " in done.err and message in done.err
    assert [sample[0] for sample in samples(done)] == ["a", "c"]


def test_nan_does_not_pass_the_gate():
    Path("base").write_bytes(run(FIGURE, "a: 1 ms\n").stream)
    sh("perfstream-check --baseline base", run(FIGURE, "a: -nan ms\n").stream, status=1)


def test_a_failure_covers_its_section_and_no_other():
    rules = (SAMPLES / "manual/codec-rules.toml").read_text()
    log = ("== a ==\nx: 1 s\n== b ==\nx: 1 s\nERROR late\ny: 1 s\n"
           "== c ==\nERROR early\n== a ==\nx: 2 s\n")
    found = results(run(rules, log).stream)
    assert [(result["test"], result.get("reason")) for result in found] == [
        ("a.x", None), ("b.x", "ERROR late"), ("b.y", "ERROR late"), ("c", "ERROR early"),
        ("a.x", None)]
    assert found[0]["run"] != found[-1]["run"]


def test_labels_keep_configurations_apart():
    rules = "[[rule]]\nmatch = 'LLVM (?P<v>\\d+)'\naction = 'note'\nlabels = { llvm = '{v}' }\n"
    found = rows(run(rules + FIGURE, "LLVM 19\na: 1 s\nLLVM 20\na: 2 s\n").stream)
    assert {row["llvm"]: row["median"] for row in found} == {"19": "1", "20": "2"}


@pytest.mark.parametrize("keys, table, expected", [
    (1, "name  mean time (ms)  rate\n-----\nbig sort   1.5  2 MB/s\nb 3us -\n\nc 1 2\n",
     [("big sort", "mean time", "ms", [1.5]), ("big sort", "rate", "MB/s", [2]),
      ("b", "mean time", "us", [3])]),
    (1, "| name | t[s] |\n|---|--:|\n| a b | 0,5 |\n", [("a b", "t", "s", [0.5])]),
    (1, "name t\n8 2\n", [("log(name=8)", "t", "", [2])]),
    (1, "name  t u\n8 2 3\n", [("log(name=8)", "t", "", [2]), ("log(name=8)", "u", "", [3])]),
    (2, "name size t\nsort 10 2\n", [("log(name=sort,size=10)", "t", "", [2])])])
def test_tables(keys, table, expected):
    assert samples(run(f"[[rule]]\nmatch = 'name'\naction = 'table'\nkeys = {keys}",
                       table)) == expected


def test_a_row_that_is_not_figures_is_named_and_the_table_goes_on():
    done = run("[[rule]]\nmatch = '^name'\naction = 'table'", "name t\na 1\nb crashed\nc 3\n")
    assert ":3: this is left out" in done.err
    assert [sample[0] for sample in samples(done)] == ["a", "c"]


@pytest.mark.parametrize("rules, message", [
    ("", "there is no [[rule]]"),
    ("[[rule]]\nmach = 'x'", "did you mean 'match'"),
    ("[[rule]]\nmatch = '('", "rules.toml:2"),
    ("[[rule]]\nmatch = '(?<value>x)(?=y)'", "a named group is (?P<name>...)"),
    ("[[rule]]\nmatch = 'x'", "put the figure in a group"),
    (FIGURE + "metric = '{tset}'", "no group is named 'tset'"),
    (FIGURE + "after = 'header'", "no rule is named 'header'"),
    (FIGURE + "action = 'explode'", "'explode', not one of"),
    (FIGURE + "statistic = 'p101'", "statistic is"),
    (FIGURE + "better = 'up'", "'up', not one of")])
def test_bad_rules(rules, message):
    assert message in run(rules, "a: 1 s\n", status=2).err


@pytest.mark.parametrize("options, log, message", [
    ("", "x\n", "--preset, --rules or --pattern"),
    ("--preset halid", "x\n", "did you mean 'halide'"),
    ("--pattern '(?P<valeu>1)'", "1\n", "did you mean 'value'"),
    ("--preset mir", "x\n", "no rule found a figure"),
    ("--preset mir", "", "empty"),
    ("--preset halide",
     "Test project /b\n    Start 1: a\n1/1 Test #1: a ....   Passed    0.01 sec\n\n"
     "100% tests passed, 0 tests failed out of 1\n", "only with -V")])
def test_misuse_travels_in_the_stream(options, log, message):
    assert message in sh(f"log-to-subunit {options} | perfstream-table", log, status=2).err


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: "".join(f"2026-05-10T08:30:00.1234567Z {line}" for line in text.splitlines(True)),
    lambda text: "".join(f"[2026-05-10T08:30:00.123Z] \x1b[32m{line}\x1b[0m"
                         for line in text.splitlines(True))])
def test_logs_as_people_save_them(save):
    log = (SAMPLES / "halide/constructed-performance.log").read_text()
    assert samples(sh("log-to-subunit --preset halide", save(log))) == samples(
        sh("log-to-subunit --preset halide", log))


def test_tee_and_explain():
    log = "noise \x1b[1mbold\na: 2 ms\n"
    assert run(FIGURE, log, options="--tee").err == log
    assert run(FIGURE, log, options="--explain").err.endswith(
        ":2: a: 2 ms\n    rules.toml rule 1: [a, time, 2 ms]\n")


def test_a_figure_at_a_cut_is_doubted():
    assert "may be cut" in run(FIGURE, "a: 12").err
    assert not run(FIGURE, "a: 12 ms").err


def test_a_result_flows_before_the_log_ends():
    with subprocess.Popen(["log-to-subunit", "--preset", "time"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as reader:
        reader.stdin.write(b"real 1.00\nuser 0.50\nsys 0.25\n")
        seen = b""
        while b"system" not in seen:
            assert select.select([reader.stdout], [], [], 60)[0]
            seen += reader.stdout.read(4096)


def test_a_long_log_is_still_one_run_with_every_sample():
    generator = random.Random(1)
    tests = [f"t{generator.randrange(5000) if i % 2 else 0}" for i in range(80000)]
    found = rows(run(FIGURE, "".join(f"{test}: 1 ms\n" for test in tests)).stream)
    assert {row["test"] for row in found} == set(tests)
    assert {row["runs"] for row in found} == {"1"}
    assert sum(int(row["n"]) for row in found) == len(tests)
