"""From the reporting header on several bots, through the server and the gate, to one comment."""

import re
from pathlib import Path

from standin import TOKEN, running
from support import ROOT, sh
from web import serving

BENCHMARK = """
#include <perfstream/report.h>
#include <cstdlib>
int main(int, char** argv) {
  perfstream::report("blur", std::atof(argv[1]));
  perfstream::report("resize", std::atof(argv[2]));
}
"""


def test_bots_upload_and_one_comment_follows_the_newest_push():
    Path("benchmark.cpp").write_text(BENCHMARK)
    sh(f"g++ -pthread -I{ROOT}/libperfstream/include benchmark.cpp -o benchmark")
    with serving.serving("history.db") as server, running("github") as github:
        store = server.url.rstrip("/")

        def upload(bot, blur, resize, labels):
            script = f"for run in 1 2 3; do ./benchmark {blur}00$run {resize}00$run; done"
            assert not sh(script, env={
                "PERFSTREAM_REPORT": store, "PERFSTREAM_TOKEN": serving.TOKEN,
                "PERFSTREAM_LABELS": f"host={bot},{labels}"}).err

        def comment(status):
            sh('perfstream-history --label pr=7 | perfstream-check --db "$PERFSTREAM_DB" |'
               f"perfstream-comment --api-url {github.url} --repo acme/app", status=status,
               env={"PERFSTREAM_DB": store, "GITHUB_TOKEN": TOKEN})
            (body,) = github.bodies()
            return body

        upload("mac", 9.0, 9.0, "branch=main,commit=older,commit_depth=1")
        for bot, blur in ("mac", 1.0), ("linux", 2.0), ("arm", 4.0), ("windows", 3.0):
            upload(bot, blur, 5.0, "branch=main,commit=latest,commit_depth=2")
        push = "pr=7,pr_target=main,branch=faster,commit={0},commit_time=2026-05-0{0}T00:00:00Z"
        for bot, blur in ("mac", 2.0), ("linux", 2.0), ("arm", 8.0):
            upload(bot, blur, 5.0, push.format(1))
        body = comment(status=1)
        assert sorted(re.findall("#### (.*)", body)) == ["✅ linux", "❌ arm", "❌ mac"]
        assert body.count("Against main at latest") == 3 and "no failure: windows." in body

        upload("mac", 1.0, 5.0, push.format(2))
        upload("linux", 2.0, 2.5, push.format(2))
        body = comment(status=0)
        assert "WARN: 1 improved, 3 unchanged" in body and "no failure: arm, windows." in body
