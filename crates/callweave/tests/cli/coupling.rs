//! `coupling`: each package's figures, and the links that stand out.

use serde_json::json;

use crate::scratch::{Scratch, assert_has};

/// Six pages use the core, which uses one thing of a package that leans on the pages.
fn project() -> Scratch {
    let scratch = Scratch::new(&[
        (
            "core/money.py",
            "def add(): pass\ndef spare(): pass\ndef _private(): pass\nclass Coin:\n    def flip(self): pass\n",
        ),
        ("core/tax.py", "from web.deep.text import escape\n"),
        (
            "web/deep/text.py",
            "from web.pages import p0, p1, p2\ndef escape(): pass\n",
        ),
    ]);
    for number in 0..6 {
        scratch.write(
            format!("web/pages/p{number}.py"),
            "from core.money import add\n",
        );
        scratch.write(format!("core/more{number}.py"), "");
    }
    scratch
}

#[test]
fn a_package_s_figures() {
    let scratch = project();
    let expected = json!({
        "package": "core/", "files": 8, "afferent": 6, "efferent": 1, "instability": 0.14, "public": 3, "used_outside": 1
    });
    assert_eq!(scratch.json(&["coupling"])["packages"][0], expected);
    let merged = scratch.json(&["coupling", "web", "--depth", "1"]);
    assert_eq!(merged["packages"].as_array().unwrap().len(), 1);
    assert_eq!(
        (
            &merged["packages"][0]["files"],
            &merged["packages"][0]["instability"]
        ),
        (&json!(7), &json!(0.5))
    );
    scratch
        .run(&["coupling", "--depth", "0"])
        .assert_fails(2, "1 or more");
}

#[test]
fn a_link_against_the_flow_stands_out() {
    let scratch = project();
    let text = scratch.text(&["coupling"]);
    assert_has(
        &text,
        "core/ -> web/deep/, medium: instability 0.14 on 0.75",
    );
    assert_has(
        &text,
        "core/ -> web/, medium: the only link, against 6 the other way\n    core/tax.py:1 -> web/deep/text.py (escape)",
    );
    assert_eq!(scratch.run(&["coupling", "--fail-on", "medium"]).code, 1);
    scratch.write("core/tax.py", "");
    assert_eq!(scratch.run(&["coupling", "--fail-on", "any"]).code, 0);
}
