//! Notes on code that is edited, renamed and moved.

use std::fs;

use crate::notes::{recalled, remember};
use crate::scratch::{Scratch, assert_has};

const TOTAL: &str = "\
def total(items, coupon):
    amount = sum(item.price * item.count for item in items)
    if coupon is not None:
        amount -= coupon.value_for(amount)
    return max(amount, 0)
";
const OTHER: &str = "def label(item):\n    return item.title.upper()\n";

fn noted() -> (Scratch, String) {
    let project = Scratch::new(&[("shop/cart.py", &format!("{TOTAL}\n{OTHER}"))]).committed();
    let id = remember(&project, &["Never negative", "--on", "total"]);
    (project, id)
}

/// Its state, and its place or its candidates.
#[track_caller]
fn tie(project: &Scratch, id: &str) -> String {
    let on = &project.json(&["recall", id])["notes"][0]["on"];
    let places = on["candidates"].as_array().unwrap().iter().chain([on]);
    let places = places.filter_map(|it| {
        Some(format!(
            " {}:{}",
            it["file"].as_str()?,
            it["name"].as_str()?
        ))
    });
    on["state"].as_str().unwrap().to_owned() + &String::from_iter(places)
}

#[test]
fn a_note_follows_a_rename_and_a_move_and_says_when_its_code_changed() {
    let (project, id) = noted();
    let renamed = TOTAL
        .replace("def total", "def price_of")
        .replace("    ", "\t")
        .replace('\n', "\r\n");
    project.write("shop/cart.py", OTHER);
    project.write("billing/sums.py", format!("import os\n{renamed}"));
    let shown = project.text(&["show", "price_of"]);
    assert_has(
        &shown,
        "on billing/sums.py:2 price_of, which was shop/cart.py:total\n",
    );
    project.replace("billing/sums.py", "amount, 0", "amount, 1");
    assert_has(
        &project.text(&["impact", "price_of"]),
        "the code has changed since",
    );
    assert_eq!(recalled(&project, &["--stale"]), ["Never negative"]);
    project.text(&["notes", "confirm", &id]);
    assert_eq!(tie(&project, &id), "current billing/sums.py:price_of");
    project.replace("billing/sums.py", "\treturn", "\t\treturn");
    assert_eq!(tie(&project, &id), "changed billing/sums.py:price_of");
    assert!(!project.text(&["show", "label"]).contains("Never"));

    // The branch on which none of that happened.
    project.git("stash --include-untracked --quiet");
    assert_eq!(tie(&project, &id), "changed shop/cart.py:total");
}

#[test]
fn code_that_is_cut_and_pasted_later_is_found_again() {
    let (project, id) = noted();
    project.write("shop/cart.py", OTHER);
    assert_eq!(tie(&project, &id), "lost");
    project.write("far/away.py", TOTAL);
    assert_has(&project.text(&["show", "total"]), "Never negative");
}

#[test]
fn a_doubtful_match_waits_for_a_person() {
    let (project, id) = noted();
    let other = remember(&project, &["In cents", "--on", "total"]);
    let copies = ["net", "gross"].map(|it| TOTAL.replace("def total", &format!("def {it}")));
    project.write("shop/cart.py", copies.concat());
    assert_eq!(
        tie(&project, &id),
        "doubtful shop/cart.py:net shop/cart.py:gross"
    );
    assert_has(
        &project.text(&["show", "gross"]),
        "doubtful: was on shop/cart.py:total",
    );
    project
        .run(&["notes", "confirm", &id])
        .assert_fails(2, "say with --on");
    project.text(&["notes", "confirm", &id, "--on", "gross"]);
    assert_eq!(tie(&project, &other), "moved shop/cart.py:gross");
    assert_eq!(recalled(&project, &["--on", "net"]), [""; 0]);

    project.text(&["notes", "relate", "net", "copied-from", "gross"]);
    assert_has(
        &project.text(&["show", "net"]),
        "this code was copied from it",
    );
    project.text(&["notes", "relate", "net", "not-from", "gross"]);
    assert_eq!(recalled(&project, &["--on", "net"]), [""; 0]);
}

#[test]
fn code_can_be_merged_from_what_is_gone() {
    let (project, _) = noted();
    project.write(
        "shop/cart.py",
        "def checkout(basket):\n    return basket.pay()\n",
    );
    project.text(&["notes", "relate", "checkout", "merged-from", "total"]);
    assert_has(
        &project.text(&["show", "checkout"]),
        "which is gone; this code was merged from it",
    );
}

#[test]
fn a_note_never_goes_to_a_twin_that_stood_beside_its_code() {
    let project = Scratch::new(&[("a.py", TOTAL), ("b.py", TOTAL)]);
    let id = remember(&project, &["Of a", "--on", "a.py:total"]);
    fs::remove_file(project.root.join("a.py")).unwrap();
    assert_eq!(tie(&project, &id), "lost");
    fs::rename(project.root.join("b.py"), project.root.join("c.py")).unwrap();
    assert_eq!(tie(&project, &id), "doubtful c.py:total");
}

#[test]
fn a_small_method_follows_its_class_but_not_a_stub_that_looks_like_it() {
    let class = "class Cart:\n    def size(self):\n        return 0\n    def add(self, item):\n        pass\n    def clear(self):\n        pass\n";
    let project = Scratch::new(&[("a.py", class)]);
    let [size, clear] =
        ["Cart.size", "Cart.clear"].map(|it| remember(&project, &["x", "--on", it]));
    project.replace("a.py", "Cart", "Basket");
    assert_eq!(tie(&project, &size), "moved a.py:Basket.size");
    assert_eq!(tie(&project, &clear), "moved a.py:Basket.clear");
    project.replace("a.py", "clear", "close");
    assert_eq!(tie(&project, &clear), "doubtful a.py:Basket.close");
}

#[test]
fn overloads_keep_their_own_notes() {
    let method = |kind: &str, body: &str| format!("  void put({kind} value) {{ {body}; }}\n");
    let [int, text, long] = [
        ("int", "count += value"),
        ("String", "names.add(value.trim())"),
        ("long", "wide = value"),
    ]
    .map(|it| method(it.0, it.1));
    let project = Scratch::new(&[("A.java", &format!("class A {{\n{int}{text}}}"))]);
    let id = remember(&project, &["Trims", "--on", "A.java:3"]);
    project.write("A.java", format!("class A {{\n{text}{long}{int}}}"));
    assert_eq!(project.json(&["recall", &id])["notes"][0]["on"]["line"], 2);
    project.write("A.java", format!("class A {{\n{long}{int}}}"));
    assert_eq!(tie(&project, &id), "lost");
}

#[test]
fn notes_on_files_and_folders_appear_on_what_they_hold() {
    let (project, _) = noted();
    let file = remember(&project, &["Of the file", "--on", "shop/cart.py"]);
    remember(&project, &["Of the folder", "--on", "shop"]);
    assert_eq!(
        recalled(&project, &["--on", "label"]),
        ["Of the folder", "Of the file"]
    );
    assert_eq!(
        recalled(&project, &["--on", "shop/cart.py"]),
        ["Of the file", "Never negative", "Of the folder"]
    );
    project.git("mv shop/cart.py basket.py");
    assert_eq!(tie(&project, &file), "moved basket.py:");
    assert_eq!(recalled(&project, &["--stale"])[0], "Of the folder");
}

/// Whatever is renamed, moved or deleted, a note that is placed is on its own function.
#[test]
fn no_shuffle_puts_a_note_on_another_function() {
    let mut random = fastrand::Rng::with_seed(12);
    let body = |it: usize| {
        format!(
            "(rows):\n    kept = [row for row in rows if row.field{it} > limit{it}]\n    return sorted(kept, key=order{it})\n"
        )
    };
    let mut homes = Vec::from_iter((0..6).map(|it| Some((it % 3, it))));
    let project = Scratch::new(&[]);
    let lay_out = |homes: &[Option<(usize, usize)>]| {
        for file in 0..3 {
            let held = homes.iter().enumerate().filter_map(|(it, home)| {
                Some(format!(
                    "def f{}{}",
                    home.filter(|it| it.0 == file)?.1,
                    body(it)
                ))
            });
            project.write(format!("m{file}.py"), String::from_iter(held));
        }
    };
    lay_out(&homes);
    let ids =
        Vec::from_iter((0..6).map(|it| remember(&project, &["x", "--on", &format!("f{it}")])));
    for round in 1..5 {
        for (place, home) in homes.iter_mut().enumerate() {
            *home = home.and_then(|(file, name)| match random.u8(..10) {
                0 => None,
                1..4 => Some((random.usize(..3), name)),
                4..7 => Some((random.usize(..3), 10 * round + place)),
                _ => Some((file, name)),
            });
        }
        lay_out(&homes);
        for (id, home) in ids.iter().zip(&homes) {
            let tie = tie(&project, id);
            match home {
                Some((file, name)) => assert_has(&tie, &format!(" m{file}.py:f{name}")),
                None => assert!(
                    tie.starts_with("lost") || tie.starts_with("doubtful"),
                    "{tie}"
                ),
            }
        }
    }
}

#[test]
fn a_note_that_followed_a_copy_goes_back_with_its_code() {
    let (project, id) = noted();
    project.write("copy.py", TOTAL);
    project.write("shop/cart.py", OTHER);
    assert_eq!(tie(&project, &id), "moved copy.py:total");
    assert_eq!(remember(&project, &["Never negative", "--on", "total"]), id);
    let own = remember(&project, &["Of the copy", "--on", "total"]);
    project.git("checkout shop/cart.py");
    for _ in 0..2 {
        assert_has(&tie(&project, &id), " shop/cart.py:total");
        assert_eq!(tie(&project, &own), "current copy.py:total");
    }
}

#[test]
fn spacing_within_a_string_is_not_layout() {
    let project = Scratch::new(&[("a.py", "def words(x):\n    return x.split(' ')\n")]);
    let id = remember(&project, &["x", "--on", "words"]);
    project.replace("a.py", "' '", "''");
    assert_eq!(tie(&project, &id), "changed a.py:words");
}
