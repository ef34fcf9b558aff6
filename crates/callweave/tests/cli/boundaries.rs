//! `boundaries`, its settings, and the new violations that `review` reports.

use serde_json::json;

use crate::scratch::{Scratch, assert_has, places};

const RULES: &str = r#"
[[boundaries.layers]]
name = "web"
paths = ["app/web"]

[[boundaries.layers]]
name = "domain"
paths = "app"
reason = "the domain runs without a server"

[[boundaries.deny]]
from = "web"
to = ["app/**/store.py"]
packages = ["sqlite3", "django.db"]
except = ["app/web/admin.py"]
reason = "only services <b>touch</b> the database"
"#;

fn shop() -> Scratch {
    Scratch::new(&[
        ("callweave.toml", RULES),
        (
            "app/web/views.py",
            "from app.orders import place\nfrom django.http import HttpResponse\n\ndef page():\n    place()\n",
        ),
        (
            "app/web/admin.py",
            "import sqlite3\nfrom app.store import save\n",
        ),
        (
            "app/orders.py",
            "from app.store import save\n\ndef place():\n    save()\n",
        ),
        ("app/store.py", "def save():\n    pass\n"),
        (
            "app/tests/test_orders.py",
            "from app.web.views import page\n",
        ),
        ("manage.py", "from app.web.views import page\n"),
    ])
}

#[test]
fn layers_and_denials_are_held_with_their_reasons() {
    let scratch = shop();
    let text = scratch.text(&["boundaries", "--fail-on", "any"]);
    assert_has(&text, "no violations found of 2 layers and 1 deny rule");
    assert_has(
        &text,
        "files by layer: web 2, domain 2\nin no layer: 1 file",
    );

    scratch.write(
        "app/mail.py",
        "def send():\n    from app.web.views import page\n",
    );
    scratch.write(
        "app/types.py",
        "import typing\nif typing.TYPE_CHECKING:\n    from app.web import views\n",
    );
    scratch.write(
        "app/web/api.py",
        "from app import store\nfrom django.db.models import Q\nimport sqlite3_extras\n",
    );
    let found = places(
        &scratch.json(&["boundaries"])["violations"],
        &["target", "level"],
    );
    let expected = [
        "app/mail.py:2 app/web/views.py high",
        "app/web/api.py:1 app/store.py high",
        "app/web/api.py:2 django.db high",
        "app/types.py:3 app/web/views.py medium",
    ];
    assert_eq!(found, expected);
    let text = scratch.text(&["boundaries"]);
    assert_has(
        &text,
        "domain must not depend on the higher layer web: the domain runs without a server",
    );
    assert_has(&text, "app/mail.py:2 -> app/web/views.py (page) [lazy]");
    assert_eq!(scratch.run(&["boundaries", "--fail-on", "high"]).code, 1);
    assert_eq!(
        scratch
            .run(&["boundaries", "app/types.py", "--fail-on", "high"])
            .code,
        0
    );
}

#[test]
fn a_compiled_language_needs_no_import_to_cross() {
    let scratch = Scratch::new(&[
        (
            "callweave.toml",
            "[[boundaries.deny]]\nfrom = 'src/core.rs'\nto = 'src/cli.rs'\npackages = 'std::fs'\nreason = 'no I/O'\n",
        ),
        ("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n"),
        ("src/lib.rs", "mod cli;\nmod core;\n"),
        ("src/cli.rs", "pub fn print() {}\n"),
        (
            "src/core.rs",
            "pub fn run() {\n    crate::cli::print();\n    std::fs::read(\"a\");\n}\n",
        ),
    ]);
    let found = places(&scratch.json(&["boundaries"])["violations"], &["target"]);
    assert_eq!(found, ["src/core.rs:2 src/cli.rs", "src/core.rs:3 std::fs"]);
}

#[test]
fn review_blames_a_change_only_for_what_it_adds() {
    let scratch = shop();
    scratch.write(
        "app/old.py",
        "from app.web.views import page\n\ndef legacy():\n    return page()\n",
    );
    let scratch = scratch.committed();
    scratch.git("mv app/old.py app/legacy.py");
    scratch.replace("app/legacy.py", "from", "\nfrom");
    assert_eq!(
        scratch.json(&["review", "--fail-on", "any"])["new_violations"],
        json!([])
    );

    scratch.replace("app/web/views.py", "def page", "import sqlite3\ndef page");
    let outcome = scratch.run(&["review", "--fail-on", "any"]);
    assert_eq!(outcome.code, 1);
    assert_has(&outcome.stdout, "new boundary violations: 1");
    assert_has(&outcome.stdout, "app/web/views.py:4 -> sqlite3");
    assert_has(&scratch.text(&["review", "--markdown"]), "`<b>touch</b>`");
}

#[test]
fn rules_that_check_nothing_do_not_pass_unseen() {
    let scratch = Scratch::new(&[("a.py", "x = 1\n")]);
    assert_has(&scratch.text(&["boundaries"]), "[[boundaries.layers]]");
    scratch
        .run(&["boundaries", "--fail-on", "any"])
        .assert_fails(2, "there are no rules");
    scratch.write(
        "callweave.toml",
        "[[boundaries.deny]]\nfrom = 'a.py'\nto = 'wbe'\nreason = 'x'\n",
    );
    assert_has(
        &scratch.text(&["boundaries"]),
        "patterns that cover no source file: wbe",
    );
    assert_eq!(scratch.run(&["boundaries", "--fail-on", "any"]).code, 1);
}

#[test]
fn a_bad_rule_is_named() {
    let scratch = Scratch::new(&[("a.py", "x = 1\n")]);
    for (text, message) in [
        (
            "[[boundaries.layer]]\nname = 'a'",
            "has no key `layer`; the nearest is `layers`",
        ),
        (
            "[[boundaries.layers]]\nname = 'a'\npath = 'a'",
            "layer 1 has no key `path`; the nearest is `paths`",
        ),
        (
            "[[boundaries.layers]]\nname = 'a'\npaths = ['{a']",
            "layer 1 has a pattern that is not valid",
        ),
        (
            "[[boundaries.deny]]\nfrom = 'a'\nto = 'b'",
            "deny rule 1 needs a `reason`",
        ),
        (
            "[[boundaries.deny]]\nfrom = 'a'\nreason = 'b'",
            "needs `to` or `packages`",
        ),
        ("[[boundaries.deny]]\nfrom = [1]", "must be a list of texts"),
        ("boundaries = 1", "must be a table"),
    ] {
        scratch.write("callweave.toml", text);
        scratch.run(&["boundaries"]).assert_fails(2, message);
    }
}
