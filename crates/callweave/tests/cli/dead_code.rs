//! `dead-code`: its roots, its doubts, and what it says of files, dependencies and Helm values.

use serde_json::Value;

use crate::scratch::{Scratch, assert_has};

const APPLICATION: (&str, &str) = (
    "pyproject.toml",
    "[project]\nname = 'shop'\n[tool.uv]\npackage = false\n",
);
const LIBRARY: (&str, &str) = (
    "pyproject.toml",
    "[project]\nname = 'shop'\nlicense = 'MIT'\n",
);

/// The confidence and the name or the file of each, sorted.
pub fn listed(list: &Value) -> Vec<String> {
    let describe = |it: &Value| {
        let name = it["name"].as_str().filter(|it| !it.is_empty());
        format!(
            "{} {}",
            it["confidence"].as_str().unwrap(),
            name.or(it["file"].as_str()).unwrap()
        )
    };
    let mut all: Vec<String> = list.as_array().unwrap().iter().map(describe).collect();
    all.sort();
    all
}

fn symbols(scratch: &Scratch) -> Vec<String> {
    listed(&scratch.json(&["dead-code"])["symbols"])
}

#[test]
fn what_only_dead_code_uses_is_dead_too() {
    let scratch = Scratch::new(&[
        APPLICATION,
        (
            "main.py",
            "from shop import live\n\nif __name__ == '__main__':\n    live()\n",
        ),
        (
            "shop.py",
            "def live():\n    return 1\n\ndef ping():\n    pong()\n    live()\n\ndef pong():\n    ping()\n\ndef alone():\n    alone()\n\nclass Gone:\n    def method(self):\n        pass\n",
        ),
    ]);
    assert_eq!(
        symbols(&scratch),
        ["high Gone", "high alone", "high ping", "high pong"]
    );
    let text = scratch.text(&["dead-code"]);
    assert_has(
        &text,
        "shop.py:8 pong (2 lines): used only by dead code: ping",
    );
    assert_has(&text, "shop.py:11 alone (2 lines): nothing uses it");
    assert_has(&text, "10 lines can surely go");

    scratch.replace("main.py", "    live()", "    import shop\n    shop.pong()");
    assert_eq!(symbols(&scratch), ["high Gone", "high alone"]);
}

#[test]
fn frameworks_and_the_language_are_roots() {
    let code = "
import threading
from flask import Flask
from plugins import register

app = Flask(__name__)

@app.route('/')
def index():
    return Worker(), Basket()

@register
def plugin():
    pass

class Mixin:
    def join(self):
        pass

class Worker(Mixin, threading.Thread):
    def run(self):
        pass

class Base:
    def total(self):
        pass

class Basket(Base):
    def __len__(self):
        return self.total()

    def total(self):
        return _through_override()

    @staticmethod
    def _unused():
        pass

def _through_override():
    pass

def command():
    pass

# callweave:ignore dead-code kept for the debugger
def dump():
    _for_dump()

def _for_dump():
    pass

app.run()
";
    let manifest = format!("{}[project.scripts]\nshop = 'web:command'\n", APPLICATION.1);
    let scratch = Scratch::new(&[(APPLICATION.0, &manifest), ("web.py", code)]);
    assert_eq!(symbols(&scratch), ["high Basket._unused"]);
}

#[test]
fn a_mention_or_an_ambiguous_call_lowers_the_confidence() {
    let code = "
class Page:
    def _in_template(self): pass
    def _in_string(self): pass
    def _visit_name(self): pass
    def _in_comment(self): pass
    def _shared(self): pass
    def __mangled(self): pass

class Other:
    def _shared(self): pass

def in_dead_string(): pass

def dead():
    return 'in_dead_string'

def main(unknown, kind):
    # _in_comment
    unknown._shared()
    print(Page(), Other(), getattr(unknown, '_in_string'), unknown._Page__mangled)
    return getattr(unknown, f'_visit_{kind}')
";
    let scratch = Scratch::new(&[
        APPLICATION,
        ("app.py", code),
        ("page.html", "<p>{{ page._in_template() }}</p>"),
        ("NOTES.md", "`_in_comment` was here"),
    ]);
    let expected = [
        "high Page._in_comment",
        "high dead",
        "high in_dead_string",
        "low Other._shared",
        "low Page.__mangled",
        "low Page._in_string",
        "low Page._in_template",
        "low Page._shared",
        "low Page._visit_name",
    ];
    assert_eq!(symbols(&scratch), expected);
    assert!(!scratch.text(&["dead-code"]).contains("_in_template"));
    let text = scratch.text(&["dead-code", "--confidence", "low"]);
    assert_has(&text, "its name is spelled at page.html:1");
    assert_has(&text, "its name may be put together at app.py:22");
}

#[test]
fn a_lookup_by_a_computed_name_doubts_the_class_and_its_heirs() {
    let code = "
class Shell:
    def run(self, name):
        return getattr(self, name)()
    def _own(self): pass

class Bash(Shell):
    def _inherited(self): pass

class Plain:
    def _apart(self):
        return getattr(self, 'run', None)

Bash().run(Plain())
";
    let scratch = Scratch::new(&[APPLICATION, ("app.py", code)]);
    assert_eq!(
        symbols(&scratch),
        [
            "high Plain._apart",
            "medium Bash._inherited",
            "medium Shell._own"
        ]
    );
}

#[test]
fn a_library_s_interface_is_live_and_what_only_tests_use_is_told_apart() {
    let scratch = Scratch::new(&[
        LIBRARY,
        (
            "shop/__init__.py",
            "from ._core import offered\nfrom ._all import *\n",
        ),
        (
            "shop/_core.py",
            "def offered():\n    _inner()\n\ndef _inner(): pass\n\ndef hidden(): pass\n\ndef _tested(): pass\n\ndef _fake_clock(): pass\n",
        ),
        ("shop/_all.py", "def starred(): pass\n"),
        (
            "tests/test_core.py",
            "from shop._core import _tested, _fake_clock\n\ndef test_it():\n    _tested()\n    _fake_clock()\n",
        ),
    ]);
    let found = scratch.json(&["dead-code"]);
    assert_eq!(
        listed(&found["symbols"]),
        [
            "high hidden",
            "low offered",
            "low starred",
            "medium _tested"
        ]
    );
    let categories: Vec<&Value> = found["symbols"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["category"])
        .collect();
    assert_eq!(
        categories,
        ["unreachable", "test_only", "exported", "exported"]
    );

    scratch.write("callweave.toml", "library = false\n");
    assert_has(&symbols(&scratch).join(","), "medium offered");
}

#[test]
fn a_file_is_never_surely_unused() {
    let scratch = Scratch::new(&[
        APPLICATION,
        (
            "app.py",
            "import importlib\nfrom shop import used\n\nused.run(importlib.import_module('shop.named'))\n",
        ),
        ("shop/__init__.py", ""),
        (
            "shop/used.py",
            "def run(it): pass\n\ndef for_orphan(): pass\n",
        ),
        ("shop/named.py", "def hook(): pass\n"),
        (
            "shop/orphan.py",
            "from .used import for_orphan\n\ndef public():\n    for_orphan()\n\ndef _private(): pass\n",
        ),
        ("tools/script.py", "def work(): pass\n\nwork()\n"),
    ]);
    let found = scratch.json(&["dead-code"]);
    assert_eq!(
        listed(&found["files"]),
        ["low shop/named.py", "medium shop/orphan.py"]
    );
    assert_eq!(
        listed(&found["symbols"]),
        ["high _private", "medium for_orphan"]
    );

    scratch.write(
        "callweave.toml",
        "entry_points = ['shop/o*.py', 'shop/named.py']\n",
    );
    let found = scratch.json(&["dead-code"]);
    assert_eq!(listed(&found["files"]), [""; 0]);
    assert_eq!(listed(&found["symbols"]), ["high _private"]);
}

#[test]
fn a_skipped_source_file_may_use_anything() {
    let scratch = Scratch::new(&[
        APPLICATION,
        ("app.py", "def unused(): pass\nprint()\n"),
        ("big.py", &"x = 1\n".repeat(100)),
    ]);
    scratch.write("callweave.toml", "max_file_bytes = 200\n");
    assert_eq!(symbols(&scratch), ["medium unused"]);
    assert_has(
        &scratch.text(&["dead-code"]),
        "some source files were skipped",
    );
}

#[test]
fn dependencies_that_nothing_names() {
    let scratch = Scratch::new(&[
        (
            "py/pyproject.toml",
            "[project]\nname = 'a'\ndependencies = [\n  'PyYAML>=6',\n  'beautifulsoup4',\n  'arrow',\n  'django-debug-toolbar',\n  'gunicorn',\n]\n",
        ),
        (
            "py/a.py",
            "import yaml\nfrom bs4 import BeautifulSoup\nAPPS = ['debug_toolbar']\n",
        ),
        (
            "js/package.json",
            "{\n\"scripts\": {\"go\": \"nodemon .\"},\n\"dependencies\": {\n\"left-pad\": \"1\",\n\"@scope/used\": \"1\",\n\"nodemon\": \"1\"\n}}\n",
        ),
        ("js/index.js", "require('@scope/used/deep');\n"),
        ("js/package-lock.json", "{\"left-pad\": 1}"),
        (
            "rs/Cargo.toml",
            "[package]\nname = 'a'\n[dependencies]\nserde-json = '1'\nitertools = '1'\nrand = { version = '1', features = ['js'] }\n",
        ),
        ("rs/src/main.rs", "fn main() { serde_json::json!(1); }\n"),
        (
            "go/go.mod",
            "module a\n\nrequire (\n\texample.com/used v1.0.0\n\texample.com/idle v1.0.0\n\texample.com/far v1.0.0 // indirect\n)\n",
        ),
        (
            "go/a.go",
            "package a\n\nimport _ \"example.com/used/sub\"\n",
        ),
    ]);
    let found = scratch.json(&["dead-code"]);
    let expected = [
        "low rand",
        "medium arrow",
        "medium example.com/idle",
        "medium itertools",
        "medium left-pad",
    ];
    assert_eq!(listed(&found["dependencies"]), expected);
    assert_has(
        &scratch.text(&["dead-code", "py"]),
        "py/pyproject.toml:6 arrow",
    );
}

#[test]
fn helm_values_that_no_template_reads() {
    let values = "global:\n  a: 1\nimage:\n  tag: x\n  old: y\nresources:\n  limits: {}\nlegacy:\n  one: 1\n  two: 2\nhost: a\nurl: '{{ .Values.host }}'\n";
    let scratch = Scratch::new(&[
        ("chart/Chart.yaml", "name: shop\n"),
        ("chart/values.yaml", values),
        (
            "chart/templates/pod.yaml",
            "{{ with .Values.image }}\nimage: {{ .tag }}\n{{ end }}\nr: {{ toYaml .Values.resources }}\nu: {{ tpl .Values.url . }}\n",
        ),
    ]);
    let unread = || listed(&scratch.json(&["dead-code"])["helm_values"]);
    assert_eq!(unread(), ["high .Values.legacy", "low .Values.host"]);
    scratch.write(
        "chart/Chart.yaml",
        "name: shop\ndependencies:\n  - name: redis\n    alias: host\n",
    );
    assert_eq!(unread(), ["medium .Values.legacy"]);
}

#[test]
fn a_path_a_budget_and_a_gate() {
    let many: String = (0..300)
        .map(|it| format!("def _unused_{it}():\n    pass\n"))
        .collect();
    let scratch = Scratch::new(&[
        LIBRARY,
        ("shop/old.py", &many),
        ("shop/new.py", "def offered(): pass\n"),
    ]);
    let text = scratch.text(&["dead-code", "--max-tokens", "200"]);
    assert!(text.len() <= 800, "{text}");
    assert_has(&text, "unreachable, high: 300");
    let code = |arguments: &[&str]| scratch.run(&[&["dead-code"], arguments].concat()).code;
    assert_eq!(code(&["--fail-on", "high"]), 1);
    assert_eq!(code(&["shop/new.py", "--fail-on", "medium"]), 0);
    assert_eq!(code(&["--path", "shop/new.py", "--fail-on", "any"]), 1);
    scratch
        .run(&["dead-code", "shpo"])
        .assert_fails(1, "nothing matches `shpo`");
}
