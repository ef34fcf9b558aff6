//! The printed commands, run by the real runners, and those runners' own reports.
//!
//! They need `python` with pytest, pytest-cov and Django, `go`, CMake and GoogleTest, `node`, and in
//! `CALLWEAVE_TEST_NODE_MODULES` Jest, Vitest and Mocha. `.ci/run` installs all of these.

use std::path::PathBuf;

use crate::scratch::{Outcome, Scratch, assert_has};

fn shell(project: &Scratch, line: &str) -> Outcome {
    let mut command = project.isolated("sh", &["-c", line]);
    let home = std::env::home_dir().unwrap();
    let rustup = std::env::var_os("RUSTUP_HOME").map_or(home.join(".rustup"), PathBuf::from);
    command
        .env("RUSTUP_HOME", rustup)
        .env("CARGO_NET_OFFLINE", "true")
        .env("GOPROXY", "off")
        .env("npm_config_offline", "true")
        .env("npm_config_update_notifier", "false");
    Outcome::of(&mut command)
}

/// Each project has a test that reaches `double`, and another that always fails. So the one command must pass,
/// and must fail once `double` is wrong.
#[track_caller]
fn check(project: &Scratch, source: &str, runner: &str) -> String {
    let commands = project.json(&["impact", "double"])["commands"].clone();
    let [command] = &commands.as_array().unwrap()[..] else {
        panic!("{commands}");
    };
    let command = command.as_str().unwrap();
    assert_has(command, runner);
    let outcome = shell(project, command);
    assert_eq!(outcome.code, 0, "{command}: {outcome:#?}");
    project.replace(source, "* 2", "* 3");
    assert_ne!(shell(project, command).code, 0, "{command} ran nothing");
    project.replace(source, "* 3", "* 2");
    command.to_owned()
}

const DOUBLE_PY: &str = "def double(a):\n    return a * 2\n\n\ndef spare():\n    return 0\n";
const CASES_PY: &str = "from calc import double\n\n\nclass Sums(TestCase):\n    def test_double(self):\n        self.assertEqual(double(2), 4)\n\n    def test_other(self):\n        self.fail()\n";

#[test]
#[ignore = "needs the runners"]
fn pytest_and_its_reports() {
    let test = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n\n\ndef test_other():\n    assert False\n";
    let project = Scratch::new(&[("calc.py", DOUBLE_PY), ("tests/test_it's $(a) b.py", test)]);
    // Bytecode is trusted while a file's size and second stay the same.
    project.write("__pycache__", "");
    let command = check(&project, "calc.py", "pytest");
    shell(
        &project,
        &format!("{command} --cov=calc --cov-report=xml --cov-report=lcov --junitxml=junit.xml"),
    );
    for report in ["coverage.xml", "coverage.lcov"] {
        assert_eq!(
            project.text(&["import", "coverage", report]),
            "coverage of 1 file: 3 of 4 lines run\n"
        );
    }
    assert_eq!(
        project.text(&["import", "tests", "junit.xml"]),
        "1 result, 0 failed\n"
    );
}

#[test]
#[ignore = "needs the runners"]
fn unittest_and_django() {
    let project = Scratch::new(&[
        ("calc.py", DOUBLE_PY),
        ("__pycache__", ""),
        (
            "tests/test_calc.py",
            &format!("from unittest import TestCase\n{CASES_PY}"),
        ),
    ]);
    check(&project, "calc.py", "unittest");
    let manage = "from django.conf import settings\nfrom django.core.management import execute_from_command_line\n\nsettings.configure()\nexecute_from_command_line()\n";
    let project = Scratch::new(&[
        ("my site/manage.py", manage),
        ("my site/calc.py", DOUBLE_PY),
        ("my site/__pycache__", ""),
        ("my site/app/__init__.py", ""),
        (
            "my site/app/tests.py",
            &format!("from django.test import SimpleTestCase as TestCase\n{CASES_PY}"),
        ),
    ]);
    check(&project, "my site/calc.py", "manage.py test");
}

#[cfg(unix)]
#[test]
#[ignore = "needs the runners"]
fn javascript_runners_and_their_reports() {
    let cases = "describe('sums', () => {\n  it(\"doubles (it's 2*x)\", () => { if (double(2) !== 4) throw new Error(); });\n  it('fails', () => { throw new Error(); });\n});\n";
    let required = "const { double } = require('../calc');\n";
    for (runner, head) in [
        ("jest", required),
        ("mocha", required),
        (
            "vitest",
            "import { describe, it } from 'vitest';\nimport { double } from '../calc.js';\n",
        ),
        ("node", required),
    ] {
        let source = match runner {
            "vitest" => "export function double(a) {\n  return a * 2;\n}\n",
            _ => "function double(a) {\n  return a * 2;\n}\nmodule.exports = { double };\n",
        };
        // Node is given whole files.
        let test = match runner {
            "node" => format!(
                "const {{ describe, it }} = require('node:test');\n{head}{}",
                cases.replace("{ throw new Error(); });\n})", "{});\n})")
            ),
            _ => format!("{head}{cases}"),
        };
        let manifest = format!(r#"{{"devDependencies": {{"{runner}": "*"}}}}"#);
        let project = Scratch::new(&[
            ("package.json", &manifest),
            ("calc.js", source),
            ("test/[id] a.test.js", &test),
        ]);
        let modules = std::env::var_os("CALLWEAVE_TEST_NODE_MODULES").unwrap();
        std::os::unix::fs::symlink(modules, project.root.join("node_modules")).unwrap();
        let command = check(&project, "calc.js", runner);
        if runner == "jest" {
            shell(
                &project,
                &format!(
                    "{command} --coverage --coverageReporters=lcovonly --coverageReporters=cobertura"
                ),
            );
            for report in ["coverage/lcov.info", "coverage/cobertura-coverage.xml"] {
                assert_has(
                    &project.text(&["import", "coverage", report]),
                    "coverage of 1 file",
                );
            }
            continue;
        }
        shell(
            &project,
            &match runner {
                "mocha" => format!("{command} --reporter xunit >junit.xml"),
                "vitest" => format!("{command} --reporter=junit --outputFile=junit.xml"),
                _ => "node --test --test-reporter=junit >junit.xml".to_owned(),
            },
        );
        let imported = project.json(&["import", "tests", "junit.xml"]);
        assert_eq!(
            (
                imported["failed"].to_string(),
                imported["unmatched"].to_string()
            ),
            ("0".into(), "[]".into()),
            "{runner}"
        );
    }
}

#[test]
#[ignore = "needs the runners"]
fn go_and_its_profile() {
    let test = "package calc\n\nimport \"testing\"\n\nfunc TestDouble(t *testing.T) {\n\tif double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestDoubleTrouble(t *testing.T) { t.Fail() }\n";
    let project = Scratch::new(&[
        ("api/go.mod", "module example.com/m/v2\n\ngo 1.19\n"),
        (
            "api/calc/calc.go",
            "package calc\n\nfunc double(a int) int {\n\treturn a * 2\n}\n\nfunc spare() int {\n\treturn 0\n}\n",
        ),
        ("api/calc/calc_test.go", test),
    ]);
    let command = check(&project, "api/calc/calc.go", "go test");
    shell(
        &project,
        &command.replace("go test", "go test -coverprofile=cover.out"),
    );
    project.text(&["import", "coverage", "api/cover.out"]);
    assert_has(&project.text(&["show", "spare"]), "coverage: 0 of ");
    assert_eq!(
        project.json(&["show", "double"])["targets"][0]["coverage"]["missed"].to_string(),
        "[]"
    );
}

#[test]
#[ignore = "needs the runners"]
fn cargo_for_unit_and_integration_tests() {
    let cases = "#[test]\nfn doubles() {\n    assert_eq!(double(2), 4);\n}\n\n#[test]\nfn fails() {\n    panic!();\n}\n";
    let double = "pub fn double(a: u8) -> u8 {\n    a * 2\n}\n";
    let manifest = (
        "calc/Cargo.toml",
        "[package]\nname = \"calc\"\nedition = \"2021\"\n\n[features]\nsums = []\n",
    );
    let inline = format!("{double}\n#[cfg(test)]\nmod tests {{\nuse super::*;\n{cases}}}\n");
    let project = Scratch::new(&[
        manifest,
        ("calc/src/lib.rs", "pub mod sums;\n"),
        ("calc/src/sums.rs", &inline),
    ]);
    check(&project, "calc/src/sums.rs", "cargo test --lib");
    let gated = format!("#![cfg(feature = \"sums\")]\nuse calc::double;\n{cases}");
    let project = Scratch::new(&[
        manifest,
        ("calc/src/lib.rs", double),
        ("calc/tests/all/main.rs", "mod sums;\n"),
        ("calc/tests/all/sums.rs", &gated),
    ]);
    check(&project, "calc/src/lib.rs", "--test=all");
}

#[test]
#[ignore = "needs the runners"]
fn ctest_with_googletest() {
    let build = "cmake_minimum_required(VERSION 3.20)\nproject(calc CXX)\nfind_package(GTest REQUIRED)\nenable_testing()\n\
        add_executable(calc_test calc.cc calc_test.cc)\ntarget_link_libraries(calc_test GTest::gtest_main)\ngtest_discover_tests(calc_test)\n";
    let test = "#include <gtest/gtest.h>\nint twice(int a);\nTEST(Sums, Twice) { EXPECT_EQ(twice(2), 4); }\nTEST(Sums, TwiceAgain) { FAIL(); }\n";
    let project = Scratch::new(&[
        ("CMakeLists.txt", build),
        ("calc.cc", "int twice(int a) { return a * 2; }\n"),
        ("calc_test.cc", test),
        (".gitignore", "build\n"),
    ]);
    let command = project.json(&["impact", "twice"])["commands"][0].clone();
    let line = format!(
        "cmake -B build && cmake --build build && {}",
        command.as_str().unwrap()
    );
    assert_has(
        &shell(&project, &line).stdout,
        "100% tests passed, 0 tests failed out of 1",
    );
    project.replace("calc.cc", "* 2", "* 3");
    assert_ne!(shell(&project, &line).code, 0);
}
