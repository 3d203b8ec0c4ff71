"""Making results, and putting them into $PERFSTREAM_DB."""

import json

from support import results, sh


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
