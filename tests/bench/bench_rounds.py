"""Scores the gate on recorded rounds from a busy machine. The scorer comes with the data."""

import subprocess
import sys

from noise_data import find

print("\nWindows of 30 rounds that warn or fail, by clock and added work\n", flush=True)
subprocess.run([sys.executable, find("score_rounds.py"), find("rounds.csv")], check=True)
