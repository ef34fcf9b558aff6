//! A Dockerfile as its stages, each with its instructions under their names in lower case.

use rustc_hash::FxHashMap;

use super::{Format, Setting, Sheet, Value};
use crate::readers::File;
use crate::readers::dockerfile::{Word, instructions};

/// No image's name is longer, and arguments that double one another must not grow without end.
const MOST_NAME_BYTES: usize = 512;

#[derive(Default)]
struct Stage {
    name: String,
    line: u32,
    settings: Vec<Setting>,
    /// The last one, here or in the stage that this one starts from.
    user: Option<Setting>,
    image: Option<Setting>,
}

/// `None` for a file that only has the name of one, such as a page about Dockerfiles.
pub(super) fn read(file: File<'_>) -> Option<Sheet> {
    let (mut stages, mut defaults) = (Vec::<Stage>::new(), FxHashMap::default());
    for words in instructions(file.text) {
        let Some((keyword, rest)) = words.split_first() else {
            continue;
        };
        let (key, line) = (keyword.text.to_ascii_lowercase(), keyword.line);
        let flags = rest.iter().take_while(|it| it.text.starts_with("--"));
        let arguments = &rest[flags.count()..];
        let first = arguments.first().map_or("", |it| &it.text);
        if key == "arg" {
            for (name, value) in arguments.iter().filter_map(|it| it.text.split_once('=')) {
                defaults.insert(name.to_owned(), expanded(value, &defaults));
            }
        }
        match (key.as_str(), stages.last_mut()) {
            ("from", _) => {
                let image = expanded(first, &defaults);
                let stage = start(line, &image, arguments.get(2), &stages);
                stages.push(stage);
            }
            ("user", Some(stage)) => {
                stage.user = Some(Setting::of_text("user", line, &expanded(first, &defaults)));
            }
            (_, Some(stage)) => stage.settings.push(Setting {
                end_line: rest.last().map_or(line, |it| it.end_line),
                ..Setting::of_text(&key, line, &joined(rest, key == "run"))
            }),
            _ => {}
        }
    }
    if stages.is_empty() {
        let is_named_so = file.path.ends_with("file");
        let flaw = Some("it has no FROM instruction");
        return is_named_so.then(|| Sheet::new(Format::Dockerfile, Vec::new(), flaw));
    }
    let count = stages.len();
    let stages = stages.into_iter().zip(1..).map(|(mut stage, number)| {
        let is_final = (number == count).to_string();
        stage
            .settings
            .extend(stage.user.into_iter().chain(stage.image));
        stage
            .settings
            .push(Setting::of_text("final", stage.line, &is_final));
        if !stage.name.is_empty() {
            stage
                .settings
                .push(Setting::of_text("name", stage.line, &stage.name));
        }
        Setting::new("stages", stage.line, Value::Map(stage.settings))
    });
    let root = Setting::new("", 1, Value::Map(stages.collect()));
    Some(Sheet::new(Format::Dockerfile, vec![root], None))
}

fn start(line: u32, image: &str, name: Option<&Word>, earlier: &[Stage]) -> Stage {
    let mut stage = Stage {
        name: name.map(|it| it.text.clone()).unwrap_or_default(),
        line,
        ..Stage::default()
    };
    match earlier
        .iter()
        .rfind(|it| it.name.eq_ignore_ascii_case(image))
    {
        Some(base) => (stage.user, stage.image) = (base.user.clone(), base.image.clone()),
        None => stage.image = Some(Setting::of_text("from", line, image)),
    }
    stage
}

/// The lines of a heredoc stay lines, as each is a command of its own.
fn joined(words: &[Word], is_script: bool) -> String {
    let heredoc = words
        .iter()
        .find(|it| is_script && it.text.starts_with("<<"));
    let mut text = String::new();
    for word in words {
        let is_line = heredoc.is_some_and(|it| word.line > it.line) && !text.ends_with('\\');
        if !text.is_empty() {
            text.push(if is_line { '\n' } else { ' ' });
        }
        text.push_str(&word.text);
    }
    text
}

/// With the defaults of `ARG`s put in. Other variables stay as they are written.
fn expanded(text: &str, defaults: &FxHashMap<String, String>) -> String {
    let mut pieces = text.split('$');
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let braced = piece.strip_prefix('{').and_then(|it| it.split_once('}'));
        let (name, rest) = braced.unwrap_or(piece.split_at(end.unwrap_or(piece.len())));
        match defaults.get(name) {
            Some(value) if !value.is_empty() && whole.len() + value.len() < MOST_NAME_BYTES => {
                whole.extend([value.as_str(), rest]);
            }
            _ => whole.extend(["$", piece]),
        }
    }
    whole
}
