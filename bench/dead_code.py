"""Plants unused private functions in a project, and holds `dead-code` against vulture or knip.

usage: python bench/dead_code.py CALLWEAVE FOLDER [--vulture PROGRAM | --knip PROGRAM] [--coverage JSON]
                                 [--exported]

Run it at the root of a copy of the project, as it edits and then restores files. FOLDER holds the production code.
A function is planted at the end of each of up to 60 files, chosen with a fixed seed. One in three calls itself, and one
in three is called by a second planted function, so a tool must follow reachability to find them all.
With --exported, each is instead one unused CommonJS export, which is what knip looks for.

Then the findings on the untouched code are listed, for reading: ours of high confidence, and those on which the
tools differ. With a report of coverage.py, each Python finding is marked if a test ran a line of its body.
"""

import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

MOST_FILES = 60
TEMPLATES = {
    ".py": "\n\ndef _{name}(value):\n    return {result}\n",
    ".js": "\nfunction {name}(value) {{\n    return {result};\n}}\n",
    ".go": "\nfunc {name}(value int) int {{\n\treturn {result}\n}}\n",
    ".rs": "\nfn {name}(value: i32) -> i32 {{\n    {result}\n}}\n",
}
EXPORTED = "\nmodule.exports.{name} = function (value) {{\n    return {result};\n}};\n"
WORDS = [
    "parse",
    "render",
    "merge",
    "check",
    "load",
    "build",
    "split",
    "count",
    "format",
    "flush",
    "token",
    "frame",
    "route",
    "value",
    "header",
]

Place = tuple[str, str]


def option(name: str) -> str:
    return sys.argv[sys.argv.index(name) + 1]


def ours() -> dict[Place, dict[str, Any]]:
    found = json.loads(subprocess.check_output([sys.argv[1], "--json", "dead-code", sys.argv[2]]))
    return {(it["file"], re.split(r"\.|::", it["name"])[-1]): it for it in found["symbols"]}


def vulture() -> set[Place]:
    """It is given the whole project, so that tests and examples count as uses."""
    command = [option("--vulture"), ".", "--min-confidence", "60"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    pattern = r"^(\S+):\d+: unused (?:function|method|class|property) '(\w+)'"
    return {it for it in re.findall(pattern, lines, re.MULTILINE) if Path(it[0]).is_relative_to(sys.argv[2])}


def knip() -> set[Place]:
    command = [option("--knip"), "--reporter", "json"]
    report = json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    issues = [it for it in report["issues"] if Path(it["file"]).is_relative_to(sys.argv[2])]
    return {(it["file"], one["name"]) for it in issues for one in it.get("exports", []) + it.get("files", [])}


def plant(files: list[Path], chance: random.Random) -> set[Place]:
    planted = set()
    for number, file in enumerate(files):
        prefix = "_" if file.suffix == ".py" else ""
        name, caller = ("_".join(chance.sample(WORDS, 3)) + str(number) for _ in range(2))
        functions = [(name, f"{prefix}{name}(value - 1)" if number % 3 == 1 else "value + 1")]
        functions += [(caller, f"{prefix}{name}(value)")] * (number % 3 == 2)
        template = TEMPLATES[file.suffix]
        if "--exported" in sys.argv:
            functions, template = [(name, "value + 1")], EXPORTED
        with file.open("a") as source:
            for own, result in functions:
                source.write(template.format(name=own, result=result))
                planted.add((file.as_posix(), prefix + own))
    return planted


def was_run(file: str, name: str) -> str:
    if "--coverage" not in sys.argv:
        return ""
    functions = json.loads(Path(option("--coverage")).read_text())["files"].get(file, {}).get("functions", {})
    own = (it for full, it in functions.items() if name in full.split("."))
    return "  RUN BY A TEST" if any(it["executed_lines"] for it in own) else ""


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    rivals: dict[str, Callable[[], set[Place]]] = {"--vulture": vulture, "--knip": knip}
    rival = next((it for flag, it in rivals.items() if flag in sys.argv), None)
    chance = random.Random(1)
    is_test = re.compile(r"(^|/)tests?(/|\.)|_test\.|testdata")
    files = [it for it in sorted(Path(sys.argv[2]).rglob("*")) if it.suffix in TEMPLATES]
    files = [it for it in files if not is_test.search(it.as_posix())]
    files = chance.sample(files, min(MOST_FILES, len(files)))
    originals = {it: it.read_bytes() for it in files}
    try:
        planted = plant(files, chance)
        surely = {place for place, it in ours().items() if it["confidence"] == "high"}
        print(f"planted {len(planted)}; callweave finds {len(planted & surely)} with high confidence")
        for place in sorted(planted - surely):
            print("  missed:", *place)
        if rival:
            print(f"{rival.__name__} finds {len(planted & rival())}")
    finally:
        for file, text in originals.items():
            file.write_bytes(text)

    found, theirs = ours(), rival() if rival else set()
    high = {place for place, it in found.items() if it["confidence"] == "high"}
    print(
        f"untouched: {len(high)} of high confidence"
        + (f"; {rival.__name__} has {len(theirs)}" if rival else "")
    )
    for place in sorted(high | theirs):
        own = f"{found[place]['confidence']} {found[place]['category']}" if place in found else "live"
        print(f"  {place[0]} {place[1]}: {own}" + ", theirs too" * (place in theirs) + was_run(*place))


if __name__ == "__main__":
    main()
