//! The values of Helm charts that no template reads.

use callweave_facts::{FileId, FileRole, file_name, folder_of, join_path};
use callweave_impact::whole_words;

use crate::document::Wanted;
use crate::readers::{Format, chart_of};
use crate::{Kind, Library, Located};

const PREFIX: &str = ".Values.";
/// Helm itself reads these, or hands them to other charts.
const RESERVED: [&str; 3] = ["global", "tags", "exports"];

pub struct Unread {
    pub value: Located,
    /// Whether the chart spells its key, or takes its values whole.
    pub may_be_read: bool,
    /// Whether the chart has a parent or dependencies, whose templates see its values too.
    pub has_relatives: bool,
}

impl Library<'_> {
    /// By path and line. Of a map that is wholly unread, only the map.
    pub fn unread_values(&self) -> Vec<Unread> {
        let files = self.graph.files();
        let charts = files
            .named("Chart.yaml")
            .iter()
            .filter(|&&it| files[it].role == FileRole::Production);
        charts
            .filter_map(|&it| self.unread_in(it))
            .flatten()
            .collect()
    }

    fn unread_in(&self, manifest: FileId) -> Option<Vec<Unread>> {
        let (files, chart) = (self.graph.files(), folder_of(self.path(manifest)));
        let values = files.find(&join_path(chart, "values.yaml")?)?;
        let document = self.document(values).filter(|it| it.fault.is_none())?;
        let below = files.below(chart).iter().copied();
        let templates: Vec<FileId> = below
            .clone()
            .filter(|&it| self.format(it) == Some(Format::Template(Some(chart))))
            .collect();
        let documents = self.documents(&templates);
        let read: Vec<&str> = (documents.iter().flat_map(|it| &it.1.references))
            .filter_map(|it| match &it.wanted {
                Wanted::Item {
                    kind: Kind::Value,
                    name,
                    ..
                } => Some(&**name),
                _ => None,
            })
            .collect();
        let text_of = |file: FileId| self.graph.text(file).map_or("", |it| it.as_str());
        let lists = below
            .clone()
            .filter(|&it| matches!(file_name(self.path(it)), "Chart.yaml" | "requirements.yaml"));
        let lists: String = lists.map(text_of).collect();
        // A value or a packed file may be a template too, through `tpl`.
        let sources = below
            .filter(|&it| !self.is_prose(it))
            .flat_map(|it| text_of(it).split("{{").skip(1));
        let actions: String = sources
            .flat_map(|it| [it.split("}}").next().unwrap_or(it), "\n"])
            .collect();
        let is_taken_whole = whole_words(&actions, "Values")
            .any(|at| !actions[at + "Values".len()..].starts_with('.'));
        let has_relatives = lists.contains("dependencies:")
            || lists.contains("type: library")
            || !chart.is_empty() && chart_of(files, chart).is_some();
        let is_within = |inner: &str, outer: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let mut unread: Vec<Unread> = Vec::new();
        for item in document.items.iter().filter(|it| it.kind == Kind::Value) {
            let path = item.name.strip_prefix(PREFIX).unwrap_or(&item.name);
            let (first, last) = (path.split('.').next()?, path.rsplit('.').next()?);
            let is_subcharts = || {
                let is_listed = lists.lines().any(|line| {
                    let (key, value) = line.split_once(':').unwrap_or_default();
                    matches!(key.trim_matches([' ', '-']), "name" | "alias" | "condition")
                        && line.starts_with([' ', '-'])
                        && whole_words(value, first).next().is_some()
                });
                is_listed
                    || join_path(chart, &format!("charts/{first}"))
                        .is_some_and(|it| !files.below(&it).is_empty())
            };
            // An anchor is read wherever its aliases stand.
            let is_anchored = || {
                item.lines().any(|it| {
                    self.graph
                        .text(values)
                        .is_some_and(|text| text.line(it).contains(": &"))
                })
            };
            let is_under_anchor = || {
                document.items.iter().any(|it| {
                    is_within(&item.name, &it.name)
                        && self
                            .graph
                            .text(values)
                            .is_some_and(|text| text.line(it.line).contains(": &"))
                })
            };
            if RESERVED.contains(&first)
                || unread
                    .last()
                    .is_some_and(|it| is_within(&item.name, &it.value.item.name))
                || read
                    .iter()
                    .any(|it| is_within(it, &item.name) || is_within(&item.name, it))
                || is_subcharts()
                || is_anchored()
                || is_under_anchor()
            {
                continue;
            }
            let is_spelled = whole_words(&actions, last).any(|at| {
                let chain = actions[..at]
                    .rsplit([' ', '(', '\n'])
                    .next()
                    .unwrap_or_default();
                // Another value that ends in the same key is not this one.
                !chain.contains(PREFIX) || actions[..at + last.len()].ends_with(&item.name)
            });
            unread.push(Unread {
                value: Located::new(values, item),
                may_be_read: is_taken_whole || is_spelled,
                has_relatives,
            });
        }
        Some(unread)
    }
}
