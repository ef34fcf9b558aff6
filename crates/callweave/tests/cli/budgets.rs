use crate::scratch::{Scratch, assert_has};

fn crowded() -> Scratch {
    let callers = (0..600).map(|it| format!("def caller_{it}():\n    return busy({it})\n"));
    let body = "    number += 1\n".repeat(900);
    let text = format!("def busy(number):\n{body}{}", callers.collect::<String>());
    Scratch::new(&[("crowd.py", &text)])
}

#[test]
fn every_answer_fits_its_budget_and_says_that_it_was_cut() {
    let project = crowded();
    for question in [
        "callers busy",
        "refs busy",
        "show busy",
        "show crowd.py",
        "search caller",
        "search --regex busy",
        "trace busy --direction callers",
    ] {
        let words: Vec<&str> = question.split(' ').collect();
        let with = |tokens| project.text(&[&words[..], &["--max-tokens", tokens]].concat());
        for (text, bytes) in [(project.text(&words), 8_000), (with("100"), 400)] {
            assert!(
                (bytes / 2..=bytes).contains(&text.len()),
                "{question}: {text}"
            );
            assert_has(&text, "raise --max-tokens");
        }
        assert_has(&with("0"), "caller_599");
    }
    assert!(
        project
            .text(&["context", "busy number", "--max-tokens", "100"])
            .len()
            <= 400
    );
}

#[test]
fn a_line_that_was_asked_for_survives_folding() {
    assert_has(
        &crowded().text(&["show", "crowd.py:850", "--max-tokens", "200"]),
        "850      number",
    );
}

#[test]
fn json_is_complete_unless_a_limit_is_given() {
    let project = crowded();
    assert_eq!(project.callers("busy").len(), 600);
    let cut = project.json(&["callers", "busy", "--max-tokens", "500"]);
    assert_eq!(cut["truncated"], true);
    assert!(cut.to_string().len() <= 2_000);
    assert_eq!(cut["sites"][0]["within"], "caller_0");
}
