//! A chart's templates as the settings that they give with its default values.

use callweave_facts::{FileId, join_path};
use callweave_index::Graph;

use super::{Format, HOLE, Sheet, text_of, with_file, yaml};
use crate::readers::Format as Syntax;
use crate::readers::template::render::Chart;
use crate::readers::template::syntax::Template;
use crate::readers::template::value::Text;
use crate::readers::yaml::tree::Tree;

/// What these hold decides nothing about a workload.
const INERT_KEYS: [&str; 7] = [
    "labels:",
    "annotations:",
    "matchLabels:",
    "selector:",
    "data:",
    "stringData:",
    "binaryData:",
];

pub(super) fn read(graph: &Graph, folder: &str, wanted: &[FileId]) -> Vec<(FileId, Sheet)> {
    let files = graph.files();
    let find = |name| files.find_listed(&join_path(folder, name)?);
    let text = |file: Option<FileId>| file.map_or(Ok(String::new()), |it| text_of(graph, it));
    let defaults = find("values.yaml");
    let description = text(find("Chart.yaml")).unwrap_or_default();
    let mut chart = text(defaults)
        .ok()
        .and_then(|it| Chart::new(&description, &it));
    let wants_all = defaults.is_some_and(|it| wanted.contains(&it));

    let skipped = wanted.iter().filter(|&&it| files[it].skipped.is_some());
    let mut manifests = Vec::new();
    // Those of the charts below it come first by path, so its own definitions replace theirs.
    for &file in files.below(folder).iter().chain(skipped) {
        let path = &files[file].path;
        let Some(Syntax::Template(Some(owner))) = Syntax::of(files, path) else {
            continue;
        };
        let mut template = text_of(graph, file)
            .and_then(|it| Template::parse(&it).ok_or("it is not a valid template"));
        if let (Ok(template), Some(chart)) = (&mut template, &mut chart) {
            chart.defines.extend(template.defines.drain(..));
        }
        let is_yaml = path.ends_with(".yaml") || path.ends_with(".yml");
        if is_yaml && owner == folder && (wants_all || wanted.contains(&file)) {
            manifests.push((file, template));
        }
    }
    let render = |template: Result<Template, &'static str>| {
        let chart = chart.as_ref().ok_or("its chart's values do not parse")?;
        chart
            .render(&template?.parts)
            .ok_or("it takes too long to work out")
    };
    let sheets = manifests.into_iter().map(|(file, template)| {
        let sheet = render(template).map_or_else(
            |flaw| Sheet::new(Format::Helm, Vec::new(), Some(flaw)),
            sheet,
        );
        (file, Sheet { defaults, ..sheet })
    });
    sheets.collect()
}

fn sheet(rendered: Text) -> Sheet {
    let (text, has_gaps) = without_gaps(&rendered.text);
    let mut sheet = with_file("", &text, |it| yaml::sheet(Format::Helm, &Tree::parse(it)));
    for root in &mut sheet.roots {
        root.each(&|setting| {
            let origin = rendered.origins.get(setting.line as usize - 1).copied();
            let origin = origin.unwrap_or_default();
            setting.line = origin.line.unwrap_or(1);
            setting.end_line = setting.line;
            setting.default_line = origin.default_line;
            setting.is_doubtful = origin.is_doubtful;
        });
    }
    if has_gaps || sheet.flaw.is_some() {
        sheet.flaw = Some("some of it cannot be worked out from its chart's defaults");
    }
    sheet
}

/// Blanks the lines that are wholly unknown, and tells whether any of those may matter.
fn without_gaps(text: &str) -> (String, bool) {
    let (mut kept, mut has_gaps) = (String::new(), false);
    // The indentation of the inert key that is open.
    let mut inert = None;
    for line in text.lines() {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        let is_gap = content.starts_with(HOLE) && content.chars().all(|it| it == HOLE || it == ' ');
        if is_gap {
            has_gaps |= inert.is_none_or(|it| 0 < indent && indent <= it);
        } else {
            kept.push_str(line);
            if !content.is_empty() && inert.is_none_or(|it| indent <= it) {
                inert = INERT_KEYS.contains(&content).then_some(indent);
            }
        }
        kept.push('\n');
    }
    (kept, has_gaps)
}
