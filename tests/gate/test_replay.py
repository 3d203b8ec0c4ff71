"""The replay of a policy gives what the real gate gave, commit by commit."""

import random
import re
from pathlib import Path

import pytest

from gating import runs, stream
from support import sh


def commit(number, values):
    labels = {"host": "h", "branch": "main", "commit": f"c{number}", "commit_depth": str(number)}
    return [run for test, own in values.items() for run in runs(test, *own, **labels)]


def both_ways(commits, policy):
    """For a saved baseline and for a store: the commits blocked, and how many more warned."""
    Path("policy.toml").write_text(policy)
    streams = [stream(one) for one in commits]
    replay = sh("perfstream-calibrate --policy policy.toml", b"".join(streams)).out
    replayed = [(re.findall(r"^c\d+", part, re.M), int(re.search(r"(\d+) more warned", part)[1]))
                for part in replay.split("Replayed")[1:]]
    check = "perfstream-check --policy policy.toml --allow-no-baseline --warn-status 3"
    real = []
    for first, later, keep in (("", "--baseline saved", "cp checked saved"),
                               ("", "--db db", "perfstream-record --exit-zero --db db checked")):
        statuses = []
        for one in streams:
            statuses.append(sh(f"{check} {later if statuses else first} > checked || status=$?\n"
                               f"{keep} > /dev/null; exit ${{status:-0}}", one, status=None).status)
        assert 2 not in statuses
        real.append(([f"c{i}" for i, status in enumerate(statuses) if i and status == 1],
                     statuses[1:].count(3)))
    return replayed, real


def test_an_acceptance_is_spent_by_the_first_step():
    replayed, real = both_ways([commit(i, {"t": [v]}) for i, v in enumerate((100, 110, 121))],
                               '[[accept]]\ntest = "t"\nup_to = 15\nreason = "r"')
    assert replayed == real and replayed[0] == (["c2"], 0)


def random_policy(chance):
    lines = [f"warn = {chance.choice([0, 2])}", f"fail = {chance.choice([3, 5, 12])}",
             f"missing = '{chance.choice(['fail', 'warn', 'pass'])}'"]
    for _ in range(chance.randint(1, 4)):
        subject = f"test = '{chance.choice(['a', 'b', 'c', '*'])}'\n"
        lines.append(chance.choice([
            f"[[rule]]\n{subject}fail = {chance.randint(3, 30)}",
            f"[[rule]]\n{subject}max = '0.{chance.randint(11, 16)} s'",
            f"[[accept]]\n{subject}up_to = {chance.randint(5, 30)}\nreason = 'r'",
            f"[[accept]]\n{subject}up_to = 25\nfrom = '100 ms'\nreason = 's'",
            f"[[removed]]\n{subject}",
            "[[rule]]\ntest = 'b'\ngate = false"]))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(6))
def test_random_histories_under_random_policies(seed):
    chance = random.Random(seed)
    levels = dict.fromkeys("abc", 100.0)
    count, noise = chance.choice([1, 3]), chance.choice([0.002, 0.02])
    commits = []
    for number in range(20):
        for test in levels:
            levels[test] *= chance.choices([1, 1.1, 1.22, 0.9], [20, 1, 1, 1])[0]
        levels["a"] *= 1.015 if seed % 2 else 1
        commits.append(commit(number, {
            test: [chance.gauss(level, level * noise) for _ in range(count)]
            for test, level in levels.items() if test != "c" or number % 9 != 8}))
    replayed, real = both_ways(commits, random_policy(chance))
    assert replayed == real
