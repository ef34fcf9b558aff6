//! Prints what tree-sitter makes of a file.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let path = env::args().nth(1).ok_or(io::Error::other("name a file"))?;
    let grammar = callweave_languages::grammar_of(&path)
        .ok_or(io::Error::other("no grammar reads that file"))?;
    print!("{}", grammar.outline(&fs::read_to_string(path)?));
    Ok(())
}
