"""The log readers on 100 MB, beside awk printing a field of the same lines."""

from pathlib import Path

from measure import ROOT, measure, scratch, show

SAMPLES = ROOT / "tests" / "samples"
PROSE = "[ 42%] Building CXX object src/CMakeFiles/Halide.dir/CodeGen_LLVM.cpp.o\n"


def write(name: str, block: str, megabytes: int) -> None:
    with Path(name).open("w") as log:
        for _ in range(megabytes * 10**6 // len(block) + 1):
            log.write(block)


def sample(name: str) -> str:
    return (SAMPLES / name).read_text()


CASES = [
    ("a figure in 20 lines", PROSE * 19 + "parse took 12.5 ms\n",
     "log-to-subunit --pattern '(?P<test>\\w+) took (?P<value>{number}) (?P<unit>ms)'", " took "),
    ("Mir", sample("mir-log/evdev-host.log"), "log-to-subunit --preset mir", "ms ago|averaged"),
    ("Halide under ctest -V", sample("halide/constructed-performance.log"),
     "log-to-subunit --preset halide", "[0-9] ?[num]s"),
    ("BuildStream", sample("buildstream/build-wide-8-us.log"), "bst-to-subunit", "SUCCESS"),
]

rows = []
with scratch():
    for title, block, command, pattern in CASES:
        write("small.log", block, 10)
        write("large.log", block, 100)
        small = measure(f"{command} small.log")
        large = measure(f"{command} large.log")
        awk = measure(f"awk '/{pattern}/ {{ print $NF }}' large.log")
        rows.append([title, large.cpu, awk.cpu, small.megabytes, large.megabytes])
show("Reading 100 MB of log", ["log", "CPU s", "awk CPU s", "MB at 10 MB", "MB at 100 MB"], rows)
