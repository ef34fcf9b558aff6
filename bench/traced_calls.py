"""Holds Callweave's call edges against the calls that a Python test suite really makes.

usage: python bench/traced_calls.py CALLWEAVE [PYTEST ARGUMENT...]

Run it at the root of a project whose tests can run. It runs them under `sys.setprofile`, so use it only
on code that you trust. Needs Python 3.11 or later.
"""

import ast
import dis
import inspect
import json
import subprocess
import sys
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType

import pytest

ROOT = Path.cwd().resolve()
CALL_OPCODES = {code for name, code in dis.opmap.items() if name.startswith(("CALL", "PRECALL"))}
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# A file, the line of a name, and the name.
Place = tuple[str, int, str]
OUTSIDE: Place = ("", 0, "")


@dataclass
class Source:
    """A file's call sites by where they end, and its definitions by their first line."""

    path: str
    sites: dict[tuple[int | None, int | None], Place] = field(default_factory=dict)
    definitions: dict[int, Place] = field(default_factory=dict)
    decorators: set[tuple[int | None, int | None]] = field(default_factory=set)


@cache
def source(filename: str) -> Source | None:
    path = Path(filename).resolve()
    if not (path.is_file() and path.suffix == ".py" and path.is_relative_to(ROOT)):
        return None
    found = Source(path.relative_to(ROOT).as_posix())
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", getattr(node.func, "id", ""))
            line = (node.func.end_lineno if name else None) or node.lineno
            found.sites[node.end_lineno, node.end_col_offset] = (found.path, line, name)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min([node.lineno, *(it.lineno for it in node.decorator_list)])
            found.decorators.update((it.end_lineno, it.end_col_offset) for it in node.decorator_list)
            found.definitions[first] = (found.path, node.lineno, node.name)
    return found


def place_of(code: CodeType) -> Place:
    home = source(code.co_filename)
    return home.definitions.get(code.co_firstlineno, OUTSIDE) if home else OUTSIDE


def site_at(frame: FrameType | None) -> Place | None:
    home = source(frame.f_code.co_filename) if frame else None
    if not frame or not home or frame.f_lasti < 0:
        return None
    return site_of(frame.f_code, frame.f_lasti, frame.f_code.co_filename)


@cache
def site_of(code: CodeType, offset: int, filename: str) -> Place | None:
    # While a call runs, the offset may stand in the instruction's inline cache.
    while dis.opname[code.co_code[offset]] == "CACHE":
        offset -= 2
    home = source(filename)
    if not home or code.co_code[offset] not in CALL_OPCODES:
        return None
    _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
    if (line, column) in home.decorators:
        # Applying `@route("/")` is a second call at the same place, and is not written as one.
        earlier = (
            it for it in dis.get_instructions(code) if it.offset < offset and it.opname.startswith("CALL")
        )
        if any(it.positions and it.positions[1::2] == (line, column) for it in earlier):
            return None
    return home.sites.get((line, column))


def accepted(frame: FrameType, name: str) -> set[Place]:
    """The definitions that are a right answer for the call that made this frame."""
    code, variables = frame.f_code, frame.f_locals
    places = {place_of(code)}
    # A decorator's wrapper stands for the function that it wraps.
    for value in (variables.get(it) for it in code.co_freevars):
        if inspect.isfunction(value) and value.__name__ == name:
            places.add(place_of(inspect.unwrap(value).__code__))
    receiver = variables.get(code.co_varnames[0]) if code.co_argcount else None
    kind = receiver if issubclass(type(receiver), type) else type(receiver)
    is_construction = code.co_name in ("__init__", "__new__") and name != code.co_name
    is_overridden = False
    for base in getattr(kind, "__mro__", ()):
        member = vars(base).get(name)
        member = member.__func__ if type(member) is classmethod else member
        if inspect.isfunction(member):
            is_overridden |= member.__code__ is code
            if is_overridden:
                places.add(place_of(inspect.unwrap(member).__code__))
        home = source(getattr(sys.modules.get(base.__module__), "__file__", None) or "")
        if home and is_construction:
            places.update(it for it in home.definitions.values() if it[2] == base.__name__)
    return places


class Tracer:
    def __init__(self) -> None:
        self.calls: dict[Place, set[frozenset[Place]]] = defaultdict(set)
        self.in_builtin: set[int] = set()

    def __call__(self, frame: FrameType, event: str, _argument: object) -> None:
        if event == "c_call":
            self.in_builtin.add(id(frame))
            if site := site_at(frame):
                self.calls[site].add(frozenset([OUTSIDE]))
        elif event in ("c_return", "c_exception"):
            self.in_builtin.discard(id(frame))
        elif event == "call" and id(frame.f_back) not in self.in_builtin:
            code, site = frame.f_code, site_at(frame.f_back)
            is_hook = code.co_name.startswith("__") and code.co_name not in (
                "__init__",
                "__new__",
                "__call__",
            )
            # `list(generator)` resumes a generator and `str(x)` runs a hook: the site names neither.
            if site and (code.co_name == site[2] or not (code.co_flags & RESUMABLE or is_hook)):
                self.calls[site].add(frozenset(accepted(frame, site[2])))


def exported(program: str) -> dict[Place, dict[Place, str]]:
    rows = subprocess.run([program, "export", "calls"], capture_output=True, text=True, check=True).stdout
    edges: dict[Place, dict[Place, str]] = defaultdict(dict)
    for row in map(json.loads, rows.splitlines()):
        if "target_file" in row:
            target = (row["target_file"], row["target_line"], row["target_name"].rpartition(".")[2])
            edges[row["file"], row["line"], row["name"]][target] = row["evidence"]
    return edges


def report(title: str, verdicts: list[tuple[bool, str]]) -> None:
    right = sum(verdict for verdict, _ in verdicts)
    print(f"{title}: {right} of {len(verdicts)}, {100 * right / max(len(verdicts), 1):.1f}%")
    for _, words in sorted(it for it in verdicts if not it[0]):
        print(f"  {words}", file=sys.stderr)


def main(program: str, arguments: list[str]) -> None:
    edges, tracer = exported(program), Tracer()
    threading.setprofile(tracer)
    sys.setprofile(tracer)
    pytest.main(arguments)
    sys.setprofile(None)
    sites, pairs = [], []
    claims: dict[str, list[tuple[bool, str]]] = {"exact": [], "inferred": []}
    for site, callees in tracer.calls.items():
        targets = edges.get(site, {})
        inside = [it - {OUTSIDE} for it in callees if it != {OUTSIDE}]
        found = [bool(it & targets.keys()) for it in inside]
        pairs += [(verdict, "") for verdict in found]
        if inside:
            sites.append((all(found), f"{site} ran {min(inside[found.index(all(found))])}"))
        for target, evidence in targets.items():
            claims.get(evidence, []).append((any(target in it for it in inside), f"{site} is not {target}"))
    report("executed sites with every callee among the candidates", sites)
    print(f"distinct pairs of site and callee: {sum(it[0] for it in pairs)} of {len(pairs)}")
    for evidence, verdicts in claims.items():
        report(f"{evidence} edges at executed sites that are right", verdicts)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
