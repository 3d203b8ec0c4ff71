"""Scores the gate on real histories from shared runners, which have one value per commit.

The scorer comes with the data. It starts several thousand processes, and takes some minutes.
"""

import subprocess
import sys

from noise_data import find

histories = sorted(find("merges").glob("*.csv"))
print("\nOne value per commit, run again twice at most while unsure\n", flush=True)
subprocess.run([sys.executable, find("score_merges.py"), *histories], check=True)
