"""Made-up histories, as streams."""

import csv
import io
import random

from support import sh


def points(test, levels, noise=0.005, **labels):
    """A row for each commit. A label may be a function of the commit's number."""
    dice = random.Random(f"{test}{len(levels)}")
    return [{"test": test, "value": level * dice.lognormvariate(0, noise), "unit": "ms",
             "commit": f"c{index}", "commit_depth": index,
             **{key: value(index) if callable(value) else value for key, value in labels.items()}}
            for index, level in enumerate(levels)]


def stream(*series):
    rows = [row for one in series for row in one]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(rows)
    return sh("csv-to-subunit", text.getvalue()).stream
