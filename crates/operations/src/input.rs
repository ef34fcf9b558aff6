//! Text that a command is given in a file or on standard input.

use std::fs::File;
use std::io::{self, Read};

use callweave_facts::decode;

/// The coverage of a few million lines takes about half of this.
const MOST_BYTES: u64 = 256 << 20;

pub fn read_input(path: &str) -> Result<String, String> {
    read_bytes(path).map(|it| decode(&it).into_owned())
}

/// `-` is standard input.
pub(crate) fn read_bytes(path: &str) -> Result<Vec<u8>, String> {
    let read = || {
        let input: Box<dyn Read> = match path {
            "-" => Box::new(io::stdin()),
            path => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        input
            .take(MOST_BYTES + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    match read().map_err(|cause: io::Error| cause.to_string())? {
        bytes if bytes.len() as u64 > MOST_BYTES => {
            Err(format!("it is over the limit of {} MB", MOST_BYTES >> 20))
        }
        bytes => Ok(bytes),
    }
}
