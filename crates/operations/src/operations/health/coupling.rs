use callweave_health::Level;
use callweave_health::architecture::coupling::{self, Package};
use callweave_index::Graph;
use clap::Args;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Page, Reliance, count};
use crate::catalogue::Operation;
use crate::operations::flags::Flags;
use crate::session::Session;
use crate::{Failure, Toolset};

const FINDINGS_DIVISOR: usize = 4;

/// How packages lean on one another: users, dependencies, instability, public surface, and links that surprise.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::operations) struct Coupling {
    /// Only the packages with a file in this folder or glob
    path: Option<String>,
    /// Take a folder this deep as one package, with all below it
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[command(flatten)]
    #[serde(skip)]
    flags: Flags,
}

#[derive(Serialize)]
pub(in crate::operations) struct Measures {
    /// The most coupled first.
    packages: Vec<Row>,
    /// Stable packages that depend on unstable ones.
    inversions: Vec<Finding>,
    surprises: Vec<Finding>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    #[serde(skip)]
    is_tripped: bool,
}

#[derive(Serialize)]
struct Row {
    package: String,
    files: u32,
    afferent: u32,
    efferent: u32,
    instability: Option<f64>,
    public: u32,
    used_outside: u32,
}

#[derive(Serialize)]
struct Finding {
    from: String,
    to: String,
    level: Level,
    reason: String,
    sites: Vec<Reliance>,
}

fn name(package: &Package<'_>) -> String {
    format!(
        "{}/",
        if package.folder.is_empty() {
            "."
        } else {
            package.folder
        }
    )
}

impl Operation for Coupling {
    const NAME: &str = "coupling";
    const TOOLSET: Option<Toolset> = Some(Toolset::Health);
    type Answer = Measures;

    fn run(&self, session: &Session<'_>) -> Result<Measures, Failure> {
        if self.depth == Some(0) {
            return Err(Failure::Usage("the depth must be 1 or more".to_owned()));
        }
        let filter = self.flags.filter(session, self.path.as_deref())?;
        let graph: &Graph = session.graph()?;
        let found = coupling::find(graph, self.depth);
        let admitted = graph
            .files()
            .iter()
            .filter(|it| filter.admits_path(&it.1.path));
        let admitted: FxHashSet<&str> = admitted
            .map(|it| coupling::package_of(&it.1.path, self.depth))
            .collect();
        let packages = found
            .packages
            .iter()
            .filter(|it| admitted.contains(it.folder))
            .map(|it| Row {
                package: name(it),
                files: it.files,
                afferent: it.afferent,
                efferent: it.efferent,
                instability: it.instability().map(|it| (it * 100.0).round() / 100.0),
                public: it.public,
                used_outside: it.used_outside,
            });
        let inversions = found.inversions.iter().map(|it| {
            let [from, to] = [it.from, it.to].map(|it| &found.packages[it]);
            let [own, other] = [from, to].map(|it| it.instability().unwrap_or_default());
            Finding {
                from: name(from),
                to: name(to),
                level: it.level,
                reason: format!(
                    "instability {own:.2} on {other:.2}, so a change there can reach {}",
                    count(from.afferent as usize, "more file")
                ),
                sites: it.sites.iter().map(|it| Reliance::of(graph, it)).collect(),
            }
        });
        let surprises = found.surprises.iter().map(|it| {
            let own = if it.links == 1 {
                "the only link".to_owned()
            } else {
                format!("one of {} links", it.links)
            };
            Finding {
                from: it.parts.0.to_owned(),
                to: it.parts.1.to_owned(),
                level: it.level,
                reason: match it.opposed_links {
                    0 => format!("{own}, {} apart", count(it.distance, "folder")),
                    opposed => format!("{own}, against {opposed} the other way"),
                },
                sites: vec![Reliance::of(graph, &it.dependency)],
            }
        });
        let is_admitted = |it: &Finding| {
            it.sites
                .iter()
                .any(|it| filter.admits_path(&it.file) || filter.admits_path(&it.target))
        };
        let inversions: Vec<Finding> = inversions.filter(is_admitted).collect();
        let surprises: Vec<Finding> = surprises.filter(is_admitted).collect();
        Ok(Measures {
            is_tripped: self
                .flags
                .is_tripped(inversions.iter().chain(&surprises).map(|it| it.level)),
            packages: packages.collect(),
            inversions,
            surprises,
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

impl Answer for Measures {
    fn write(&self, page: &mut Page) {
        page.line(format_args!(
            "{}; in and out count the files that use each, and that it uses",
            count(self.packages.len(), "package")
        ));
        if !self.packages.is_empty() {
            page.line("   in  out  instability  public  used  package");
        }
        page.list(&self.packages, 1, |it| {
            let instability = it
                .instability
                .map_or("-".to_owned(), |it| format!("{it:.2}"));
            format!(
                "{:5}{:5}{instability:>13}{:8}{:6}  {}",
                it.afferent, it.efferent, it.public, it.used_outside, it.package
            )
        });
        for (heading, findings) in [
            (
                "stable packages that depend on unstable ones",
                &self.inversions,
            ),
            ("surprising links", &self.surprises),
        ] {
            if findings.is_empty() {
                continue;
            }
            page.gap();
            page.line(format_args!("{heading}: {}", findings.len()));
            let shown = page.allow(findings.len(), FINDINGS_DIVISOR);
            for finding in &findings[..shown] {
                page.line(format_args!(
                    "  {} -> {}, {}: {}",
                    finding.from,
                    finding.to,
                    finding.level.name(),
                    finding.reason
                ));
                let more = if finding.sites.len() > 1 {
                    format!(" and {} more", finding.sites.len() - 1)
                } else {
                    String::new()
                };
                page.line(format_args!("    {}{more}", finding.sites[0]));
            }
            if shown < findings.len() {
                page.line(format_args!("  +{} more", findings.len() - shown));
            }
        }
        self.blind_spots.write(page, self.packages.is_empty());
    }

    fn is_success(&self) -> bool {
        !self.is_tripped
    }
}
