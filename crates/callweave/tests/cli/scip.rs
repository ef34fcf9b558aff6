//! `import scip` and `export scip`.

use std::fs;

use protobuf::Message;
use scip::types::{Document, Index, Occurrence, PositionEncoding, SymbolRole};

use crate::scratch::{Outcome, Scratch, assert_has};
use crate::settled::{assert_in_doubt, assert_settled, calls};

pub const LIB: &str = "class Pen:\n    def draw(self):\n        pass\n\n\nclass Gun:\n    def draw(self):\n        pass\n";
/// The name on line 2 stands at byte 18, at 16 in UTF-16 and at 15 in UTF-32.
pub const APP: &str = "def run(it):\n    '😀' and it.draw()\n    it.post()\n";

const DRAW: &str = "scip-python python shop 1 lib/Gun#draw().";
const POST: &str = "scip-python python requests 2 sessions/Session#post().";

fn occurrence(range: [i32; 3], symbol: &str) -> Occurrence {
    Occurrence {
        range: range.into(),
        symbol: symbol.into(),
        ..Occurrence::new()
    }
}

fn document(path: &str, occurrences: Vec<Occurrence>) -> Document {
    Document {
        relative_path: path.into(),
        occurrences,
        ..Document::new()
    }
}

/// As made on another machine.
fn index() -> Index {
    let mut index = Index::new();
    let metadata = index.metadata.mut_or_insert_default();
    metadata.project_root = "file:///build/shop".into();
    metadata.tool_info.mut_or_insert_default().name = "indexer".into();
    let mut definition = occurrence([6, 8, 12], DRAW);
    definition.symbol_roles = SymbolRole::Definition as i32;
    index.documents = vec![
        document(
            "app.py",
            vec![occurrence([1, 16, 20], DRAW), occurrence([2, 7, 11], POST)],
        ),
        document("lib.py", vec![definition]),
    ];
    index
}

fn write(project: &Scratch, path: &str, index: &Index) {
    project.write(path, index.write_to_bytes().unwrap());
}

/// A project with two calls in doubt, and an `index.scip` that settles them.
pub fn pens() -> Scratch {
    let project = Scratch::new(&[("lib.py", LIB), ("app.py", APP)]);
    write(&project, "index.scip", &index());
    project
}

#[test]
fn columns_are_read_in_the_encoding_that_a_document_names() {
    for (encoding, column) in [
        (PositionEncoding::UTF8CodeUnitOffsetFromLineStart, 18),
        (PositionEncoding::UTF16CodeUnitOffsetFromLineStart, 16),
        (PositionEncoding::UTF32CodeUnitOffsetFromLineStart, 15),
        (PositionEncoding::UnspecifiedPositionEncoding, 18),
    ] {
        let (project, mut index) = (pens(), index());
        index.documents[0].position_encoding = encoding.into();
        index.documents[0].occurrences[0].range = vec![1, column, 1, column + 4];
        let mut command = project.command(&["import", "scip", "-"]);
        assert_eq!(
            Outcome::given(&mut command, &index.write_to_bytes().unwrap()).stdout,
            "indexer settled 2 of 2 calls in doubt: 1 exact, 1 external\n"
        );
        assert_settled(&project);
    }
}

#[test]
fn windows_line_ends_paths_and_byte_order_marks_change_nothing() {
    let project = Scratch::new(&[]);
    for (path, text) in [("src/app.py", APP), ("src/lib.py", LIB)] {
        project.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    let mut index = index();
    index.metadata.mut_or_insert_default().project_root = "file:///C:/build/shop".into();
    for document in &mut index.documents {
        document.relative_path.insert_str(0, "src\\");
    }
    write(&project, "index.scip", &index);
    project.text(&["import", "scip", "index.scip"]);
    assert_eq!(calls(&project)[0], "src/app.py:2 draw exact Gun.draw");
}

#[test]
fn an_index_of_one_package_finds_its_folder() {
    let project = Scratch::new(&[("libs/shop/app.py", APP), ("libs/shop/lib.py", LIB)]);
    write(&project, "libs/shop/index.scip", &index());
    project.text(&["import", "scip", "libs/shop/index.scip"]);
    assert_eq!(calls(&project)[0], "libs/shop/app.py:2 draw exact Gun.draw");
}

#[test]
fn a_file_that_has_changed_since_it_was_indexed_is_left_out() {
    let project = pens();
    project.write("lib.py", format!("import os\n{LIB}"));
    assert_eq!(
        project.text(&["import", "scip", "index.scip"]),
        "indexer settled 1 of 2 calls in doubt: 0 exact, 1 external\n\
         left out, as changed since they were indexed (see --commit): lib.py\n"
    );
}

#[test]
fn an_operator_s_symbol_may_stand_on_the_space_beside_it() {
    let (project, mut index) = (pens(), index());
    project.write("app.py", format!("{APP}    a + b\n"));
    let plus =
        [5, 6, 7].map(|it| occurrence([3, it, it + 1], "scip-python python core 1 Add#add()."));
    index.documents[0].occurrences.extend(plus);
    write(&project, "index.scip", &index);
    project.text(&["import", "scip", "index.scip"]);
    assert_settled(&project);
}

#[test]
fn an_index_of_another_commit_holds_for_that_commit() {
    let project = pens().committed();
    project.write("app.py", format!("\n{APP}"));
    project.commit();
    project.text(&["import", "scip", "index.scip", "--commit", "HEAD~"]);
    assert_eq!(calls(&project)[0], "app.py:3 draw ambiguous Pen.draw");
    project.git("checkout --quiet HEAD~");
    assert_settled(&project);
}

#[test]
fn calls_of_one_name_on_one_line_are_settled_only_if_they_agree() {
    let (project, mut index) = (pens(), index());
    project.write("app.py", "def run(a, b):\n    a.draw(b.draw())\n");
    for (second, settled) in [
        (DRAW.replace("Gun", "Pen"), "settled 0 of 2"),
        (DRAW.into(), "settled 2 of 2"),
    ] {
        index.documents[0].occurrences = vec![
            occurrence([1, 6, 10], DRAW),
            occurrence([1, 13, 17], &second),
        ];
        write(&project, "index.scip", &index);
        assert_has(&project.text(&["import", "scip", "index.scip"]), settled);
    }
}

#[test]
fn what_is_no_index_of_this_project_is_refused_and_nothing_is_stored() {
    let project = pens();
    let whole = index().write_to_bytes().unwrap();
    for bytes in [b"", &b"{\"documents\": []}"[..], &whole[..whole.len() - 9]] {
        project.write("bad.scip", bytes);
        let outcome = project.run(&["import", "scip", "index.scip", "bad.scip"]);
        outcome.assert_fails(2, "cannot import bad.scip: it is not a SCIP index");
    }
    let mut foreign = index();
    foreign.documents = vec![document("../app.py", Vec::new())];
    write(&project, "bad.scip", &foreign);
    let outcome = project.run(&["import", "scip", "bad.scip"]);
    outcome.assert_fails(2, "no path in the index, such as ../app.py,");
    assert_in_doubt(&project);
}

#[test]
fn an_export_has_the_definitions_and_only_the_exact_references() {
    let user = "from lib import Gun\n\n\nclass Big(Gun):\n    def draw(self, it):\n        'é' and Gun().draw()\n        it.draw()\n";
    let project = Scratch::new(&[("lib.py", LIB), ("a `b`.py", user)]);
    assert_has(
        &project.text(&["export", "scip", "out.scip"]),
        "wrote out.scip",
    );
    let index = Index::parse_from_bytes(&fs::read(project.root.join("out.scip")).unwrap()).unwrap();
    let document = &index.documents[0];
    assert_eq!(
        (&*document.relative_path, &*document.language),
        ("a `b`.py", "Python")
    );
    let describe = |it: &Occurrence| {
        let symbol = scip::symbol::parse_symbol(&it.symbol).unwrap();
        let names = Vec::from_iter(symbol.descriptors.into_iter().map(|it| it.name));
        let is_definition = it.symbol_roles & SymbolRole::Definition as i32 != 0;
        format!(
            "{:?} {} {}",
            it.range,
            if is_definition { "defines" } else { "uses" },
            names.join("/")
        )
    };
    assert_eq!(
        Vec::from_iter(document.occurrences.iter().map(describe)),
        [
            "[0, 16, 19] uses lib.py/Gun",
            "[3, 6, 9] defines a `b`.py/Big",
            "[3, 10, 13] uses lib.py/Gun",
            "[4, 8, 12] defines a `b`.py/Big/draw",
            "[5, 17, 20] uses lib.py/Gun",
            "[5, 23, 27] uses lib.py/Gun/draw",
        ]
    );
    assert_eq!(
        document.symbols[1].relationships[0].symbol,
        "callweave . . . `lib.py`/Gun#draw()."
    );
    let outcome = project.run(&["import", "scip", "out.scip"]);
    outcome.assert_fails(2, "Callweave wrote it");
}

#[test]
#[ignore = "needs scip-typescript in CALLWEAVE_TEST_NODE_MODULES"]
fn scip_typescript_settles_what_conditional_types_hide() {
    let tools = "export class Pen {\n  draw() {}\n}\nexport class Gun {\n  draw() {}\n  trim() {}\n}\n\
                 export type Held<K> = K extends 'pen' ? Pen : K extends 'gun' ? Gun : string;\n";
    let app = "import { Held } from './tools';\n\
               export function run(a: Held<'pen'>, b: Held<'gun'>, c: Held<0>, d: any) {\n\
               /* 😀 */ a.draw();\n  b.draw();\n  c.trim();\n  d.draw();\n}\n";
    let project = Scratch::new(&[
        ("package.json", r#"{"name": "shop", "version": "1.0.0"}"#),
        ("tsconfig.json", "{}"),
        ("src/tools.ts", tools),
        ("src/app.ts", app),
    ]);
    let modules = std::env::var("CALLWEAVE_TEST_NODE_MODULES").unwrap();
    let indexed =
        Outcome::of(&mut project.isolated(&format!("{modules}/.bin/scip-typescript"), &["index"]));
    assert_eq!(indexed.code, 0, "{indexed:#?}");
    assert_eq!(
        project.text(&["import", "scip", "index.scip"]),
        "scip-typescript settled 3 of 4 calls in doubt: 2 exact, 1 external\n"
    );
    assert_eq!(
        calls(&project),
        [
            "src/app.ts:3 draw exact Pen.draw",
            "src/app.ts:4 draw exact Gun.draw",
            "src/app.ts:5 trim external",
            "src/app.ts:6 draw ambiguous Pen.draw",
            "src/app.ts:6 draw ambiguous Gun.draw",
        ]
    );
}
