//! The names by which other repositories know a symbol.
//!
//! Their code is resolved without this one's, so all that it has is a package and a dotted path. A match is by name,
//! and never exact.

use callweave_facts::{
    DefinitionFlags, Family, FileRole, Visibility, folder_of, folders_from, join_path,
    without_arity,
};
use callweave_index::{Graph, Symbol};
use callweave_resolve::Evidence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// As code imports it, in lower case and with `_` for `-`
    pub package: String,
    /// `name`, or `Type.member`
    pub name: String,
}

pub(super) fn package_key(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

/// The nearest file of a name, by its folder and its text.
fn manifest<'g>(graph: &'g Graph, path: &'g str, name: &str) -> Option<(&'g str, &'g str)> {
    folders_from(folder_of(path)).find_map(|folder| {
        Some((
            folder,
            graph
                .text(graph.files().find(&join_path(folder, name)?)?)?
                .as_str(),
        ))
    })
}

fn package_of(symbol: Symbol<'_>) -> Option<String> {
    let (graph, path) = (symbol.graph, symbol.path());
    Some(match symbol.facts.language.family() {
        Family::Python => {
            let is_package = |folder: &&str| {
                !folder.is_empty()
                    && graph
                        .files()
                        .find(&format!("{folder}/__init__.py"))
                        .is_some()
            };
            let top = folders_from(folder_of(path)).filter(is_package).last();
            callweave_facts::file_name(top.unwrap_or(path))
                .split('.')
                .next()?
                .to_owned()
        }
        Family::JavaScript => {
            serde_json::from_str::<serde_json::Value>(manifest(graph, path, "package.json")?.1)
                .ok()?["name"]
                .as_str()?
                .to_owned()
        }
        Family::Rust => manifest(graph, path, "Cargo.toml")?
            .1
            .parse::<toml::Table>()
            .ok()?
            .get("package")?
            .get("name")?
            .as_str()?
            .to_owned(),
        Family::Go => {
            let (folder, text) = manifest(graph, path, "go.mod")?;
            let module = text
                .lines()
                .find_map(|it| it.trim().strip_prefix("module")?.split_whitespace().next())?;
            join_path(module.trim_matches('"'), &folder_of(path)[folder.len()..])?
        }
        _ => symbol.namespace()?.replace('\\', "."),
    })
}

impl Export {
    /// `None` for what no other repository can name.
    pub(super) fn of(symbol: Symbol<'_>) -> Option<Self> {
        let is_hidden = symbol.outwards().any(|it| {
            it.has(DefinitionFlags::LOCAL) || it.definition().visibility == Visibility::Private
        });
        if is_hidden || symbol.role() != FileRole::Production {
            return None;
        }
        let own = without_arity(symbol.name());
        let name = match symbol.holder() {
            // Code names a constructor by its type.
            Some(holder)
                if symbol.definition().kind == callweave_facts::DefinitionKind::Constructor =>
            {
                without_arity(holder.name()).to_owned()
            }
            Some(holder) => format!("{}.{own}", without_arity(holder.name())),
            None => own.to_owned(),
        };
        Some(Self {
            package: package_key(&package_of(symbol)?),
            name,
        })
    }

    /// The last part of its name, by which uses are filed.
    pub fn stem(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }

    /// How likely a path within its package is to mean it.
    pub fn evidence(&self, used: &str) -> Option<Evidence> {
        let (mut own, mut theirs) = (self.name.rsplit('.'), used.rsplit('.'));
        let is_type = |it: &str| it.starts_with(char::is_uppercase) && !it.starts_with("New");
        match (own.next() == theirs.next(), own.next(), theirs.next()) {
            (false, ..) | (_, Some(_), None) => None,
            (_, None, before) if !before.is_some_and(is_type) => Some(Evidence::Inferred),
            (_, Some(holder), Some(before)) if holder == before => Some(Evidence::Inferred),
            // A member of whatever a function gives.
            (_, Some(_), Some(before)) if !is_type(before) => Some(Evidence::Ambiguous),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_and_a_function_of_one_name_are_told_apart() {
        let evidence = |name: &str, used| {
            Export {
                package: String::new(),
                name: name.to_owned(),
            }
            .evidence(used)
            .map_or("", Evidence::name)
        };
        let uses = [
            "pay",
            "money.pay",
            "money.Wallet.pay",
            "Card.pay",
            "NewWallet.pay",
            "Wallet.paid",
        ];
        assert_eq!(
            uses.map(|it| evidence("Wallet.pay", it)),
            ["", "ambiguous", "inferred", "", "ambiguous", ""]
        );
        assert_eq!(
            uses.map(|it| evidence("pay", it))[..4],
            ["inferred", "inferred", "", ""]
        );
    }
}
