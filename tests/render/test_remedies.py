"""The lines that accept a slowdown, and what a comment says beside its rows."""

from pathlib import Path

from support import sh

CHECK = "perfstream-check --exit-zero --baseline base --policy policy.toml"


def slower_run():
    def stream(value):
        return sh("csv-to-subunit", "test,value,unit\n" + "".join(
            f"{test},{value + run * 1234.5},{unit}\n" for run in range(5)
            for test, unit in (("a", "ns"), ("b", "instructions"), ("c", "ns")))).stream

    Path("policy.toml").write_text("fail = 5\n")
    Path("base").write_bytes(stream(30_025_812))
    return stream(40_000_000)


def test_a_table_offers_one_short_entry_and_the_rest_on_request():
    run = slower_run()
    table = sh(f"{CHECK} | perfstream-table --exit-zero", run).out
    assert table.count("[[accept]]") == 1 and "add to policy.toml:" in table
    lines = sh(f"{CHECK} | perfstream-table --exit-zero --format policy", run).out
    assert 'from = "30.03 ms"' in lines and 'from = "30030000 instructions"' in lines
    Path("policy.toml").write_text("fail = 5\n" + lines)
    assert "3 accepted" in sh(f"{CHECK} | perfstream-table", run).out


def test_a_comment_links_to_the_build_and_the_report_and_gives_each_figure_once():
    text = sh(f"perfstream-label 'build_url=https://ci.example/job/a (b)/7' | {CHECK} |"
              "perfstream-comment --dry-run --exit-zero --report-url https://ci.example/r?a=1",
              slower_run()).out
    assert "[The build](https://ci.example/job/a%20%28b%29/7)" in text
    assert "[The full report](https://ci.example/r?a=1)" in text
    assert text.count("40.0 ms") == 2 and "these lines to policy.toml" in text
