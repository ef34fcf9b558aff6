//! The parts that many pages share.

mod code;
mod controls;
mod links;
mod notes;
mod relations;
mod states;
mod words;

pub(crate) use self::code::*;
pub(crate) use self::controls::*;
pub(crate) use self::links::*;
pub(crate) use self::notes::*;
pub(crate) use self::relations::*;
pub(crate) use self::states::*;
pub(crate) use self::words::*;
