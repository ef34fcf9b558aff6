//! The printed commands for PHP, run by the real PHPUnit. They need `phpunit`, which `.ci/run` installs.

use crate::scratch::{Outcome, Scratch, assert_has};

const DOUBLE: &str = "<?php\nfunction double($a) {\n    return $a * 2;\n}\n";
const SETTINGS: &str = r#"<phpunit><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>"#;
const SUMS: &str = r"<?php
namespace Shop\Tests;

require_once __DIR__ . '/../calc.php';

class SumsTest extends \PHPUnit\Framework\TestCase {
    /** @dataProvider numbers */
    #[\PHPUnit\Framework\Attributes\DataProvider('numbers')]
    function testDouble($a) { $this->assertSame($a + $a, double($a)); }
    function testDoubleTrouble() { $this->fail(); }
    static function numbers() { return [[2], 'named' => [3]]; }
}
";

fn shell(project: &Scratch, line: &str) -> Outcome {
    Outcome::of(&mut project.isolated("sh", &["-c", line]))
}

/// Each project has two cases that reach `double`, and another that always fails.
#[track_caller]
fn check(project: &Scratch, source: &str, start: &str) {
    let commands = project.json(&["impact", "double"])["commands"].clone();
    let [command] = &commands.as_array().unwrap()[..] else {
        panic!("{commands}");
    };
    let command = command.as_str().unwrap();
    assert_has(command, start);
    let outcome = shell(project, command);
    assert_eq!(outcome.code, 0, "{command}: {outcome:#?}");
    assert_has(&outcome.stdout, "OK (2 tests");
    project.replace(source, "* 2", "* 3");
    assert_has(&shell(project, command).stdout, "Failures: 2");
}

#[cfg(unix)]
#[test]
#[ignore = "needs the runners"]
fn phpunit_from_composer_with_settings() {
    let manifest = r#"{"require-dev": {"phpunit/phpunit": "*"}}"#;
    let project = Scratch::new(&[
        ("composer.json", manifest),
        ("phpunit.xml.dist", SETTINGS),
        (".gitignore", "vendor\n"),
        ("calc.php", DOUBLE),
        ("tests/SumsTest.php", SUMS),
    ]);
    let link = r#"mkdir -p vendor/bin && ln -s "$(command -v phpunit)" vendor/bin"#;
    assert_eq!(shell(&project, link).code, 0);
    check(&project, "calc.php", "vendor/bin/phpunit --filter");
}

#[test]
#[ignore = "needs the runners"]
fn phpunit_without_settings() {
    let project = Scratch::new(&[
        ("my shop/composer.json", "{}"),
        ("my shop/calc.php", DOUBLE),
        ("my shop/tests/SumsTest.php", SUMS),
    ]);
    check(&project, "my shop/calc.php", "phpunit tests/SumsTest.php");
}

#[test]
#[ignore = "needs the runners"]
fn phpunit_for_an_inherited_test() {
    let heir = "<?php\nnamespace Shop\\Tests;\nrequire_once __DIR__ . '/SumsCase.php';\nclass HeirTest extends SumsCase {}\n";
    let base = SUMS.replace("class SumsTest", "abstract class SumsCase");
    let project = Scratch::new(&[
        ("calc.php", DOUBLE),
        ("tests/SumsCase.php", &base),
        ("tests/HeirTest.php", heir),
    ]);
    check(&project, "calc.php", "phpunit tests --filter");
}
