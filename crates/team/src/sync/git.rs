//! A clone with no files checked out.
//!
//! Git is run with none of the machine's settings, no hooks, no redirects and no protocol but the web's. With nothing
//! checked out, there are no filters or submodules to run either.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use callweave_index::Enclosure;
use callweave_operations::Failure;
use url::Url;

use crate::address;
use crate::folders::{bytes_in, unusable};

const PATIENCE: Duration = Duration::from_secs(30 * 60);
const MOST_CLONE_BYTES: u64 = 4 << 30;
const MOST_OUTPUT_BYTES: u64 = 16 << 20;
/// One more than the history reads, so that it knows there are more.
const MOST_COMMITS: &str = "--max-count=20001";
const BRANCH: &str = "refs/heads/synced";
const PASSED_ON: [&str; 5] = [
    "PATH",
    "SYSTEMROOT",
    "GIT_SSL_CAINFO",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

pub(super) struct Git<'g> {
    folder: &'g Path,
    url: Url,
    reference: String,
    /// They reach git through its environment, where other users cannot read them.
    settings: Vec<(String, String)>,
    secrets: Vec<String>,
}

impl<'g> Git<'g> {
    pub fn new(
        folder: &'g Path,
        url: Url,
        branch: Option<&str>,
        token: Option<String>,
    ) -> Result<Self, Failure> {
        let fixed = [
            ("protocol.allow", "never"),
            ("protocol.https.allow", "always"),
            ("protocol.http.allow", "always"),
            ("http.followRedirects", "false"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
            ("core.hooksPath", "/dev/null"),
            ("core.logAllRefUpdates", "false"),
            ("fetch.recurseSubmodules", "false"),
            ("gc.autoDetach", "false"),
            ("maintenance.autoDetach", "false"),
        ];
        let mut settings =
            Vec::from(fixed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let addresses = address::resolve(&url)?;
        if let Some((host, first)) = url.domain().zip(addresses.first()) {
            let spelt = addresses.iter().map(|it| {
                if it.is_ipv6() {
                    format!("[{}]", it.ip())
                } else {
                    it.ip().to_string()
                }
            });
            settings.push((
                "http.curloptResolve".to_owned(),
                format!(
                    "{host}:{}:{}",
                    first.port(),
                    Vec::from_iter(spelt).join(",")
                ),
            ));
        }
        // All three forges take any name with a token. One that needs its own is given as NAME:TOKEN.
        let login = token.as_ref().map(|it| {
            BASE64_STANDARD.encode(if it.contains(':') {
                it.clone()
            } else {
                format!("x-access-token:{it}")
            })
        });
        settings.extend(login.iter().map(|it| {
            (
                format!("http.{}/.extraHeader", address::origin(&url)),
                format!("Authorization: Basic {it}"),
            )
        }));
        let reference = branch.map_or("HEAD".to_owned(), |it| format!("refs/heads/{it}"));
        Ok(Self {
            folder,
            url,
            reference,
            settings,
            secrets: token.into_iter().chain(login).collect(),
        })
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<String, Failure> {
        let [mut given, output, errors] = [(); 3]
            .map(|()| tempfile::tempfile_in(self.folder).map_err(unusable))
            .into_iter()
            .collect::<Result<Vec<File>, _>>()?
            .try_into()
            .expect("there are three");
        given
            .write_all(input)
            .and_then(|()| given.rewind())
            .map_err(unusable)?;
        let mut command = Command::new("git");
        command.args(arguments).current_dir(self.folder).env_clear();
        command.envs(
            PASSED_ON
                .into_iter()
                .filter_map(|it| Some((it, std::env::var_os(it)?))),
        );
        command.envs([
            ("GIT_DIR", ".git"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_CONFIG_COUNT", &self.settings.len().to_string()),
        ]);
        for (number, (name, value)) in self.settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{number}"), name)
                .env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        let copy = |it: &File| it.try_clone().map(Stdio::from).map_err(unusable);
        let child = command
            .stdin(given)
            .stdout(copy(&output)?)
            .stderr(copy(&errors)?)
            .spawn();
        let mut child = child
            .map_err(|it| Failure::Unanswerable(format!("the worker cannot run git: {it}")))?;
        let began = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait().map_err(unusable)? {
                break status;
            }
            let is_long = began.elapsed() > Duration::from_secs(1);
            let has_said_much = [&output, &errors]
                .iter()
                .any(|it| it.metadata().is_ok_and(|it| it.len() > MOST_OUTPUT_BYTES));
            if began.elapsed() > PATIENCE
                || has_said_much
                || is_long && bytes_in(self.folder) > MOST_CLONE_BYTES
            {
                child.kill().and_then(|()| child.wait()).ok();
                fs::remove_dir_all(self.folder.join(".git")).ok();
                return Err(Failure::Usage(format!(
                    "the clone is over the limit of {} GB, or of {} minutes",
                    MOST_CLONE_BYTES >> 30,
                    PATIENCE.as_secs() / 60
                )));
            }
            std::thread::sleep(Duration::from_millis(if is_long { 200 } else { 3 }));
        };
        let (mut file, mut bytes) = (if status.success() { output } else { errors }, Vec::new());
        file.rewind()
            .and_then(|()| file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes))
            .map_err(unusable)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        if status.success() {
            return Ok(text);
        }
        let said = self
            .secrets
            .iter()
            .fold(text, |text, it| text.replace(it, "…"));
        Err(Failure::Unanswerable(format!("git: {}", cause_in(&said))))
    }

    /// The commit that the host has now. Nothing is fetched.
    pub fn latest(&self) -> Result<String, Failure> {
        let listed = self.run(
            &["ls-remote", "--", self.url.as_str(), &self.reference],
            b"",
        )?;
        let found = listed
            .lines()
            .filter_map(|it| it.split_once('\t'))
            .find(|it| it.1 == self.reference);
        found.map(|it| it.0.to_owned()).ok_or_else(|| {
            Failure::Unanswerable("the repository has no commits, or no such branch".to_owned())
        })
    }

    /// Gives the commit that is then `HEAD`.
    pub fn fetch(&self) -> Result<String, Failure> {
        let (folder, wanted) = (
            self.folder.join(".git"),
            format!("+{}:{BRANCH}", self.reference),
        );
        let fetch = || {
            self.run(
                &["init", "--quiet", "--template=", "--initial-branch=synced"],
                b"",
            )?;
            self.run(
                &[
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--update-head-ok",
                    "--",
                    self.url.as_str(),
                    &wanted,
                ],
                b"",
            )?;
            Ok(self
                .run(&["rev-parse", "--verify", "HEAD^{commit}"], b"")?
                .trim()
                .to_owned())
        };
        let was_there = folder.exists();
        // A worker that was killed may have left locks, or half a pack.
        fetch().or_else(|failure| {
            if was_there && fs::remove_dir_all(&folder).is_ok() {
                fetch()
            } else {
                Err(failure)
            }
        })
    }

    /// The files of a repository that has the commits and nothing else: no tree, and no file of any version.
    pub fn commits_alone(&self, head: &str) -> Result<Vec<Enclosure>, Failure> {
        let scratch = tempfile::tempdir_in(self.folder).map_err(unusable)?;
        let commits = self.run(&["rev-list", MOST_COMMITS, "HEAD"], b"")?;
        self.run(
            &[
                "pack-objects",
                "--quiet",
                "--window=0",
                &scratch.path().join("pack").to_string_lossy(),
            ],
            commits.as_bytes(),
        )?;
        let packs = fs::read_dir(scratch.path())
            .map_err(unusable)?
            .flatten()
            .map(|it| {
                Ok((
                    format!(".git/objects/pack/{}", it.file_name().to_string_lossy()),
                    fs::read(it.path()).map_err(unusable)?,
                ))
            });
        packs
            .chain([Ok((
                ".git/HEAD".to_owned(),
                format!("{head}\n").into_bytes(),
            ))])
            .collect()
    }
}

/// Git's last line often says no more than that it failed.
fn cause_in(said: &str) -> String {
    if said.contains("could not read Username") {
        return "the host wants a token, or does not accept this one".to_owned();
    }
    let lines = said.lines().map(|it| {
        it.trim()
            .trim_start_matches("fatal: ")
            .trim_start_matches("error: ")
    });
    let lines = Vec::from_iter(lines.filter(|it| !it.is_empty()));
    let last = lines[lines.len().saturating_sub(3)..].join("; ");
    last.chars()
        .filter(|it| !it.is_control())
        .take(500)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_keeps_the_lines_that_say_why() {
        let said =
            "warning: a\nerror: Unable to find 25\r\n\nCannot obtain 25\nerror: fetch failed.\n";
        assert_eq!(
            super::cause_in(said),
            "Unable to find 25; Cannot obtain 25; fetch failed."
        );
    }
}
