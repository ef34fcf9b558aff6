//! Kills, full disks and hostile shapes: the next answer is whole, or a clear error.

#![cfg(unix)]

use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::wire::Wire;

const FILES: usize = 200;
/// Two minutes of CPU and 2 GB of data. Stacks count as data, so the number of workers is fixed.
const CAPS: &str = "ulimit -t 120; ulimit -d 2000000; export RAYON_NUM_THREADS=2";

fn write_callers(project: &Scratch, name: &str) {
    project.write("lib.py", format!("def {name}():\n    pass\n"));
    for file in 0..FILES {
        let others =
            String::from_iter((0..30).map(|it| format!("def f{file}_{it}():\n    f{file}_0()\n")));
        project.write(
            format!("m{file}.py"),
            format!("import lib\nlib.{name}()\n{others}"),
        );
    }
}

fn calls_of(project: &Scratch, name: &str) -> usize {
    let calls = project.text(&["export", "calls"]);
    calls
        .lines()
        .filter(|it| it.contains(&format!("\"{name}\"")) && it.contains("exact"))
        .count()
}

fn under(project: &Scratch, limits: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(&mut project.command_under(limits, arguments))
}

#[test]
fn a_kill_at_any_point_loses_only_that_run() {
    let project = Scratch::new(&[]);
    write_callers(&project, "go");
    let began = Instant::now();
    project.text(&["index"]);
    let whole = began.elapsed();
    for step in 1..=12 {
        let name = format!("go{step}");
        write_callers(&project, &name);
        let arguments = if step % 2 == 0 {
            &["index", "--force"][..]
        } else {
            &["index"]
        };
        let mut child = project
            .command(arguments)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * step / 12);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(calls_of(&project, &name), FILES);
    }
}

#[test]
fn a_disk_that_takes_no_more_gives_a_clear_error() {
    let project = Scratch::new(&[]);
    for name in ["first", "second"] {
        write_callers(&project, name);
        under(&project, "trap '' XFSZ; ulimit -f 128", &["index"])
            .assert_fails(2, "cannot keep an index in");
        assert_eq!(calls_of(&project, name), FILES);
    }
}

#[test]
fn extreme_files_cost_only_themselves() {
    let project = Scratch::new(&[
        ("lib.py", "def go():\n    pass\ngo()\n"),
        (
            "a.py",
            "from b import B, x\nclass A(B):\n    def m(self):\n        self.n(x())\n",
        ),
        ("b.py", "from a import A, x\nclass B(A):\n    pass\n"),
        (
            "a.ts",
            "export * from './b';\nimport {B} from './b';\nexport class A extends B { m() { this.n(); } }\n",
        ),
        (
            "b.ts",
            "export * from './a';\nimport {A, y} from './a';\nexport class B extends A {}\ny();\n",
        ),
        (
            "cycle.go",
            "package p\ntype A struct{ *B }\ntype B struct{ *A }\nfunc f(a A) { a.m() }\n",
        ),
    ]);
    project.write("line.js", "a();".repeat(5 << 20));
    let frames = [
        ("py", "x = ", "\n"),
        ("js", "x = ", ";"),
        ("go", "package p\nvar x = ", "\n"),
        ("rs", "fn f() { ", "; }"),
        ("java", "class A { int x = ", "; }"),
        ("c", "int f() { ", "; }"),
        ("cc", "int x = ", ";"),
        ("kt", "val x = ", "\n"),
        ("cs", "class A { int x = ", "; }"),
        ("php", "<?php $x = ", ";"),
        ("rb", "x = ", "\n"),
        ("swift", "let x = ", "\n"),
        ("dart", "var x = ", ";"),
        ("sh", "x=$", "\n"),
        ("vue", "<template>{{ ", " }}</template>"),
        ("svelte", "<p>{", "}</p>"),
    ];
    for (extension, start, end) in frames {
        let shapes = [
            (
                "nested",
                format!("{}1{}", "(".repeat(50_000), ")".repeat(50_000)),
            ),
            ("terms", format!("a{}", " + a".repeat(50_000))),
            ("angles", format!("{}a", "a<".repeat(50_000))),
            ("words", "a ".repeat(100_000)),
            ("chain", format!("a{}", ".b()".repeat(10_000))),
            ("signs", format!("{}a", "- ".repeat(200_000))),
        ];
        for (name, text) in shapes {
            project.write(format!("{name}.{extension}"), format!("{start}{text}{end}"));
        }
    }
    assert_eq!(
        Outcome::of(&mut project.isolated("mkfifo", &["pipe.py"])).code,
        0
    );
    project.write(project.home.join("outside.py"), "import lib\nlib.go()\n");
    for (target, link) in [
        ("loop", "loop"),
        (".", "here"),
        ("../home/outside.py", "away.py"),
    ] {
        std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
    }
    let outcome = under(&project, CAPS, &["index"]);
    assert_eq!(outcome.code, 0, "{outcome:#?}");
    assert_eq!(project.callers("go"), ["lib.py:3"]);
    let skipped = project.skipped().join("\n");
    for line in [
        "line.js too_large",
        "nested.go too_deep",
        "nested.py too_deep",
        "signs.py too_deep",
        "pipe.py not_regular",
        "away.py not_regular",
    ] {
        assert_has(&skipped, line);
    }
    assert!(!skipped.contains("crashed"), "{skipped}");
    assert_ne!(project.run(&["show", "../home/outside.py"]).code, 0);
}

#[test]
fn a_chain_of_ten_thousand_functions_is_followed() {
    let links = (0..10_000).map(|it| format!("def f{it}():\n    return f{}()\n", it + 1));
    let project = Scratch::new(&[("use.py", "from chain import f0\nf0().go()\n")]);
    project.write("chain.py", String::from_iter(links));
    let mut wire = Wire::open(project.command_under(CAPS, &["mcp", "--toolsets", "graph"]));
    for (tool, arguments, part) in [
        ("trace", json!({ "target": "f0", "depth": 50 }), "f1"),
        ("impact", json!({ "targets": "f9999" }), "f9998"),
        ("show", json!({}), "chain.py"),
        ("tour", json!({}), "chain.py"),
    ] {
        assert_has(&wire.call(tool, arguments), part);
    }
}
