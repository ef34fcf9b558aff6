//! One file's text to a [`Document`]. No reader looks at another file.

mod commands;
mod dockerfile;
mod markdown;
mod restructured;
mod sections;
pub mod settings;
mod template;
mod terraform;
mod yaml;

use callweave_facts::{Lines, file_name, folder_of, folders_from};
use callweave_index::Files;

pub(crate) use self::commands::exported_on;
pub(crate) use self::sections::{linked, slug, spanned};
pub(crate) use self::yaml::scalars;
use crate::Document;

const TEMPLATE_ENDINGS: [&str; 5] = ["tpl", "tmpl", "gotmpl", "gohtml", "html"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format<'p> {
    Markdown,
    /// With the folder from which Sphinx reads absolute paths.
    Restructured(&'p str),
    Yaml,
    Values,
    /// With the folder of its chart.
    Template(Option<&'p str>),
    Dockerfile,
    Terraform,
}

impl<'p> Format<'p> {
    pub fn of(files: &Files, path: &'p str) -> Option<Self> {
        let name = file_name(path).to_ascii_lowercase();
        let ending = name.rsplit_once('.').map_or("", |it| it.1);
        let sphinx = || folder_with(files, path, "conf.py");
        let templated = || {
            let below = |chart: &&str| {
                path[chart.len()..]
                    .trim_start_matches('/')
                    .starts_with("templates/")
            };
            chart_of(files, path).filter(below)
        };
        let is_recipe = |it: &str| {
            let rest = name.strip_prefix(it);
            ending == it || rest.is_some_and(|it| it.is_empty() || it.starts_with(['.', '-', '_']))
        };
        Some(match ending {
            "md" | "markdown" | "mdx" => Self::Markdown,
            "rst" => Self::Restructured(sphinx().unwrap_or(folder_of(path))),
            "txt" | "yaml" | "yml" if templated().is_some() => Self::Template(templated()),
            "txt" if !name.starts_with("requirements") => Self::Restructured(sphinx()?),
            "yaml" | "yml" if name.contains("values") && chart_of(files, path).is_some() => {
                Self::Values
            }
            "yaml" | "yml" => Self::Yaml,
            "tf" | "tofu" => Self::Terraform,
            _ if TEMPLATE_ENDINGS.contains(&ending) => Self::Template(templated()),
            "dockerignore" => return None,
            _ if is_recipe("dockerfile") || is_recipe("containerfile") => Self::Dockerfile,
            _ => return None,
        })
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Markdown | Self::Restructured(_))
    }

    pub fn read(self, path: &str, text: &str) -> Document {
        let (mut document, lines) = (Document::default(), Lines::new(text));
        let file = File {
            path,
            folder: folder_of(path),
            text,
            lines: &lines,
        };
        // Lines are counted as git counts them, so such a file is one long line.
        if text.trim_end().contains('\r') && !text.contains('\n') {
            document.fail(1, "its lines end with CR alone; save it with LF or CRLF");
            if !self.is_prose() {
                document.conceal_whole(1..=1);
            }
            return document;
        }
        match self {
            Self::Markdown => markdown::read(file, &mut document),
            Self::Restructured(root) => restructured::read(file, root, &mut document),
            Self::Yaml => yaml::read(file, &mut document),
            Self::Values => yaml::read_values(file, &mut document),
            Self::Template(chart) => template::read(file, chart, &mut document),
            Self::Dockerfile => dockerfile::read(file, &mut document),
            Self::Terraform => terraform::read(file, &mut document),
        }
        if !self.is_prose() {
            commands::read_exports(file, &mut document);
            document.items.sort_by_key(|it| (it.line, it.depth));
        }
        document.references.sort_by_key(|it| it.line);
        document
            .settings
            .sort_by(|a, b| (a.line, &a.name).cmp(&(b.line, &b.name)));
        document
            .settings
            .dedup_by(|a, b| (a.line, &a.name) == (b.line, &b.name));
        document
    }
}

/// The folder of the Helm chart that holds a file.
pub(crate) fn chart_of<'p>(files: &Files, path: &'p str) -> Option<&'p str> {
    folder_with(files, path, "Chart.yaml")
}

fn folder_with<'p>(files: &Files, path: &'p str, name: &str) -> Option<&'p str> {
    folders_from(folder_of(path)).find(|folder| match folder.is_empty() {
        true => files.find(name).is_some(),
        false => files.find(&format!("{folder}/{name}")).is_some(),
    })
}

/// The file that is being read.
#[derive(Clone, Copy)]
struct File<'f> {
    path: &'f str,
    folder: &'f str,
    text: &'f str,
    lines: &'f Lines,
}

impl File<'_> {
    fn line_of(self, offset: usize) -> u32 {
        self.lines.line_of(offset as u32)
    }

    /// The last line before `offset` that is not blank.
    fn line_before(self, offset: usize) -> u32 {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        self.line_of(before.trim_end().len().saturating_sub(1))
    }
}

pub(crate) fn is_variable_name(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && text
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

/// Whether it is spelled as environment variables usually are.
pub(crate) fn is_upper_name(text: &str) -> bool {
    is_variable_name(text) && !text.contains(char::is_lowercase)
}
