"""When perfstream-run builds a revision again."""

from pathlib import Path

import pytest

from harness_support import commit, git, private_directories
from support import sh

__all__ = ["private_directories"]


def write_suite(build):
    Path("perf").mkdir(exist_ok=True)
    Path("perf/suite.toml").write_text(f"""build = '{build}'
        runs = 1
        warmups = 0
        [[test]]
        name = "t"
        command = 'test "$(cat "$VERSION_DIR/built")" = "$WANTED"'
        """)


def builds(wanted, options="", **env):
    """How many builds a run took, whose command has checked what was built."""
    return sh(f"perfstream-run perf/suite.toml --revision main --revision main {options}"
              " > perf/out-$$", env={"WANTED": wanted, **env}).err.count("building")


@pytest.mark.parametrize("build", ['cp "$SUITE_DIR/deep/input" built', "sh build.sh",
                                   "cp {}/perf/deep/input built"])
def test_an_edit_to_the_suites_files_builds_again(build):
    script = {"build.sh": 'cp "$SUITE_DIR/deep/input" built'} if "build.sh" in build else {}
    commit("one", **script)
    write_suite(build.format(Path.cwd()))
    Path("perf/deep").mkdir()
    Path("perf/deep/input").write_text("old")
    assert (builds("old"), builds("old")) == (1, 0)
    Path("perf/deep/input").write_text("new")
    assert builds("new") == 1


def test_a_build_that_cannot_find_the_suite_survives_an_edit_until_it_is_asked_for():
    write_suite("echo same > built")
    commit("one")
    assert builds("same") == 1
    Path("perf/notes").write_text("new")
    assert (builds("same"), builds("same", "--rebuild"), builds("same")) == (0, 1, 0)


def test_files_that_git_ignores_do_not_count():
    commit("one", **{".gitignore": "*.log"})
    write_suite('echo same > built; echo built >> "$SUITE_DIR/build.log"')
    assert (builds("same"), builds("same")) == (1, 0)
    assert git("cat perf/build.log") == "built"


def test_a_variable_that_the_build_names_counts():
    commit("one")
    write_suite("echo $LEVEL > built")
    assert [builds(level, LEVEL=level) for level in ("2", "3", "2")] == [1, 1, 0]
