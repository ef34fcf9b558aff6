"""Holds the packages of `deps` against those that a lockfile's own package manager lists.

usage: python bench/deps_against_managers.py CALLWEAVE LOCKFILE [MANAGER]

MANAGER is the program to ask, if it is not the usual one on the PATH. Three lists are compared: all packages, the
direct ones, and those for production. A dash stands for one that the manager does not give.

Managers may run the project's code and download packages, so use a copy of a project that you trust. Yarn and pnpm
list only what is installed.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Packages = set[tuple[str, str]]
Ask = Callable[[str], str]

BUNDLER = """
lock = Bundler::LockfileParser.new(File.read("Gemfile.lock"))
specs = lock.specs.reject { |it| it.source.instance_of?(Bundler::Source::Path) }
gemfile = Bundler::Dsl.new.tap { |it| it.eval_gemfile("Gemfile") }
shipped = gemfile.dependencies.reject { |it| (it.groups - %i[development test]).empty? }.map(&:name)
shipped.each { |name| lock.specs.each { |it| shipped.concat(it.dependencies.map(&:name) - shipped) if it.name == name } }
lists = [specs.map(&:name), lock.dependencies.keys, shipped]
puts JSON.dump(lists.map { |names| specs.select { |it| names.include?(it.name) }.map { |it| [it.name, it.version] } })
"""


class Lists(NamedTuple):
    all: Packages
    direct: Packages | None = None
    production: Packages | None = None


def run(folder: Path, command: list[str], script: str = "") -> str:
    return subprocess.run(
        command, cwd=folder, input=script, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def named(entries: Iterable[Any]) -> Packages:
    return {(it["name"], it["version"]) for it in entries}


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def pins(pattern: str, text: str) -> Packages:
    return {(python_name(name), version) for name, version in re.findall(pattern, text, re.MULTILINE)}


def requirements(text: str) -> Packages:
    return pins(r"^([\w.-]+)(?:\[.*\])?==([^\s;]+)", text)


def npm(ask: Ask, _: Path) -> Lists:
    def query(selector: str) -> Packages:
        found = json.loads(ask(f"query --package-lock-only {selector}"))
        installed = (it for it in found if "node_modules/" in it["location"])
        return {(it["_id"].rpartition("@")[0], it["version"]) for it in installed}

    return Lists(query("*"), query(":root>*,.workspace>*"), query(".prod"))


def yarn(ask: Ask, lockfile: Path) -> Lists:
    def berry(flags: str) -> Packages:
        found = (json.loads(line) for line in ask(f"info --all --json {flags}").splitlines())
        locators = ((it["value"], it["children"]["Version"]) for it in found)
        return {(it[: it.index("@", 1)], version) for it, version in locators if "@workspace:" not in it}

    if "__metadata" in lockfile.read_text():
        return Lists(berry("--recursive"), berry(""))
    # Yarn 1 lists workspaces too, and a package under its alias.
    aliases = dict(re.findall(r'^"(.+?)@npm:(.+?)@', lockfile.read_text(), re.MULTILINE))
    has_workspaces = "workspaces" in json.loads(lockfile.with_name("package.json").read_text())
    own = json.loads(ask("--silent workspaces info")) if has_workspaces else {}

    def walk(trees: list[Any]) -> Iterator[tuple[str, str]]:
        for tree in trees:
            name, _, version = tree["name"].rpartition("@")
            if not tree.get("shadow") and name not in own:
                yield aliases.get(name, name), version
            yield from walk(tree.get("children", []))

    return Lists(set(walk(json.loads(ask("list --json").splitlines()[-1])["data"]["trees"])))


def pnpm(ask: Ask, _: Path) -> Lists:
    def walk(holder: Any) -> Iterator[tuple[str, str]]:
        for table in ("dependencies", "optionalDependencies", "devDependencies"):
            for it in holder.get(table, {}).values():
                if not it["version"].startswith("link:"):
                    yield it["from"], it["version"]
                    yield from walk(it)

    def listed(flags: str) -> Packages:
        return {it for project in json.loads(ask(f"list --recursive --json {flags}")) for it in walk(project)}

    return Lists(listed("--depth Infinity"), listed("--depth 0"), listed("--depth Infinity --prod"))


def pip(ask: Ask, lockfile: Path) -> Lists:
    report = json.loads(
        ask(f"install --quiet --dry-run --ignore-installed --no-deps --report - -r {lockfile.name}")
    )
    return Lists(
        {(python_name(it["metadata"]["name"]), it["metadata"]["version"]) for it in report["install"]}
    )


def poetry(ask: Ask, _: Path) -> Lists:
    def shown(flags: str) -> Packages:
        return pins(r"^([\w.-]+) +(?:\(!\) +)?(\d\S*)", ask(f"show --no-ansi {flags}"))

    direct = shown("--all --top-level") if "--top-level" in ask("show --help") else None
    return Lists(shown("--all"), direct, shown("--only main"))


def uv(ask: Ask, _: Path) -> Lists:
    export = "export --frozen --all-packages --all-extras --no-emit-workspace --no-hashes"
    every = requirements(ask(f"{export} --all-groups"))
    top = pins(r"^\S+ ([\w.-]+)(?:\[.*\])? v(\S+)", ask("tree --frozen --universal --all-groups --depth 1"))
    return Lists(every, top & every, requirements(ask(f"{export} --no-default-groups")))


def pipenv(ask: Ask, _: Path) -> Lists:
    return Lists(requirements(ask("requirements --dev")), None, requirements(ask("requirements")))


def cargo(ask: Ask, _: Path) -> Lists:
    metadata = json.loads(ask("metadata --quiet --format-version 1 --locked --all-features"))
    outside = {it["id"]: it for it in metadata["packages"] if it["source"]}
    needs = {it["id"]: it["deps"] for it in metadata["resolve"]["nodes"]}
    direct = {it["pkg"] for member in metadata["workspace_members"] for it in needs[member]}
    shipped = list(metadata["workspace_members"])
    for package in shipped:
        wanted = (it["pkg"] for it in needs[package] if any(use["kind"] != "dev" for use in it["dep_kinds"]))
        shipped.extend(set(wanted) - set(shipped))
    return Lists(*(named(outside[it] for it in ids if it in outside) for ids in (outside, direct, shipped)))


def go(ask: Ask, _: Path) -> Lists:
    module = json.loads(ask("mod edit -json"))
    every = {(it["Path"], it["Version"]): it.get("Indirect", False) for it in module["Require"]}
    if module.get("Toolchain"):
        every["stdlib", module["Toolchain"].removeprefix("go")] = False
    return Lists(set(every), {it for it, is_indirect in every.items() if not is_indirect})


def composer(ask: Ask, _: Path) -> Lists:
    show = "show --locked --no-plugins --no-interaction --format json"
    return Lists(*(named(json.loads(ask(f"{show} {it}"))["locked"]) for it in ("", "--direct", "--no-dev")))


def ruby(ask: Ask, _: Path) -> Lists:
    return Lists(*({(name, version) for name, version in it} for it in json.loads(ask("-rbundler -rjson -"))))


MANAGERS = {
    "package-lock.json": npm,
    "npm-shrinkwrap.json": npm,
    "yarn.lock": yarn,
    "pnpm-lock.yaml": pnpm,
    "poetry.lock": poetry,
    "uv.lock": uv,
    "Pipfile.lock": pipenv,
    "Cargo.lock": cargo,
    "go.mod": go,
    "composer.lock": composer,
    "Gemfile.lock": ruby,
}


def our_lists(listing: Any) -> Lists:
    packages = listing["packages"]
    if listing["ecosystem"] == "PyPI":
        packages = [it | {"name": python_name(it["name"])} for it in packages]
    direct = named(it for it in packages if it["direct"])
    return Lists(named(packages), direct, named(it for it in packages if it["development"] is False))


def main() -> None:
    callweave, lockfile = sys.argv[1], Path(sys.argv[2]).resolve()
    manager = MANAGERS.get(lockfile.name, pip)
    program = sys.argv[3] if sys.argv[3:] else manager.__name__

    def ask(arguments: str) -> str:
        return run(lockfile.parent, [program, *arguments.split()], BUNDLER if manager is ruby else "")

    [listing] = json.loads(run(lockfile.parent, [callweave, "deps", "--json", "--path", lockfile.name]))[
        "lockfiles"
    ]
    cells = []
    for label, ours, theirs in zip(Lists._fields, our_lists(listing), manager(ask, lockfile), strict=True):
        if ours is None or theirs is None:
            cells.append("-")
            continue
        cells.append(f"{len(ours & theirs)} of {len(ours | theirs)}")
        for side, only in (("ours", ours - theirs), ("theirs", theirs - ours)):
            if only:
                print(f"{label}, only {side}:", *sorted("@".join(it) for it in only), file=sys.stderr)
    print("|", " | ".join([listing["format"], *cells]), "|")


if __name__ == "__main__":
    main()
