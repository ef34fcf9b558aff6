//! Advisories on disk: records as files, zip archives of them, or a folder with any of those.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use callweave_facts::decode;
use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::record::Record;
use super::{Error, Release, archive};
use crate::{Ecosystem, Unread};

const RECORD_EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

/// What a database has on one ecosystem.
#[derive(Clone, Debug, Serialize)]
pub struct Holding {
    pub ecosystem: Ecosystem,
    pub records: usize,
    /// When the latest record was changed, if any has a date.
    pub newest: Option<String>,
    pub age_days: Option<i64>,
}

/// The part of a database that is about some packages.
pub(super) struct Extract {
    records: Vec<Record>,
    /// By ecosystem and key, places in `records`.
    places: FxHashMap<(Ecosystem, String), Vec<usize>>,
    pub holdings: Vec<Holding>,
    pub unread: Vec<Unread>,
}

/// What is kept of every record.
struct Sighting {
    id: String,
    modified: Option<Timestamp>,
    /// One ecosystem's archive has the records that it shares with others, which says nothing of the rest of theirs.
    sole_ecosystem: Option<Ecosystem>,
    /// If it is about a wanted package.
    record: Option<Box<Record>>,
}

type Wanted = BTreeMap<Ecosystem, FxHashSet<String>>;
type Reading = Result<Option<Sighting>, Unread>;

impl Extract {
    pub fn read(path: &Path, releases: &[Release]) -> Result<Self, Error> {
        let mut wanted = Wanted::new();
        for it in releases {
            wanted
                .entry(it.ecosystem)
                .or_default()
                .insert(it.ecosystem.key(&it.name));
        }
        let files = files(path, &wanted).map_err(Error::on_disk(path))?;
        let readings = files
            .par_iter()
            .map(|it| read_file(it, &wanted).map_err(Error::on_disk(it)));
        let (mut sightings, mut unread) = (Vec::new(), Vec::new());
        for reading in readings.collect::<Vec<_>>() {
            for it in reading? {
                match it {
                    Ok(sighting) => sightings.extend(sighting),
                    Err(file) => unread.push(file),
                }
            }
        }
        unread.sort_by(|a, b| a.file.cmp(&b.file));
        if sightings.is_empty() {
            let cause = unread
                .first()
                .map(|it| format!(" ({}: {})", it.file, it.reason));
            let cause = format!(
                "it holds no advisories in OSV's format{}",
                cause.unwrap_or_default()
            );
            return Err(Error::on_disk(path)(io::Error::other(cause)));
        }
        // Of a record's copies the latest holds, and it may be the one that withdraws it.
        sightings.sort_by(|a, b| (&a.id, b.modified).cmp(&(&b.id, a.modified)));
        sightings.dedup_by(|a, b| a.id == b.id);
        let holdings = wanted
            .keys()
            .filter_map(|&it| holding(it, &sightings))
            .collect();
        let records = Vec::from_iter(sightings.into_iter().filter_map(|it| Some(*it.record?)));
        let mut places = FxHashMap::<_, Vec<usize>>::default();
        for (place, record) in records.iter().enumerate() {
            for package in FxHashSet::from_iter(packages(record, &wanted)) {
                places.entry(package).or_default().push(place);
            }
        }
        Ok(Self {
            records,
            places,
            holdings,
            unread,
        })
    }

    pub fn about(&self, release: &Release) -> impl Iterator<Item = &Record> {
        let key = (release.ecosystem, release.ecosystem.key(&release.name));
        let places = self.places.get(&key).into_iter().flatten();
        places.map(|&it| &self.records[it])
    }
}

fn holding(ecosystem: Ecosystem, sightings: &[Sighting]) -> Option<Holding> {
    let own = sightings
        .iter()
        .filter(|it| it.sole_ecosystem == Some(ecosystem));
    // Go's repository dates its records in the year 1 until they are published.
    let newest = own
        .clone()
        .map(|it| it.modified)
        .max()?
        .filter(|it| *it > Timestamp::UNIX_EPOCH);
    Some(Holding {
        ecosystem,
        records: own.count(),
        newest: newest.map(|it| it.strftime("%F").to_string()),
        age_days: newest.map(|it| Timestamp::now().duration_since(it).as_hours().max(0) / 24),
    })
}

/// In OSV's layout, with a folder to an ecosystem, the other ecosystems' gigabytes are left unread.
fn files(root: &Path, wanted: &Wanted) -> io::Result<Vec<PathBuf>> {
    if fs::metadata(root)?.is_file() {
        return Ok(vec![root.to_owned()]);
    }
    let is_wanted = |it: &DirEntry| {
        wanted
            .keys()
            .any(|ecosystem| it.file_name() == ecosystem.name())
    };
    let top = WalkDir::new(root).min_depth(1).max_depth(1);
    let is_by_ecosystem = top.into_iter().flatten().any(|it| is_wanted(&it));
    let walk = WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|it| {
        let is_other =
            is_by_ecosystem && it.depth() == 1 && it.file_type().is_dir() && !is_wanted(it);
        !is_other && !it.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_file() && (is_record(&name) || extension(&name) == "zip") {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn extension(name: &str) -> String {
    name.rsplit_once('.')
        .map_or("", |it| it.1)
        .to_ascii_lowercase()
}

/// An archive made on a Mac has a hidden twin of each file.
fn is_record(path: &str) -> bool {
    let is_hidden = path.split('/').any(|it| it.starts_with('.') && it != ".");
    !is_hidden && RECORD_EXTENSIONS.contains(&extension(path).as_str())
}

fn read_file(path: &Path, wanted: &Wanted) -> io::Result<Vec<Reading>> {
    let name = path.display().to_string();
    if RECORD_EXTENSIONS.contains(&extension(&name).as_str()) {
        let size = fs::metadata(path).and_then(|it| archive::check_size(it.len()));
        return Ok(vec![sight(
            name,
            size.and_then(|()| fs::read(path)),
            wanted,
        )]);
    }
    let members = archive::members(path, is_record)?.par_bridge();
    members
        .map(|it| it.map(|it| sight(format!("{name}/{}", it.name), it.unpack(), wanted)))
        .collect()
}

fn sight(file: String, bytes: io::Result<Vec<u8>>, wanted: &Wanted) -> Reading {
    let bytes = bytes.map_err(|it| it.to_string());
    let record = bytes.and_then(|it| parse(&decode(&it), extension(&file) == "json"));
    let Some(record) = record.map_err(|reason| Unread { file, reason })? else {
        return Ok(None);
    };
    let entries = &record.affected;
    let is_sole = |it: &Ecosystem| {
        !entries.is_empty() && entries.iter().all(|entry| entry.package.is_in(*it))
    };
    let is_wanted = record.withdrawn.is_none() && packages(&record, wanted).next().is_some();
    Ok(Some(Sighting {
        id: record.id.clone(),
        modified: record.modified.parse().ok(),
        sole_ecosystem: wanted.keys().copied().find(is_sole),
        record: is_wanted.then(|| Box::new(record)),
    }))
}

/// `None` for a sound file of another kind, such as a database's index.
fn parse(text: &str, is_json: bool) -> Result<Option<Record>, String> {
    fn read<T: serde::de::DeserializeOwned>(text: &str, is_json: bool) -> Result<T, String> {
        let read = match is_json {
            true => serde_json::from_str(text).map_err(|it| it.to_string()),
            false => serde_saphyr::from_str(text).map_err(|it| it.to_string()),
        };
        read.map_err(|it| it.lines().next().unwrap_or_default().to_owned())
    }
    match read::<Record>(text, is_json) {
        Ok(record) => {
            Ok(Some(record).filter(|it| !it.affected.is_empty() || it.withdrawn.is_some()))
        }
        Err(cause) => match read::<Value>(text, is_json) {
            Ok(other) if other.get("affected").is_none() => Ok(None),
            _ => Err(cause),
        },
    }
}

/// The wanted packages that a record is about.
fn packages(record: &Record, wanted: &Wanted) -> impl Iterator<Item = (Ecosystem, String)> {
    record.affected.iter().filter_map(|entry| {
        let (&ecosystem, keys) = wanted.iter().find(|it| entry.package.is_in(*it.0))?;
        let key = ecosystem.key(&entry.package.name);
        keys.contains(&key).then_some((ecosystem, key))
    })
}
