//! Terraform's blocks, under the addresses by which expressions name them.

use std::ops::RangeInclusive;

use callweave_facts::join_path;
use hcl_edit::Span;
use hcl_edit::expr::{Expression, Traversal, TraversalOperator};
use hcl_edit::parser::parse_body;
use hcl_edit::structure::{Attribute, Block, Body};
use hcl_edit::visit::{Visit, visit_attr, visit_traversal};

use super::File;
use crate::document::{Scope, Wanted};
use crate::{Absence, Document, Item, Kind, Relation};

/// The arguments of a `module` block that are not its variables.
const META_ARGUMENTS: [&str; 6] = [
    "source",
    "version",
    "count",
    "for_each",
    "providers",
    "depends_on",
];
const MODULE_FOLDER: &str = "${path.module}/";

struct Reader<'r> {
    file: File<'r>,
    document: &'r mut Document,
    /// Where the text that was parsed starts in the file.
    base: usize,
    /// Those of the attribute at hand.
    lines: RangeInclusive<u32>,
    relation: Relation,
    /// Whether the block names what once was, or what is yet to be.
    is_historical: bool,
}

pub(super) fn read(file: File<'_>, document: &mut Document) {
    let mut reader = Reader {
        file,
        document,
        base: 0,
        lines: 1..=1,
        relation: Relation::Uses,
        is_historical: false,
    };
    match parse_body(file.text) {
        Ok(body) => reader.body(&body),
        Err(error) => {
            reader
                .document
                .fail(error.location().line() as u32, "not valid HCL");
            // Formatted blocks end with a brace in the first column, so one error need cost only one block.
            for chunk in file.text.split_inclusive("\n}") {
                parse_body(chunk).iter().for_each(|it| reader.body(it));
                reader.base += chunk.len();
            }
        }
    }
    for (at, _) in file.text.match_indices(MODULE_FOLDER) {
        let rest = &file.text[at + MODULE_FOLDER.len()..];
        if let Some(end) = rest
            .find(['"', '$', '\n'])
            .filter(|&it| rest[it..].starts_with('"'))
        {
            let wanted = Wanted::path(&rest[..end], join_path(file.folder, &rest[..end]));
            document.refer(
                file.line_of(at),
                Relation::Reads,
                wanted,
                Absence::Unremarkable,
            );
        }
    }
}

impl Reader<'_> {
    fn body(&mut self, body: &Body) {
        for block in body.blocks() {
            let keyword = block.ident.as_str();
            let prefix = match keyword {
                "resource" => None,
                "variable" => Some("var"),
                other => Some(other),
            };
            let labels = block.labels.iter().map(|it| it.as_str());
            let name = Vec::from_iter(prefix.into_iter().chain(labels)).join(".");
            if keyword == "locals" {
                for local in block.body.attributes() {
                    let name = format!("local.{}", local.key.as_str());
                    self.document.items.push(Item::new(
                        Kind::Block,
                        &name,
                        self.lines_of(local),
                        0,
                    ));
                }
            } else {
                let mut item = Item::new(Kind::Block, &name, self.lines_of(block), 0);
                item.source = (keyword == "module").then(|| self.call(block)).flatten();
                self.document.items.push(item);
            }
            self.is_historical = ["moved", "removed", "import"].contains(&keyword);
            self.visit_body(&block.body);
        }
    }

    /// Ties a `module` block to its folder and its variables, if they are in the repository.
    fn call(&mut self, block: &Block) -> Option<String> {
        let source = block.body.get_attribute("source")?;
        let written = source.value.as_str().filter(|it| it.starts_with('.'))?;
        let folder = join_path(self.file.folder, written)?;
        let (line, wanted) = (
            *self.lines_of(source).start(),
            Wanted::path(written, [folder.clone()]),
        );
        self.document
            .refer(line, Relation::Includes, wanted, Absence::Broken);
        for argument in block
            .body
            .attributes()
            .filter(|it| !META_ARGUMENTS.contains(&it.key.as_str()))
        {
            let name = format!("var.{}", argument.key.as_str());
            let wanted = Wanted::item(Kind::Block, name, Scope::Folder(folder.clone()));
            let line = *self.lines_of(argument).start();
            self.document
                .refer(line, Relation::Sets, wanted, Absence::Broken);
        }
        Some(folder)
    }

    fn lines_of(&self, node: &impl Span) -> RangeInclusive<u32> {
        node.span().map_or(self.lines.clone(), |it| {
            self.file.line_of(self.base + it.start)..=self.file.line_before(self.base + it.end)
        })
    }
}

impl Visit for Reader<'_> {
    fn visit_attr(&mut self, attribute: &Attribute) {
        self.lines = self.lines_of(attribute);
        self.relation = match attribute.key.as_str() {
            "depends_on" => Relation::DependsOn,
            _ => Relation::Uses,
        };
        visit_attr(self, attribute);
    }

    fn visit_traversal(&mut self, traversal: &Traversal) {
        visit_traversal(self, traversal);
        let Expression::Variable(root) = &traversal.expr else {
            return;
        };
        let members = traversal
            .operators
            .iter()
            .filter_map(|it| match it.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                _ => None,
            });
        let names: Vec<&str> = std::iter::once(root.as_str()).chain(members).collect();
        let (length, absence) = match names[0] {
            "each" | "count" | "self" | "path" | "terraform" => return,
            "data" | "ephemeral" => (3, Absence::Broken),
            "var" | "local" | "module" => (2, Absence::Broken),
            // A resource, or the variable of a loop.
            _ => (2, Absence::Unremarkable),
        };
        let Some(address) = names.get(..length).map(|it| it.join(".")) else {
            return;
        };
        let absence = if self.is_historical {
            Absence::Unremarkable
        } else {
            absence
        };
        // A place within a heredoc may be counted from the heredoc's start.
        let line = Some(*self.lines_of(root).start()).filter(|it| self.lines.contains(it));
        let line = line.unwrap_or(*self.lines.start());
        if let ["module", _, output, ..] = names[..] {
            let (module, name) = (address.clone(), format!("output.{output}"));
            self.document.refer(
                line,
                Relation::Uses,
                Wanted::Output { module, name },
                Absence::Unremarkable,
            );
        }
        let wanted = Wanted::item(
            Kind::Block,
            address,
            Scope::Folder(self.file.folder.to_owned()),
        );
        self.document.refer(line, self.relation, wanted, absence);
    }
}
