//! What each kind of manifest says of its package's name, version and licence.

use serde_json::Value;

use super::Found;
use super::expression::{Expression, Joint, Name};
use super::folder::Folder;
use super::texts;
use super::xml::Elements;

#[derive(Default)]
pub(super) struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub license: Option<Found>,
}

fn owned(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn toml(folder: &Folder, file: &str) -> Option<Value> {
    toml::from_str(&folder.read(file)?).ok()
}

/// `package.json` or `composer.json`.
pub(super) fn json(folder: &Folder, file: &str) -> Option<Manifest> {
    let manifest = serde_json::from_str(&folder.read(file)?).ok()?;
    Some(json_entry(folder, file, &manifest))
}

pub(super) fn json_entry(folder: &Folder, file: &str, manifest: &Value) -> Manifest {
    let field = manifest.get("license").unwrap_or(&manifest["licenses"]);
    let all = (field.as_array()).map_or(std::slice::from_ref(field), Vec::as_slice);
    let names = all
        .iter()
        .filter_map(|it| it.as_str().or(it["type"].as_str()));
    let pointed = field
        .as_str()
        .and_then(|it| it.strip_prefix("SEE LICENSE IN "));
    // In both ecosystems a list is a choice.
    let listed = || Some(folder.found(file, Expression::list(Joint::Or, names)?));
    Manifest {
        name: owned(&manifest["name"]),
        version: owned(&manifest["version"]),
        license: (pointed.and_then(|it| folder.license_file(it.trim()))).or_else(listed),
    }
}

pub(super) fn cargo(folder: &Folder) -> Option<Manifest> {
    let manifest = toml(folder, "Cargo.toml")?;
    let tables = [&manifest["package"], &manifest["workspace"]["package"]];
    let get = |key: &str| tables.iter().find_map(|it| it[key].as_str());
    let declared = get("license").and_then(Expression::parse);
    Some(Manifest {
        name: get("name").map(str::to_owned),
        version: get("version").map(str::to_owned),
        license: (declared.map(|it| folder.found("Cargo.toml", it)))
            .or_else(|| folder.license_file(get("license-file")?)),
    })
}

pub(super) fn go(folder: &Folder) -> Option<Manifest> {
    let text = folder.read("go.mod")?;
    let module = text.lines().find_map(|it| it.strip_prefix("module "));
    let name = module?.split_whitespace().next()?.trim_matches('"');
    Some(Manifest {
        name: Some(name.to_owned()),
        ..Manifest::default()
    })
}

pub(super) fn pyproject(folder: &Folder) -> Option<Manifest> {
    let manifest = toml(folder, "pyproject.toml")?;
    let tables = [&manifest["project"], &manifest["tool"]["poetry"]];
    let get = |key: &str| tables.iter().find_map(|it| it.get(key));
    let field = get("license").unwrap_or(&Value::Null);
    let classifiers = get("classifiers").and_then(Value::as_array);
    let classifiers = classifiers.into_iter().flatten().filter_map(Value::as_str);
    let declared = python_license(field.as_str().or(field["text"].as_str()), classifiers);
    Some(Manifest {
        name: get("name").and_then(owned),
        version: get("version").and_then(owned),
        license: (declared.map(|it| folder.found("pyproject.toml", it)))
            .or_else(|| folder.license_file(field["file"].as_str()?)),
    })
}

/// A `.dist-info` folder's `METADATA`, or an `.egg-info` folder's `PKG-INFO`.
pub(super) fn python_metadata(folder: &Folder, file: &str) -> Option<Manifest> {
    let text = folder.read(file)?;
    let mut headers: Vec<(&str, String)> = Vec::new();
    for line in text.lines().take_while(|it| !it.is_empty()) {
        match (line.split_once(':'), headers.last_mut()) {
            (_, Some(last)) if line.starts_with([' ', '\t']) => last.1.push_str(line),
            (Some((name, value)), _) => headers.push((name, value.trim().to_owned())),
            _ => {}
        }
    }
    let all = |name: &'static str| {
        let named = headers
            .iter()
            .filter(move |it| it.0.eq_ignore_ascii_case(name));
        named.map(|it| &*it.1)
    };
    let declared = (all("License-Expression").next().and_then(Expression::parse))
        .or_else(|| python_license(all("License").next(), all("Classifier")));
    Some(Manifest {
        name: all("Name").next().map(str::to_owned),
        version: all("Version").next().map(str::to_owned),
        license: (declared.map(|it| folder.found(file, it)))
            .or_else(|| folder.at("licenses")?.license_files()),
    })
}

/// The field is free text, and may be a whole licence. Classifiers are a closed list, but seldom exact.
fn python_license<'t>(
    field: Option<&str>,
    classifiers: impl Iterator<Item = &'t str>,
) -> Option<Expression> {
    let names = classifiers.filter_map(|it| it.strip_prefix("License :: ")?.rsplit(" :: ").next());
    let names = names.filter(|it| !it.to_lowercase().ends_with(" approved"));
    let classified = Expression::join(Joint::Unstated, names.filter_map(classifier));
    let named = field.and_then(Expression::parse);
    let is_exact = named.as_ref().is_some_and(Expression::is_spdx);
    let mut all = [named, classified, field.and_then(texts::recognise)];
    if !is_exact {
        all.swap(0, 1);
    }
    let understood = all.iter().flatten().find(|it| it.is_understood());
    understood.or(all.iter().flatten().next()).cloned()
}

/// Its brackets hold a short name, and never a condition.
fn classifier(name: &str) -> Option<Expression> {
    let parts = name.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    let forms = [name]
        .into_iter()
        .chain(parts.into_iter().flat_map(|it| [it.0, it.1]));
    let mut read = forms.filter_map(Expression::parse);
    read.find(Expression::is_understood)
        .or_else(|| Expression::parse(name))
}

/// It is Ruby, and is not run: only literals on the line of their assignment are seen.
pub(super) fn gemspec(folder: &Folder, file: &str) -> Option<Manifest> {
    let text = folder.read(file)?;
    let literals = |fields: &[&str]| -> Vec<&str> {
        let value = text.lines().find_map(|line| {
            let (target, value) = line.split_once('=')?;
            let (owner, field) = target.trim().split_once('.')?;
            (fields.contains(&field) && !owner.starts_with('#')).then_some(value)
        });
        let quoted = value.unwrap_or_default().split(['"', '\'']);
        quoted.skip(1).step_by(2).collect()
    };
    let declared = Expression::list(Joint::Unstated, literals(&["license", "licenses"]));
    Some(Manifest {
        name: literals(&["name"]).first().map(|&it| it.to_owned()),
        version: literals(&["version"]).first().map(|&it| it.to_owned()),
        license: declared.map(|it| folder.found(file, it)),
    })
}

pub(super) fn nuspec(folder: &Folder, file: &str) -> Option<Manifest> {
    let elements = Elements::of(&folder.read(file)?);
    let get = |name: &str| elements.get(&format!("package/metadata/{name}"));
    let declared = |name| Some(folder.found(file, Expression::parse(get(name)?)?));
    // The element holds an expression or the path of a file.
    let text = get("license").and_then(|it| folder.license_file(&it.replace('\\', "/")));
    Some(Manifest {
        name: get("id").map(str::to_owned),
        version: get("version").map(str::to_owned),
        license: (text.or_else(|| declared("license"))).or_else(|| declared("licenseUrl")),
    })
}

pub(super) fn msbuild(folder: &Folder, file: &str) -> Option<Manifest> {
    let elements = Elements::of(&folder.read(file)?);
    let declared = elements.get("Project/PropertyGroup/PackageLicenseExpression");
    Some(Manifest {
        license: declared
            .and_then(Expression::parse)
            .map(|it| folder.found(file, it)),
        ..Manifest::default()
    })
}

/// With the name and version of its parent, from which it may inherit a licence.
pub(super) fn pom(folder: &Folder, file: &str) -> Option<(Manifest, Option<(String, String)>)> {
    let elements = Elements::of(&folder.read(file)?);
    let (mut licenses, mut spellings) = (Vec::new(), Vec::new());
    for (path, text) in elements.iter() {
        match path.strip_prefix("project/licenses/license") {
            Some("/name") => spellings.insert(0, text),
            Some("/url") => spellings.push(text),
            Some("") => {
                let read = Vec::from_iter(spellings.drain(..).filter_map(Expression::parse));
                let understood = read.iter().find(|it| it.is_understood());
                let nameless = || Name::unrecognised("a licence with no name").into();
                licenses.push(
                    understood
                        .or(read.first())
                        .cloned()
                        .unwrap_or_else(nameless),
                );
            }
            _ => {}
        }
    }
    let get = |path: &str| elements.get(&format!("project/{path}"));
    let parent = || {
        let name = format!("{}:{}", get("parent/groupId")?, get("parent/artifactId")?);
        Some((name, get("parent/version")?.to_owned()))
    };
    let manifest = Manifest {
        name: get("artifactId").map(str::to_owned),
        version: get("version").map(str::to_owned),
        // Maven's model says that the user may select any.
        license: Expression::join(Joint::Or, licenses).map(|it| folder.found(file, it)),
    };
    Some((manifest, parent()))
}
