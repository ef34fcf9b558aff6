//! Mangled source, diffs and targets. `CALLWEAVE_FUZZ_ROUNDS` makes each test longer.

use std::fs;

use fastrand::Rng;

use crate::scratch::{Outcome, Scratch};
use crate::shop::shop;

const SPECS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../languages/specs");
const PIECES: [&str; 32] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "\"",
    "'",
    "`",
    "\\",
    "\n",
    "\r",
    "\t",
    " ",
    "é",
    "😀",
    ".",
    ":",
    "::",
    ",",
    "*",
    "/",
    "#",
    "-",
    "+",
    "=",
    "@@",
    "0",
    "4294967295",
    "99999999999999999999",
];

fn seeds(each_round: u64) -> impl Iterator<Item = (u64, Rng)> {
    let rounds = std::env::var("CALLWEAVE_FUZZ_ROUNDS").map_or(1, |it| it.parse().unwrap());
    (0..rounds * each_round).map(|it| (it, Rng::with_seed(it)))
}

fn mangle(text: &str, random: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=letters.len());
        let end = letters.len().min(start + random.usize(..24));
        let (place, copy) = (random.usize(..=letters.len()), letters[start..end].to_vec());
        match random.u8(..8) {
            0 => letters.truncate(start),
            1 | 2 => drop(letters.drain(start..end)),
            3 | 4 => drop(letters.splice(place..place, copy)),
            _ => drop(letters.splice(place..place, random.choice(PIECES).unwrap().chars())),
        }
    }
    letters.into_iter().collect()
}

fn assert_survived(outcome: &Outcome, input: &str) {
    assert!(
        outcome.code <= 2
            && !outcome.stderr.contains("panicked")
            && !outcome.stderr.contains("a bug in"),
        "{input:?}: {outcome:#?}"
    );
}

#[test]
fn no_source_crashes_a_parser_or_the_resolver() {
    let mut samples = Vec::new();
    let folders = fs::read_dir(SPECS).unwrap().map(|it| it.unwrap().path());
    for page in folders
        .filter(|it| it.is_dir())
        .flat_map(|it| fs::read_dir(it).unwrap())
    {
        let page = fs::read_to_string(page.unwrap().path()).unwrap();
        let blocks = page
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|it| it.split_once('\n'));
        let named = blocks.filter_map(|(info, text)| {
            Some((info.rsplit([' ', '/']).next()?.to_owned(), text.to_owned()))
        });
        samples.extend(named);
    }
    samples.sort();
    for (seed, mut random) in seeds(1) {
        let project = Scratch::new(&[]);
        for number in 0..1_000 {
            let (name, text) = random.choice(&samples).unwrap();
            let path = format!("p{}/f{number}{name}", number / 5);
            project.write(path, mangle(text, &mut random));
        }
        // A panic that is caught still speaks on standard error.
        assert_eq!(project.json(&["index"])["files"], 1_000, "{seed}");
    }
}

#[test]
fn no_diff_crashes_a_review() {
    let shop = shop().committed();
    shop.replace("shop/basket.py", "def unused", "def renamed");
    shop.write("né w.py", "x = 1");
    shop.git("add --all");
    let diff = shop.git("diff --staged");
    for (_, mut random) in seeds(40) {
        let diff = mangle(&diff, &mut random);
        assert_survived(
            &Outcome::given(
                &mut shop.command(&["review", "--diff", "-"]),
                diff.as_bytes(),
            ),
            &diff,
        );
    }
}

#[test]
fn no_target_crashes_an_answer() {
    let shop = shop();
    let targets = [
        "shop/basket.py:12-14",
        "basket.py:Basket.total",
        "(*Server).Serve",
        "shop::basket::total",
        "shop/basket.py::unused",
        "./shop/",
        "Basket#total",
    ];
    for (_, mut random) in seeds(40) {
        let target = mangle(random.choice(targets).unwrap(), &mut random);
        let command = random.choice(["show", "impact", "refs", "trace"]).unwrap();
        assert_survived(&shop.run(&[command, "--", &target]), &target);
    }
}
