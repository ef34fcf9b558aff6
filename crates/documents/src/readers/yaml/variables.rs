//! The environment variables that YAML sets. Every tool writes them as a map, or as a list of names and values.

use super::tree::{Entry, Node};
use crate::Document;
use crate::readers::{File, is_upper_name, is_variable_name};

/// The keys under which whatever is named becomes a variable.
const CERTAIN_KEYS: [&str; 2] = ["env", "environment"];

pub(super) fn read(root: Node<'_>, document: &mut Document) {
    let is_secret = root.text_at("kind") == Some("Secret");
    let is_data = is_secret || root.text_at("kind") == Some("ConfigMap");
    for holder in root.descendants() {
        let is_certain = CERTAIN_KEYS.contains(&holder.key);
        let is_likely = match holder.key {
            "data" | "stringData" => is_data,
            "variables" | "literals" => true,
            key => key.starts_with("env") || key.contains("Env") || key.ends_with("env"),
        };
        if !is_likely {
            continue;
        }
        let is_name = |it: &str| is_upper_name(it) || is_certain && is_variable_name(it);
        for element in holder.value.elements() {
            let entries = element.entries();
            let named = entries
                .iter()
                .find(|it| it.key == "name" || it.key == "key");
            let named = named.filter(|_| holder.value.is_list());
            if let Some(text) = element.text() {
                // One word in place of a list names a place to deploy to.
                let name = text.split('=').next().unwrap_or_default();
                if is_name(name) && (name != text || holder.value.is_list()) {
                    document.set(name, element.resolved().line(), holder.key, is_certain);
                    document.conceal(name, element.resolved().lines());
                }
            } else if let Some(named) = named {
                if let Some(name) = named.value.text().filter(|it| is_name(it)) {
                    document.set(name, named.line, holder.key, is_certain);
                }
                entries
                    .iter()
                    .filter(|it| it.key == "value")
                    .for_each(|it| conceal(*it, document));
            } else {
                // The `environment` of a job in GitHub Actions is a place, with a name and an address.
                let is_place = entries.iter().all(|it| ["name", "url"].contains(&it.key));
                for entry in entries.into_iter().filter(|_| !is_place) {
                    if is_name(entry.key) {
                        document.set(entry.key, entry.line, holder.key, is_certain);
                    }
                    if is_name(entry.key) || is_secret || is_certain {
                        conceal(entry, document);
                    }
                }
            }
        }
    }
}

fn conceal(entry: Entry<'_>, document: &mut Document) {
    document.conceal(entry.key, entry.lines());
    if entry.value.is_alias() {
        document.conceal("&", entry.value.resolved().lines());
    }
}

/// In what did not parse, a value can be told only by its line.
pub(super) fn conceal_unread(file: File<'_>, first_line: u32, document: &mut Document) {
    let has_secret = file.text.contains("kind: Secret");
    for (text, line) in file
        .text
        .lines()
        .zip(1..)
        .skip_while(|it| it.1 < first_line)
    {
        let key = text
            .split_once([':', '='])
            .map(|it| it.0.trim_matches([' ', '\t', '-', '"', '\'']));
        if let Some(key) = key.filter(|it| has_secret || *it == "value" || is_upper_name(it)) {
            document.conceal(key, line..=line);
        }
    }
}
