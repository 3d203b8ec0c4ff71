"""The well-known JSON."""

import json
import random

import jsonschema
import pytest

from support import BUILD, SAMPLES, results, rows, sh

SCHEMA = json.loads((BUILD / "share/perfstream/result.schema.json").read_text())
LINE = '{"test": "a", "metrics": [{"name": "time", "unit": "ms", "samples": [1, 2]}]}'


def convert(text, status=0):
    return sh("json-to-subunit", text, status=status)


def random_result(rng, ordinal):
    def text():
        return "x" + "".join(rng.choices('ab"\\{}[],:\t\n é😀nan', k=rng.randrange(8))) + "x"

    def metric(name):
        figures = rng.choice([
            {"samples": [rng.lognormvariate(0, 20) for _ in range(rng.randint(1, 4))]},
            {"summary": {"n": 9, "median": rng.random(), "percentiles": {"99.9": rng.random()}}}])
        return {"name": name, "unit": "ms", "better": rng.choice(["lower", "higher", "neither"]),
                **rng.choice([{}, {"gated": False}]), **figures}

    return {"test": f"{ordinal}{text()}", "status": "success", "run": text(),
            "ordinal": 2**63 + ordinal, "origin": text(), "labels": {"LLVM": text()},
            "metrics": [metric(name) for name in rng.sample("abc", rng.randint(1, 3))]}


@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_random_results_come_back_unchanged(layout):
    rng = random.Random(1)
    wanted = [random_result(rng, ordinal) for ordinal in range(200)]
    text = {"lines": "\n".join(map(json.dumps, wanted)), "array": json.dumps(wanted),
            "indented": json.dumps(wanted, indent=2, ensure_ascii=False)}[layout]
    assert results(convert(text).stream) == wanted


def test_verdicts_and_errors_survive_and_fit_the_schema():
    sh("json-to-subunit > baseline", LINE + LINE.replace('"a"', '"gone"'))
    checked = sh("json-to-subunit | perfstream-check --baseline baseline",
                 LINE.replace("1, 2", "3, 4"), status=1).stream
    broken = sh(f"cd {SAMPLES}; perfstream-import gbench/*.json ctest/Test.xml absent", status=2)
    for stream, status in (checked, 1), (broken.stream, 2):
        text = sh("perfstream-table --format json", stream, status=status).out
        for result in results(stream):
            jsonschema.validate(result, SCHEMA)
        again = sh("json-to-subunit | perfstream-table --format json", text, status=status)
        for old, new in zip(text.splitlines(), again.out.splitlines(), strict=True):
            assert json.loads(old).items() <= json.loads(new).items()


@pytest.mark.parametrize("identity, runs, samples", [
    ("", "2", "4"), ('"run": "r", ', "1", "4"), ('"run": "r", "ordinal": 0, ', "1", "2")])
def test_runs_and_copies(identity, runs, samples):
    [row] = rows(convert(2 * ("{" + identity + LINE[1:] + "\n")).stream)
    assert (row["runs"], row["n"]) == (runs, samples)


def test_results_among_other_output():
    done = convert(f'[ OK ]\n{{1, 2}}\n{{"level": "info"}}\nmap {{x}}...{LINE} done\n7: {LINE}\n')
    assert len(results(done.stream)) == 2
    assert done.err.count("\n") == 1 and ":3: skipping JSON" in done.err


def test_a_line_cut_anywhere_or_without_its_start_is_never_skipped():
    damaged = [LINE[:size] for size in range(1, len(LINE), 3)]
    damaged += [LINE[size:] for size in range(1, LINE.index('"samples"'), 3)]
    for line in damaged:
        assert sh("json-to-subunit", f"{LINE}\n{line}\n{LINE}\n", status=None).status == 2, line


@pytest.mark.parametrize("word", ["nan", "-nan", "NaN", "inf", "+Inf", "-Infinity", '"NaN"',
                                  "null"])
def test_a_sample_that_is_not_finite_does_not_pass(word):
    sh("json-to-subunit > baseline", LINE)
    text = LINE.replace("1, 2", f"0,{word},1")
    [result] = results(convert(text).stream)
    assert result["metrics"][0]["samples"][::2] == [0, 1]
    sh("json-to-subunit | perfstream-check --baseline baseline", text, status=1)


@pytest.mark.parametrize("old, new, message", [
    ('"samples"', '"sample"', "unknown key 'sample'; did you mean 'samples'?"),
    ('"test"', '"Test"', "did you mean 'test'?"),
    ('"test": "a", ', "", 'has no "test"'),
    ('"a"', '""', "'test' is empty"),
    ('"a"', '"a", "test": "b"', "'test' is given twice"),
    ('"a"', '"a", "status": "meh"', "'status' should be success, fail or skip, not 'meh'"),
    ('"a"', '"a", "labels": {"k": []}', "'k' should be a string or a number, not an array"),
    ("[1, 2]", "[]", "'time' needs \"samples\""),
    ("[1, 2]", '["1,5"]', "should be a number, not '1,5'"),
    ("[1, 2]", "[" * 5000, "nested more than 100 deep"),
    ('"test"', "'test'", "not valid JSON"),
    (LINE, LINE.replace('"', ""), "not valid JSON")], ids=range(12))
def test_errors_name_the_line_and_keep_earlier_results(old, new, message):
    done = convert(f"{LINE}\n\n{LINE.replace(old, new)}\n", status=2)
    assert message in done.err and ":3:" in done.err
    assert "a" in [result["test"] for result in results(done.stream)]


def test_labels_keep_their_spelling_and_unknown_keys_warn_once():
    done = convert(2 * ('{"host": "x", "labels": {"python": 3.10, "a.b": true}, ' + LINE[1:]))
    assert results(done.stream)[0]["labels"] == {"python": "3.10", "a_b": "true"}
    assert done.err.count("ignoring the unknown key 'host'") == 1


def test_a_tag_that_subunit_forbids_is_repaired():
    done = sh("json-to-subunit", '{"test": "a", "status": "skip", "tags": ["x\\u0000y"]}')
    assert results(done.stream)[0]["tags"] == ["x\ufffdy"]
    sh("subunit-stats", done.stream)
