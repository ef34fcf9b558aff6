"""Holds Callweave's call edges against the calls that a PHP test suite really makes.

usage: callweave export calls | python bench/traced_php.py PHPUNIT [ARGUMENT...]

Run it at the root of a project whose tests can run, and only on code that you trust. Needs PHP 8.2 or later
and Xdebug. A trace has lines but no columns, so a site is a name on a line: `new`, magic methods and calls
through a variable are left out. What is missed or wrong goes to standard error.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path.cwd().resolve()

# A file and a line.
Place = tuple[str, int]
# The same, and the name that is called there.
Site = tuple[str, int, str]

# Traces the project's files. At exit, lists where each function is defined, and then all that it overrides.
PRELUDE = """<?php
xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_PATH_INCLUDE, [getcwd() . '/']);
xdebug_start_trace(__DIR__ . '/trace', XDEBUG_TRACE_COMPUTERIZED | XDEBUG_TRACE_NAKED_FILENAME);
register_shutdown_function(function () {
    xdebug_stop_trace();
    $place = fn ($it) => [(string) $it->getFileName(), (int) $it->getStartLine()];
    $places = [];
    foreach (get_defined_functions()['user'] as $name) {
        $places[$name] = [$place(new ReflectionFunction($name))];
    }
    foreach ([...get_declared_classes(), ...get_declared_traits()] as $class) {
        $own = new ReflectionClass($class);
        $span = "{$own->getFileName()}:{$own->getStartLine()}-{$own->getEndLine()}";
        $owner = $own->isAnonymous() ? "{anonymous-class:$span}" : $class;
        foreach ([$class, ...class_parents($class), ...class_implements($class)] as $base) {
            foreach ((new ReflectionClass($base))->getMethods() as $it) {
                $places[strtolower("$owner::$it->name")][] = $place($it);
            }
        }
    }
    file_put_contents(__DIR__ . '/places', json_encode($places, JSON_INVALID_UTF8_SUBSTITUTE));
});
"""
SETTINGS = ["xdebug.mode=trace", "xdebug.use_compression=0", "xdebug.collect_params=0", "memory_limit=-1"]


@cache
def within(filename: str) -> str | None:
    path = Path(filename)
    is_own = path.is_relative_to(ROOT) and not path.is_relative_to(ROOT / "vendor") and path.is_file()
    return path.relative_to(ROOT).as_posix() if is_own else None


@cache
def lines(path: str) -> list[str]:
    return (ROOT / path).read_text(errors="replace").split("\n")


def is_written(site: Site, is_method: bool) -> bool:
    """`count($list)` runs a method of that name too, and does not name it."""
    path, line, name = site
    text = lines(path)[line - 1]
    before = r"(->|::)\s*" if is_method else r"(?<![\w$>:])"
    is_construction = name == "__construct" and "new " in text
    return not is_construction and bool(re.search(rf"{before}{re.escape(name)}\s*\(", text))


def traced(command: list[str]) -> dict[Site, set[frozenset[Place]]]:
    """For each callee of each site, the definitions in the project that are a right answer."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "prelude.php").write_text(PRELUDE)
        settings = [f"-d{it}" for it in [*SETTINGS, f"auto_prepend_file={folder}/prelude.php"]]
        subprocess.run(["php", *settings, *command], check=False)
        places = json.loads((folder / "places").read_text())
        with (folder / "trace").open(errors="replace") as trace:
            rows = (it.rstrip("\n").split("\t", 10) for it in trace)
            entries = {(it[5], it[8], int(it[9])) for it in rows if len(it) > 9 and it[2] == "0"}
    calls: dict[Site, set[frozenset[Place]]] = defaultdict(set)
    for written, filename, line in entries:
        callee = written.replace("->", "::")
        path, name = within(filename), re.split(r"::|\\", callee)[-1]
        if path and is_written((path, line, name), "::" in callee):
            homes = ((within(file), start) for file, start in places.get(callee.lower(), []))
            calls[path, line, name].add(frozenset((file, start) for file, start in homes if file))
    return calls


def report(title: str, verdicts: list[tuple[bool, str]]) -> None:
    right = sum(verdict for verdict, _ in verdicts)
    print(f"{title}: {right} of {len(verdicts)}, {100 * right / max(len(verdicts), 1):.1f}%")
    print(title, *sorted(words for verdict, words in verdicts if not verdict), sep="\n  ", file=sys.stderr)


def main(command: list[str]) -> None:
    edges: dict[Site, dict[Place, str]] = defaultdict(dict)
    for row in map(json.loads, sys.stdin):
        if "target_file" in row:
            target = (row["target_file"], row["target_line"])
            edges[row["file"], row["line"], row["name"]][target] = row["evidence"]
    calls = traced(command)
    for levels in (["exact"], ["exact", "inferred"], ["exact", "inferred", "ambiguous"]):
        verdicts = []
        for site, callees in calls.items():
            if any(callees):
                targets = {it for it, evidence in edges[site].items() if evidence in levels}
                missed = [min(it) for it in callees if it and not it & targets]
                verdicts.append((not missed, f"{site} ran {sorted(missed)[:3]}"))
        report(f"executed sites with every callee among the {' or '.join(levels)} edges", verdicts)
    for level in ("exact", "inferred"):
        claims = [
            (any(target in it for it in callees), f"{site} is not {target}")
            for site, callees in calls.items()
            for target, evidence in edges[site].items()
            if evidence == level
        ]
        report(f"{level} edges at executed sites that are right", claims)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
