//! Lines of delimited text as they arrive. A faulty one harms no other.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use fcm_data::Row;

use super::delimited::{LineFeeds, to_row};
use super::dialect;
use crate::error::Within;
use crate::{Error, Input, Result, limits};

/// A quoted cell may go on for so many lines, if each comes this soon. Otherwise its quote is a slip.
const LINES_IN_A_CELL: usize = 100;
const PATIENCE_IN_A_CELL: Duration = Duration::from_millis(200);

/// A thread reads them, so that waiting for one can time out.
#[derive(Debug)]
pub(crate) struct Lines {
    batches: Receiver<Result<Vec<Vec<u8>>>>,
    arrived: VecDeque<Vec<u8>>,
    has_ended: bool,
    /// How many have been handed out.
    count: usize,
}

/// The text of one row, with its line feed.
pub(crate) struct Record {
    pub(crate) line: usize,
    pub(crate) text: Vec<u8>,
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
        Self { batches, arrived: VecDeque::new(), has_ended: false, count: 0 }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.has_ended && self.arrived.is_empty()
    }

    /// The next row, or `None` at the end or after `patience`.
    pub(crate) fn next(&mut self, patience: Duration) -> Result<Option<Record>> {
        if !self.has(0, patience)? {
            return Ok(None);
        }
        let (line, lines) = (self.count + 1, self.lines_in_row()?);
        self.count += lines;
        let mut text = self.arrived.pop_front().unwrap_or_default();
        text.extend(self.arrived.drain(..lines - 1).flatten());
        limits::check("bytes in a row", text.len(), limits::ROW_BYTES)?;
        Ok(Some(Record { line, text }))
    }

    /// Whether the line at this place among those to come is there in time.
    fn has(&mut self, place: usize, patience: Duration) -> Result<bool> {
        if self.arrived.len() <= place {
            match self.batches.recv_timeout(patience) {
                Ok(batch) => self.arrived.extend(batch?),
                Err(why) => self.has_ended = why == RecvTimeoutError::Disconnected,
            }
        }
        Ok(self.arrived.len() > place)
    }

    /// One, unless the next line opens a quoted cell that a later one closes as RFC 4180 has it.
    fn lines_in_row(&mut self) -> Result<usize> {
        let mut is_quoted = false;
        for place in 0..LINES_IN_A_CELL {
            match self
                .has(place, PATIENCE_IN_A_CELL)?
                .then(|| ends_quoted(&self.arrived[place], is_quoted))
                .flatten()
            {
                Some(true) => is_quoted = true,
                Some(false) => return Ok(place + 1),
                None => break,
            }
        }
        Ok(1)
    }
}

/// Whether a line ends inside a quoted cell. `None` if a quote closes in the middle of a cell.
fn ends_quoted(line: &[u8], mut is_quoted: bool) -> Option<bool> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| b",;\t| \r\n".contains(byte));
    let mut quotes = (0..line.len()).filter(|&at| line[at] == b'"');
    while let Some(at) = quotes.next() {
        match (is_quoted, line.get(at + 1)) {
            (true, Some(b'"')) => _ = quotes.next(),
            (true, next) => is_quoted = is_edge(next).then_some(false)?,
            (false, _) => is_quoted = is_edge(line[..at].last()),
        }
    }
    Some(is_quoted)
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
            return to_row(number, line.split(|&byte| byte == self.separator), self.separator);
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
