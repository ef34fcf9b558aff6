//! Imported coverage and test results.

use crate::scratch::{Scratch, assert_has};
use crate::shop::shop;

const LCOV: &str = "TN:\nSF:/ci/build/shop/basket.py\nDA:12,1\nDA:14,3\nDA:26,1\nDA:27,0\nend_of_record\nSF:other/thing.py\nDA:1,1\nend_of_record\n";
const COBERTURA: &str = r#"<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "http://localhost:1/coverage.dtd">
<coverage><sources><source>C:\build\shop</source></sources><packages><package><classes>
<class filename="basket.py"><lines><line number="14" hits="3"/><line number="27" hits="0"/></lines></class>
</classes></package></packages></coverage>"#;

fn import(project: &Scratch, what: &str, report: &str) -> String {
    let file = project.home.join("report");
    std::fs::write(&file, report).unwrap();
    project.text(&["import", what, file.to_str().unwrap()])
}

fn junit(time: u32, inner: &str) -> String {
    format!(
        r#"<testsuites><testsuite time="{time}"><testcase classname="tests.test_basket" name="test_total[a]">{inner}</testcase></testsuite></testsuites>"#
    )
}

#[test]
fn coverage_shows_with_its_commit_and_follows_its_lines() {
    for report in [LCOV, COBERTURA] {
        let shop = shop().committed();
        let commit = &shop.git("rev-parse HEAD")[..8];
        assert_has(&import(&shop, "coverage", report), "coverage of 1 file");
        shop.replace("shop/basket.py", "LIMIT", "\n\nLIMIT");
        assert_has(
            &shop.text(&["show", "Basket.total"]),
            &format!("coverage: 1 of 1 line run at {commit}\n"),
        );
        assert_has(
            &shop.text(&["impact", "wrapping"]),
            "no test ran it, as measured (15)",
        );
        shop.replace(
            "shop/basket.py",
            "        return discounted",
            "        print()\n        return discounted",
        );
        assert_has(
            &shop.text(&["review"]),
            &format!("1 of 1 line run at {commit}; 1 line changed since"),
        );
    }
}

#[test]
fn a_report_of_an_earlier_commit_is_laid_over_today_s_lines() {
    let shop = shop().committed();
    shop.replace("shop/basket.py", "LIMIT", "\n\n\nLIMIT");
    shop.commit();
    shop.write("lcov.info", LCOV);
    assert_has(
        &shop.text(&["import", "coverage", "lcov.info", "--commit", "HEAD~1"]),
        "not one file of the project: other/thing.py",
    );
    assert_eq!(
        shop.json(&["show", "wrapping"])["targets"][0]["coverage"]["missed"].to_string(),
        "[30]"
    );
}

#[test]
fn notes_outlive_the_index_and_are_shared_by_worktrees() {
    let shop = shop().committed();
    import(&shop, "coverage", LCOV);
    shop.git("clean -xdfq");
    let other = shop.home.join("other");
    shop.git(&format!("worktree add --quiet {}", other.display()));
    assert_has(
        &shop.text(&["-C", other.to_str().unwrap(), "show", "Basket.total"]),
        "coverage: 1 of 1",
    );

    let plain = crate::shop::shop();
    import(&plain, "coverage", LCOV);
    std::fs::remove_dir_all(plain.root.join(".callweave")).unwrap();
    assert_has(
        &plain.text(&["show", "Basket.total"]),
        "coverage: 1 of 1 line run\n",
    );
}

#[test]
fn a_test_is_flaky_only_if_it_both_passed_and_failed_on_the_same_code() {
    let shop = shop().committed();
    import(&shop, "tests", &junit(1, "<failure/>"));
    shop.replace("shop/basket.py", "return 2", "return 3");
    assert!(!import(&shop, "tests", &junit(2, "")).contains("flaky"));
    assert_has(&import(&shop, "tests", &junit(2, "")), "not counted again");
    assert_has(
        &import(&shop, "tests", &junit(3, "<error/>")),
        "flaky: tests/test_basket.py:test_total",
    );
    assert_has(
        &shop.text(&["impact", "discounted"]),
        "test_total  [flaky: failed 1 of 2 runs at ",
    );
    assert_has(
        &shop.text(&["show", "test_total"]),
        "flaky: failed 1 of 2 runs",
    );
}

#[test]
fn a_bad_report_is_named_and_nothing_is_stored() {
    let shop = shop().committed();
    shop.write("good.info", LCOV);
    for (report, cause) in [
        (
            "hello",
            "it is not LCOV, Cobertura XML or a Go coverage profile",
        ),
        (&LCOV[..50], "it is cut short"),
        (&COBERTURA[..COBERTURA.len() - 11], "it is cut short"),
        ("SF:a.py\nDA:x,1\n", "line 2: expected `DA:line,count`"),
        ("mode: set\na.go:9.1,2.1 1 1\n", "line 2: expected"),
        (&junit(1, ""), "so it is not Cobertura XML"),
    ] {
        shop.write("bad", report);
        shop.run(&["import", "coverage", "good.info", "bad"])
            .assert_fails(2, cause);
    }
    assert!(!shop.root.join(".git/callweave").exists());
}

#[test]
fn damaged_notes_are_left_alone_and_cost_only_their_own_part() {
    let shop = shop().committed();
    let damage = "not a database, and longer than the header of one".repeat(10);
    shop.write(".git/callweave/notes.db", &damage);
    shop.write("lcov.info", LCOV);
    shop.run(&["import", "coverage", "lcov.info"])
        .assert_fails(2, "cannot use the notes in");
    assert_has(
        &shop.text(&["impact", "discounted"]),
        "without imported coverage and test results",
    );
    assert_eq!(
        std::fs::read_to_string(shop.root.join(".git/callweave/notes.db")).unwrap(),
        damage
    );
}

#[test]
fn retries_and_namesakes_in_groups_are_told_apart() {
    let project = Scratch::new(&[
        ("test_a.py", "def test_a():\n    pass\n"),
        (
            "a.test.js",
            "describe('Cart', () => { it('works', () => {}); });\ndescribe('Order', () => { it('works', () => {}); });\n",
        ),
    ]);
    let retried = r#"<testcase classname="test_a" name="test_a"/>"#.repeat(2);
    let order =
        r#"<testcase classname="Order works" name="Order works"><flakyFailure/></testcase>"#;
    let report = format!(
        r#"<testsuites><testsuite name="pytest">{retried}</testsuite><testsuite name="Cart">{order}</testsuite></testsuites>"#
    );
    assert_eq!(
        import(&project, "tests", &report),
        "2 results, 0 failed\nflaky: a.test.js:Order.works, test_a.py:test_a\n"
    );
}

#[test]
fn a_case_is_matched_whatever_its_runner_adds_to_its_name() {
    let project = Scratch::new(&[(
        "src/test/java/SumTest.java",
        "class SumTest { @Test void adds() {} }\n",
    )]);
    for name in [
        "adds()",
        "adds(int)[1]",
        "Shop.SumTest.adds(a: 1.5)",
        "adds with data set #0",
    ] {
        let report =
            format!(r#"<testsuite><testcase classname="SumTest" name="{name}"/></testsuite>"#);
        let said = import(&project, "tests", &report);
        assert!(
            said.starts_with("1 result,") && !said.contains("left out"),
            "{name}: {said}"
        );
    }
}
