//! The licences of packages, and whether a project may use them.
//!
//! Doubt is never settled in a package's favour: a name that is not wholly known stays unknown.

mod deps_dev;
mod expression;
mod folder;
mod installed;
mod manifests;
mod names;
mod project;
mod terms;
mod texts;
mod verdict;
mod xml;

use std::collections::BTreeSet;
use std::path::Path;

pub use deps_dev::{DEPS_DEV_URL, Unanswered};
pub use expression::{Expression, Joint, License, Name};
pub use installed::Gap;
pub use project::Project;
pub use verdict::{Judgement, Verdict, judge};

use crate::{Lockfile, Package};
use deps_dev::Key;
use installed::Installed;

#[derive(Clone)]
pub struct Found {
    pub expression: Expression,
    /// A file, or the service.
    pub source: String,
}

/// For each package of a lockfile, in its order.
pub type Licenses = Vec<Result<Found, Gap>>;

/// Asks the lockfile, then an installed copy, then the deps.dev at `url`, until a licence is understood.
pub fn find(
    root: &Path,
    lockfiles: &[Lockfile],
    url: Option<&str>,
) -> Result<Vec<Licenses>, Unanswered> {
    let mut all = Vec::from_iter(lockfiles.iter().map(|it| on_disk(root, it)));
    let Some(url) = url else { return Ok(all) };
    let mut open = Vec::new();
    for (lockfile, licenses) in lockfiles.iter().zip(&mut all) {
        let pairs = lockfile.packages.iter().zip(licenses);
        for (package, license) in pairs.filter(|it| !is_understood(it.1)) {
            open.extend(Key::of(lockfile.ecosystem, package).map(|key| (key, license)));
        }
    }
    let known = deps_dev::licenses(url, BTreeSet::from_iter(open.iter().map(|it| it.0.clone())))?;
    for (key, license) in open {
        match (known.get(&key), &license) {
            // What is on the disk and not understood may be terms that the service knows nothing of.
            (Some(_), Ok(found)) if found.expression.licenses().len() > 1 => {}
            (Some(expression), _) if expression.is_understood() || license.is_err() => {
                *license = Ok(Found {
                    expression: expression.clone(),
                    source: "deps.dev".to_owned(),
                });
            }
            (None, Err(Gap::NotInstalled)) => *license = Err(Gap::NotAtDepsDev),
            _ => {}
        }
    }
    Ok(all)
}

fn is_understood(license: &Result<Found, Gap>) -> bool {
    license
        .as_ref()
        .is_ok_and(|it| it.expression.is_understood())
}

fn on_disk(root: &Path, lockfile: &Lockfile) -> Licenses {
    let installed = Installed::new(root, lockfile);
    let license = |package: &Package| {
        let locked = package.license.as_deref().and_then(Expression::parse);
        let locked = locked.map(|expression| Found {
            expression,
            source: lockfile.path.clone(),
        });
        match locked {
            Some(found) if found.expression.is_understood() => Ok(found),
            Some(found) => installed.license(package).or(Ok(found)),
            None => installed.license(package),
        }
    };
    lockfile.packages.iter().map(license).collect()
}
