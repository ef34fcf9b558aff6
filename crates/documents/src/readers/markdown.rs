//! Markdown's headings, links and spans of code.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::File;
use super::sections::{Heading, add_anchors, add_code, add_link, add_sections};
use crate::{Document, Relation};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS);

pub(super) fn read(file: File<'_>, document: &mut Document) {
    let (mut headings, mut anchors) = (Vec::new(), Vec::new());
    let (mut open, mut is_in_comment) = (None::<Heading>, false);
    for (event, bytes) in Parser::new_ext(file.text, EXTENSIONS).into_offset_iter() {
        let line = file.line_of(bytes.start);
        if let (Some(heading), Event::Text(text) | Event::Code(text)) = (&mut open, &event) {
            heading.title.push_str(text);
        }
        match event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                anchors.extend(id.map(|it| (it.to_string(), line)));
                open = Some(Heading {
                    level: level as usize,
                    offset: bytes.start,
                    title: String::new(),
                });
            }
            Event::End(TagEnd::Heading(_)) => headings.extend(open.take()),
            Event::SoftBreak => open.iter_mut().for_each(|it| it.title.push(' ')),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                add_link(file, line, &dest_url, document);
            }
            Event::Code(code) => add_code(line, Relation::Mentions, &code, None, document),
            Event::Html(html) | Event::InlineHtml(html) => {
                is_in_comment |= html.contains("<!--");
                if !is_in_comment {
                    let names = values_of(&html, " id=").chain(values_of(&html, " name="));
                    anchors.extend(names.map(|it| (it.to_owned(), line)));
                    for url in values_of(&html, " href=").chain(values_of(&html, " src=")) {
                        add_link(file, line, url, document);
                    }
                }
                is_in_comment &= !html.contains("-->");
            }
            _ => {}
        }
    }
    add_sections(file, &headings, document);
    add_anchors(file, anchors, document);
}

fn values_of<'h>(html: &'h str, attribute: &'h str) -> impl Iterator<Item = &'h str> {
    html.split(attribute).skip(1).filter_map(|rest| {
        let quote = rest.chars().next().filter(|it| "\"'".contains(*it))?;
        Some(rest[1..].split_once(quote)?.0)
    })
}
