"""Puts notes on symbols, replays a project's commits, and checks which symbol each note ends on.

usage: python bench/following_notes.py CALLWEAVE SUFFIX [COMMIT] [--every N]

Run it at the root of a git repository; it works in a clone of its own. It replays the 200 commits of the main line
up to COMMIT that change a file with the suffix, and asks for the notes after every Nth (default: each).

What a symbol became is worked out without Callweave. Universal Ctags lists the symbols on both sides of each commit.
One that keeps or regains its path and name is itself; one that vanishes is paired with the new one whose text difflib finds most
like it, from 0.6. Every disagreement is printed, for reading.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

COMMITS = 200
MOST_NOTES = 1000
LEAST_LIKENESS = 0.6
KINDS = {"function", "func", "method", "member", "class", "struct", "enum", "interface"}

Name = tuple[str, str]


class Symbol(NamedTuple):
    line: int
    words: list[str]


def run(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def symbols(root: str, paths: list[str]) -> dict[Name, Symbol]:
    """Those whose name is the only one of its kind in its scope."""
    paths = [it for it in paths if Path(root, it).is_file()]
    command = ["ctags", "--output-format=json", "--fields=+ne", "--sort=no", "-f", "-", *paths]
    tags = subprocess.check_output(command, cwd=root, text=True).splitlines() if paths else []
    listed = [it for it in map(json.loads, tags) if it.get("kind") in KINDS]
    listed = [it for it in listed if it["kind"] != "member" or it["path"].endswith(".py")]
    texts = {it: Path(root, it).read_text(errors="replace").split("\n") for it in paths}
    found: dict[Name, list[Symbol]] = {}
    for tag, after in zip(listed, [*listed[1:], None]):
        lines = texts[tag["path"]]
        end = tag.get("end") or (after["line"] - 1 if after and after["path"] == tag["path"] else len(lines))
        name = (
            f"{tag.get('scope', '').rsplit('.', 1)[-1] if 'package' not in tag.get('scopeKind', '') else ''}"
        )
        symbol = Symbol(tag["line"], " ".join(lines[tag["line"] - 1 : end]).replace("(", " ( ").split())
        found.setdefault((tag["path"], f"{name}.{tag['name']}"), []).append(symbol)
    return {name: it[0] if len(it) == 1 else Symbol(0, []) for name, it in found.items()}


def successors(before: dict[Name, Symbol], after: dict[Name, Symbol]) -> dict[Name, Name]:
    pairs = []
    arrived = after.keys() - before.keys()
    for old in before.keys() - after.keys():
        matcher = SequenceMatcher(b=before[old].words, autojunk=False)
        for new in [it for it in arrived if it[1] == old[1]] or arrived:
            matcher.set_seq1(after[new].words)
            if matcher.quick_ratio() >= LEAST_LIKENESS and matcher.ratio() >= LEAST_LIKENESS:
                pairs.append((matcher.ratio(), SequenceMatcher(a=old[0], b=new[0]).ratio(), old, new))
    paired: dict[Name, Name] = {}
    for _, _, old, new in sorted(pairs, reverse=True):
        if old not in paired and new not in paired.values():
            paired[old] = new
    return paired


def main() -> None:
    arguments, every = sys.argv[1:], 1
    if "--every" in arguments:
        arguments, every = arguments[:-2], int(arguments[-1])
    if len(arguments) not in (2, 3):
        sys.exit(__doc__)
    program, pattern, last = arguments[0], f"*{arguments[1]}", [*arguments, "HEAD"][2]
    commits = run("git", "rev-list", "--first-parent", f"-{COMMITS + 1}", last, "--", pattern).split()[::-1]
    with tempfile.TemporaryDirectory() as root:
        git, callweave = ["git", "-C", root], [program, "-C", root, "--json"]
        run("git", "clone", "--quiet", "--shared", "--no-checkout", ".", root)
        run(*git, "checkout", "--quiet", "--detach", commits[0])
        now = symbols(root, run(*git, "ls-files", pattern).splitlines())
        plain = sorted(it for it in now if now[it].line)
        homes: dict[str, Name] = {}
        for name in random.Random(1).sample(plain, min(MOST_NOTES, len(plain))):
            command = [*callweave, "remember", str(name), "--on", f"{name[0]}:{now[name].line}"]
            note = json.loads(subprocess.run(command, capture_output=True, check=False).stdout).get("note")
            if note and note["on"]["line"] == now[name].line:
                homes[note["id"]] = name
        first = dict(homes)
        for step, (earlier, commit) in enumerate(pairwise(commits), 1):
            changed = run(*git, "diff", "--name-only", "--no-renames", earlier, commit, "--", pattern)
            run(*git, "checkout", "--quiet", "--force", "--detach", commit)
            paths = set(changed.splitlines())
            before, after = {k: v for k, v in now.items() if k[0] in paths}, symbols(root, sorted(paths))
            paired = successors(before, after)
            now = {k: v for k, v in now.items() if k[0] not in paths} | after
            homes = {note: paired.get(home, home) for note, home in homes.items()}
            if step % every == 0:
                run(*callweave, "recall", "--stale")
        tally: Counter[str] = Counter()
        for note in json.loads(run(*callweave, "recall", "--limit", "10000"))["notes"]:
            home, on = homes.get(note["id"]), note["on"]
            home = home if home in now else None
            if note["id"] not in homes or home and not now[home].line:
                continue
            if home and (on.get("file"), on.get("line")) == (home[0], now[home].line):
                verdict = "right"
            elif on["state"] in ("doubtful", "lost"):
                verdict = on["state"]
            else:
                verdict = "elsewhere, marked" if on["was"] or on["state"] == "changed" else "elsewhere"
            fate = "gone" if not home else "in place" if home == first[note["id"]] else "renamed or moved"
            tally[f"{fate}: {verdict}"] += 1
            if verdict != "right" and (home or "elsewhere" in verdict):
                print(f"{verdict}: {note['text']} became {home}; {on}")
    print(f"{commits[0]:.8}..{commits[-1]:.8}", json.dumps(dict(sorted(tally.items()))))


if __name__ == "__main__":
    main()
