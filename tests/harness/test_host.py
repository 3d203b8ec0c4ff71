import re

from support import results, sh


def test_the_facts_are_those_that_label_a_run():
    shown = sh("perfstream-host --seconds 0.2").out
    labels = results(sh("perfstream-run --runs 1 --command true").stream)[0]["labels"]
    for key in ("host", "cores", "memory", "kernel"):
        assert re.search(rf"^{key} +{re.escape(labels[key])}$", shown, re.M)
    assert re.search(r"^cpu speed +[1-9]\d* million steps/s, jitter \d", shown, re.M)
    assert re.search(r"^disk speed +[\d.]+ \w*B/s", shown, re.M)


def test_nothing_is_measured_in_no_time():
    shown = sh("perfstream-host --seconds 0").out
    assert "virtualisation" in shown and "jitter" not in shown
