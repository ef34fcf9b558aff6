//! Where snapshots are kept: an S3-compatible bucket, or a folder that every process can reach.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use callweave_http::{agent, complaint, retried};
use callweave_operations::Failure;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};
use ureq::Agent;

/// For the largest snapshot on a slow link.
const PATIENCE: Duration = Duration::from_secs(900);

pub(crate) enum Store {
    Folder(PathBuf),
    Bucket(Box<Remote>),
}

pub(crate) struct Remote {
    bucket: Bucket,
    credentials: Credentials,
    prefix: String,
    agent: Agent,
}

fn away(cause: impl std::fmt::Display) -> Failure {
    crate::log(format_args!("store: {cause}"));
    Failure::Unavailable(
        "the store of snapshots cannot be used; the server's log has the cause".to_owned(),
    )
}

impl Store {
    pub fn at(place: Option<&str>, usual: PathBuf) -> Result<Self, Failure> {
        let Some(rest) = place.and_then(|it| it.strip_prefix("s3://")) else {
            return match place {
                Some(it) if it.contains("://") => Err(Failure::Usage(
                    "the store must be a folder, or s3://BUCKET[/PREFIX]".to_owned(),
                )),
                _ => Ok(Self::Folder(place.map_or(usual, PathBuf::from))),
            };
        };
        let variable = |name| std::env::var(name).ok().filter(|it| !it.is_empty());
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let region = variable("AWS_REGION").unwrap_or("us-east-1".to_owned());
        let (endpoint, style) = match variable("AWS_ENDPOINT_URL") {
            Some(given) => (given, UrlStyle::Path),
            None => (
                format!("https://s3.{region}.amazonaws.com"),
                UrlStyle::VirtualHost,
            ),
        };
        let bucket = endpoint
            .parse()
            .ok()
            .and_then(|it| Bucket::new(it, style, name.to_owned(), region).ok());
        Ok(Self::Bucket(Box::new(Remote {
            bucket: bucket
                .ok_or_else(|| Failure::Usage("AWS_ENDPOINT_URL is no web address".to_owned()))?,
            credentials: Credentials::from_env().ok_or_else(|| {
                Failure::Usage(
                    "a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".to_owned(),
                )
            })?,
            prefix: prefix
                .split('/')
                .filter(|it| !it.is_empty())
                .map(|it| format!("{it}/"))
                .collect(),
            agent: agent(PATIENCE),
        })))
    }

    /// Part of each object's name, by which one that is lost is told from one that is in another store.
    pub fn tag(&self) -> String {
        let place = match self {
            Self::Folder(folder) => PathBuf::from_iter(folder.components())
                .display()
                .to_string(),
            Self::Bucket(remote) => format!("{} {}", remote.bucket.name(), remote.prefix),
        };
        format!("{:.8}", crate::vault::hash(&place))
    }

    /// Nothing names the object until this has returned, so it need not appear all at once.
    pub fn put(&self, object: &str, file: &Path) -> Result<(), Failure> {
        let Remote {
            bucket,
            credentials,
            prefix,
            agent,
        } = match self {
            Self::Bucket(remote) => &**remote,
            Self::Folder(folder) => {
                let place = folder.join(object);
                return fs::create_dir_all(folder)
                    .and_then(|()| fs::copy(file, &place))
                    .and_then(|_| File::open(place)?.sync_all())
                    .map_err(away);
            }
        };
        let url = bucket
            .put_object(Some(credentials), &format!("{prefix}{object}"))
            .sign(PATIENCE);
        let response = retried(|| agent.put(url.as_str()).send(File::open(file)?)).map_err(away)?;
        if response.status().is_success() {
            Ok(())
        } else {
            Err(away(complaint(response)))
        }
    }

    /// False if there is no such object.
    pub fn get(&self, object: &str, into: &mut impl io::Write) -> Result<bool, Failure> {
        let mut reader: Box<dyn io::Read> = match self {
            Self::Folder(folder) => match File::open(folder.join(object)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
                file => Box::new(file.map_err(away)?),
            },
            Self::Bucket(remote) => {
                let url = remote
                    .bucket
                    .get_object(
                        Some(&remote.credentials),
                        &format!("{}{object}", remote.prefix),
                    )
                    .sign(PATIENCE);
                let response = retried(|| remote.agent.get(url.as_str()).call()).map_err(away)?;
                match response.status().as_u16() {
                    200 => Box::new(response.into_body().into_reader()),
                    404 => return Ok(false),
                    _ => return Err(away(complaint(response))),
                }
            }
        };
        io::copy(&mut reader, into).map(|_| true).map_err(away)
    }

    pub fn delete(&self, object: &str) -> Result<(), Failure> {
        match self {
            Self::Folder(folder) => match fs::remove_file(folder.join(object)) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(away(cause)),
                _ => Ok(()),
            },
            Self::Bucket(remote) => {
                let url = remote
                    .bucket
                    .delete_object(
                        Some(&remote.credentials),
                        &format!("{}{object}", remote.prefix),
                    )
                    .sign(PATIENCE);
                let response =
                    retried(|| remote.agent.delete(url.as_str()).call()).map_err(away)?;
                if response.status().is_success() || response.status() == 404 {
                    Ok(())
                } else {
                    Err(away(complaint(response)))
                }
            }
        }
    }
}
