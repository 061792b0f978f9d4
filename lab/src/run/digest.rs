//! SHA-256 digests of programs, inputs, outputs and executables.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use gclab_record::{FileRecord, Output};
use sha2::{Digest, Sha256};

/// The SHA-256 of some bytes, as `sha256sum` prints it.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The same of a file, if it can be read.
pub(super) fn file_digest(path: &Path) -> Option<String> {
    let seen = OutputDigest::default();
    io::copy(&mut File::open(path).ok()?, &mut seen.tap(Box::new(io::sink()))).ok()?;
    Some(seen.output().digest)
}

/// A file's name and digest. That is empty if the file can no longer be read.
pub(super) fn file_record(path: &Path) -> FileRecord {
    FileRecord { name: path.display().to_string(), digest: file_digest(path).unwrap_or_default() }
}

/// The digest of what has passed through the writers that it made.
#[derive(Clone, Default)]
pub(crate) struct OutputDigest(Rc<RefCell<Seen>>);

#[derive(Clone, Default)]
struct Seen {
    hasher: Sha256,
    bytes: u64,
}

impl OutputDigest {
    pub(crate) fn tap(&self, writer: Box<dyn Write>) -> Box<dyn Write> {
        Box::new(Tap { seen: self.0.clone(), writer })
    }

    pub(crate) fn output(&self) -> Output {
        let Seen { hasher, bytes } = self.0.borrow().clone();
        Output { bytes, digest: hex::encode(hasher.finalize()) }
    }
}

struct Tap {
    seen: Rc<RefCell<Seen>>,
    writer: Box<dyn Write>,
}

impl Write for Tap {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        let mut seen = self.seen.borrow_mut();
        seen.hasher.update(&bytes[..written]);
        seen.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
