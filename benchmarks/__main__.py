"""Repeat every figure in the docs, one run at a time. Name some runs to repeat only those."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import PROVING

HERE = Path(__file__).parent
DRAWS = ("0", "1", "2")
RUNS: dict[str, list[list[object]]] = {
    "race": [[PROVING / "race.py", course] for course in ("docs", "open")],
    "race_graph": [[PROVING / "race_graph.py"]],
    "score_graph": [
        [PROVING / "score_graph.py", "--peers", "--method", "flake", "--draw", draw, *options]
        for options in (["--seeds", "4"], ["--seeds", "1"])
        for draw in DRAWS
    ],
    "accuracy": [[HERE / "accuracy.py", "--seeds", seeds, *(f"--draw={draw}" for draw in DRAWS)] for seeds in (4, 1)],
    "first_members": [
        [HERE / "first_members.py", "--draw", draw, *options]
        for options in ([], ["--messy"], ["--backlinks"])
        for draw in DRAWS
    ],
}
for script in sorted({*HERE.glob("[a-z]*.py")} - {HERE / "measuring.py"}):
    RUNS.setdefault(script.stem, [[script]])

names = sys.argv[1:] or list(RUNS)
if unknown := set(names) - set(RUNS):
    sys.exit(f"{min(unknown)} is no benchmark. They are: {', '.join(RUNS)}.")
failed = False
for command in (command for name in names for command in RUNS[name]):
    print("\n$", *command, flush=True)
    failed |= subprocess.run([sys.executable, *map(str, command)]).returncode != 0
sys.exit(failed)
