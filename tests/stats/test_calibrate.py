import re
import tomllib
from pathlib import Path

import pytest

from histories import points, stream
from support import rows, sh

LEVEL = [100] * 60


def propose(history):
    text = sh("perfstream-calibrate", history).out
    Path("policy.toml").write_text(text)
    return text, tomllib.loads(text)["rule"]


def replay(history, policy):
    """The commits that are blocked with a saved baseline, and with a store."""
    Path("policy.toml").write_text(policy)
    text = sh("perfstream-calibrate --policy policy.toml", history).out
    return [re.findall(r"^c\d+", part, re.M) for part in text.split("Replayed")[1:]]


def test_limits_suit_each_test_and_device_and_steps_are_not_noise():
    text, rules = propose(stream(
        points("a", [100] * 30 + [200] * 30, 0.003, device="desktop"),
        points("a", LEVEL, 0.04, device="phone"), points("wild", LEVEL, 0.5, device="phone"),
        points("young", [100] * 3, device="phone")))
    by_name = {(rule["test"], rule["labels"]["device"]): rule for rule in rules}
    assert by_name["a", "desktop"]["fail"] == 5
    assert 0 < by_name["a", "desktop"]["warn"] < 1
    assert 13 < by_name["a", "phone"]["fail"] < 23
    assert by_name["wild", "phone"]["gate"] is False
    assert len(rules) == 3
    assert re.search(r'Too noisy to gate.*\n#   "wild time on device=phone"', text)
    assert re.search(r'Too few measurements.*\n#   "young time on device=phone"', text)


@pytest.mark.parametrize("name", ["plain", 'odd*(x="1")\\ #?', "two\nlines"])
def test_check_obeys_the_proposed_policy(name):
    labels = {"host": "a*'b\""}
    propose(stream(points(name, LEVEL, 0.04, **labels)))
    Path("base.subunit").write_bytes(stream(points(name, [100], 0, **labels)))
    for value, verdict in ((106, "pass"), (130, "fail")):
        checked = sh("perfstream-check --exit-zero --policy policy.toml --baseline base.subunit",
                     stream(points(name, [value], 0, **labels)))
        assert [row["verdict"] for row in rows(checked.stream)] == [verdict]


def test_the_proposal_rarely_blocks_merges_that_it_has_not_seen_yet_catches_what_it_promises():
    series = [points(f"t{i}", [100] * 260, 0.01 * (i + 1)) for i in range(6)]
    text, _ = propose(stream(*(one[:60] for one in series)))
    later = stream(*(one[60:] for one in series))
    assert len(replay(later, text)[0]) <= 6
    assert len(replay(later, "")[0]) > 60

    drop = int(re.search(r'catch is about (\d+)%\.\n.*\ntest = "t3"', text)[1])
    sawtooth = points("t3", [100, 100 + drop] * 100, 0.04)
    assert 65 <= len(replay(stream(sawtooth), text)[0]) <= 97


@pytest.mark.parametrize("policy, blocked", [
    ("", ["c30"]),
    ("fail = 25", []),
    ('[[rule]]\ntest = "a"\ngate = false', []),
    ('[[accept]]\ntest = "a"\nup_to = 25\nfrom = "100 ms"\nreason = "worth it"', []),
    ('[[accept]]\ntest = "a"\nup_to = 10\nreason = "not that much"', ["c30"]),
    ('[[rule]]\ntest = "a"\nfail = 25\nmax = "0.11 s"', ["c30", "c31", "c32"])])
def test_replays_any_policy(policy, blocked):
    assert replay(stream(points("a", [100] * 30 + [120] * 3)), policy) == [blocked, blocked]


def test_replay_tells_false_alarms_from_steps():
    history = stream(points("a", [100] * 15 + [150] + [100] * 14 + [120] * 30))
    text, _ = propose(history)
    assert "The defaults with check --baseline: 2 of 59 merges blocked (1 at no step)" in text


def test_learns_from_repeated_runs_of_one_commit_but_not_from_nothing():
    text, [rule] = propose(stream(points("a", LEVEL, 0.04, commit="c0", commit_depth=0)))
    assert "from run to run" in text and rule["fail"] > 10
    done = sh("perfstream-calibrate", stream(points("a", [100] * 3)), status=2)
    assert "too little history" in done.err


def test_a_series_from_a_shared_runner_gets_a_limit_that_twice_the_time_exceeds():
    text, [rule] = propose(stream(points("a", LEVEL, 0.17)))
    assert rule["fail"] == 50 and "gate" not in rule
    assert re.search(r'one run against one.*\n#   "a time"', text)
    blocked = replay(stream(points("a", LEVEL + [300], 0.17)), text)[1]
    assert blocked == ["c60"]


def test_a_proposal_keeps_what_an_existing_policy_says_about_series():
    Path("old.toml").write_text("""match = ["pool"]
repositories = ["https://example.com/a", "https://example.com/b"]
statistic = "min"
[[renamed]]
from = "z"
to = "older"
[[renamed]]
from = "older"
to = "new"
""")
    labels = {"pool": "p", "host": lambda index: f"runner{index}"}
    history = stream(points("z", [100] * 10, **labels)[:5], points("new", [100] * 10, **labels)[5:])
    proposal = tomllib.loads(sh("perfstream-calibrate --policy old.toml --propose", history).out)
    old = tomllib.loads(Path("old.toml").read_text())
    for key in ("match", "repositories", "renamed"):
        assert proposal[key] == old[key]
    [rule] = proposal["rule"]
    assert (rule["test"], rule["labels"], rule["statistic"]) == ("new", {"pool": "p"}, "min")


def test_names_cannot_steer_a_terminal():
    history = stream(points("a\x9b31m\u202eb\x1b", [100] * 30 + [120] * 10))
    text, [rule] = propose(history)
    assert rule["test"] == "a\x9b31m\u202eb\x1b"
    for shown in (text, sh("perfstream-calibrate --policy policy.toml", history).out):
        assert "31m" in shown and not set(shown) & set("\x9b\u202e\x1b")
