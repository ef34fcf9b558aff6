//! The packages of all lockfiles, each once.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::purl::purl;
use super::{property, without_blanks};
use crate::licenses::{Expression, Found, Joint, License, Licenses, Name};
use crate::{Ecosystem, Lockfile, Origin, Package};

/// The schema's limit.
const MOST_VERSION_CHARACTERS: usize = 1_024;

pub(super) struct Component<'i> {
    /// In the order of the lockfiles.
    copies: Vec<(&'i Lockfile, &'i Package)>,
    license: Option<&'i Found>,
    /// `None` if no lockfile tells.
    pub needs: Option<BTreeSet<String>>,
}

/// A package from elsewhere only shares its name with the registry's, so it has no package URL.
pub(super) fn reference(lockfile: &Lockfile, package: &Package) -> String {
    match package.origin {
        Origin::Registry => purl(lockfile.ecosystem, &package.name, &package.version),
        _ => format!(
            "unregistered:{}:{}@{}",
            lockfile.path, package.name, package.version
        ),
    }
}

/// Some formats record no edges. A lockfile that has none cannot be told from those.
pub(super) fn has_graph(lockfile: &Lockfile) -> bool {
    lockfile.packages.iter().any(|it| !it.needs.is_empty())
}

/// By reference.
pub(super) fn gather<'i>(
    lockfiles: &'i [Lockfile],
    licenses: &'i [Licenses],
) -> BTreeMap<String, Component<'i>> {
    let mut all = BTreeMap::new();
    for (lockfile, licenses) in lockfiles.iter().zip(licenses) {
        let has_graph = has_graph(lockfile);
        for (package, license) in lockfile.packages.iter().zip(licenses) {
            let component = all
                .entry(reference(lockfile, package))
                .or_insert(Component {
                    copies: Vec::new(),
                    license: None,
                    needs: None,
                });
            component.copies.push((lockfile, package));
            component.license = component.license.or(license.as_ref().ok());
            if has_graph {
                let needs = package
                    .needs
                    .iter()
                    .map(|&it| reference(lockfile, &lockfile.packages[it]));
                component.needs.get_or_insert_default().extend(needs);
            }
        }
    }
    all
}

impl Component<'_> {
    pub fn json(&self, reference: &str) -> Value {
        let (lockfile, package) = self.copies[0];
        let parts = match lockfile.ecosystem {
            Ecosystem::Maven => package.name.split_once(':'),
            Ecosystem::Npm | Ecosystem::Packagist => package.name.split_once('/'),
            _ => None,
        };
        let kinds = || self.copies.iter().map(|it| it.1.is_development);
        let scope = match kinds().all(|it| it == Some(true)) {
            true => Some("excluded"),
            false => kinds().any(|it| it == Some(false)).then_some("required"),
        };
        let mut properties = Vec::from_iter(
            self.copies
                .iter()
                .map(|it| property("lockfile", &it.0.path)),
        );
        if package.origin != Origin::Registry {
            properties.push(property("origin", package.origin));
        }
        without_blanks(json!({
            "type": "library",
            "bom-ref": reference,
            "group": parts.map(|it| it.0),
            "name": parts.map_or(&*package.name, |it| it.1),
            "version": version(&package.version),
            "scope": scope,
            "licenses": self.license.map(licenses),
            "purl": (package.origin == Origin::Registry).then_some(reference),
            "properties": properties,
        }))
    }
}

pub(super) fn version(text: &str) -> Option<&str> {
    Some(text).filter(|it| (1..=MOST_VERSION_CHARACTERS).contains(&it.chars().count()))
}

/// The schema takes either one expression or a list of licences, each by identifier or by name.
pub(super) fn licenses(found: &Found) -> Value {
    let entry = |it: &Expression| match it {
        Expression::One(License {
            name: Name::Spdx(id),
            or_later: false,
            exception: None,
        }) => {
            json!({ "license": { "id": id.name } })
        }
        _ => json!({ "license": { "name": it.to_string() } }),
    };
    let whole = &found.expression;
    match whole {
        Expression::Joined(Joint::Unstated, parts) => parts.iter().map(entry).collect(),
        Expression::One(License {
            or_later: false,
            exception: None,
            ..
        }) => json!([entry(whole)]),
        _ if whole.is_spdx() => json!([{ "expression": whole.to_string() }]),
        _ => json!([entry(whole)]),
    }
}
