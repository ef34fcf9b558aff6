//! A graph as a SCIP index.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use callweave_facts::{DefinitionKind, FileId, FileRole, Language, without_arity};
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence, Site, SymbolId};
use protobuf::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use scip::symbol::format_symbol;
use scip::types::descriptor::Suffix;
use scip::types::symbol_information::Kind;
use scip::types::{
    self, Descriptor, Document, Index, Occurrence, PositionEncoding, Relationship,
    SymbolInformation, SymbolRole, TextEncoding,
};

use crate::positions::{defined_names, name_range, narrow_to_calls, spellings};
use crate::uri::uri_of;

pub(super) const TOOL: &str = "callweave";

type Names = FxHashMap<SymbolId, String>;

/// SCIP cannot mark a guess, so only exact edges are written.
pub fn write_scip(graph: &Graph, root: &Path) -> Vec<u8> {
    let files = || {
        graph
            .files()
            .iter()
            .filter_map(|(id, file)| Some((id, file.language?)))
            .filter(|it| it.1 != Language::Jupyter)
    };
    let names: Names = files().flat_map(|it| names_in(graph, it.0)).collect();
    let mut index = Index::new();
    let metadata = index.metadata.mut_or_insert_default();
    metadata.project_root = uri_of(root);
    metadata.text_document_encoding = TextEncoding::UTF8.into();
    let tool = metadata.tool_info.mut_or_insert_default();
    (tool.name, tool.version) = (TOOL.to_owned(), env!("CARGO_PKG_VERSION").to_owned());
    index.documents = files()
        .map(|(file, language)| document(graph, file, language, &names))
        .collect();
    index
        .write_to_bytes()
        .expect("no field of an index is required")
}

fn descriptor(name: &str, suffix: Suffix) -> Descriptor {
    let name = if name.is_empty() { "_" } else { name };
    Descriptor {
        name: name.to_owned(),
        suffix: suffix.into(),
        ..Descriptor::new()
    }
}

/// A symbol's name is its file's path and then its qualified name. Namesakes are numbered.
fn names_in(graph: &Graph, file: FileId) -> Vec<(SymbolId, String)> {
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    let name = |symbol: Symbol<'_>| {
        let folders = symbol
            .path()
            .split('/')
            .map(|it| descriptor(it, Suffix::Namespace));
        let mut owners = symbol.facts.name_path(symbol.local);
        owners.pop();
        let own = descriptor(symbol.name(), kind_of(symbol.definition().kind).1);
        let mut name = types::Symbol {
            scheme: TOOL.to_owned(),
            descriptors: folders
                .chain(owners.iter().map(|it| descriptor(it, Suffix::Type)))
                .chain([own])
                .collect(),
            ..types::Symbol::new()
        };
        let namesakes = seen.entry(format_symbol(name.clone())).or_default();
        match name.descriptors.last_mut() {
            _ if *namesakes == 0 => {}
            Some(own) if own.suffix == Suffix::Method.into() => {
                own.disambiguator = format!("+{namesakes}")
            }
            _ => name
                .descriptors
                .push(descriptor(&namesakes.to_string(), Suffix::Meta)),
        }
        *namesakes += 1;
        (symbol.id(), format_symbol(name))
    };
    graph
        .symbols(file)
        .filter(|&it| name_range(it).is_some())
        .map(name)
        .collect()
}

fn kind_of(kind: DefinitionKind) -> (Kind, Suffix) {
    match kind {
        DefinitionKind::Module => (Kind::Module, Suffix::Namespace),
        DefinitionKind::Class => (Kind::Class, Suffix::Type),
        DefinitionKind::Struct => (Kind::Struct, Suffix::Type),
        DefinitionKind::Enum => (Kind::Enum, Suffix::Type),
        DefinitionKind::Interface => (Kind::Interface, Suffix::Type),
        DefinitionKind::Trait => (Kind::Trait, Suffix::Type),
        DefinitionKind::Variant => (Kind::EnumMember, Suffix::Term),
        DefinitionKind::TypeAlias => (Kind::TypeAlias, Suffix::Type),
        DefinitionKind::TypeParameter => (Kind::TypeParameter, Suffix::TypeParameter),
        DefinitionKind::Function | DefinitionKind::TestCase => (Kind::Function, Suffix::Method),
        DefinitionKind::Method => (Kind::Method, Suffix::Method),
        DefinitionKind::Constructor => (Kind::Constructor, Suffix::Method),
        DefinitionKind::Property => (Kind::Property, Suffix::Term),
        DefinitionKind::Field => (Kind::Field, Suffix::Term),
        DefinitionKind::Variable => (Kind::Variable, Suffix::Term),
        DefinitionKind::Constant => (Kind::Constant, Suffix::Term),
        DefinitionKind::Macro => (Kind::Macro, Suffix::Macro),
    }
}

fn language_of(language: Language) -> String {
    let name = language.name();
    match language {
        Language::JavaScript => "JavaScript".to_owned(),
        Language::TypeScript => "TypeScript".to_owned(),
        Language::CSharp => "CSharp".to_owned(),
        Language::Cpp | Language::Php => name.to_uppercase(),
        Language::Bash => "ShellScript".to_owned(),
        _ => name[..1].to_uppercase() + &name[1..],
    }
}

fn occurrence(line: u32, bytes: Range<usize>, symbol: &str, role: SymbolRole) -> Occurrence {
    Occurrence {
        range: vec![line as i32 - 1, bytes.start as i32, bytes.end as i32],
        symbol: symbol.to_owned(),
        symbol_roles: role as i32,
        ..Occurrence::new()
    }
}

fn document(graph: &Graph, file: FileId, language: Language, names: &Names) -> Document {
    let mut document = Document {
        relative_path: graph.files()[file].path.clone(),
        language: language_of(language),
        position_encoding: PositionEncoding::UTF8CodeUnitOffsetFromLineStart.into(),
        occurrences: references(graph, file, names),
        ..Document::new()
    };
    for symbol in graph.symbols(file) {
        let (Some(name), Some(range), Some(text)) = (
            names.get(&symbol.id()),
            name_range(symbol),
            graph.text(file),
        ) else {
            continue;
        };
        let definition = symbol.definition();
        let mut defined = occurrence(definition.line, range, name, SymbolRole::Definition);
        if symbol.role() == FileRole::Test {
            defined.symbol_roles |= SymbolRole::Test as i32;
        }
        let end = text.line(definition.last_line).len();
        defined.enclosing_range = vec![
            definition.first_line as i32 - 1,
            0,
            definition.last_line as i32 - 1,
            end as i32,
        ];
        document.occurrences.push(defined);
        document.symbols.push(information(symbol, name, names));
    }
    document.occurrences.sort_by(|a, b| a.range.cmp(&b.range));
    document
}

fn information(symbol: Symbol<'_>, name: &str, names: &Names) -> SymbolInformation {
    let mut seen = FxHashSet::default();
    let relationships = symbol.bases().into_iter().filter_map(|link| {
        Some(Relationship {
            symbol: proven_name(link, names)
                .filter(|&it| seen.insert(it))?
                .to_owned(),
            is_implementation: true,
            is_reference: link.edge.kind == EdgeKind::Override,
            ..Relationship::new()
        })
    });
    let summary = &symbol.facts[symbol.definition().summary];
    let mut information = SymbolInformation {
        symbol: name.to_owned(),
        display_name: without_arity(symbol.name()).to_owned(),
        kind: kind_of(symbol.definition().kind).0.into(),
        documentation: Vec::from_iter((!summary.is_empty()).then(|| summary.to_owned())),
        relationships: relationships.collect(),
        ..SymbolInformation::new()
    };
    let signature = information.signature_documentation.mut_or_insert_default();
    (signature.language, signature.text) = (
        language_of(symbol.facts.language),
        symbol.header().to_owned(),
    );
    information
}

fn proven_name<'n>(link: Link<'_>, names: &'n Names) -> Option<&'n str> {
    let target = link
        .target()
        .filter(|_| link.edge.evidence == Evidence::Exact)?;
    names.get(&target.id()).map(String::as_str)
}

/// A reference has no column, so it is written only where every reference of its name on its line means the
/// same, and the line spells that name once for each.
fn references(graph: &Graph, file: FileId, names: &Names) -> Vec<Occurrence> {
    let Some(text) = graph.text(file) else {
        return Vec::new();
    };
    let mut groups: BTreeMap<(u32, &str), Vec<Link<'_>>> = BTreeMap::new();
    for link in graph.links(file).filter(|it| {
        it.edge.kind != EdgeKind::Construct && matches!(it.edge.site, Site::Reference(_))
    }) {
        groups
            .entry((link.line(), without_arity(link.name())))
            .or_default()
            .push(link);
    }
    let defined = defined_names(graph, file);
    let mut occurrences = Vec::new();
    for ((number, name), links) in groups {
        let is_shared = |symbol: &&str| {
            links
                .iter()
                .all(|&it| proven_name(it, names) == Some(*symbol))
        };
        let Some(symbol) = proven_name(links[0], names).filter(is_shared) else {
            continue;
        };
        let line = text.line(number);
        let mut starts = spellings(line, name);
        starts.retain(|&it| !defined.contains(&(number, it)));
        if links.iter().all(|it| it.edge.kind == EdgeKind::Call) {
            narrow_to_calls(&mut starts, line, name, links.len());
        }
        let role = match links.iter().all(|it| it.edge.kind == links[0].edge.kind) {
            true => role_of(links[0].edge.kind),
            false => SymbolRole::UnspecifiedSymbolRole,
        };
        if starts.len() == links.len() {
            occurrences.extend(
                starts
                    .iter()
                    .map(|&it| occurrence(number, it..it + name.len(), symbol, role)),
            );
        }
    }
    occurrences
}

fn role_of(kind: EdgeKind) -> SymbolRole {
    match kind {
        EdgeKind::Import | EdgeKind::TypeImport => SymbolRole::Import,
        EdgeKind::Write => SymbolRole::WriteAccess,
        EdgeKind::Read | EdgeKind::Value => SymbolRole::ReadAccess,
        _ => SymbolRole::UnspecifiedSymbolRole,
    }
}
