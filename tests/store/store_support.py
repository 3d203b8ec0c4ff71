"""Making results and commits, putting them into $PERFSTREAM_DB, and checking against it."""

import json

from support import results, sh

GIT = "git -c user.name=test -c user.email=test@example.org"


def commit(count=1):
    """Adds commits to the current branch, and returns their ids, oldest first."""
    sh(f"for n in $(seq {count}); do {GIT} commit -q --allow-empty -m $$.$n; done")
    return sh(f"git rev-list --reverse -n {count} HEAD").out.split()


def result(value, test="blur", unit="ms", status="success", run=None, **labels):
    metrics = [] if value is None else [{"name": "time", "unit": unit, "samples": [value]}]
    made = {"test": test, "status": status, "metrics": metrics,
            "labels": {key: str(text) for key, text in {"host": "mac", **labels}.items()}}
    return made | ({"run": run} if run else {})


def stream(*made):
    return sh("json-to-subunit", "".join(json.dumps(one) + "\n" for one in made)).stream


def record(*made):
    return sh("perfstream-record --exit-zero", stream(*made))


def history(options=""):
    return results(sh(f"perfstream-history {options}").stream)


def values(options=""):
    return [one["metrics"][0]["samples"][0] for one in history(options)]


def query(sql):
    lines = sh("perfstream-query --format json", sql).out.splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


def count():
    return query("SELECT count(*) FROM results")[0][0]


def on_main(*series, **labels):
    """Records a value for each of commits c0, c1..., which are in no checkout."""
    record(*(result(value, commit=f"c{i}", commit_depth=i, branch="main", **labels)
             for i, value in enumerate(series) if value is not None))


def of_pr(value, *arguments, **labels):
    return result(value, *arguments, **{"commit": "merge", "pr": 7, **labels})


def verdicts(done):
    return {one["test"]: one["metrics"][0]["verdict"] for one in results(done.stream)
            if one.get("metrics")}


def check(*made, status=0, options="", before=""):
    return verdicts(sh(f"{before} perfstream-check {options}", stream(*made), status=status))


def base_of(*made, **how):
    return check(*made, **how)["blur"]["baseline_labels"].get("commit")


def offered(role, *made, options=""):
    found = results(sh(f"perfstream-history --baseline-for - {options}", stream(*made)).stream)
    return [one["metrics"][0]["samples"][0] for one in found if one["role"] == role]


def warns(pipeline, words, stdin=b""):
    """Whether the pipeline's stream carries the words, and is no clean pass."""
    given = sh(pipeline, stdin).stream
    status = sh("perfstream-table --warn-status 3", given, status=None).status
    return status == 3 and words.encode() in given
