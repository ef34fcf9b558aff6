//! Links to code. An address names a symbol by file and name, so that it outlives edits.

use callweave_operations::views::Handle;
use maud::{Markup, Render, html};

use crate::Query;
use crate::shapes::Mention;
use crate::views::show;
use crate::visit::Visit;

/// Every address is made here or from a [`Query`], so none comes from a repository's text.
pub(crate) fn link(visit: &Visit<'_>, address: &str, content: impl Render) -> Markup {
    html! { @if visit.is_report { (content) } @else { a href=(address) { (content) } } }
}

pub(crate) fn query_of(handle: &Handle) -> Query {
    let query = Query::default().and("file", &handle.file);
    let named = if handle.name.is_empty() {
        query
    } else {
        query.and("name", &handle.name)
    };
    named.and("line", handle.line)
}

pub(crate) fn handle_in(query: &Query) -> Option<Handle> {
    Some(Handle {
        file: query.get("file")?.to_owned(),
        name: query.get("name").unwrap_or_default().to_owned(),
        line: query.number("line").unwrap_or(1),
    })
}

pub(crate) fn address_of_target(target: &str) -> String {
    show::VIEW.at(&Query::default().and("target", target))
}

pub(crate) fn address_of_file(path: &str) -> String {
    show::VIEW.at(&Query::default().and("file", path))
}

/// A line, within a symbol if one is named.
pub(crate) fn address_of_line(file: &str, within: Option<&str>, line: u32) -> String {
    let handle = Handle {
        file: file.to_owned(),
        name: within.unwrap_or_default().to_owned(),
        line,
    };
    format!("{}#L{line}", show::VIEW.at(&query_of(&handle)))
}

/// A long one may break after each `/`.
pub(crate) fn path(text: &str) -> Markup {
    html! { span.path { @for part in text.split_inclusive('/') { (part) @if part.ends_with('/') { wbr; } } } }
}

/// Or a folder.
pub(crate) fn file(visit: &Visit<'_>, file: &str) -> Markup {
    link(visit, &address_of_file(file), path(file))
}

pub(crate) fn place(visit: &Visit<'_>, file: &str, line: u32) -> Markup {
    link(
        visit,
        &address_of_line(file, None, line),
        path(&format!("{file}:{line}")),
    )
}

pub(crate) fn symbol(visit: &Visit<'_>, mention: &Mention) -> Markup {
    match mention.name.is_empty() {
        true => place(visit, &mention.file, mention.line),
        false => link(
            visit,
            &show::VIEW.at(&query_of(&mention.handle())),
            html! { span.name { (mention.name) } },
        ),
    }
}

/// With its file.
pub(crate) fn mention(visit: &Visit<'_>, mention: &Mention) -> Markup {
    html! {
        (symbol(visit, mention))
        @if !mention.name.is_empty() { " " span.where { (path(&format!("{}:{}", mention.file, mention.line))) } }
    }
}

/// The root and each folder on the way to a path, then its file if it ends in one.
pub(crate) fn crumbs(visit: &Visit<'_>, path: &str, address: impl Fn(&str) -> String) -> Markup {
    let ends = path.split_inclusive('/').scan(0, |end, part| {
        *end += part.len();
        Some((*end, part))
    });
    html! {
        p.crumbs {
            (link(visit, &address("."), &visit.repository.name))
            @for (end, part) in ends { " / " (link(visit, &address(&path[..end]), part.trim_end_matches('/'))) }
        }
    }
}
