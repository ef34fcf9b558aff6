//! A bill of materials in CycloneDX 1.6.
//!
//! The project depends on a component for each lockfile, and that on its direct dependencies. Every list is
//! ordered and no clock is read, so equal inputs give equal bytes.

mod components;
mod purl;
mod vex;

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::licenses::{Licenses, Project};
use crate::{Inventory, Lockfile};
use components::reference;
pub use vex::{Finding, Findings};

const PROJECT: &str = "project";

pub struct Bill<'b> {
    pub project: &'b Project,
    /// For a project whose manifests give none.
    pub fallback_name: &'b str,
    /// The path to which the inventory was narrowed.
    pub within: Option<&'b str>,
    pub inventory: &'b Inventory,
    /// For each lockfile.
    pub licenses: &'b [Licenses],
    /// `None` if there was no source of advisories.
    pub findings: Option<Findings<'b>>,
}

impl Bill<'_> {
    pub fn json(&self) -> String {
        let lockfiles = &self.inventory.lockfiles;
        let packages = components::gather(lockfiles, self.licenses);
        let files = lockfiles.iter().map(|it| {
            json!({
                "type": "application",
                "bom-ref": lockfile_reference(it),
                "name": it.path,
                "properties": [property("format", &it.format)],
            })
        });
        let components = files.chain(packages.iter().map(|(reference, it)| it.json(reference)));

        let mut graph = vec![(
            PROJECT.to_owned(),
            lockfiles.iter().map(lockfile_reference).collect(),
        )];
        let mut unknown = Vec::new();
        for lockfile in lockfiles {
            graph.push((lockfile_reference(lockfile), roots(lockfile)));
            if !knows_roots(lockfile) {
                unknown.push(lockfile_reference(lockfile));
            }
        }
        for (reference, component) in &packages {
            match &component.needs {
                Some(needs) => graph.push((reference.clone(), needs.clone())),
                None => unknown.push(reference.clone()),
            }
        }
        let graph = graph
            .iter()
            .map(|(from, to)| json!({ "ref": from, "dependsOn": to }));

        let mut document = without_blanks(json!({
            "bomFormat": "CycloneDX",
            "specVersion": "1.6",
            "serialNumber": "",
            "version": 1,
            "metadata": self.metadata(),
            "components": Vec::from_iter(components),
            "dependencies": Vec::from_iter(graph),
            "compositions": self.compositions(&unknown),
            "vulnerabilities": self.findings.as_ref().map(|it| it.vulnerabilities(self.inventory)),
        }));
        document["serialNumber"] = serial_number(&document).into();
        format!("{document:#}\n")
    }

    fn metadata(&self) -> Value {
        let Inventory {
            unread, left_out, ..
        } = self.inventory;
        let mut properties = match &self.findings {
            Some(findings) => findings.properties(self.inventory),
            None => vec![property(
                "vulnerabilities",
                "not checked: no source of advisories was given",
            )],
        };
        properties.extend(self.within.map(|it| property("path", it)));
        properties.extend(
            unread
                .iter()
                .map(|it| property("unread", format!("{}: {}", it.file, it.reason))),
        );
        properties.extend(left_out.iter().map(|it| property("left-out", it)));
        let tool = json!({ "type": "application", "name": "callweave", "version": env!("CARGO_PKG_VERSION") });
        json!({
            "lifecycles": [{ "phase": "pre-build" }],
            "tools": { "components": [tool] },
            "component": without_blanks(json!({
                "type": "application",
                "bom-ref": PROJECT,
                "name": self.project.name.as_deref().unwrap_or(self.fallback_name),
                "version": self.project.version.as_deref().and_then(components::version),
                "licenses": self.project.license.as_ref().map(components::licenses),
            })),
            "properties": properties,
        })
    }

    /// The whole is never called complete: no lockfile lists copied code or the system's libraries.
    fn compositions(&self, unknown: &[String]) -> Vec<Value> {
        let mut packages = self.inventory.lockfiles.iter().flat_map(|it| &it.packages);
        let lacks_some = self.within.is_some()
            || !self.inventory.unread.is_empty()
            || packages.any(|it| it.version.is_empty());
        let whole = if lacks_some { "incomplete" } else { "unknown" };
        let mut all =
            vec![json!({ "aggregate": whole, "assemblies": [PROJECT], "dependencies": [PROJECT] })];
        all.extend(
            (!unknown.is_empty())
                .then(|| json!({ "aggregate": "unknown", "dependencies": unknown })),
        );
        all
    }
}

fn lockfile_reference(lockfile: &Lockfile) -> String {
    format!("lockfile:{}", lockfile.path)
}

/// For each package, whether another needs it.
fn needed(lockfile: &Lockfile) -> Vec<bool> {
    let mut needed = vec![false; lockfile.packages.len()];
    let all = lockfile.packages.iter().flat_map(|it| &it.needs);
    all.for_each(|&it| needed[it] = true);
    needed
}

/// The direct dependencies, and those that nothing is known to need, which would else hang from nothing.
fn roots(lockfile: &Lockfile) -> BTreeSet<String> {
    let packages = lockfile.packages.iter().zip(needed(lockfile));
    let roots = packages.filter(|(it, is_needed)| it.is_direct == Some(true) || !is_needed);
    roots.map(|it| reference(lockfile, it.0)).collect()
}

/// Whether its roots are exactly its direct dependencies.
fn knows_roots(lockfile: &Lockfile) -> bool {
    let mut packages = lockfile.packages.iter().zip(needed(lockfile));
    packages.all(|(it, is_needed)| it.is_direct.is_some_and(|is_direct| is_direct || is_needed))
}

fn property(name: &str, value: impl Serialize) -> Value {
    json!({ "name": format!("callweave:{name}"), "value": value })
}

/// The schema has no place for a null.
fn without_blanks(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, it| !it.is_null());
    }
    object
}

/// The hash of the rest, in the form of a random UUID.
fn serial_number(document: &Value) -> String {
    let mut bytes = xxh3_128(document.to_string().as_bytes()).to_be_bytes();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|it| &digits[it]);
    format!("urn:uuid:{}", groups.join("-"))
}
