//! How each ecosystem's packages are named in code.

use callweave_facts::Family;
use callweave_resolve::Outside;

use super::python;
use super::vendored::VENDOR;
use crate::{Ecosystem, Package};

/// Go's standard library, as OSV names it.
const GO_LIBRARY: &str = "stdlib";

/// Well-known packages whose code goes by quite another name.
const ARTIFACTS: &str = "com.google.guava:guava=com.google.common com.google.code.gson:gson=com.google.gson \
    com.squareup.okhttp3:okhttp=okhttp3 com.squareup.retrofit2:retrofit=retrofit2 com.squareup.okio:okio=okio \
    junit:junit=org.junit log4j:log4j=org.apache.log4j joda-time:joda-time=org.joda.time \
    org.apache.httpcomponents:httpclient=org.apache.http com.h2database:h2=org.h2 org.projectlombok:lombok=lombok \
    info.picocli:picocli=picocli com.auth0:java-jwt=com.auth0.jwt \
    com.google.protobuf:protobuf-java=com.google.protobuf org.springframework:spring-webmvc=org.springframework.web.servlet";
const GEMS: &str = "railties=rails actionpack=actioncontroller,actiondispatch rubyzip=zip \
    concurrent-ruby=concurrent aws-sdk-core=aws";

pub(super) fn ecosystem_of(family: Family) -> Option<Ecosystem> {
    Some(match family {
        Family::Go => Ecosystem::Go,
        Family::JavaScript => Ecosystem::Npm,
        Family::Python => Ecosystem::PyPi,
        Family::Rust => Ecosystem::Cargo,
        Family::Php => Ecosystem::Packagist,
        Family::Ruby => Ecosystem::RubyGems,
        Family::CSharp => Ecosystem::NuGet,
        Family::Jvm => Ecosystem::Maven,
        _ => return None,
    })
}

fn route(ecosystem: Ecosystem, name: &str) -> String {
    match ecosystem {
        Ecosystem::Go | Ecosystem::Npm => format!("{name}/"),
        Ecosystem::Cargo => format!("{}/", name.replace('-', "_")),
        _ => {
            let parts = name
                .split(['.', '/', '\\', ':'])
                .filter(|it| !it.is_empty());
            let route = String::from_iter(parts.flat_map(|it| [it, "/"])).to_lowercase();
            match ecosystem {
                // `active_record` is required, and `ActiveRecord` is used.
                Ecosystem::RubyGems => route.replace(['_', '-'], ""),
                _ => route,
            }
        }
    }
}

/// The route of an edge.
pub(super) fn taken(ecosystem: Ecosystem, outside: &Outside) -> String {
    let Outside { package, name } = outside;
    let host = package.split('/').next().unwrap_or_default();
    match ecosystem {
        Ecosystem::Go if !host.contains('.') && !matches!(host, "" | "builtin" | "C") => {
            route(ecosystem, &format!("{GO_LIBRARY}/{package}"))
        }
        Ecosystem::Go | Ecosystem::Npm | Ecosystem::Cargo => route(ecosystem, package),
        _ => route(ecosystem, &format!("{package}.{name}")),
    }
}

/// The routes that lead into a package.
pub(super) fn offered(ecosystem: Ecosystem, package: &Package) -> Vec<String> {
    let name = &*package.name;
    let declared = package.declarations.iter().map(|it| it.name.clone());
    let names: Vec<String> = match ecosystem {
        Ecosystem::Go | Ecosystem::Npm if !package.declarations.is_empty() => declared.collect(),
        Ecosystem::Go | Ecosystem::Npm | Ecosystem::Cargo => vec![name.to_owned()],
        Ecosystem::PyPi => python::modules(name),
        Ecosystem::Packagist => {
            let namespaces = package.autoload.namespaces.iter().cloned();
            namespaces.chain([format!("{VENDOR}{name}")]).collect()
        }
        Ecosystem::NuGet => {
            let bare = [".Core", ".Abstractions"].map(|it| name.strip_suffix(it));
            let names = bare.into_iter().flatten().chain([name]);
            names.map(str::to_owned).collect()
        }
        Ecosystem::RubyGems => listed(GEMS, name).unwrap_or_else(|| {
            let bare = name.trim_start_matches("ruby-").trim_end_matches("-ruby");
            vec![bare.to_owned(), bare.replace('-', "/")]
        }),
        Ecosystem::Maven => listed(ARTIFACTS, name).unwrap_or_else(|| java_packages(name)),
    };
    let mut routes = Vec::from_iter(names.iter().map(|it| route(ecosystem, it)));
    routes.retain(|it| it.len() > 1);
    routes.sort();
    routes.dedup();
    routes
}

/// What a table of `name=one,other` has for a name.
pub(super) fn listed(table: &str, name: &str) -> Option<Vec<String>> {
    let mut rows = table.split_whitespace().filter_map(|it| it.split_once('='));
    let (_, names) = rows.find(|it| it.0 == name)?;
    Some(names.split(',').map(str::to_owned).collect())
}

/// By custom, the group and then those words of the artifact that do not repeat it.
fn java_packages(name: &str) -> Vec<String> {
    let (group, artifact) = name.split_once(':').unwrap_or((name, ""));
    let group = match group.starts_with("commons-") {
        true => "org.apache.commons",
        false => group,
    };
    let is_new = |word: &&str| !group.split('.').any(|it| it.starts_with(word));
    let words = Vec::from_iter(artifact.split(['-', '.']).filter(is_new));
    let stem = group.trim_end_matches(".core");
    match words[..] {
        [] => vec![group.to_owned()],
        [word @ ("api" | "core")] => vec![group.to_owned(), format!("{group}.{word}")],
        _ => vec![format!("{stem}.{}", words.join("."))],
    }
}
