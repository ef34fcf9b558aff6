"""Holds Callweave's call edges against the calls that a Ruby test suite really makes.

usage: python bench/traced_ruby.py EDGES COMMAND...

EDGES is a file with the output of `callweave export calls`, or of the `edges` example. COMMAND runs the
tests, such as `rspec`. Run it at the root of the project, and only on code that you trust. Needs Ruby 3.1
or later, which traces accessors.

Ruby gives a call no column, so a site is a line and a name. Calls that their line does not spell, such as
the `to_s` of an interpolation, are left out, and so is `super`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TRACER = r"""
root, seen, out = "#{Dir.pwd}/", {}, File.open(ENV.fetch("TRACED_CALLS"), "a")
class_of, name_of = Kernel.instance_method(:class), Module.instance_method(:name)
inside = Hash.new do |all, path|
  whole = File.expand_path(path)
  all[path] = whole.start_with?(root) && File.file?(whole) && whole.delete_prefix(root)
end
TracePoint.new(:call, :c_call) do |event|
  site = event.event == :call ? caller_locations(2, 1).first : event
  next unless site&.path && (file = inside[site.path])
  name, owner, object = event.callee_id, event.defined_class, event.self
  kind = Module === object ? object : class_of.bind_call(object)
  next if seen[key = [file, site.lineno, name, owner.__id__, kind.__id__]]
  seen[key] = true
  ancestors = Module === object && name != :new ? object.singleton_class.ancestors : kind.ancestors
  chain = name == :new ? [owner, *ancestors] : [owner, *ancestors.drop_while { _1 != owner }.drop(1)]
  places = chain.map do |it|
    path, line = (it.instance_method(name).source_location rescue nil)
    "#{inside[path]}:#{line}" if path && inside[path]
  end
  if name == :new && Class === object
    path, line = object.instance_method(:initialize).source_location
    places[0] ||= "#{inside[path]}:#{line}" if path && inside[path]
    places += ancestors.map { name_of.bind_call(_1)&.split("::")&.last }
  end
  places << name if name != event.method_id
  out.syswrite([file, site.lineno, name, *places].join("\t") + "\n")
end.enable
"""

# A file, a line and a name.
Site = tuple[str, int, str]


@dataclass(frozen=True)
class Callee:
    # `FILE:LINE`, or empty for a method outside the repository.
    place: str
    # The places of what it overrides, and the names of an alias or of a new object's classes.
    stands_for: frozenset[str]


@dataclass(frozen=True)
class Edge:
    place: str
    name: str
    evidence: str

    def fits(self, callee: Callee) -> bool:
        return self.place == callee.place or not callee.stands_for.isdisjoint([self.place, self.name])


@cache
def lines_of(file: str) -> list[str]:
    return Path(file).read_text(errors="replace").split("\n")


def is_written(site: Site) -> bool:
    file, line, name = site
    word = "[" if name.startswith("[]") else re.sub(r"(?<=\w)=$|@$", "", name)
    pattern = rf"(?<![\w@]){re.escape(word)}(?!\w)" if re.match(r"\w", word) else re.escape(word)
    text = "".join(lines_of(file)[line - 1 : line])
    return bool(re.search(pattern, re.sub(r"\bdef [^\s(]+", "", text)))


def traced(command: list[str]) -> dict[Site, set[Callee]]:
    calls: dict[Site, set[Callee]] = defaultdict(set)
    with tempfile.TemporaryDirectory() as folder:
        tracer, log = Path(folder, "tracer.rb"), Path(folder, "calls")
        tracer.write_text(TRACER)
        options = f"{os.environ.get('RUBYOPT', '')} -r{tracer}"
        subprocess.run(command, env={**os.environ, "RUBYOPT": options, "TRACED_CALLS": str(log)}, check=False)
        for row in log.read_text().splitlines():
            file, line, name, place, *others = row.split("\t")
            if file.endswith(".rb") and is_written(site := (file, int(line), name)):
                calls[site].add(Callee(place, frozenset(others)))
    return calls


def exported(path: str) -> dict[Site, set[Edge]]:
    edges: dict[Site, set[Edge]] = defaultdict(set)
    for row in map(json.loads, Path(path).read_text().splitlines()):
        if "target_file" in row:
            place, name = f"{row['target_file']}:{row['target_line']}", row["target_name"].rpartition(".")[2]
            edges[row["file"], row["line"], row["name"]].add(Edge(place, name, row["evidence"]))
    return edges


def report(title: str, verdicts: list[bool]) -> None:
    print(f"{title}: {sum(verdicts)} of {len(verdicts)}, {100 * sum(verdicts) / max(len(verdicts), 1):.1f}%")


def main(path: str, command: list[str]) -> None:
    edges, calls = exported(path), traced(command)
    inside = {site: ran for site, callees in calls.items() if (ran := [it for it in callees if it.place])}
    for levels in (["exact"], ["exact", "inferred"], ["exact", "inferred", "ambiguous"]):
        missed = {
            site: callee
            for site, callees in inside.items()
            for callee in callees
            if not any(it.evidence in levels and it.fits(callee) for it in edges[site])
        }
        report(f"sites with every callee found as {' or '.join(levels)}", [it not in missed for it in inside])
    for site, callee in sorted(missed.items()):
        print(f"  {site} ran {callee.place}", file=sys.stderr)
    for level in ("exact", "inferred"):
        claims = {
            site: found for site in calls if (found := [it for it in edges[site] if it.evidence == level])
        }
        wrong = {
            site: edge
            for site, found in claims.items()
            for edge in found
            if not any(map(edge.fits, calls[site]))
        }
        report(f"sites with an {level} edge that the trace contradicts", [it in wrong for it in claims])
        for site, edge in sorted(wrong.items()):
            print(f"  {site} is not {edge.place}, though {level}", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
