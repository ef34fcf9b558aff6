//! `cycles`, and the new ones that `review` reports.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has};

fn cycles(scratch: &Scratch, among: &str) -> Vec<String> {
    let describe = |it: &Value| {
        let members: Vec<&str> = it["members"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str)
            .collect();
        format!("{} {}: {}", it["level"], it["nature"], members.join(" ")).replace('"', "")
    };
    let found = scratch.json(&["cycles", "--among", among]);
    found["cycles"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn eager_lazy_and_type_only_imports_are_told_apart() {
    let scratch = Scratch::new(&[
        ("a.py", "from b import B\nclass A: pass\nB(); B(); B()\n"),
        (
            "b.py",
            "import a\nclass B: pass\ndef make():\n    return a.A()\n",
        ),
        ("c.py", "import d\n"),
        ("d.py", "def late():\n    import c\n"),
        ("e.py", "import f\nclass E: pass\n"),
        (
            "f.py",
            "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from e import E\n",
        ),
        ("tests/test_g.py", "import g\n"),
        ("g.py", "import tests.test_g\n"),
    ]);
    assert_eq!(
        cycles(&scratch, "files"),
        [
            "high import: a.py b.py",
            "low lazy: c.py d.py",
            "low type_only: e.py f.py"
        ]
    );
    let text = scratch.text(&["cycles"]);
    assert_has(&text, "b.py -> a.py -> b.py");
    assert_has(&text, "cut b.py:1 -> a.py (A); cost 2");
    assert_eq!(scratch.run(&["cycles", "--fail-on", "high"]).code, 1);
    assert_eq!(
        scratch.run(&["cycles", "c.py", "--fail-on", "medium"]).code,
        0
    );
}

#[test]
fn a_submodule_s_import_does_not_depend_on_its_package() {
    let scratch = Scratch::new(&[
        ("shop/__init__.py", "from . import a, b\nNAME = 1\n"),
        ("shop/a.py", "from shop import b\n"),
        ("shop/b.py", ""),
    ]);
    assert_eq!(cycles(&scratch, "files"), [""; 0]);
    scratch.write("shop/a.py", "from shop import (\n    b,\n    NAME,\n)\n");
    assert_eq!(
        cycles(&scratch, "files"),
        ["high import: shop/__init__.py shop/a.py"]
    );
    // The package imports `a` for its effects, which cannot be had another way.
    assert_has(
        &scratch.text(&["cycles"]),
        "cut shop/a.py:1 -> shop/__init__.py (NAME)",
    );
}

#[test]
fn typescript_drops_what_is_used_only_as_a_type() {
    let scratch = Scratch::new(&[
        (
            "a.ts",
            "import { B } from './b';\nexport class A extends B {}\n",
        ),
        (
            "b.ts",
            "import { A } from './a';\nexport class B { parent?: A }\n",
        ),
        (
            "c.ts",
            "import * as d from './d';\nexport const c = d.make();\nexport class C {}\n",
        ),
        (
            "d.ts",
            "import * as c from './c';\nexport function make(it?: c.C) {}\n",
        ),
        ("e.js", "const f = require('./f');\nexports.e = f;\n"),
        ("f.js", "exports.late = () => import('./e.js');\n"),
    ]);
    assert_eq!(
        cycles(&scratch, "files"),
        [
            "low lazy: e.js f.js",
            "low type_only: a.ts b.ts",
            "low type_only: c.ts d.ts"
        ]
    );
    scratch.replace("b.ts", "parent?: A", "parent = new A()");
    assert_eq!(cycles(&scratch, "files")[0], "high import: a.ts b.ts");
}

fn packages() -> Scratch {
    Scratch::new(&[
        ("Cargo.toml", "[package]\nname = 'a'\n"),
        ("src/lib.rs", "mod store;\nmod web;\n"),
        ("src/store/mod.rs", "pub mod rows;\n"),
        ("src/store/rows.rs", "pub fn save() {}\n"),
        ("src/web/mod.rs", "pub mod page;\npub mod text;\n"),
        (
            "src/web/page.rs",
            "use crate::store::rows::save;\npub fn post() { save(); save(); }\n",
        ),
        ("src/web/text.rs", "pub fn escape() {}\n"),
    ])
}

#[test]
fn packages_can_be_in_a_cycle_that_no_file_is_in() {
    let scratch = packages();
    assert_has(&scratch.text(&["cycles"]), "no cycles found");
    scratch.write(
        "src/store/rows.rs",
        "pub fn save() { crate::web::text::escape() }\n",
    );
    assert_eq!(cycles(&scratch, "files"), [""; 0]);
    assert_eq!(
        cycles(&scratch, "packages"),
        ["medium use: src/store/ src/web/"]
    );
    assert_has(
        &scratch.text(&["cycles"]),
        "cut src/store/rows.rs:1 -> src/web/text.rs (escape)",
    );
}

#[test]
fn calls_go_round_on_exact_edges_only() {
    let code = "def even(n):\n    return odd(n - 1)\ndef odd(n):\n    return even(n - 1) or even(n - 3)\ndef own():\n    own()\nclass A:\n    def ping(self, it):\n        it.pong()\n    def pong(self):\n        self.ping(1)\n";
    let scratch = Scratch::new(&[("a.py", code)]);
    assert_eq!(cycles(&scratch, "calls"), ["low use: a.py:even a.py:odd"]);
    assert_has(&scratch.text(&["cycles"]), "cut a.py:2 -> a.py:odd");
}

#[test]
fn review_names_only_the_cycles_that_a_change_closes() {
    let scratch = Scratch::new(&[
        ("a.py", "import b\n"),
        ("b.py", "import c\n"),
        ("c.py", "x = 1\n"),
        ("old/x.py", "import y\ndef one():\n    return 1\n"),
        ("y.py", "import old.x\n"),
    ])
    .committed();
    scratch.git("mv old new");
    scratch.write("y.py", "import new.x\n");
    scratch.write("c.py", "def late():\n    import a\n");
    assert_eq!(scratch.json(&["review"])["new_cycles"], json!([]));

    scratch.write("c.py", "import a\n");
    assert_has(
        &scratch.text(&["review"]),
        "c.py:1 closes c.py -> a.py -> b.py -> c.py",
    );
    assert_has(
        &scratch.text(&["review", "--markdown"]),
        "### New cycles: 1",
    );
    assert_eq!(scratch.run(&["review", "--fail-on", "any"]).code, 0);
    assert_eq!(scratch.run(&["review", "--fail-on", "cycles"]).code, 1);
}

#[test]
fn review_names_a_new_cycle_of_packages_once() {
    let scratch = packages().committed();
    scratch.write(
        "src/store/rows.rs",
        "pub fn save() { crate::web::text::escape() }\n",
    );
    let found = scratch.json(&["review"]);
    assert_eq!(
        found["new_cycles"][0]["members"],
        json!(["src/store/", "src/web/"])
    );
    scratch.commit();
    scratch.write(
        "src/store/mod.rs",
        "pub mod rows;\npub fn more() { crate::web::text::escape() }\n",
    );
    assert_eq!(scratch.json(&["review"])["new_cycles"], json!([]));
}

#[test]
fn a_rust_module_and_its_own_parts_are_no_cycle() {
    let scratch = Scratch::new(&[
        ("Cargo.toml", "[package]\nname = 'a'\n"),
        (
            "src/lib.rs",
            "mod store;\nmod web;\npub struct Error;\npub fn run() { web::serve() }\n",
        ),
        (
            "src/store/mod.rs",
            "pub fn save() -> crate::Error { crate::Error }\n",
        ),
        (
            "src/web.rs",
            "mod page;\npub struct Reply;\npub fn serve() { page::post(); }\n",
        ),
        (
            "src/web/page.rs",
            "pub fn post() -> super::Reply { super::Reply }\n",
        ),
    ])
    .committed();
    scratch.replace(
        "src/web/page.rs",
        "{ super",
        "{ crate::store::save(); super",
    );
    assert_has(&scratch.text(&["cycles"]), "no cycles found");
    assert_eq!(scratch.json(&["review"])["new_cycles"], json!([]));
}
