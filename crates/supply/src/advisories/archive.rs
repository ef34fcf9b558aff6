//! The files in a zip archive, read within bounds.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

/// The most that OSV's own API sends for one answer.
const MOST_RECORD_BYTES: u64 = 32 << 20;
/// Well above what JSON shrinks by, and a tenth of what a bomb does.
const MOST_GROWTH: u64 = 100;

/// Still packed, so that any thread can unpack it.
pub(super) struct Member {
    pub name: String,
    packed: Vec<u8>,
    method: CompressionMethod,
    size: u64,
    checksum: u32,
}

/// An archive that says it is too large is refused before anything is unpacked, and no member is unpacked past
/// the size that it states.
pub(super) fn members(
    path: &Path,
    is_wanted: fn(&str) -> bool,
) -> io::Result<impl Iterator<Item = io::Result<Member>> + Send> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    let (mut wanted, mut total) = (Vec::new(), 0_u64);
    for place in 0..archive.len() {
        let member = archive.by_index_raw(place)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if is_wanted(&name) {
            let size = member.size().max(member.compressed_size());
            total = total.saturating_add(size);
            check_size(size).map_err(|it| io::Error::other(format!("{name}: {it}")))?;
            wanted.push((place, name));
        }
    }
    if total > MOST_RECORD_BYTES.max(length.saturating_mul(MOST_GROWTH)) {
        return Err(io::Error::other(format!(
            "it unpacks to {total} bytes, and the limit is {MOST_GROWTH} times its own size"
        )));
    }
    Ok(wanted.into_iter().map(move |(place, name)| {
        let mut member = archive.by_index_raw(place)?;
        let mut packed = Vec::new();
        member.read_to_end(&mut packed)?;
        Ok(Member {
            name,
            packed,
            method: member.compression(),
            size: member.size(),
            checksum: member.crc32(),
        })
    }))
}

pub(super) fn check_size(bytes: u64) -> io::Result<()> {
    match bytes {
        ..=MOST_RECORD_BYTES => Ok(()),
        _ => Err(io::Error::other(format!(
            "it has {bytes} bytes, and the limit for an advisory is {MOST_RECORD_BYTES}"
        ))),
    }
}

impl Member {
    pub fn unpack(&self) -> io::Result<Vec<u8>> {
        let packed = self.packed.as_slice();
        let reader: Box<dyn Read> = match self.method {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(io::Error::other("it is neither stored nor deflated")),
        };
        let mut reader = CrcReader::new(reader.take(self.size));
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        match reader.crc().sum() == self.checksum {
            true => Ok(bytes),
            false => Err(io::Error::other("its checksum is wrong")),
        }
    }
}
