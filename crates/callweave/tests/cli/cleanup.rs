//! `cleanup`: one plan from all reports.

use crate::scratch::{Scratch, assert_has, places};

fn total(name: &str) -> String {
    format!(
        "def {name}(rows):\n    total = 0\n    for row in rows:\n        if row.price > 10 and not row.is_free():\n            total += row.price * (row.count - 1)\n        else:\n            report(row, total)\n    return round(total / len(rows), 2)\n"
    )
}

#[test]
fn steps_are_ordered_by_value_effort_and_safety() {
    let scratch = Scratch::new(&[
        (
            "callweave.toml",
            "library = false\n[[boundaries.deny]]\nfrom = 'b.py'\npackages = 'socket'\nreason = 'no network'\n",
        ),
        (
            "a.py",
            &format!(
                "import b\n{}print(first([]), b.second([]))\n",
                total("first")
            ),
        ),
        (
            "b.py",
            &format!(
                "import a\nimport socket\n{}{}",
                total("second"),
                total("_third")
            ),
        ),
        (
            "docs/adr/0001-money.md",
            "---\nstatus: accepted\npaths: [money/**]\n---\n# Money\n## Decision\nKeep cents.\n",
        ),
    ]);
    let expected = [
        "b.py:2 boundaries stop using socket",
        "a.py:1 cycles cut the link to b.py",
        "docs/adr/0001-money.md:3 decisions update the reference",
        "b.py:11 dead-code delete _third",
        "a.py:2 duplicates merge first, second",
    ];
    assert_eq!(
        places(&scratch.json(&["cleanup"])["steps"], &["report", "action"]),
        expected
    );
    assert_has(
        &scratch.text(&["cleanup"]),
        "value 8, small, safe [dead-code]: nothing uses it",
    );
    assert_eq!(
        scratch.json(&["cleanup", "docs"])["steps"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(scratch.run(&["cleanup", "--fail-on", "high"]).code, 1);
}

#[test]
fn every_report_answers_for_an_empty_project() {
    let scratch = Scratch::new(&[]).committed();
    for report in
        "dead-code duplicates cycles hotspots coupling boundaries cleanup trends decisions"
            .split(' ')
    {
        assert!(!scratch.text(&[report]).is_empty(), "{report}");
        assert!(scratch.json(&[report]).is_object(), "{report}");
    }
    assert_has(
        &scratch.text(&["cleanup", "--fail-on", "any"]),
        "nothing to clean up",
    );
}
