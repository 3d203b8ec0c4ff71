"""ctf-to-subunit beside babeltrace2, on a captured trace of Mir and on long ones in its layout."""

import shutil
import struct
from pathlib import Path

from measure import ROOT, measure, scratch, show

CAPTURE = ROOT / "tests" / "samples" / "ctf" / "xtest"
RULES = """[metric]
frame_time = { from = "began_frame", to = "finished_frame", by = "id" }
frame_interval = { interval = "finished_frame", by = "id" }
commit_to_frame.chain = [
  { event = "sw_buffer_committed" },
  { event = "buffers_in_frame", by = { buffer_ids = "buffer_id" } },
  { event = "finished_frame", by = "id" },
]
"""


def lengthen(directory: Path, copies: int) -> None:
    """Repeats each stream's one packet, a whole number of turns of the 32-bit stamps later."""
    directory.mkdir()
    shutil.copy(CAPTURE / "metadata", directory)
    for stream in CAPTURE.glob("ch_*"):
        packet = stream.read_bytes()
        begin, end, content, size = struct.unpack_from("<4Q", packet, 32)
        # An event with a whole stamp has the id 0xffff, then its real id, and the stamp.
        stamps = [at + 6 for at in range(84, len(packet) - 14) if packet[at:at + 2] == b"\xff\xff"
                  and begin <= struct.unpack_from("<Q", packet, at + 6)[0] <= end]
        with open(directory / stream.name, "wb") as out:
            for copy in range(copies):
                later = copy << 36
                moved = bytearray(packet)
                struct.pack_into("<5Q", moved, 32, begin + later, end + later, content, size, copy)
                for at in stamps:
                    (stamp,) = struct.unpack_from("<Q", packet, at)
                    struct.pack_into("<Q", moved, at, stamp + later)
                out.write(moved)


def main() -> None:
    table: list[list[object]] = []
    with scratch() as directory:
        Path("rules.toml").write_text(RULES)
        for copies in 1, 40, 400:
            trace = directory / str(copies)
            lengthen(trace, copies)
            repeat = 10 if copies == 1 else 2
            ours = measure(f"ctf-to-subunit --rules rules.toml {trace} >out", repeat)
            measure("perfstream-table out")  # fails unless every metric was measured
            peer = measure(f"babeltrace2 {trace}", repeat)
            table.append([2587 * copies, ours.cpu, peer.cpu, peer.cpu / ours.cpu, ours.megabytes])
    show("Three metrics from a trace of Mir, beside printing it to /dev/null",
         ["events", "ctf-to-subunit CPU s", "babeltrace2 CPU s", "times faster", "our MB"], table)


main()
