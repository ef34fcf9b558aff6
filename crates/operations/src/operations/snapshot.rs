//! An index as one file, for CI and teammates.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use callweave_history::Repository;
use callweave_index::{Manifest, Snapshot};
use clap::Args;
use ring::digest::{Context, SHA256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Page, count};
use crate::catalogue::{Access, Operation};
use crate::session::Session;
use crate::{Failure, Toolset, link_target};

/// Write the index, brought up to date, to a file
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Create {
    /// A new file, or a snapshot to replace
    file: PathBuf,
}

/// Print a snapshot's digest, what it holds, and whether this build can restore it
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Inspect {
    /// What `snapshot create` wrote
    file: PathBuf,
}

/// Replace the index with a snapshot, which the next command brings up to date
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Restore {
    /// What `snapshot create` wrote
    file: PathBuf,
    /// Its SHA-256, as `create` printed it
    #[arg(long)]
    digest: String,
}

#[derive(Serialize)]
pub(super) struct Described {
    digest: String,
    bytes: u64,
    #[serde(flatten)]
    manifest: Manifest,
    restorable: bool,
}

fn unusable(file: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("{}: {why}", file.display()))
}

/// With the file's size.
fn digest_of(file: &Path) -> io::Result<(String, u64)> {
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let (mut reader, mut context, mut bytes) =
        (BufReader::new(File::open(file)?), Context::new(&SHA256), 0);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        let length = chunk.len();
        context.update(chunk);
        reader.consume(length);
        bytes += length as u64;
    }
    let digits = hex::encode(context.finish());
    Ok((format!("sha256:{digits}"), bytes))
}

fn open(file: &Path) -> Result<Snapshot, Failure> {
    Snapshot::open(file)
        .ok_or_else(|| unusable(file, "it is not a Callweave snapshot, or not a whole one"))
}

impl Described {
    fn new((digest, bytes): (String, u64), manifest: Manifest) -> Self {
        Self {
            digest,
            bytes,
            restorable: manifest.fits(),
            manifest,
        }
    }
}

impl Operation for Create {
    const NAME: &str = "snapshot create";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Described;

    fn run(&self, session: &Session<'_>) -> Result<Described, Failure> {
        let (file, fail) = (link_target(&self.file), |it: io::Error| {
            unusable(&self.file, it)
        });
        if file
            .metadata()
            .is_ok_and(|it| !it.is_file() || it.len() > 0 && Snapshot::open(&file).is_none())
        {
            return Err(unusable(
                &self.file,
                "it is there, and is not a snapshot; name another file",
            ));
        }
        let graph = session.graph()?;
        let commit = Repository::open(&session.project.root)?.and_then(|it| it.head());
        let folder = tempfile::tempdir_in(file.parent().unwrap_or(Path::new("."))).map_err(fail)?;
        let draft = folder.path().join("snapshot");
        let manifest = Snapshot::write(graph, commit, &draft)?;
        let digest = digest_of(&draft).map_err(fail)?;
        std::fs::rename(draft, file).map_err(fail)?;
        Ok(Described::new(digest, manifest))
    }
}

impl Operation for Inspect {
    const NAME: &str = "snapshot inspect";
    const TOOLSET: Option<Toolset> = None;
    const NEEDS_PROJECT: bool = false;
    type Answer = Described;

    fn run(&self, _: &Session<'_>) -> Result<Described, Failure> {
        let digest = digest_of(&self.file).map_err(|it| unusable(&self.file, it))?;
        Ok(Described::new(digest, open(&self.file)?.manifest))
    }
}

impl Operation for Restore {
    const NAME: &str = "snapshot restore";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Described;

    fn run(&self, session: &Session<'_>) -> Result<Described, Failure> {
        let digest = digest_of(&self.file).map_err(|it| unusable(&self.file, it))?;
        let digits = |it: &str| it.trim().to_ascii_lowercase().replace("sha256:", "");
        if digits(&digest.0) != digits(&self.digest) {
            return Err(unusable(
                &self.file,
                format_args!("its digest is {}, not the one given", digest.0),
            ));
        }
        let snapshot = open(&self.file)?;
        if !snapshot.manifest.fits() {
            let version = snapshot.manifest.version.escape_debug();
            return Err(unusable(
                &self.file,
                format_args!(
                    "another build of Callweave ({version}) made it; run `callweave index` instead"
                ),
            ));
        }
        session.project.index.restore(&snapshot, session.progress)?;
        Ok(Described::new(digest, snapshot.manifest))
    }
}

impl Answer for Described {
    fn write(&self, page: &mut Page) {
        let Manifest {
            version,
            commit,
            files,
            symbols,
            ..
        } = &self.manifest;
        page.line(&self.digest);
        let commit = commit
            .as_ref()
            .map_or(String::new(), |it| format!(", at commit {it}"));
        page.line(format_args!(
            "{}, {}, {:.1} MB{commit}",
            count(*files, "file"),
            count(*symbols, "symbol"),
            self.bytes as f64 / 1e6
        ));
        page.line(match self.restorable {
            true => format!("made by this build of Callweave {version}"),
            false => format!(
                "made by another build of Callweave ({version}), so this one cannot restore it"
            ),
        });
    }
}
