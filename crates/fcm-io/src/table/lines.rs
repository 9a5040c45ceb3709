//! Lines of delimited text as they arrive. Each is one row, so a faulty one harms no other.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use fcm_data::Row;

use super::delimited::{LineFeeds, to_row};
use super::dialect;
use crate::error::Within;
use crate::{Error, Input, Result, limits};

/// A thread reads them, so that waiting for one can time out.
#[derive(Debug)]
pub(crate) struct Lines {
    batches: Receiver<Result<Vec<Vec<u8>>>>,
    batch: std::vec::IntoIter<Vec<u8>>,
    pub(crate) is_over: bool,
}

#[derive(Debug)]
pub(crate) struct LineParser {
    pub(crate) separator: u8,
}

impl Lines {
    pub(crate) fn open(input: Input) -> Self {
        let (sender, batches) = sync_channel(2);
        std::thread::spawn(move || {
            let name = input.name.clone();
            let sent = send_lines(input.into_decoded(), &sender).within(name);
            sent.map_err(|error| sender.send(Err(error)))
        });
        Self { batches, batch: Vec::new().into_iter(), is_over: false }
    }

    /// The next line with its line feed, or `None` at the end or after `patience`.
    pub(crate) fn next(&mut self, patience: Duration) -> Result<Option<Vec<u8>>> {
        if self.batch.len() == 0 {
            match self.batches.recv_timeout(patience) {
                Ok(batch) => self.batch = batch?.into_iter(),
                Err(why) => self.is_over = why == RecvTimeoutError::Disconnected,
            }
        }
        Ok(self.batch.next())
    }
}

fn send_lines(reader: Box<dyn Read>, sender: &SyncSender<Result<Vec<Vec<u8>>>>) -> Result<()> {
    let (mut reader, mut batch) =
        (BufReader::with_capacity(1 << 16, LineFeeds::new(reader)), Vec::new());
    loop {
        let mut line = Vec::new();
        if reader.by_ref().take(limits::ROW_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        limits::check("bytes in a row", line.len(), limits::ROW_BYTES)?;
        batch.push(line);
        if !reader.buffer().contains(&b'\n') && sender.send(Ok(std::mem::take(&mut batch))).is_err()
        {
            return Ok(());
        }
    }
}

impl LineParser {
    /// For the dialect of these first lines. A `sep=;` line among them becomes blank.
    pub(crate) fn new(lines: &mut [Vec<u8>]) -> Self {
        let sample = lines.concat();
        let declared = dialect::declared_separator(&sample).inspect(|_| lines[0].clear());
        Self { separator: declared.unwrap_or_else(|| dialect::separator(&sample)) }
    }

    pub(crate) fn row(&self, number: usize, line: &[u8]) -> Result<Row> {
        // Building a CSV reader costs more than all else that a row needs.
        if !line.contains(&b'"') {
            return to_row(number, line.split(|&own| own == self.separator), self.separator);
        }
        let mut record = csv::ByteRecord::new();
        let mut reader = dialect::csv_builder(self.separator).from_reader(Cursor::new(line));
        reader.read_byte_record(&mut record).map_err(io::Error::from)?;
        match record.as_slice().ends_with(b"\n") {
            true => {
                Err(Error::malformed("a quote is never closed")
                    .within(format_args!("row {number}")))
            }
            false => to_row(number, record.iter(), self.separator),
        }
    }
}
