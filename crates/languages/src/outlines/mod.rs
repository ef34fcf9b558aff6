//! The outlines of files that are data or markup. They are made when asked for, and hold no values.

mod data;
mod sql;
mod web;

use std::ops::Range;

use callweave_facts::Lines;
use serde::Serialize;

/// Deeper keys are details, which the file itself shows best.
const MOST_DEPTH: usize = 3;
const MOST_TITLE_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Part {
    pub title: String,
    pub line: u32,
    pub end_line: u32,
    /// How many parts stand around it.
    pub depth: usize,
}

struct Outline {
    lines: Lines,
    parts: Vec<Part>,
}

impl Outline {
    fn add(&mut self, title: &str, bytes: Range<usize>, depth: usize) {
        let words: Vec<&str> = title.split_whitespace().take(MOST_TITLE_CHARS).collect();
        let [line, end_line] = [bytes.start, bytes.end.saturating_sub(1).max(bytes.start)]
            .map(|it| self.lines.line_of(it as u32));
        self.parts.push(Part {
            title: words.join(" ").chars().take(MOST_TITLE_CHARS).collect(),
            line,
            end_line,
            depth,
        });
    }
}

/// By line. Empty for another kind of file, and for JSON that does not parse.
pub fn outline_of(path: &str, text: &str) -> Vec<Part> {
    let read = match path
        .rsplit_once('.')
        .map(|it| it.1.to_ascii_lowercase())
        .as_deref()
    {
        Some("json" | "jsonc" | "json5") => data::json,
        Some("toml") => data::toml,
        Some("html" | "htm") => web::html,
        Some("css" | "scss" | "less") => web::css,
        Some("sql") => sql::statements,
        _ => return Vec::new(),
    };
    let mut outline = Outline {
        lines: Lines::new(text),
        parts: Vec::new(),
    };
    read(text, &mut outline);
    outline.parts.sort_by_key(|it| (it.line, it.depth));
    outline.parts
}

#[cfg(test)]
mod tests {
    fn outline(path: &str, text: &str) -> Vec<String> {
        let [plain, with_crlf] =
            [text, &text.replace('\n', "\r\n")].map(|it| super::outline_of(path, it));
        assert_eq!(plain, with_crlf);
        plain
            .iter()
            .map(|it| {
                format!(
                    "{}{} {}-{}",
                    " ".repeat(it.depth),
                    it.title,
                    it.line,
                    it.end_line
                )
            })
            .collect()
    }

    #[test]
    fn json_gives_its_keys_despite_comments_and_trailing_commas() {
        let text = "{\n // why\n \"scripts\": {\n  \"test\": \"secret\",\n },\n \"files\": [{\"a\": 1}]\n}\n";
        assert_eq!(
            outline("tsconfig.JSON", text),
            ["scripts 3-5", " test 4-4", "files 6-6"]
        );
        assert_eq!(outline("a.json", "{\"a\": "), [""; 0]);
        assert_eq!(outline("a.json", &"[".repeat(100_000)), [""; 0]);
    }

    #[test]
    fn toml_gives_its_tables_and_keys_up_to_an_error() {
        let text = "name = 'a'\n[tool.ruff]\nselect = [\n 'E',\n]\n[[bin]]\npath = 'a'\n[[bin]]\npath = 'b'\nbroken =\n";
        let found = outline("pyproject.toml", text);
        assert_eq!(
            found[..4],
            ["name 1-1", "tool 2-5", " ruff 2-5", "  select 3-5"]
        );
        assert_eq!(found[4], "bin 6-10");
    }

    #[test]
    fn html_gives_its_headings_and_what_has_an_id() {
        let text = "<title>Shop</title>\n<div><FORM id=\"pay\">\n<h2>Your <b>basket</b></h2>\n<input id=card>\n</FORM></div>\n";
        assert_eq!(
            outline("a.html", text),
            [
                "title Shop 1-1",
                "form#pay 2-5",
                " h2 Your basket 3-3",
                " input#card 4-4"
            ]
        );
    }

    #[test]
    fn css_gives_its_rules() {
        let text = "/* a { */\n.cart,\n.till > a { content: '}' }\n@media (min-width: 1px) {\n  p { color: red }\n}\n";
        assert_eq!(
            outline("a.css", text),
            [
                ".cart, .till > a 2-3",
                "@media (min-width: 1px) 4-6",
                " p 5-5"
            ]
        );
    }

    #[test]
    fn sql_gives_what_it_creates_and_alters() {
        let text = "-- create table no;\ncreate table if not exists \"shop\".carts (\n id int, note text default ';'\n);\n\
            INSERT INTO carts VALUES (1);\nCREATE OR REPLACE FUNCTION total() AS $x$\nBEGIN; CREATE TABLE no; END\n$x$;\n\
            CREATE UNIQUE INDEX by_id ON carts (id)\nGO\nALTER TABLE carts ADD a int";
        let expected = [
            "create table \"shop\".carts 2-4",
            "create function total 6-8",
            "create index by_id 9-10",
            "alter table carts 11-11",
        ];
        assert_eq!(outline("a.sql", text), expected);
    }
}
