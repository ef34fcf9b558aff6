//! Who has a package, and who has one with a known flaw.

use callweave_operations::Failure;
use callweave_operations::hosted::{Flaw, Release};
use serde_json::{Value, json};

use super::{others, scope};
use crate::commands::Context;
use crate::db::Queries;

const NO_DATABASE: &str = "the server's settings name no `advisories`, so flaws are not known";

pub(super) fn dependents(
    context: &Context<'_>,
    own: Option<i64>,
    query: Option<&str>,
) -> Result<Value, Failure> {
    let distinct = format!(
        "SELECT DISTINCT ecosystem, package, version FROM packages JOIN {} WHERE $4::text IS NULL OR lower(package) = lower($4::text)",
        others()
    );
    let releases_of = |name: Option<&str>| {
        context
            .db
            .typed::<Release>(&distinct, &scope(context, own, params![name]))
    };
    let named = query
        .map(|it| releases_of(Some(it)))
        .transpose()?
        .filter(|it| !it.is_empty());
    let is_package = named.is_some();
    let releases = named.map_or_else(|| releases_of(None), Ok)?;
    // They are looked up now, so that a new advisory needs no sync.
    let known = context.team.settings()?.flaws_of(&releases)?;
    let is_meant = |flaw: &Flaw| {
        is_package
            || query.is_none_or(|id| {
                flaw.aliases
                    .iter()
                    .chain([&flaw.id])
                    .any(|it| it.eq_ignore_ascii_case(id))
            })
    };
    let mut flaws = Vec::from_iter(releases.iter().map(|_| Vec::new()));
    for (place, flaw) in known.iter().flatten().filter(|it| is_meant(&it.1)) {
        let fixed = flaw
            .fixed
            .as_ref()
            .map_or("no fix".to_owned(), |it| format!("fixed in {it}"));
        flaws[*place].push(format!(
            "{} ({}, {fixed})",
            flaw.id,
            flaw.severity.unwrap_or("unrated")
        ));
    }
    let wanted = releases
        .iter()
        .zip(flaws)
        .filter(|it| is_package || !it.1.is_empty());
    let wanted = Vec::from_iter(wanted.map(|(it, flaws)| json!({ "ecosystem": it.ecosystem, "package": it.package, "version": it.version, "flaws": flaws.join(", ") })));
    let query = format!(
        "SELECT others.name AS repo, file, line, package, version, direct, nullif(flaws, '') AS flaws FROM packages JOIN {}
        JOIN jsonb_to_recordset($4) AS wanted (ecosystem text, package text, version text, flaws text) USING (ecosystem, package, version)
        ORDER BY flaws = '', package, version, 1, 2, 3",
        others()
    );
    let mut page = context.list(&query, &scope(context, own, &[wanted.into()]))?;
    let unlocked = (page["rows"] == json!([]))
        .then_some("only lockfiles are read, so a package that is not locked is not listed");
    let notices = Vec::from_iter(
        unlocked
            .into_iter()
            .chain(known.is_none().then_some(NO_DATABASE)),
    );
    if !notices.is_empty() {
        page["notice"] = notices.join("; ").into();
    }
    Ok(page)
}
