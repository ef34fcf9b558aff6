"""Holds the groups of `duplicates` against the whole functions in jscpd's clones.

usage: python bench/copies_against_jscpd.py CALLWEAVE JSCPD FORMAT FOLDER [--misses]

Run it at the root of a project. FORMAT is jscpd's name for the language, and FOLDER the code to compare.
Universal Ctags gives the extent of each function, so the language must be one for which it knows ends:
Python, Go, C, C++ or Java.

jscpd reports stretches of text. A whole-function copy is a pair of functions with the same tokens that lie
within the two sides of one stretch, and that would meet jscpd's own least size by themselves.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

# jscpd's defaults.
LEAST_TOKENS = 50
LEAST_LINES = 5
KINDS = {"function", "func", "method", "member"}
STRING = r'"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|`[^`]*`'
COMMENTS = {"python": r"#.*"}
USUAL_COMMENT = r"//.*|/\*[\s\S]*?\*/"


class Stretch(NamedTuple):
    file: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.file}:{self.first}-{self.last}"

    def holds(self, other: "Stretch") -> bool:
        return self.file == other.file and self.first <= other.first and other.last <= self.last

    def overlap(self, other: "Stretch") -> int:
        lines = min(self.last, other.last) - max(self.first, other.first) + 1
        return max(lines, 0) if self.file == other.file else 0


Pair = tuple[Stretch, Stretch]


@cache
def lines_of(file: str) -> list[str]:
    return Path(file).read_text(errors="replace").split("\n")


def tokens_of(function: Stretch, language: str) -> tuple[str, ...]:
    text = "\n".join(lines_of(function.file)[function.first - 1 : function.last])
    pattern = rf"{COMMENTS.get(language, USUAL_COMMENT)}|({STRING}|\w+|[-+*/<>=!&|:]+|\S)"
    return tuple(it for it in re.findall(pattern, text) if it)


def functions_in(folder: str) -> dict[str, list[Stretch]]:
    command = ["ctags", "-R", "--output-format=json", "--fields=+ne", "-f", "-", folder]
    found = defaultdict(list)
    for line in subprocess.run(command, capture_output=True, check=True).stdout.splitlines():
        tag = json.loads(line)
        if tag.get("kind") in KINDS and tag.get("end", 0) - tag["line"] + 1 >= LEAST_LINES:
            file = Path(tag["path"]).as_posix()
            found[file].append(Stretch(file, tag["line"], tag["end"]))
    return found


def clones(jscpd: str, language: str, folder: str) -> list[Pair]:
    def side(it: dict[str, Any]) -> Stretch:
        return Stretch(Path(it["name"]).relative_to(Path.cwd()).as_posix(), it["start"], it["end"])

    with tempfile.TemporaryDirectory() as output:
        options = ["--format", language, "--mode", "weak", "--absolute", "--reporters", "json"]
        subprocess.run([jscpd, *options, "--output", output, folder], capture_output=True, check=True)
        report = json.loads((Path(output) / "jscpd-report.json").read_text())
    return [(side(it["firstFile"]), side(it["secondFile"])) for it in report["duplicates"]]


def whole_copies(found: list[Pair], language: str, folder: str) -> Iterator[Pair]:
    functions = functions_in(folder)
    for one, other in found:
        twins = {tokens_of(it, language): it for it in functions[other.file] if other.holds(it)}
        for function in filter(one.holds, functions[one.file]):
            tokens = tokens_of(function, language)
            if len(tokens) >= LEAST_TOKENS and twins.get(tokens, function) != function:
                yield function, twins[tokens]


def extents(group: dict[str, Any]) -> list[Stretch]:
    return [Stretch(it["file"], it["line"], it["last_line"]) for it in group["members"]]


def is_seen(members: list[Stretch], found: list[Pair]) -> bool:
    """Whether any clone has a line in one member and a line in another."""
    for one, other in found:
        here, there = ({it for it in members if it.overlap(side)} for side in (one, other))
        if here and there and len(here | there) > 1:
            return True
    return False


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    callweave, jscpd, language, folder = sys.argv[1:5]
    found = clones(jscpd, language, folder)
    # jscpd does not tell tests from other code.
    groups = json.loads(subprocess.check_output([callweave, "--json", "duplicates", "--tests"]))["groups"]
    inside = [(it, [m for m in extents(it) if Path(m.file).is_relative_to(folder)]) for it in groups]
    inside = [(group, members) for group, members in inside if len(members) > 1]

    def is_grouped(pair: Pair) -> bool:
        """Two inner functions are reported through the functions around them."""
        for _, members in inside:
            one, other = ({it for it in members if 2 * it.overlap(f) > f.last - f.first} for f in pair)
            if one and other and len(one | other) > 1:
                return True
        return False

    pairs = sorted(set(whole_copies(found, language, folder)))
    missed = [it for it in pairs if not is_grouped(it)]
    unseen = [(group, members) for group, members in inside if not is_seen(members, found)]
    if "--misses" in sys.argv:
        for one, other in missed:
            print("only jscpd:", one, other)
        for group, members in unseen:
            print("only callweave:", group["kind"], *members)
    share = 1 - len(missed) / len(pairs) if pairs else float("nan")
    print(f"jscpd: {len(found)} clones, with {len(pairs)} whole-function copies")
    print(f"callweave finds {len(pairs) - len(missed)} of those ({share:.1%})")
    totals, lacking = (Counter(group["kind"] for group, _ in it) for it in (inside, unseen))
    for kind in ("identical", "renamed", "near"):
        print(f"{kind}: {totals[kind]} groups, of which jscpd has no line of {lacking[kind]}")


if __name__ == "__main__":
    main()
