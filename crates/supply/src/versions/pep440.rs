//! Python's versions, with every spelling that PEP 440 normalises.

use std::sync::LazyLock;

use regex::Regex;

use super::{Part, is_number, release};

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    let form = r"(?x) ^ v?
        (?: (?<epoch> [0-9]+ ) ! )?
        (?<release> [0-9]+ (?: \. [0-9]+ )* )
        (?: [-_.]? (?<stage> alpha | a | beta | b | preview | pre | c | rc ) [-_.]? (?<pre> [0-9]* ) )?
        (?: - (?<bare_post> [0-9]+ ) | [-_.]? (?: post | rev | r ) [-_.]? (?<post> [0-9]* ) )?
        (?: [-_.]? dev [-_.]? (?<dev> [0-9]* ) )?
        (?: \+ (?<local> [a-z0-9]+ (?: [-_.] [a-z0-9]+ )* ) )? $";
    Regex::new(form).expect("the pattern is valid")
});

const DEVELOPMENT: u8 = 0;
const ALPHA: u8 = 1;
const BETA: u8 = 2;
const CANDIDATE: u8 = 3;
const FINAL: u8 = 4;
const POST: u8 = 5;
const LOCAL_WORD: u8 = 0;
const LOCAL_NUMBER: u8 = 1;

pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let found = FORM.captures(text)?;
    let group = |name| found.name(name).map(|it| it.as_str());
    let (post, dev) = (group("post").or(group("bare_post")), group("dev"));
    let stage = match group("stage") {
        Some("a" | "alpha") => ALPHA,
        Some("b" | "beta") => BETA,
        Some(_) => CANDIDATE,
        None if post.is_none() && dev.is_some() => DEVELOPMENT,
        None => FINAL,
    };
    let mut parts = vec![Part::number(0, group("epoch").unwrap_or_default())];
    parts.extend(release(&Vec::from_iter(group("release")?.split('.'))));
    parts.extend([
        Part::number(stage, group("pre").unwrap_or_default()),
        post.map_or(Part::mark(FINAL), |it| Part::number(POST, it)),
        dev.map_or(Part::mark(FINAL), |it| Part::number(DEVELOPMENT, it)),
    ]);
    let local = group("local").into_iter();
    let local = local.flat_map(|it| it.split(['-', '_', '.']));
    parts.extend(local.map(|it| match is_number(it) {
        true => Part::number(LOCAL_NUMBER, it),
        false => Part::word(LOCAL_WORD, it),
    }));
    Some(parts)
}
