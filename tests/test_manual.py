"""Runs the manual's `console` blocks, page by page, among the files of samples/manual.

Output that is shown must match, but for spacing, and `...` stands for any text. A command is to
succeed, unless it ends in a comment such as `# status 1`.
"""

import re
import shutil

import pytest

from support import BUILD, ROOT, SAMPLES, sh

PAGES = [ROOT / "README.md", *sorted((ROOT / "man").glob("*.md"))]
PROGRAMS = sorted(
    source.stem for folder in ("adapters", "filters") for source in (ROOT / folder).glob("*.cpp")
)


def examples(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        yield from re.findall(r"^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_examples_give_what_they_show(page):
    shutil.copytree(SAMPLES / "manual", ".", dirs_exist_ok=True)
    for command, shown in examples(page):
        status = re.search(r"# status (\d+)$", command)
        done = sh(f"exec 2>&1\n{command}", status=int(status[1]) if status else 0)
        pattern = ".*".join(
            re.escape(part.strip()) for part in " ".join(shown.split()).split("...")
        )
        assert not shown.strip() or re.fullmatch(
            pattern, " ".join(done.out.split())
        ), f"{command}\n{done.out}"


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_has_help_a_version_and_a_page_with_every_option(program):
    usage = sh(f"{program} --help").out
    assert "Example" in usage
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", sh(f"{program} --version").out)
    assert (BUILD / "share/man/man1" / f"{program}.1").exists()
    page = (ROOT / "man" / f"{program}.1.md").read_text()
    options = set(re.findall(r"^  (--[a-z-]+)", usage, re.M)) - {"--help", "--version"}
    assert not {option for option in options if option not in page}
