//! The dashboard's HTML, and the report. `tests/browser` has what needs a browser.

use std::collections::BTreeSet;

use serde_json::json;

use crate::scratch::{Scratch, assert_has, places};
use crate::served::Served;
use crate::shop::shop;

const APP: &str = r#"from flask import Flask, request
from shop.checkout import pay

app = Flask(__name__)


@app.route("/orders")
def orders():
    name = request.args["name"]
    pay()
    return cursor.execute(f"SELECT * FROM orders WHERE name = '{name}'")
"#;

fn addresses(html: &str) -> impl Iterator<Item = String> {
    let all = html
        .split(" href=\"")
        .skip(1)
        .map(|it| it.split(['"', '#']).next().unwrap().replace("&amp;", "&"));
    all.filter(|it| !it.is_empty() && !it.starts_with('/'))
}

/// Every page that links lead to, a few of each shape of address.
fn crawl(served: &Served) -> Vec<(String, String)> {
    let (mut queue, mut seen, mut shapes, mut pages) = (
        vec!["overview".to_owned(), "search?q=img".to_owned()],
        BTreeSet::new(),
        Vec::new(),
        Vec::new(),
    );
    while let Some(address) = queue.pop() {
        let shape = Vec::from_iter(
            address
                .split('&')
                .map(|it| it.split('=').next().unwrap().to_owned()),
        );
        if shape.len() <= 4
            && shapes.iter().filter(|it| **it == shape).count() < 12
            && seen.insert(address.clone())
        {
            let html = served.page(&address);
            queue.extend(addresses(&html));
            shapes.push(shape);
            pages.push((address, html));
        }
    }
    pages
}

/// What a person reads.
fn text(html: &str) -> String {
    let main = html.split_once("<main").unwrap().1;
    main.split('<')
        .map(|it| it.split_once('>').map_or("", |it| it.1))
        .collect::<String>()
        .replace("&gt;", ">")
        .replace("&lt;", "<")
        .replace("&quot;", "\"")
}

#[test]
#[cfg(unix)]
fn markup_in_a_repository_stays_text() {
    const MARKUP: &str = "\"'><img src=x onerror=alert(1)><script>alert(2)";
    let function = |name: &str| {
        format!(
            "def {name}(rows):\n    \"\"\"{MARKUP}</script>\"\"\"\n{}    return rows\n",
            "    rows = [it * 2 + len(rows) for it in rows if it]\n".repeat(12)
        )
    };
    let scratch = Scratch::new(&[
        (&format!("{MARKUP}/a:b#c?{MARKUP}.py"), &(function("first") + &function("second") + "first([])\n")),
        ("app.py", &APP.replace("/orders", &format!("/{}", &MARKUP[1..])).replace("name = '", "<script> = '")),
        ("shop/checkout.py", "def pay():\n    pass\n"),
        ("web/a.js", &format!("export class A {{\n  {}() {{}}\n}}\nit({0}, () => new A());\n", json!(MARKUP))),
        ("README.md", &format!("# a {MARKUP}\n\n[x](javascript:alert(3)) `pay` </textarea>{MARKUP}\n")),
        ("docs/adr/0001-a.md", &format!("# 1. `{MARKUP}`\n\n## Status\n\nAccepted\n\n## Decision\n\n`pay` `{MARKUP}`\n")),
        ("compose.yaml", &format!("services:\n  {}:\n    image: a\n", json!(MARKUP))),
        ("package-lock.json", &json!({ "lockfileVersion": 3, "packages": { "": {}, "node_modules/<img>": { "version": "1.0.0-<img>", "license": MARKUP } } }).to_string()),
    ])
    .committed();
    scratch.git("commit --quiet --allow-empty --message=<script>alert(4)</script>");
    scratch.write(
        "shop/checkout.py",
        format!("def pay(amount):\n    pass  # {MARKUP}\n"),
    );
    scratch.text(&[
        "remember",
        &format!("`{MARKUP}` {MARKUP}"),
        "--on",
        "pay",
        "--source",
        "javascript:alert(5)",
        "--by",
        MARKUP,
    ]);
    scratch.text(&[
        "comments",
        "--on",
        "shop/checkout.py:1",
        "--text",
        MARKUP,
        "--suggestion",
        MARKUP,
        "--summary",
        MARKUP,
    ]);
    let served = scratch.serve();
    let mut pages = crawl(&served);
    let slugs = BTreeSet::from_iter(
        pages
            .iter()
            .map(|it| it.0.split('?').next().unwrap().to_owned()),
    );
    assert_eq!(slugs.len(), 24, "{slugs:?}");
    for address in [
        "search?q=",
        "show?target=",
        "review?base=",
        "packages?open=",
        "matrix?to=a&from=",
        "notes?has=",
    ] {
        let address = format!(
            "/r/project/{address}{}",
            &crate::served::encoded(&[("", MARKUP)])[1..]
        );
        pages.push((address.clone(), served.visit(&address).body));
    }
    pages.push((
        "form".to_owned(),
        served
            .submit(
                "notes",
                &[
                    ("action", "remember"),
                    ("text", &format!("</textarea>{MARKUP}")),
                    ("on", &format!("none.py:{MARKUP}")),
                    (MARKUP, "a"),
                ],
            )
            .body,
    ));
    pages.push((
        "report".to_owned(),
        scratch.text(&["export", "report", "--base", "HEAD~1"]),
    ));
    for (address, html) in &pages {
        let body = html
            .split_once("</title>")
            .unwrap()
            .1
            .split_once("<body")
            .unwrap()
            .1;
        assert!(
            !html.contains("<img") && !body.contains("<script") && !body.contains("=\"javascript:"),
            "{address}: {html}"
        );
        assert!(!body.contains("a bug in Callweave"), "{address}: {html}");
    }
    for slug in [
        "review",
        "duplicates",
        "notes",
        "docs",
        "decisions",
        "licenses",
        "dead-code",
        "report",
    ] {
        assert_has(
            &text(&pages.iter().find(|it| it.0 == slug).unwrap().1),
            "<img src=x onerror=alert(1)>",
        );
    }
    let policy = served
        .get("/r/project/notes")
        .header("content-security-policy")
        .unwrap()
        .to_owned();
    assert!(
        policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe")
    );
}

#[test]
fn in_an_empty_folder_every_page_says_why_it_is_empty() {
    let scratch = Scratch::new(&[]);
    let served = scratch.serve();
    let menu = BTreeSet::from_iter(addresses(&served.page("overview")));
    assert_eq!(menu.len(), 21);
    for address in menu {
        assert_has(&served.page(&address), "class=\"empty\"");
    }
}

#[test]
fn calls_in_source_link_to_what_they_call_with_their_evidence() {
    let scratch = shop();
    let source = "from shop.basket import Basket, GiftBasket, wrapping\n\ndef f(a: Basket, b: GiftBasket, c):\n    total = a.total()  # wrapping()\n    a.total(b.total())\n    c.total('wrapping')\n";
    scratch.write("mixed.py", source);
    let html = scratch.serve().page("show?target=f");
    let line = |number: u32| {
        html.split_once(&format!("id=\"L{number}\""))
            .unwrap()
            .1
            .split_once("</div>")
            .unwrap()
            .0
    };
    assert_has(
        line(4),
        "total = a.<a class=\"exact\" href=\"show?file=shop/basket.py&amp;name=Basket.total&amp;line=12\"",
    );
    assert_has(line(4), "<span class=\"c\"># wrapping()</span>");
    // The line does not say which of the two is which.
    assert!(!line(5).contains("show?"), "{}", line(5));
    assert!(
        !line(6).contains("class=\"exact\"")
            && line(6).contains("<span class=\"s\">'wrapping'</span>"),
        "{}",
        line(6)
    );
}

#[test]
fn a_file_is_shown_the_same_however_it_was_saved() {
    let clean = "def é(a):\n\treturn 'é'  # x\n\né(1)\n";
    let wide = Vec::from_iter(
        [0xFEFF]
            .into_iter()
            .chain(clean.encode_utf16())
            .flat_map(u16::to_le_bytes),
    );
    let scratch = Scratch::new(&[("a.py", clean)]);
    let served = scratch.serve();
    let source = || {
        served
            .page("show?file=a.py")
            .split_once("class=\"source\"")
            .unwrap()
            .1
            .to_owned()
    };
    let expected = source();
    for bytes in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.trim_end().into(),
        wide,
    ] {
        scratch.write("a.py", bytes);
        assert_eq!(source(), expected);
    }
}

#[test]
fn pages_follow_edits_commits_settings_and_notes() {
    let scratch = shop().committed();
    let served = scratch.serve();
    let symbol = "show?file=shop/basket.py&name=wrapping&line=26";
    let mut states = BTreeSet::new();
    let mut check = |address: &str, expected: &str| {
        assert_has(&text(&served.page(address)), expected);
        assert!(
            states.insert(served.page("state")),
            "the state did not change before {expected:?}"
        );
    };
    check("review", "No indexed file has changed");
    scratch.replace(
        "shop/basket.py",
        "LIMIT = 10",
        "LIMIT = 10\n\n\n\n\ndef _spare():\n    pass",
    );
    check(symbol, "32def wrapping():");
    assert_has(&text(&served.page("dead-code")), "_spare");
    assert_has(
        &text(&served.page("review?staged=1")),
        "No indexed file has changed",
    );
    scratch.git("add --all");
    check("review?staged=1", "+def _spare():");
    scratch.commit();
    check("review", "No indexed file has changed");
    scratch.git("branch other HEAD~1");
    check("review?base=other", "+def _spare():");
    scratch.git("branch --force other HEAD");
    check("review?base=other", "No indexed file has changed");
    scratch.text(&["remember", "Two cents", "--on", "wrapping"]);
    check(symbol, "Two cents");
    assert_has(&text(&served.page("matrix")), "No boundaries are set");
    scratch.configure("[[boundaries.deny]]\nfrom = [\"shop/checkout.py\"]\nto = [\"shop/basket.py\"]\nreason = \"a test\"");
    check("matrix", "!1");
    scratch.replace("shop/basket.py", "def wrapping", "def gift_wrap");
    check(symbol, "wrapping is not among this file's symbols");
    assert!(
        !text(&served.page("usage")).contains("dead-code"),
        "pages are no agent's calls"
    );
}

#[test]
fn forms_store_notes_comments_and_triage() {
    let scratch = shop();
    scratch.write("app.py", APP);
    let scratch = scratch.committed();
    let served = scratch.serve();
    // The symbol has moved since its page was drawn.
    scratch.replace(
        "shop/basket.py",
        "LIMIT = 10",
        "LIMIT = 10\n\n\n\n\nMORE = 1",
    );
    let note = [
        ("action", "remember"),
        ("file", "shop/basket.py"),
        ("name", "wrapping"),
        ("line", "26"),
        ("text", "One\r\nTwo"),
    ];
    assert_eq!(
        served.submit("notes?has=a", &note).header("location"),
        Some("/r/project/notes?has=a")
    );
    let stored = &scratch.json(&["recall"])["notes"][0];
    assert_eq!(
        (&stored["text"], &stored["on"]["name"]),
        (&json!("One\nTwo"), &json!("wrapping"))
    );
    assert_eq!(
        served
            .submit(
                "notes",
                &[("action", "forget"), ("id", stored["id"].as_str().unwrap())]
            )
            .status,
        303
    );
    assert_has(&text(&served.page("notes")), "There are no notes yet");

    let comment = |line| {
        served.submit(
            "review",
            &[
                ("action", "comment"),
                ("file", "shop/basket.py"),
                ("line", line),
                ("code", "MORE = 1"),
                ("text", "Name it well"),
            ],
        )
    };
    let refused = comment("3");
    assert!(
        refused.status == 400 && refused.body.contains(">Name it well</textarea>"),
        "{refused:#?}"
    );
    assert_eq!(comment("8").status, 303);
    let comments = || scratch.json(&["comments", "--all"])["reviews"][0]["comments"].take();
    assert_eq!(places(&comments(), &["status"]), ["shop/basket.py:8 open"]);
    assert_has(&text(&served.page("review")), "8+MORE = 1mediumopen");
    served.submit(
        "review",
        &[
            ("action", "set-status"),
            ("id", comments()[0]["id"].as_str().unwrap()),
            ("status", "resolved"),
        ],
    );
    assert_eq!(comments()[0]["status"], "resolved");

    let id = scratch.json(&["audit"])["findings"][0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    let finding = text(&served.page(&format!("finding?id={id}")));
    [
        "name = request.args[\"name\"]",
        "GET /orders",
        "bound parameters",
    ]
    .iter()
    .for_each(|it| assert_has(&finding, it));
    served.submit(
        "finding",
        &[
            ("action", "triage"),
            ("id", &id),
            ("verdict", "accepted"),
            ("reason", "Only staff"),
        ],
    );
    assert_eq!(scratch.json(&["audit"])["findings"], json!([]));
    assert_has(&text(&served.page("security?only=set-aside")), "Only staff");
}

#[test]
fn graphs_and_the_matrix_show_the_structure() {
    let scratch = Scratch::new(&[
        (
            "web/a.py",
            "from core.b import b\nfrom core.c import c\ndef a():\n    b()\n",
        ),
        ("core/b.py", "from data.d import d\ndef b():\n    d()\n"),
        ("core/c.py", "import web.a\ndef c():\n    pass\n"),
        ("data/d.py", "def d():\n    pass\n"),
    ]);
    let served = scratch.serve();
    assert_has(&text(&served.page("matrix")), "1web/22core/↺113data/");
    assert_has(
        &text(&served.page("matrix?from=core/&to=web/")),
        "core/c.py:1web/a.py",
    );
    let titles = |html: &str| {
        BTreeSet::from_iter(
            html.split("<title>")
                .map(|it| it.split('<').next().unwrap().to_owned())
                .filter(|it| it.contains(" calls ") || it.contains(" depends on ")),
        )
    };
    let follow = |html: &str, label: &str| {
        served.page(
            &addresses(
                html.split_once(&format!(" aria-label=\"{label} "))
                    .unwrap()
                    .0,
            )
            .last()
            .unwrap(),
        )
    };
    let calls = served.page("calls?target=web/a.py:a");
    assert_eq!(Vec::from_iter(titles(&calls)), ["a calls b (exact)"]);
    let expanded = follow(&calls, "Expand b");
    assert_eq!(
        Vec::from_iter(titles(&expanded)),
        ["a calls b (exact)", "b calls d (exact)"]
    );
    assert_eq!(titles(&follow(&expanded, "Collapse b")), titles(&calls));
    let packages = served.page("packages");
    assert!(titles(&packages).contains("web/ depends on core/ in 2 places"));
    assert!(
        titles(&follow(&packages, "Expand core/")).contains("core/c.py depends on web/ in 1 place")
    );
}

#[test]
fn long_lists_and_long_files_are_paged() {
    let functions: String = (0..300)
        .map(|it| format!("def _unused_{it:03}():\n    pass\n"))
        .collect();
    let scratch = Scratch::new(&[
        ("a.py", &functions),
        ("main.py", "import a\nif __name__ == '__main__':\n    a.x\n"),
    ]);
    let served = scratch.serve();
    let names = |page: &str| {
        Vec::from_iter(
            text(&served.page(&format!("dead-code?page={page}")))
                .split("_unused_")
                .skip(1)
                .map(|it| it[..3].to_owned()),
        )
    };
    let all = BTreeSet::from_iter((1..=6).flat_map(|it| names(&it.to_string())));
    assert_eq!((names("1").len(), all.len()), (50, 300));
    assert_eq!(
        [names("0"), names("x"), names("99")],
        [names("1"), names("1"), names("6")]
    );
    let late = served.page("show?file=a.py&line=555");
    assert!(late.contains("id=\"L555\"") && !late.contains("id=\"L400\""));
}

#[test]
fn the_worst_repository_comes_first() {
    let (fine, flawed) = (shop(), Scratch::new(&[("app.py", APP)]));
    assert_eq!(
        fine.serve().get("/").header("location"),
        Some("/r/project/overview")
    );
    let served = Served::start(fine.server(&[".", flawed.root.to_str().unwrap()]));
    let html = served.visit("/").body;
    assert!(
        html.find("/r/project-2/overview").unwrap() < html.find("/r/project/overview").unwrap()
    );
    assert_has(&text(&html), "1 high");
}

#[test]
fn a_report_is_one_file_that_needs_nothing_else() {
    let scratch = shop().committed();
    scratch.write("app.py", APP);
    let file = scratch.home.join("report.html");
    assert_has(
        &scratch.text(&["export", "report", file.to_str().unwrap(), "--base", "main"]),
        "wrote",
    );
    let html = std::fs::read_to_string(&file).unwrap();
    [
        "sql-injection",
        "+app = Flask(__name__)",
        "GET /orders",
        "Dead code",
    ]
    .iter()
    .for_each(|it| assert_has(&text(&html), it));
    assert!(
        ![
            "<script",
            "<link",
            " src=",
            "<form",
            scratch.root.to_str().unwrap()
        ]
        .iter()
        .any(|it| html.contains(it))
    );
    for target in html
        .split(" href=\"")
        .skip(1)
        .map(|it| it.split('"').next().unwrap())
    {
        assert_has(
            &html,
            &format!("id=\"{}\"", target.strip_prefix('#').unwrap()),
        );
    }
    scratch
        .run(&["export", "report", file.to_str().unwrap(), "--base", "none"])
        .assert_fails(2, "no commit `none`");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), html);
}

#[test]
fn symbols_that_share_a_line_are_told_apart() {
    let scratch = Scratch::new(&[(
        "a.js",
        "function first() {} function second() {}\nfunction third() { second(); }\n",
    )]);
    let served = scratch.serve();
    assert_has(
        &served.page("show?file=a.js&name=second&line=1"),
        "<h1>second</h1>",
    );
    assert_has(
        &text(&served.page("impact?file=a.js&name=second&line=1")),
        "third",
    );
    served.submit(
        "notes",
        &[
            ("action", "remember"),
            ("file", "a.js"),
            ("name", "second"),
            ("line", "1"),
            ("text", "Its own"),
        ],
    );
    assert_eq!(
        scratch.json(&["recall"])["notes"][0]["on"]["name"],
        "second"
    );
    assert_eq!(scratch.callers("a.js:1 second"), ["a.js:2"]);
}

#[test]
fn every_link_of_a_documents_outline_opens() {
    let scratch = Scratch::new(&[
        ("api.yml", "info:\n  title: a\npaths:\n  /a:\n    get: {}\n"),
        ("a.md", "# One\n\n## Two\n\n## Two\n"),
    ]);
    let served = scratch.serve();
    for file in ["api.yml", "a.md"] {
        let items = Vec::from_iter(
            addresses(&served.page(&format!("show?file={file}")))
                .filter(|it| it.contains("target=")),
        );
        assert!(items.len() >= 2, "{items:?}");
        items
            .iter()
            .for_each(|it| assert_has(&served.page(it), "class=\"source\""));
    }
}

#[test]
fn a_moved_file_shows_only_what_changed_in_it() {
    let lines: String = (0..30).map(|it| format!("value_{it} = {it}\n")).collect();
    let scratch = Scratch::new(&[("old.py", &lines)]).committed();
    scratch.git("mv old.py new.py");
    scratch.replace("new.py", "value_9 = 9", "value_9 = 90");
    let page = text(&scratch.serve().page("review"));
    [
        "new.py moved from old.py+1 −1",
        "old.py moved to new.py+0 −0",
    ]
    .iter()
    .for_each(|it| assert_has(&page, it));
}
