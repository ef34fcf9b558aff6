//! Terraform's blocks as settings, with a module's locals and the defaults of its variables put in.

use callweave_facts::{FileId, folder_of};
use callweave_index::Graph;
use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator, UnaryOperator};
use hcl_edit::parser::parse_body;
use hcl_edit::structure::{Block, Body, Structure};
use hcl_edit::template::Element;
use rustc_hash::FxHashMap;

use super::{Format, HOLE, MOST_DEPTH, Setting, Sheet, Value, json, text_of, with_file};
use crate::readers::{File, Format as Syntax};

/// Locals may each name another twice over, so the bytes that a file's settings take are rationed.
const RATION: usize = 16 << 20;
/// These give their argument in another form, which the tree does not tell apart.
const CONVERSIONS: [&str; 7] = [
    "jsonencode",
    "toset",
    "tolist",
    "tomap",
    "tostring",
    "tonumber",
    "flatten",
];

/// By `var` or `local`, and name.
type Definitions<'b> = FxHashMap<(&'b str, &'b str), &'b Expression>;

pub(super) fn read(graph: &Graph, folder: &str, wanted: &[FileId]) -> Vec<(FileId, Sheet)> {
    let files = graph.files();
    let is_sibling = |file: &&FileId| {
        let path = &files[**file].path;
        folder_of(path) == folder && Syntax::of(files, path) == Some(Syntax::Terraform)
    };
    let others = files.below(folder).iter().filter(is_sibling);
    let parse = |&file: &FileId| {
        let text = text_of(graph, file)?;
        let body = parse_body(&text).map_err(|_| "it does not parse as HCL")?;
        Ok((text, body))
    };
    let all = wanted
        .iter()
        .chain(others.filter(|it| !wanted.contains(it)));
    let parsed: Vec<Result<(String, Body), &'static str>> = all.map(parse).collect();
    let definitions = definitions(parsed.iter().flatten().map(|it| &it.1));
    let sheets = wanted
        .iter()
        .zip(&parsed)
        .map(|(&id, parsed)| match parsed {
            Err(flaw) => (id, Sheet::new(Format::Terraform, Vec::new(), Some(flaw))),
            Ok((text, body)) => with_file(&files[id].path, text, |file| {
                let mut reader = Reader {
                    file,
                    definitions: &definitions,
                    is_elsewhere: false,
                    depth: 0,
                    ration: RATION,
                };
                let root = Setting::new("", 1, Value::Map(reader.body(body, 1)));
                let flaw = (reader.ration == 0).then_some("it takes too long to work out");
                (id, Sheet::new(Format::Terraform, vec![root], flaw))
            }),
        });
    sheets.collect()
}

fn definitions<'b>(bodies: impl Iterator<Item = &'b Body>) -> Definitions<'b> {
    let mut found = Definitions::default();
    for block in bodies.flat_map(Body::blocks) {
        for attribute in block.body.attributes() {
            let name = match (
                block.ident.as_str(),
                &block.labels[..],
                attribute.key.as_str(),
            ) {
                ("locals", _, name) => ("local", name),
                ("variable", [name], "default") => ("var", name.as_str()),
                _ => continue,
            };
            found.insert(name, &attribute.value);
        }
    }
    found
}

struct Reader<'r> {
    file: File<'r>,
    definitions: &'r Definitions<'r>,
    /// Whether the expression at hand is a definition's, whose place may be in another file.
    is_elsewhere: bool,
    depth: usize,
    ration: usize,
}

impl Reader<'_> {
    fn line_of(&self, node: &impl Span, otherwise: u32) -> u32 {
        let span = node.span().filter(|_| !self.is_elsewhere);
        span.map_or(otherwise, |it| self.file.line_of(it.start).max(otherwise))
    }

    fn body(&mut self, body: &Body, line: u32) -> Vec<Setting> {
        let mut settings = Vec::new();
        for structure in body.iter() {
            match structure {
                Structure::Attribute(it) => {
                    settings.extend(self.values(&it.key, self.line_of(&it.key, line), &it.value));
                }
                Structure::Block(it) => {
                    settings.extend(self.block(it, self.line_of(&it.ident, line)))
                }
            }
        }
        settings
    }

    /// `None` if there are to be none of it.
    fn block(&mut self, block: &Block, line: u32) -> Option<Setting> {
        let mut keys = vec![block.ident.as_str()];
        keys.extend(block.labels.iter().map(|it| it.as_str()));
        let mut body = &block.body;
        let repeater = ["count", "for_each"]
            .iter()
            .find_map(|it| body.get_attribute(it));
        let times = repeater
            .map(|it| self.values("", line, &it.value))
            .unwrap_or_default();
        let is_none = |it: &Setting| matches!(it.value, Value::Empty) || it.text() == Some("0");
        if matches!(&times[..], [it] if is_none(it) && !it.is_doubtful) {
            return None;
        }
        if let ["dynamic", _] = keys[..] {
            keys.remove(0);
            body = &body.get_blocks("content").next()?.body;
        }
        let mut setting = Setting::new(keys.pop()?, line, Value::Map(self.body(body, line)));
        if times
            .iter()
            .any(|it| is_none(it) || matches!(it.value, Value::Unknown))
        {
            setting.each(&|it| it.is_doubtful = true);
        }
        let nest = |inner, key: &&str| Setting::new(key, line, Value::Map(vec![inner]));
        Some(keys.iter().rev().take(MOST_DEPTH).fold(setting, nest))
    }

    /// One setting, or one for each element of a list.
    fn values(&mut self, key: &str, line: u32, expression: &Expression) -> Vec<Setting> {
        let bytes = size_of::<Setting>() + key.len() + expression.as_str().map_or(0, str::len);
        self.ration = self.ration.saturating_sub(bytes);
        self.depth += 1;
        let is_allowed = self.ration > 0 && self.depth < MOST_DEPTH;
        let known = is_allowed.then(|| self.known(key, line, expression));
        self.depth -= 1;
        known
            .flatten()
            .unwrap_or_else(|| vec![Setting::new(key, line, Value::Unknown)])
    }

    fn known(&mut self, key: &str, line: u32, expression: &Expression) -> Option<Vec<Setting>> {
        let one = |value| Some(vec![Setting::new(key, line, value)]);
        match expression {
            Expression::Null(_) => one(Value::Empty),
            Expression::Bool(it) => one(Value::Text(it.value().to_string())),
            Expression::Number(it) => one(Value::Text(it.value().to_string())),
            Expression::UnaryOp(it) if *it.operator.value() == UnaryOperator::Neg => {
                one(Value::Text(format!("-{}", it.expr.as_number()?)))
            }
            Expression::String(it) => Some(vec![self.text(key, line, line, it)]),
            Expression::StringTemplate(it) => match it.as_single_element() {
                Some(Element::Interpolation(only)) => Some(self.values(key, line, &only.expr)),
                _ => Some(vec![self.text(key, line, line, &with_holes(it.iter()))]),
            },
            Expression::HeredocTemplate(it) => Some(vec![self.text(
                key,
                line,
                line + 1,
                &with_holes(it.template.iter()),
            )]),
            Expression::Array(array) if array.is_empty() => one(Value::Empty),
            Expression::Array(array) => {
                let elements = array.iter();
                Some(Vec::from_iter(
                    elements.flat_map(|it| self.values(key, self.line_of(it, line), it)),
                ))
            }
            Expression::Object(object) => {
                let mut children = Vec::new();
                for (key, value) in object.iter() {
                    let name = match key {
                        ObjectKey::Ident(name) => name.as_str(),
                        ObjectKey::Expression(name) => name.as_str().unwrap_or_default(),
                    };
                    children.extend(self.values(
                        name,
                        self.line_of(value.expr(), line),
                        value.expr(),
                    ));
                }
                one(Value::Map(children))
            }
            Expression::Parenthesis(it) => Some(self.values(key, line, it.inner())),
            Expression::FuncCall(call) if CONVERSIONS.contains(&call.name.name.as_str()) => {
                Some(self.values(key, line, call.args.get(0)?))
            }
            Expression::Conditional(it) => {
                let test = self.values("", line, &it.cond_expr).pop()?;
                let branch = if test.text()?.parse().ok()? {
                    &it.true_expr
                } else {
                    &it.false_expr
                };
                Some(doubted(self.values(key, line, branch), test.is_doubtful))
            }
            Expression::Traversal(it) => self.named(key, line, it),
            _ => None,
        }
    }

    fn named(&mut self, key: &str, line: u32, traversal: &Traversal) -> Option<Vec<Setting>> {
        let (Expression::Variable(root), [only]) = (&traversal.expr, &traversal.operators[..])
        else {
            return None;
        };
        let TraversalOperator::GetAttr(name) = only.value() else {
            return None;
        };
        let definition = *self.definitions.get(&(root.as_str(), name.as_str()))?;
        let was_elsewhere = std::mem::replace(&mut self.is_elsewhere, true);
        let settings = self.values(key, line, definition);
        self.is_elsewhere = was_elsewhere;
        Some(doubted(settings, root.as_str() == "var"))
    }

    /// Text that is a JSON object, as a policy is, becomes that object.
    fn text(&mut self, key: &str, line: u32, first_line: u32, text: &str) -> Setting {
        self.ration = self.ration.saturating_sub(text.len());
        let object = text
            .trim_start()
            .starts_with('{')
            .then(|| with_file("", text, json::parse));
        let Some(mut object) = object.flatten() else {
            return Setting::of_text(key, line, text);
        };
        let is_in_place = !self.is_elsewhere && first_line > line;
        object.each(&|it| {
            it.line = if is_in_place { line + it.line } else { line };
            it.end_line = it.line;
        });
        Setting::new(key, line, object.value)
    }
}

fn doubted(mut settings: Vec<Setting>, is_doubtful: bool) -> Vec<Setting> {
    for setting in &mut settings {
        setting.each(&|it| it.is_doubtful |= is_doubtful);
    }
    settings
}

fn with_holes<'e>(elements: impl Iterator<Item = &'e Element>) -> String {
    let mut text = String::new();
    for element in elements {
        match element.as_literal() {
            Some(literal) => text.push_str(literal),
            None => text.push(HOLE),
        }
    }
    text
}
