"""Times `recall`, as a whole command, over 100,000 notes.

usage: python bench/recall_speed.py CALLWEAVE

Each note has 20 of 30,000 words, drawn by Zipf's law, so the commonest are in most notes. One in five is a fact.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from statistics import median

from speed import GIT, cost

NOTES = 100_000
ROUNDS = 15


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    callweave = os.path.abspath(shutil.which(sys.argv[1]) or sys.argv[1])
    draw = random.Random(1)
    words = ["".join(draw.choices("bcdfghklmnprtvwz", k=7)) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length: int) -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=length))

    with tempfile.TemporaryDirectory() as scratch:
        root, export = Path(scratch), Path(scratch, ".git", "export")
        cost(root, *GIT, "init")
        with export.open("w") as file:
            print(json.dumps({"callweave_notes": 1}), file=file)
            for number in range(NOTES):
                note = {"id": f"{draw.getrandbits(48):012x}", "kind": "note", "text": text(20), "author": "a"}
                if number % 5 == 0:
                    note |= {"kind": "fact", "subject": text(1), "predicate": text(1), "text": text(1)}
                print(json.dumps({"note": {**note, "created": 1_700_000_000_000 + number}}), file=file)
        took = cost(root, callweave, "import", "notes", str(export)).wall
        print(f"import: {took:.1f} s, {Path(root, '.git/callweave/notes.db').stat().st_size >> 20} MB")
        questions = {
            "one rare word": [words[20_000]],
            "the commonest word": [words[0]],
            "the three commonest words": [" ".join(words[:3])],
            "twelve words": [text(12)],
            "a walk from the commonest entity": ["--about", words[0], "--depth", "3"],
            "the newest": [],
        }
        for name, arguments in questions.items():
            times = [cost(root, callweave, "recall", *arguments).wall * 1000 for _ in range(ROUNDS)]
            print(f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
