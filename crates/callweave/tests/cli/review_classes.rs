//! `review` in the languages that have overloads, headers or levels of access.

use crate::review::{check, reviewed};
use crate::scratch::{Scratch, places};

const JAVA: &[(&str, &str)] = &[
    (
        "Visitor.java",
        "interface Visitor {\n    /** Before the children. */\n    void head(String node);\n}\n",
    ),
    (
        "Walk.java",
        "class Walk {\n    static void over(Visitor visitor) {} static void over(int depth) {}\n    void run() {\n        over(node -> {});\n    }\n}\n",
    ),
];

#[test]
fn a_lambda_follows_the_method_that_it_implements() {
    let wider = ("Visitor.java", "String node", "String node, int depth");
    check(
        JAVA,
        &[wider],
        &["Walk.java:4 a lambda for `Visitor.head` has the wrong number of parameters"],
    );
    check(
        JAVA,
        &[wider, ("Walk.java", "node ->", "(node, depth) ->")],
        &[],
    );
    check(JAVA, &[("Visitor.java", "head", "enter")], &[]);
    let sites = &Scratch::new(JAVA).json(&["impact", "Visitor.head"])["sites"];
    assert_eq!(places(sites, &["kind"]), ["Walk.java:4 lambda"]);
}

#[test]
fn a_doc_comment_belongs_to_what_it_stands_on() {
    let review = reviewed(JAVA, &[("Visitor.java", "Before", "Ahead of")]);
    assert_eq!(
        places(&review["changes"], &["name", "change"]),
        ["Visitor.java:3 Visitor.head modified"]
    );
}

#[test]
fn an_override_that_has_become_an_overload() {
    let reason =
        |base: &str| format!("no longer has the parameters of `{base}`, which it overrode");
    let cases = [
        (
            "Base.java",
            "interface Base { void put(int key); }\n",
            "A.java",
            "class A implements Base {\n public void put(int key) {} }\n",
            "Base.put",
        ),
        (
            "Base.java",
            "class Base { void put(int key) {} }\n",
            "A.java",
            "class A extends Base {\n @Override void put(int key) {} }\n",
            "Base.put",
        ),
        (
            "Base.cs",
            "class Base { public virtual void Put(int key) {} }\n",
            "A.cs",
            "class A : Base {\n public override void Put(int key) {} }\n",
            "Base.Put",
        ),
        (
            "base.hpp",
            "struct Base { virtual void put(int key) = 0; };\n",
            "a.cpp",
            "#include \"base.hpp\"\nstruct A : Base { void put(int key) override {} };\n",
            "Base::put",
        ),
        (
            "Base.kt",
            "interface Base {\n fun put(key: Int)\n}\n",
            "A.kt",
            "class A : Base {\n override fun put(key: Int) {}\n}\n",
            "Base.put",
        ),
    ];
    for (base, declared, own, overriding, name) in cases {
        let files = [(base, declared), (own, overriding)];
        let [old, new] = if own.ends_with(".kt") {
            ["key: Int", "key: Int, age: Int"]
        } else {
            ["int key", "int key, int age"]
        };
        let broken = [&*format!("{own}:2 {}", reason(name))];
        check(&files, &[(base, old, new)], &broken);
        check(&files, &[(own, old, new)], &broken);
        check(&files, &[(base, old, new), (own, old, new)], &[]);
    }
    // Unmarked, and over a method with a body, it still builds.
    let files = [
        ("Base.java", "class Base { void put(int key) {} }\n"),
        ("A.java", "class A extends Base { void put(int key) {} }\n"),
    ];
    let review = reviewed(&files, &[("Base.java", "int key", "long key")]);
    assert_eq!(places(&review["broken"], &[]), [""; 0]);
    assert_eq!(
        places(&review["retargeted"], &["reason"]),
        [format!("A.java:1 {}", reason("Base.put"))]
    );
}

#[test]
fn a_class_that_is_written_on_the_spot_takes_no_arguments() {
    check(
        JAVA,
        &[(
            "Walk.java",
            "node -> {}",
            "new Visitor() { public void head(String node) {} }",
        )],
        &[],
    );
}

#[test]
fn a_narrowed_member_breaks_only_those_who_cannot_see_it() {
    let java = [
        (
            "a/Box.java",
            "package a;\npublic class Box { public void open() {} }\n",
        ),
        (
            "a/Near.java",
            "package a;\nclass Near { void f(Box box) { box.open(); } }\n",
        ),
        (
            "b/Far.java",
            "package b;\nclass Far { void f(a.Box box) { box.open(); } }\n",
        ),
    ];
    check(
        &java,
        &[("a/Box.java", "public void", "void")],
        &["b/Far.java:2 `Box.open` is no longer public"],
    );
    let nested = [(
        "A.java",
        "class A {\n static class B { public void go() {} }\n void f(B b) { b.go(); }\n}\n",
    )];
    check(&nested, &[("A.java", "public", "private")], &[]);
    for (own, declared, user, using) in [
        (
            "Box.kt",
            "class Box {\n public fun go() {}\n}\n",
            "Use.kt",
            "fun f(box: Box) { box.go() }\n",
        ),
        (
            "Box.cs",
            "class Box { public void go() {} }\n",
            "Use.cs",
            "class Use { void F(Box box) { box.go(); } }\n",
        ),
    ] {
        let files = [(own, declared), (user, using)];
        check(&files, &[(own, "public", "internal")], &[]);
        check(
            &files,
            &[(own, "public", "protected")],
            &[&format!("{user}:1 `Box.go` is no longer public")],
        );
    }
    let cpp = [(
        "a.cpp",
        "class Box {\n public:\n  void go();\n public: int size;\n};\nvoid Box::go() { size = 1; }\nint of(Box box) { return box.size; }\n",
    )];
    check(
        &cpp,
        &[("a.cpp", "public: int", "private: int")],
        &["a.cpp:7 `Box::size` is now private"],
    );
}

#[test]
fn an_argument_by_position_may_follow_one_by_name() {
    let files = [(
        "A.cs",
        "class A {\n void Put(int key, int age, int size) {}\n void F() { }\n}\n",
    )];
    check(&files, &[("A.cs", "{ }", "{ Put(1, age: 2, 3); }")], &[]);
    check(
        &files,
        &[("A.cs", "{ }", "{ Put(1, 2, 3, age: 2); }")],
        &["A.cs:3 `A.Put` is given `age` twice"],
    );
}

#[test]
fn a_name_may_now_come_from_another_package() {
    let c = [
        ("check.h", "#define CHECK(it) (it)\n"),
        ("a.c", "#include \"check.h\"\nvoid f(void) { CHECK(1); }\n"),
    ];
    let emptied = ("check.h", "#define CHECK(it) (it)", "");
    check(&c, &[emptied], &["a.c:2 `CHECK` was removed from check.h"]);
    check(
        &c,
        &[emptied, ("a.c", "\"check.h\"", "<checks/all.h>")],
        &[],
    );

    let kotlin = [(
        "A.kt",
        "import kotlin.contracts.contract\n\nfun f() {\n    println()\n}\n",
    )];
    check(
        &kotlin,
        &[("A.kt", "println()", "contract { returns() }")],
        &[],
    );
}

#[test]
fn a_class_may_have_gone_to_a_file_that_does_not_parse() {
    let project = Scratch::new(&[
        ("Box.java", "class Box { static void go() {} }\n"),
        ("Use.java", "class Use { void f() { Box.go(); } }\n"),
    ])
    .committed();
    project.git("rm --quiet Box.java");
    project.write("Box.kt", "class ) Box (\n");
    assert_eq!(
        places(&project.json(&["review"])["broken"], &["kind"]),
        ["Box.kt:1 syntax"]
    );
}

#[test]
fn a_body_that_moves_into_its_header_is_the_same_function() {
    let files = [
        ("a.h", "int twice(int n);\n"),
        (
            "a.cc",
            "#include \"a.h\"\nint twice(int n) { return n + n; }\n",
        ),
        ("b.cc", "#include \"a.h\"\nint f() { return twice(1); }\n"),
    ];
    let review = reviewed(
        &files,
        &[
            ("a.cc", "int twice(int n) { return n + n; }", ""),
            (
                "a.h",
                "int twice(int n);",
                "inline int twice(int n) { return n << 1; }",
            ),
        ],
    );
    assert_eq!(
        [&review["broken"], &review["retargeted"]].map(|it| places(it, &[]).len()),
        [0, 0]
    );
}

#[test]
fn a_ruby_method_that_is_asked_for_may_be_missing() {
    let files = [(
        "tag.rb",
        "class Tag\n  def strict\n  end\n\n  def parse\n    strict() if respond_to?(:strict)\n    strict()\n  end\nend\n",
    )];
    let review = reviewed(&files, &[("tag.rb", "def strict\n  end", "\n")]);
    assert_eq!(places(&review["broken"], &[]), ["tag.rb:7"]);
}

#[test]
fn a_swift_requirement_may_be_met_by_any_extension() {
    let files = [(
        "A.swift",
        "protocol Named {\n}\nstruct Cat {}\nextension Cat: Named {}\n",
    )];
    let required = ("A.swift", "Named {\n", "Named {\n    func name() -> Int\n");
    check(
        &files,
        &[required],
        &["A.swift:5 does not implement `Named.name`"],
    );
    let supplied = (
        "A.swift",
        "struct Cat {}",
        "extension Named { func name() -> Int { 1 } }\nstruct Cat {}",
    );
    check(&files, &[required, supplied], &[]);
}
