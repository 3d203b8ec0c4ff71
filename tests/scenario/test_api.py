"""The C++ API as a stranger gets it: installed, moved, and found by CMake and pkg-config."""

import re
from pathlib import Path

import pytest

from scenarios import EXAMPLES, Running
from support import BUILD, ROOT, results, rows, sh

CSV = "test,value,host\nparse,3,mac-1\nparse,4,mac-1\nparse,9,linux-1\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    place = tmp_path_factory.mktemp("installed")
    for component in "core", "scenario", "dev":
        sh(f"cmake --install {BUILD} --component {component} --prefix {place}/first")
    return (place / "first").rename(place / "moved")


def compile_with(prefix, part, source):
    Path("mine.cpp").write_text(source)
    (module,) = prefix.glob(f"**/perfstream-{part}.pc")
    sh(f"c++ -std=c++17 -Wall -Wextra -Werror mine.cpp -o mine -Wl,-rpath,{module.parent.parent} "
       f"$(pkg-config --cflags --libs perfstream-{part})",
       env={"PKG_CONFIG_PATH": str(module.parent)})


def test_pkg_config_knows_the_project_by_its_name(prefix):
    (module,) = prefix.glob("**/perfstream.pc")
    found = sh("pkg-config --libs perfstream", env={"PKG_CONFIG_PATH": str(module.parent)})
    assert "-lperfstream-results" in found.out


def test_only_the_api_is_exposed(prefix):
    assert sorted(path.name for path in prefix.glob("include/**/*.h")) == [
        "report.h", "results.h", "scenario.h"]
    for library in prefix.glob("**/libperfstream-*.so"):
        names = re.findall(r" T (.*)", sh(f"nm -DC --defined-only {library}").out)
        assert names and all(re.match("perfstream::(results|scenario)::", name) for name in names)
    needs = sh(f"ldd {next(prefix.glob('**/libperfstream-results.so'))}").out
    assert "protobuf" in needs and not re.search("X11|lttng|babeltrace|wayland", needs)


def test_the_manuals_filter(prefix):
    page = (ROOT / "man/perfstream-api.3.md").read_text()
    compile_with(prefix, "results", re.search(r"```cpp\n(.*?)```", page, re.S)[1])
    whole = sh("csv-to-subunit", CSV).stream
    assert results(sh("./mine", whole).stream)[:2] == results(whole)[:2]
    table = rows(sh("perfstream-aggregate | ./mine", whole).stream)
    assert sorted((row["test"], row["runs"], row["n"]) for row in table) == [
        ("parse", "2", "2"), ("startup", "1", "2")]

    sh("csv-to-subunit >faster.subunit", "test,value,host\nparse,1,mac-1")
    sh("perfstream-check --warn 0 --fail 0 --baseline faster.subunit | ./mine | perfstream-table",
       sh("csv-to-subunit", "test,value,host\nparse,2,mac-1").stream, status=1)
    for broken in b"", whole[:len(whole) // 2], sh("csv-to-subunit none.csv", status=2).stream:
        sh("./mine | perfstream-table", broken, status=2)


def test_the_custom_client_example(prefix):
    sh(f"cmake -GNinja -S {EXAMPLES}/custom-client -B b -DCMAKE_PREFIX_PATH={prefix}; ninja -C b")
    Path("rules.toml").write_text(
        (EXAMPLES / "input-latency.toml").read_text() + """pressing.chain = [
        { event = "input_received", where = { pressed = 1 } }, { event = "frame_began" }]""")
    found = Running("b/custom-client", "rules.toml", env={"PATH": "/usr/bin"}).finish().samples()
    assert len(found["input_to_client"]) == 100 and found["frames"] == [100]
    assert len(found["pressing"]) == 50 and min(found["pressing"]) >= 5
    assert found["input_to_frame"]


def test_callbacks_decide_and_may_throw(prefix):
    compile_with(prefix, "scenario", r"""
        #include <perfstream/scenario.h>
        #include <cstdio>
        using namespace perfstream::scenario;
        int main() {
          Scenario scenario{"s", {{"host", "mir", {}, "", false, "160x120", {"miral-kiosk"}}}};
          scenario.servers[0].arguments = {"--show-splash=0"};
          scenario.clients = {{"app", "", [](const InputEvent& event) { return event.pressed; }}};
          scenario.input = Input{4, 0.02, InputKind::kKey, "b"};
          scenario.timeout_seconds = 200;
          scenario.on_event = [](const Event& event) {
            if (event.process != "app" || !event.in_window) return;
            if (event.name == "perfstream:frame_began") std::printf("frame ");
            if (event.name == "perfstream:input_received")
              std::printf("%d ", int(std::get<std::int64_t>(event.fields.at("code")[0])));
          };
          std::puts(scenario.Run().reason.c_str());
          scenario.clients[0].on_input = [](const InputEvent&) -> bool { throw 7; };
          try { scenario.Run(); } catch (int thrown) { std::printf("%d\n", thrown); }
          scenario.servers[0].host = "none";
          try { scenario.Run(); } catch (const std::exception& error) { std::puts(error.what()); }
        }""")
    lines = Running("./mine").finish().stream.decode().split("\n")
    assert lines[:2] == ["48 frame 48 48 frame 48 ", "7"]
    assert "'host' is 'none'" in lines[2]
