"""glmark2-to-subunit, on captures of every kind and on the real glmark2."""

import shutil

import pytest

from readers import Reading, gate
from support import ROOT, SAMPLES, need, results, rows, sh

GLMARK2 = SAMPLES / "glmark2"
OLD = (
    "2014.03",
    "adb-shell-crlf",
    "adb-shell-crcrlf",
    "jenkins-clock",
    "jenkins-iso",
    "logcat-brief",
    "logcat-threadtime",
)

# Files; scenes passed, skipped and failed; the first scene's FPS; the score; the exit status.
READINGS = [
    ("default.txt", (33, 0, 0), 145, 89, 0),
    ("default.csv", (33, 0, 0), 145, None, 0),
    ("all-results.txt", (33, 0, 0), 424, 420, 0),
    ("all-results.csv", (33, 0, 0), 424, None, 0),
    ("default-all-results.txt", (33, 0, 0), 188, 238, 0),
    ("default-all-results.xml", (33, 0, 0), 188, None, 0),
    ("es2.txt", (33, 0, 0), 189, 140, 0),
    ("es2.xml", (33, 0, 0), 189, None, 0),
    ("mir-host.txt", (33, 0, 0), 253, 78, 0),
    ("mir-host-gl.txt", (2, 0, 0), 69, 119, 0),
    ("mir-nested.txt", (3, 0, 0), 169, 160, 0),
    ("mir-server-died.txt", (2, 0, 0), 185, 179, 0),
    ("mir-interrupted.txt", (2, 0, 0), 247, 285, 0),
    ("unsupported.txt", (2, 1, 0), 206, 311, 0),
    ("unsupported.csv", (2, 1, 0), 206, None, 0),
    ("setup-failed.txt", (2, 0, 1), 259, 263, 0),
    ("setup-failed.xml", (2, 0, 1), 259, None, 0),
    ("all-failed.txt all-failed.csv", (0, 0, 1), None, None, 0),
    ("merged-stderr.txt", (2, 1, 1), 230, 323, 0),
    ("duplicate.txt", (3, 0, 0), 270, 335, 0),
    ("duplicate-hidden.txt", (2, 0, 0), 271, 300, 0),
    ("bad-arguments.txt", (4, 0, 0), 237, 282, 0),
    ("unknown-scene-only.txt", (0, 0, 1), None, None, 2),
    ("validate.txt validate.csv", (27, 6, 0), None, None, 0),
    ("validate-failure.txt", (2, 1, 2), None, None, 0),
    ("killed.txt killed.xml", (2, 0, 1), 353, None, 2),
    ("killed-term.txt", (2, 0, 1), 336, None, 2),
    ("killed-term.csv", (2, 0, 0), 336, None, 0),
    ("interrupted.txt", (2, 0, 1), 351, None, 2),
    ("run-forever.txt", (4, 0, 1), 318, None, 2),
    (
        "no-display.txt no-display.csv no-display-wayland.txt no-display.stderr.txt",
        (0, 0, 0),
        None,
        None,
        2,
    ),
    ("results-cpu-only.txt", (2, 0, 0), 392, 575, 0),
    ("results-cpu-only.csv", (2, 0, 0), 392, None, 0),
    ("results-shader-only.txt", (2, 0, 0), None, 558, 0),
    ("results-shader-only.csv", (2, 0, 0), None, None, 0),
    ("results-none.txt", (2, 0, 0), None, 584, 0),
    ("show-all-options.txt", (2, 0, 0), 408, 443, 0),
    ("title.txt", (1, 0, 0), 155, 154, 0),
    ("title.csv", (1, 0, 0), 155, None, 0),
    ("debug.txt", (2, 0, 0), 330, 523, 0),
    ("constructed/2012.03-fps-only.txt", (5, 0, 0), 210, 180, 0),
    (" ".join(f"constructed/{name}.txt" for name in OLD), (6, 1, 1), 210, 150, 0),
]


def read(name, status=0):
    return results(sh(f"glmark2-to-subunit {GLMARK2 / name}", status=status).stream)


def figures(result):
    return {metric["name"]: metric["samples"][0] for metric in result["metrics"]}


@pytest.mark.parametrize(
    "name, counts, fps, score, status",
    [(name, *rest) for names, *rest in READINGS for name in names.split()],
)
def test_every_capture(name, counts, fps, score, status):
    found = [result for result in read(name, status) if result["test"].startswith("glmark2.")]
    scenes = [result for result in found if result["test"] != "glmark2.score"]
    assert (
        tuple(
            sum(scene["status"] == word for scene in scenes) for word in ("success", "skip", "fail")
        )
        == counts
    )
    assert (figures(scenes[0]).get("fps") if scenes else None) == (
        fps and pytest.approx(fps, abs=1.01)
    )
    assert [figures(result)["score"] for result in found if result not in scenes] == (
        [score] if score else []
    )


@pytest.mark.parametrize(
    "text, other",
    [
        ("all-results.txt", "all-results.csv"),
        ("default-all-results.txt", "default-all-results.xml"),
        ("results-cpu-only.txt", "results-cpu-only.csv"),
        ("results-shader-only.txt", "results-shader-only.csv"),
        ("title.txt", "title.csv"),
    ],
)
def test_the_formats_of_one_run_agree(text, other):
    def essence(found):
        return [(result["test"], result["labels"], result["metrics"]) for result in found]

    assert essence(read(text)[:-1]) == essence(read(other))


def test_only_fps_is_gated_and_it_comes_from_the_more_exact_figure():
    first = read("all-results.txt")[0]
    assert first["test"] == "glmark2.build(use-vbo=false)"
    assert figures(first) == {
        "fps": 1000 / 2.362,
        "frame_time": 2.362,
        "user_time": 2.444,
        "system_time": 0.522,
        "cpu_busy": 68,
        "shader_time": 5.674,
    }
    assert [metric["name"] for metric in first["metrics"] if metric.get("gated", True)] == ["fps"]
    assert first["labels"]["glmark2_surface"] == "800x600 windowed"
    old = read("constructed/2014.03.txt")
    assert (figures(old[0])["fps"], figures(old[7])) == (210, {"fps": 0})


@pytest.mark.parametrize(
    "text, fps",
    [
        ("[build] a=1: FPS: 1 FrameTime: 1150.087 ms", 1000 / 1150.087),
        ("[build] a=1: FPS: 19608 FrameTime: 0.050 ms", 19608),
        ("[build] a=1:libEGL warning: something\n FPS: 200 FrameTime: 5.000 ms", 200),
        ("I/glmark2 ( 1): [build] a=1 FPS: 200 FrameTime: 5.000 ms", 200),
    ],
)
def test_lines_that_no_capture_has(text, fps):
    first = results(sh("glmark2-to-subunit", text + "\nglmark2 Score: 1\n").stream)[0]
    assert (first["test"], figures(first)["fps"]) == ("glmark2.build(a=1)", fps)


def test_an_error_line_explains_its_scene():
    assert "GL_OES_mapbuffer" in read("merged-stderr.txt")[1]["reason"]


def test_a_repeated_scene_is_a_sample_and_a_repeated_banner_a_run():
    first = rows(
        sh(f"cat {GLMARK2}/duplicate.txt {GLMARK2}/duplicate.txt | glmark2-to-subunit").stream
    )[0]
    assert (first["runs"], first["n"]) == ("2", "4")


def test_one_file_twice_is_one_run_and_an_equal_file_is_another():
    for name in "ab":
        shutil.copy(GLMARK2 / "title.txt", name)
    assert rows(sh("glmark2-to-subunit a; glmark2-to-subunit < a").stream)[0]["runs"] == "1"
    assert rows(sh("glmark2-to-subunit a b").stream)[0]["runs"] == "2"


def test_vkmark():
    got = Reading("perfstream-import", "    vkmark 2025.01\n    Device Name:    Some GPU\n"
                  "[cube] <default>: FPS: 1280 FrameTime: 0.781 ms\n"
                  "[shading] <default>: Failed with exception: no memory\n   vkmark Score: 1280\n")
    assert got.values["vkmark.cube", "fps"] == [1280] and got.failed == {"vkmark.shading"}
    assert got.all[0]["labels"] == {"vkmark_version": "2025.01", "vkmark_renderer": "Some GPU"}


@pytest.mark.parametrize("line, message", [
    ("libEGL: oops[texture] <default>: FPS: 20 FrameTime: 50.000 ms", ":2: this is left out"),
    ("Error: eglSwapBuffers failed", ":2: glmark2 reported an error but failed no scene"),
    ("[texture] <default>: FPS: 20 FrameTime: 5.000 ms", "contradict each other")])
def test_what_may_hide_a_result_gets_a_warning(line, message):
    log = "[build] <default>: FPS: 200 FrameTime: 5.000 ms\n{}\nglmark2 Score: 1\n".format
    done = gate("glmark2-to-subunit", log(""), log(line))
    assert done.status == 3 and message in done.err


@pytest.mark.parametrize("version, fails", [("2014.03", False), ("2023.01", True)])
def test_one_frame_a_second_is_a_tick_only_where_the_frame_time_is_derived(version, fails):
    logs = [f"glmark2 {version}\n[build] <default>: FPS: {fps} FrameTime: {1000 / fps:.3f} ms\n"
            "glmark2 Score: 1\n" for fps in (5, 4)]
    assert (gate("glmark2-to-subunit", *logs).status == 1) == fails


def test_the_demo_catches_a_real_slowdown():
    need("glmark2-es2", "xvfb-run")
    assert "glmark2_surface was '400x300 windowed'" in sh(f"{ROOT}/examples/glmark2/demo.sh").out
