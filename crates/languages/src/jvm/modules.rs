//! The modules of a Maven or Gradle build, and which of them depend on which.

use callweave_facts::file_name;

pub(super) const GRADLE: [&str; 2] = ["build.gradle.kts", "build.gradle"];
pub(super) const MAVEN: &str = "pom.xml";

/// The module's folder and the source set's name, for a path in the usual layout: `app/src/main/java/…`.
pub(super) fn source_set(path: &str) -> Option<(&str, &str)> {
    let (module, rest) = match path.strip_prefix("src/") {
        Some(rest) => ("", rest),
        None => path.split_once("/src/")?,
    };
    Some((module, rest.split_once('/')?.0))
}

/// The `artifactId` of a POM's own project, rather than its parent's.
pub(super) fn artifact(pom: &str) -> Option<&str> {
    let own = pom.split_once("</parent>").map_or(pom, |(before, after)| {
        let before = before.split("<parent>").next().unwrap_or(before);
        if before.contains("<artifactId>") {
            before
        } else {
            after
        }
    });
    Some(own.split_once("<artifactId>")?.1.split_once('<')?.0.trim())
}

pub(super) fn pom_names(pom: &str, artifact: &str) -> bool {
    let mut ids = pom.split("<dependency>").skip(1).filter_map(self::artifact);
    ids.any(|it| it == artifact)
}

/// Whether a Gradle script has `project(":a:b")` or `projects.a.b` for the module in a folder.
pub(super) fn script_names(script: &str, module: &str) -> bool {
    let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let wanted = plain(file_name(module));
    let is_part = |it: char| it.is_alphanumeric() || ":.-_".contains(it);
    script.match_indices("project").any(|(at, _)| {
        let mut words = script[at..]
            .split(|it| !is_part(it))
            .filter(|it| !it.is_empty())
            .take(3);
        let path =
            words.find(|it| it.starts_with("projects.") || (it.starts_with(':') && it.len() > 1));
        path.and_then(|it| it.rsplit([':', '.']).next())
            .is_some_and(|it| plain(it) == wanted)
    })
}
