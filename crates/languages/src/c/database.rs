//! The folders that `compile_commands.json` says to search for headers.

use callweave_facts::{folder_of, join_path};
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Entry {
    directory: String,
    file: String,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

const FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

#[derive(Default)]
pub(super) struct Database {
    /// By the folder of the source files that are built with them.
    by_folder: FxHashMap<String, Vec<String>>,
    all: Vec<String>,
}

impl Entry {
    /// From the top of its disk, without the leading slash.
    fn whole(&self, path: &str) -> Option<String> {
        let [directory, path] = [&self.directory, path].map(|it| it.replace('\\', "/"));
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        join_path(
            if is_absolute {
                ""
            } else {
                directory.trim_matches('/')
            },
            path.trim_start_matches('/'),
        )
    }

    fn folders(&self) -> Vec<String> {
        let words = if self.arguments.is_empty() {
            shlex::split(&self.command).unwrap_or_default()
        } else {
            self.arguments.clone()
        };
        let after_flag = |(at, word): (usize, &String)| match FLAGS
            .iter()
            .find_map(|it| word.strip_prefix(it))?
        {
            "" => self.whole(words.get(at + 1)?),
            attached => self.whole(attached),
        };
        words.iter().enumerate().filter_map(after_flag).collect()
    }
}

impl Database {
    /// Its paths are those of the machine that wrote it. The root is what one must cut from them to get a file that `exists`.
    pub fn read(text: &str, exists: impl Fn(&str) -> bool) -> Self {
        let entries: Vec<Entry> = serde_json::from_str(text).unwrap_or_default();
        let root = entries.iter().find_map(|entry| {
            let file = entry.whole(&entry.file)?;
            let mut cuts = std::iter::once(0).chain(file.match_indices('/').map(|it| it.0 + 1));
            cuts.find(|&it| exists(&file[it..]))
                .map(|it| file[..it].to_owned())
        });
        let within = |path: &str| {
            Some(
                format!("{path}/")
                    .strip_prefix(root.as_deref()?)?
                    .trim_end_matches('/')
                    .to_owned(),
            )
        };
        let mut database = Self::default();
        for entry in &entries {
            let Some(file) = entry.whole(&entry.file).and_then(|it| within(&it)) else {
                continue;
            };
            let own = database
                .by_folder
                .entry(folder_of(&file).to_owned())
                .or_default();
            for folder in entry.folders().iter().filter_map(|it| within(it)) {
                for list in [&mut *own, &mut database.all]
                    .into_iter()
                    .filter(|it| !it.contains(&folder))
                {
                    list.push(folder.clone());
                }
            }
        }
        database
    }

    /// For a folder that it does not list, such as one of headers, those of every file.
    pub fn search_path(&self, folder: &str) -> &[String] {
        self.by_folder.get(folder).unwrap_or(&self.all)
    }
}
