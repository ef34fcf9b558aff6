"""Times each health report, and `audit`, on an indexed copy of a folder, in turns with Universal Ctags.

usage: python bench/health_speed.py CALLWEAVE FOLDER

The copy is made a git repository of one commit, and is given a rule for `boundaries` that covers every file. Each
report runs once before it is timed, so `trends` and the history are timed as they are from their second run on.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from speed import GIT, cost

ROUNDS = 3
REPORTS = [
    "dead-code",
    "duplicates",
    "cycles",
    "hotspots",
    "coupling",
    "boundaries",
    "decisions",
    "cleanup",
    "trends",
    "audit",
]
RULES = '[[boundaries.deny]]\nfrom = "**"\nto = "**/utils"\npackages = "socket"\nreason = "timing"\n'


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    callweave = os.path.abspath(shutil.which(sys.argv[1]) or sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "project"
        shutil.copytree(sys.argv[2], root, symlinks=True, ignore=shutil.ignore_patterns(".git", ".callweave"))
        (root / "callweave.toml").write_text(RULES)
        for arguments in (["init"], ["add", "--all"], ["commit", "--message=all"]):
            cost(root, *GIT, *arguments)
        commands = {"ctags": ["ctags", "-R", "--exclude=.callweave", "-f", str(Path(scratch) / "tags")]}
        commands |= {it: [callweave, it] for it in REPORTS}
        rounds = [{name: cost(root, *it) for name, it in commands.items()} for _ in range(1 + ROUNDS)][1:]
    ctags = median(it["ctags"].cpu for it in rounds)
    for name in commands:
        cpu, megabytes = median(it[name].cpu for it in rounds), max(it[name].megabytes for it in rounds)
        print(f"{name:12}{cpu:6.2f} s of processor time, {cpu / ctags:.2f} of Ctags, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
