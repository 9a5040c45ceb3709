//! Unpacks gzip as it is read.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::Source;
use crate::limits::{FILE_BYTES, GZIP_RATIO};

pub(super) const MAGIC: &[u8] = b"\x1f\x8b";

/// A table that streams may be of any size, so what is limited is how far it expands.
pub(super) struct Unpacked {
    /// `Take` counts the packed bytes.
    decoder: MultiGzDecoder<io::Take<Source>>,
    unpacked: u64,
}

impl Unpacked {
    pub(super) fn new(packed: Source) -> Self {
        Self { decoder: MultiGzDecoder::new(packed.take(u64::MAX)), unpacked: 0 }
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                io::Error::other(format!("the gzip file is damaged or cut off ({error})"))
            }
            _ => error,
        })?;
        self.unpacked += read as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.unpacked > FILE_BYTES as u64 && self.unpacked / GZIP_RATIO as u64 > packed {
            return Err(io::Error::other(format!(
                "it unpacks to more than {} MiB and {GZIP_RATIO} times its size, which is the \
                 limit; unpack it first",
                FILE_BYTES >> 20
            )));
        }
        Ok(read)
    }
}
