//! Markdown and reStructuredText as sections.

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, places};

/// Each relation in a list, as `relation file name`.
pub fn related(list: &Value) -> Vec<String> {
    let all = list.as_array().into_iter().flatten();
    let describe = |it: &Value| {
        ["relation", "file", "name"]
            .map(|field| it[field].as_str().unwrap())
            .join(" ")
    };
    all.map(|it| describe(it).trim_end().to_owned()).collect()
}

pub fn shown(project: &Scratch, target: &str) -> Value {
    project.json(&["show", target])["targets"][0].take()
}

/// Each item of a file, as `name first-last`.
pub fn outline(project: &Scratch, file: &str) -> Vec<String> {
    let view = shown(project, file);
    let items = view["items"].as_array().into_iter().flatten();
    items
        .map(|it| {
            format!(
                "{} {}-{}",
                it["name"].as_str().unwrap(),
                it["line"],
                it["end_line"]
            )
        })
        .collect()
}

const BASKET: &str = "\
class Basket:
    def total(self):
        return 0


def empty_basket():
    return Basket()
";

const README: &str = "\
---
title: Shop
---
# Shop

## Install

Call `Basket.total()` or `empty_basket`, in `shop/basket.py`. A `total` is only a word.
See [the guide](docs/guide.md#set-up), [a line](shop/basket.py#L3) and ![a logo](logo.png).
Not [here](docs/gone.md), nor [there](docs/guide.md#gone), but [away](https://example.invalid/a.md).

```sh
# not a heading
```

Install
-------

### What's `new`? {#news}

Back [up](#install), or [stay](#news).
";

fn project(convert: impl Fn(&str) -> String) -> Scratch {
    Scratch::new(&[
        ("shop/basket.py", BASKET),
        ("README.md", &convert(README)),
        ("logo.png", "\0"),
        (
            "docs/guide.md",
            "# Set up\n\nFirst [install](../README.md#install).\n",
        ),
    ])
}

#[test]
fn a_page_gives_its_sections_however_it_was_saved() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for project in [project(str::to_owned), project(windows)] {
        assert_eq!(
            outline(&project, "README.md"),
            [
                "shop 4-21",
                "install 6-14",
                "install-1 16-21",
                "whats-new 19-21"
            ]
        );
        for target in [
            "README.md#install",
            "README.md#Install",
            "README.md#L9",
            "#install",
        ] {
            assert_eq!(shown(&project, target)["line"], 6, "{target}");
        }
    }
}

#[test]
fn a_section_gives_what_it_names_and_marks_broken_links() {
    let project = project(str::to_owned);
    let section = shown(&project, "README.md#install");
    assert_eq!(
        related(&section["refers_to"]),
        [
            "mentions shop/basket.py Basket.total",
            "mentions shop/basket.py empty_basket",
            "mentions shop/basket.py",
            "links docs/guide.md set-up",
            "links shop/basket.py Basket.total",
        ]
    );
    assert_eq!(
        places(&section["sites"], &["kind"]),
        ["README.md:21 links", "docs/guide.md:3 links"]
    );
    assert_has(
        &project.text(&["show", "README.md#install"]),
        "broken: docs/gone.md (line 10), docs/guide.md#gone (line 10)\n",
    );
    project
        .run(&["show", "README.md#instal"])
        .assert_fails(1, "nearest: README.md#install,");
}

#[test]
fn code_names_the_sections_that_name_it() {
    let project = project(str::to_owned);
    assert_has(
        &project.text(&["show", "empty_basket"]),
        "docs: README.md#install\n",
    );
    assert_has(
        &project.text(&["show", "shop/basket.py"]),
        "named in docs: README.md#install\n",
    );
    assert_has(
        &project.text(&["impact", "docs/guide.md"]),
        "README.md\n    9 #install",
    );
}

#[test]
fn targets_of_all_kinds_keep_their_order() {
    let project = project(str::to_owned);
    let answer = project.json(&["show", "#install", "Basket", "#set-up", "README.md"]);
    let types = answer["targets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["type"]);
    assert_eq!(Vec::from_iter(types), ["item", "symbol", "item", "file"]);
}

#[test]
fn sphinx_pages_are_read_with_their_roles_and_directives() {
    let reference = "\
=======
Baskets
=======

.. currentmodule:: shop.basket

.. _sums:

``Basket`` sums
===============

.. class:: Basket()

    .. method:: total()

Use :func:`an empty one
<empty_basket>`, as :doc:`/index` and :doc:`gone` say::

    :doc:`not-a-link`
";
    let project = Scratch::new(&[
        ("shop/basket.py", BASKET),
        ("docs/conf.py", ""),
        ("docs/ref/baskets.txt", reference),
        (
            "docs/index.txt",
            "Shop\n====\n\nSee :ref:`sums`.\n\n.. toctree::\n\n   ref/baskets\n",
        ),
        ("notes.txt", "Plain\n=====\n"),
    ]);
    assert_eq!(
        outline(&project, "baskets.txt"),
        ["baskets 1-19", "basket-sums 9-19"]
    );
    assert_eq!(outline(&project, "notes.txt"), [""; 0]);
    let section = shown(&project, "baskets.txt#sums");
    assert_eq!(
        related(&section["refers_to"]),
        [
            "mentions shop/basket.py Basket",
            "describes shop/basket.py Basket",
            "describes shop/basket.py Basket.total",
            "mentions shop/basket.py empty_basket",
            "links docs/index.txt",
        ]
    );
    assert_eq!(
        section["broken"],
        serde_json::json!([{"line": 17, "text": "gone"}])
    );
    assert_eq!(places(&section["sites"], &[]), ["docs/index.txt:4"]);
    assert_has(
        &project.text(&["show", "Basket.total"]),
        "docs: docs/ref/baskets.txt#basket-sums\n",
    );
}

#[test]
fn a_huge_page_fits_the_budget() {
    let page: String = (0..5_000)
        .map(|it| format!("## Part {it}\n\n[next](#part-{})\n\n", it + 1))
        .collect();
    let project = Scratch::new(&[("big.md", &format!("# All\n{page}{}", ">[".repeat(5_000)))]);
    for target in ["big.md", "big.md#all"] {
        let text = project.text(&["show", target]);
        assert!(text.len() <= 8_000, "{text}");
        assert_has(&text, "broken: #part-5000");
    }
}
