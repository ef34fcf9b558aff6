//! Packages that Go and Composer copy into `vendor`. Edges to them end inside the repository.

use callweave_facts::{Family, folder_of};
use callweave_index::Link;
use callweave_resolve::{Evidence, Outside};

pub(super) const VENDOR: &str = "vendor/";

/// What a link leads to, spelt alike whether its package is vendored or not. For Composer's copies, the
/// package is their folder from `vendor` on.
pub fn end_of(link: Link<'_>) -> Option<Outside> {
    link.outside().cloned().or_else(|| end_in_copy(link))
}

pub(super) fn end_in_copy(link: Link<'_>) -> Option<Outside> {
    if link.edge.evidence > Evidence::Inferred {
        return None;
    }
    let target = link.target();
    let folder = (link.folder()).or(target.map(|it| folder_of(it.path())))?;
    let mut starts = folder.match_indices(VENDOR).map(|it| it.0);
    let start = starts.find(|&at| at == 0 || folder[..at].ends_with('/'))?;
    let package = match link.facts.language.family() {
        Family::Go => &folder[start + VENDOR.len()..],
        Family::Php => &folder[start..],
        _ => return None,
    };
    let name = target.map(|it| it.facts.name_path(it.local).join("."));
    Some(Outside {
        package: package.to_owned(),
        name: name.unwrap_or_default(),
    })
}
