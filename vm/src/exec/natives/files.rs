//! The natives that read files. None keeps a position, so each can run again after a collection.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;

use gclab_gc::{Kind, Site};

use super::scope::{Local, Outcome, Scope};
use crate::fault::{FaultKind, Stop, checked_header};
use crate::values;

/// The most bytes that follow the first of a UTF-8 character.
const CONTINUATION_BYTES: usize = 3;

fn path(scope: &Scope<'_>) -> Result<PathBuf, Stop> {
    Ok(String::from_utf8_lossy(scope.scanned(0)?).into_owned().into())
}

/// Opens the file that the first argument names, and notes that. A pipe would give other bytes the second time.
fn open(scope: &mut Scope<'_>) -> Result<Option<(File, u64)>, Stop> {
    let path = path(scope)?;
    let metadata = path.metadata().ok().filter(Metadata::is_file);
    let opened = metadata.and_then(|metadata| Some((File::open(&path).ok()?, metadata.len())));
    if opened.is_some() {
        scope.host().files_read.insert(path);
    }
    Ok(opened)
}

pub(super) fn file_exists<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    Ok(Local::immediate(values::boolean(path(scope)?.exists())))
}

pub(super) fn read_file<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let Some((mut file, length)) = open(scope)? else { return Ok(Local::NIL) };
    checked_header(Kind::String, length as i64, Site(0))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_or(Ok(Local::NIL), |_| scope.new_string(&bytes))
}

pub(super) fn read_piece<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let start = u64::try_from(scope.int(1)?)
        .map_err(|_| FaultKind::Bounds.stop("`read-piece` needs a start that is not negative"))?;
    let count = checked_header(Kind::String, scope.int(2)?, Site(0))?.length();
    let bytes = if scope.argument(0).is_nil() {
        scope.host().input.as_ref().map(|input| piece(Cursor::new(&input[..]), start, count))
    } else {
        open(scope)?.map(|(file, _)| piece(file, start, count))
    };
    bytes.and_then(Result::ok).map_or(Ok(Local::NIL), |bytes| scope.new_string(&bytes))
}

fn piece(mut source: impl Read + Seek, start: u64, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.seek(SeekFrom::Start(start))?;
    source.take((count + CONTINUATION_BYTES) as u64).read_to_end(&mut bytes)?;
    let continuing = bytes.iter().skip(count).take_while(|&byte| byte & 0xc0 == 0x80).count();
    bytes.truncate(count + continuing);
    Ok(bytes)
}
