"""Holds the cycles among a Python package's files against those in grimp's import graph.

usage: python bench/cycles_against_grimp.py CALLWEAVE PACKAGE

Run it in the folder that holds PACKAGE, with grimp installed. The strongly connected sets are compared, and every
import within them: once without the imports under TYPE_CHECKING, and once with all. A type-only import within a set
that other imports already join is not listed by `cycles`, and so counts for grimp alone.
"""

import importlib
import json
import subprocess
import sys
from collections.abc import Iterable

Link = tuple[str, str]


def module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def cyclic(links: Iterable[Link]) -> set[Link]:
    """The links whose end leads back to their start."""
    onwards: dict[str, set[str]] = {}
    for start, end in links:
        onwards.setdefault(start, set()).add(end)

    def reach(start: str) -> set[str]:
        reached, pending = {start}, [start]
        while pending:
            new = onwards.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached

    reaches = {it: reach(it) for it in onwards}
    return {(a, b) for a, ends in onwards.items() for b in ends if a != b and a in reaches.get(b, ())}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    callweave, package = sys.argv[1:]
    sys.path.insert(0, ".")
    grimp = importlib.import_module("grimp")
    command = [callweave, "--json", "cycles", package, "--among", "files"]
    cycles = json.loads(subprocess.check_output(command))["cycles"]
    for label, left_out in [("at run time", {"type_only"}), ("with type-only imports", set())]:
        graph = grimp.build_graph(package, exclude_type_checking_imports=bool(left_out), cache_dir=None)
        theirs = cyclic((a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a))
        ours = {
            (module_of(it["members"][a]), module_of(it["members"][b]))
            for it in cycles
            if it["nature"] not in left_out and it["members"][0].endswith(".py")
            for a, b, _ in it["links"]
        }
        modules = [len({it[0] for it in links}) for links in (theirs, ours, theirs & ours)]
        print(f"{label}: grimp has {len(theirs)} imports among {modules[0]} modules in cycles;", end=" ")
        print(f"callweave {len(ours)} among {modules[1]}; both {len(theirs & ours)} among {modules[2]}")
        for side, links in [("only grimp", theirs - ours), ("only callweave", ours - theirs)]:
            for link in sorted(links):
                print(f"  {side}:", " -> ".join(link))


if __name__ == "__main__":
    main()
