//! Runs the `console` blocks. Each page's are run in order, in a new repository of `docs/shop`.

use std::fs;
use std::path::Path;

use super::pages;
use crate::scratch::{BINARY, Outcome, Scratch, in_checkout, is_blessing};

fn sample() -> Scratch {
    let project = Scratch::new(&[]);
    let source = in_checkout("docs/shop/.");
    assert_eq!(
        Outcome::of(&mut project.isolated("cp", &["-R", source.to_str().unwrap(), "."])).code,
        0
    );
    project.committed()
}

/// The block's commands, each with what it prints now.
fn replayed(project: &Scratch, block: &str) -> String {
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let commands = block.lines().filter_map(|it| it.strip_prefix("$ "));
    let transcript = commands.map(|line| {
        let outcome = Outcome::of(project.isolated("sh", &["-c", line]).env("PATH", &path));
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{line}");
        format!("$ {line}\n{}", outcome.stdout)
    });
    transcript.collect()
}

#[test]
fn every_answer_that_the_manual_shows_is_the_real_one() {
    let mut count = 0;
    for mut page in pages()
        .into_iter()
        .filter(|it| !it.blocks("console").is_empty())
    {
        let project = sample();
        for block in page.blocks("console") {
            let real = replayed(&project, &block);
            if is_blessing() {
                page.text = page
                    .text
                    .replacen(&format!("{block}```"), &format!("{real}```"), 1);
                fs::write(&page.path, &page.text).unwrap();
            } else {
                assert!(
                    block == real,
                    "{} should have, as CALLWEAVE_BLESS=1 would write:\n{real}",
                    page.name()
                );
            }
            count += 1;
        }
    }
    assert!(count > 5);
}
