"""Holds `callweave routes` against a framework's own list of an application's routes.

usage: python bench/listed_routes.py CALLWEAVE flask|fastapi MODULE:EXPRESSION
       python bench/listed_routes.py CALLWEAVE django SETTINGS_MODULE
       python bench/listed_routes.py CALLWEAVE lines FRAMEWORK < LINES_OF_METHOD_AND_PATH

Run it at the root of the application, with its packages installed. It imports the application. A route whose
handler lies in an installed package is counted apart.
"""

import importlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

# A method, a path, and the module of the handler.
Listed = tuple[str, str, str]
PARAMETER = re.compile(r"\((?:[^()]|\([^()]*\))*\)|<[^>]*>|\{[^}]*\}|:\w+|\*\w*")


def loaded(name: str) -> Any:
    module, _, expression = name.partition(":")
    return eval(expression, vars(importlib.import_module(module)))


def of_flask(name: str) -> Iterator[Listed]:
    app = loaded(name)
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield method, rule.rule, app.view_functions[rule.endpoint].__module__


def of_fastapi(name: str) -> Iterator[Listed]:
    for path, methods in loaded(name).openapi()["paths"].items():
        yield from ((it.upper(), path, "") for it in methods)


def of_django(settings: str) -> Iterator[Listed]:
    def below(patterns: Any, prefix: str) -> Iterator[Listed]:
        for one in patterns:
            path = prefix + re.sub(r"^\^|\$$|\\Z$|\\(?=\W)", "", str(one.pattern))
            if hasattr(one, "url_patterns"):
                yield from below(one.url_patterns, path)
            else:
                yield "ANY", path, getattr(one.callback, "view_class", one.callback).__module__

    os.environ["DJANGO_SETTINGS_MODULE"] = settings
    importlib.import_module("django").setup()
    return below(importlib.import_module("django.urls").get_resolver().url_patterns, "/")


def of_lines(_framework: str) -> Iterator[Listed]:
    return ((line.split()[0], line.split()[1], "") for line in sys.stdin)


def is_installed(module: str) -> bool:
    return "site-packages" in (getattr(sys.modules.get(module), "__file__", None) or "")


def main() -> None:
    callweave, kind, name = sys.argv[1:]
    sys.path.insert(0, "")

    def key(method: str, path: str) -> str:
        # Django's resolver knows no methods.
        return f"{'ANY' if kind == 'django' else method} /{PARAMETER.sub('{}', path).lstrip('/')}"

    read = {"flask": of_flask, "fastapi": of_fastapi, "django": of_django, "lines": of_lines}[kind]
    listed = list(read(name))
    own = {key(method, path) for method, path, module in listed if not is_installed(module)}
    others = {key(method, path) for method, path, _ in listed} - own
    answer = json.loads(subprocess.check_output([callweave, "--json", "routes"]))["routes"]
    framework = name if kind == "lines" else kind
    found = {key(it["method"], it["path"]) for it in answer if it["framework"].startswith(framework)}
    for label, routes in [("missed", own - found), ("not listed", found - own - others)]:
        for route in sorted(routes):
            print(f"{label}: {route}")
    print(f"found {len(own & found)} of {len(own)}, and {len(others & found)} of {len(others)} in packages")


if __name__ == "__main__":
    main()
