//! The graph as GraphML, CSV, DOT and Mermaid.

use std::fs;

use crate::scratch::{Scratch, assert_has};

fn project() -> Scratch {
    Scratch::new(&[
        (
            "app/main.py",
            "from lib.pen import Pen\n\n\ndef run(pen: Pen):\n    pen.draw()\n    pen.draw()\n    guess(pen)\n\n\ndef guess(it):\n    it.refill()\n",
        ),
        (
            "lib/pen.py",
            "class Pen:\n    def draw(self):\n        \"\"\"Draws a line.\"\"\"\n\n    def refill(self):\n        pass\n",
        ),
    ])
}

/// A test's title and a file's name can be any text.
#[cfg(unix)]
fn odd_project() -> Scratch {
    let title = r#"=1+1,"a" <b>&amp; \\N]; %%{init}%% direction TB $$"#;
    let test = format!("function go() {{}}\ntest('{title}', () => go());\n");
    Scratch::new(&[("@a\n\u{1}\".test.js", &test)])
}

fn read(project: &Scratch, path: &str) -> String {
    fs::read_to_string(project.root.join(path)).unwrap()
}

#[test]
fn a_diagram_has_an_arrow_for_each_pair_and_dashes_a_guess() {
    let project = project();
    assert_eq!(
        project.text(&["export", "dot"]),
        r#"digraph callweave {
  rankdir=LR;
  node [shape=box];
  n0 [label="run\napp/main.py:4"];
  n1 [label="guess\napp/main.py:10"];
  n2 [label="Pen.draw\nlib/pen.py:2"];
  n3 [label="Pen.refill\nlib/pen.py:5"];
  n0 -> n1;
  n0 -> n2;
  n1 -> n3 [style=dashed];
}
"#
    );
    assert_eq!(
        project.text(&["export", "mermaid", "--by", "folder"]),
        "flowchart LR\n  n0[\"app\"]\n  n1[\"lib\"]\n  n0 -->|6| n1\n"
    );
}

#[test]
fn targets_narrow_it() {
    let project = project();
    let labels = |arguments: &[&str]| {
        let text = project.text(&[&["export", "mermaid"], arguments].concat());
        let labels = text.lines().filter_map(|it| it.split(['"', '<']).nth(1));
        labels.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(labels(&["Pen.refill"]), "guess Pen.refill");
    assert_eq!(labels(&["app"]), "run guess");
    assert_eq!(
        labels(&["lib/pen.py", "--by", "file"]),
        "app/main.py lib/pen.py"
    );
    project
        .run(&["export", "dot", "nowhere"])
        .assert_fails(1, "nothing matches");
}

#[test]
fn csv_has_every_node_and_every_kind_of_edge() {
    let project = project();
    assert_has(
        &project.text(&["export", "csv", "out/graph"]),
        "wrote out/graph/nodes.csv",
    );
    let nodes = read(&project, "out/graph/nodes.csv");
    let nodes = Vec::from_iter(nodes.lines());
    assert_eq!(nodes.len(), 8);
    assert_eq!(
        [nodes[0], nodes[1], nodes[6]],
        [
            r#""id:ID",":LABEL","name:string","kind:string","path:string","line:int","language:string","signature:string","summary:string""#,
            r#""n0","File","app/main.py","file","app/main.py",0,"python","","""#,
            r#""n5","Symbol","Pen.draw","method","lib/pen.py",2,"python","def draw(self)","Draws a line.""#,
        ]
    );
    assert_eq!(
        read(&project, "out/graph/relationships.csv").replace('"', ""),
        ":START_ID,:END_ID,:TYPE,evidence:string,count:int\n\
         n0,n1,CONTAIN,exact,1\nn0,n2,CONTAIN,exact,1\nn0,n3,IMPORT,exact,1\nn0,n4,IMPORT,exact,1\n\
         n1,n2,CALL,exact,1\nn1,n4,TYPE,exact,1\nn1,n5,CALL,exact,2\nn2,n6,CALL,inferred,1\n\
         n3,n4,CONTAIN,exact,1\nn4,n5,CONTAIN,exact,1\nn4,n6,CONTAIN,exact,1\n"
    );
}

#[test]
fn graphml_has_the_same_nodes_and_edges() {
    let text = project().text(&["export", "graphml"]);
    assert_eq!(
        [
            text.matches("<node ").count(),
            text.matches("<edge ").count()
        ],
        [7, 11]
    );
    assert_has(
        &text.lines().map(str::trim).collect::<String>(),
        r#"<edge source="n1" target="n5"><data key="relation">call</data><data key="evidence">exact</data><data key="count">2</data></edge>"#,
    );
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let project = odd_project();
    assert_has(
        &project.text(&["export", "dot"]),
        r#"[label="=1+1,\"a\" <b>&amp;amp; \\\\N]; %%{init}%% direction TB $$\n@a��\".test.js:2"];"#,
    );
    assert_has(
        &project.text(&["export", "mermaid"]),
        "[\"#61;1#43;1#44;#34;a#34; #60;b#62;#38;amp#59; #92;#92;N#93;#59; #37;#37;#123;init#125;#37;#37; \
         direction#32;TB #36;#8288;#36;<br>#64;a#65533;#65533;#34;#46;test.js:2\"]\n",
    );
    assert_has(
        &project.text(&["export", "graphml"]),
        r">=1+1,&quot;a&quot; &lt;b&gt;&amp;amp; \\N]; %%{init}%% direction TB $$</data>",
    );
    project.text(&["export", "csv", "."]);
    assert_has(
        &read(&project, "nodes.csv"),
        r#","'=1+1,""a"" <b>&amp; \\N]; %%{init}%% direction TB $$","test_case","'@a��"".test.js",2,"#,
    );
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let project = project();
    for (format, path) in [
        ("scip", "app"),
        ("scip", "none/index.scip"),
        ("csv", "app/main.py"),
    ] {
        let outcome = project.run(&["export", format, path]);
        outcome.assert_fails(2, &format!("cannot write {path}: "));
    }
}
