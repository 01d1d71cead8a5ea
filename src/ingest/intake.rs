//! The way in: files go in one by one, and datasets come out.

use super::draft::Store;
use super::stream::Stream;
use super::{ReadError, ReadOptions, Receipt, shape, unpack};
use crate::table::{Samples, Table};
use std::io::{self, Read, Seek, SeekFrom};

/// What one kind of record in the files gave.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub receipt: Receipt,
    /// Requests, or a long table of metrics whose dimensions can describe its rows.
    pub rows: Option<Table>,
    pub series: Vec<Samples>,
}

/// Reads any number of files. Those of one format and shape join in time order.
///
/// ```
/// use undertone::ingest::{Intake, ReadOptions};
///
/// let mut intake = Intake::new(&ReadOptions::default())?;
/// intake.begin("requests.csv");
/// intake.feed(b"route,duration_ms\n/a,12\n/b,30\n")?;
/// intake.end()?;
/// let datasets = intake.finish()?;
/// assert_eq!(datasets[0].receipt.duration.as_ref().unwrap().sum_ms, 42.0);
/// # Ok::<(), undertone::ingest::ReadError>(())
/// ```
pub struct Intake {
    store: Store,
    open: Option<Stream>,
}

impl Intake {
    pub fn new(options: &ReadOptions) -> Result<Self, ReadError> {
        Ok(Self { store: Store::new(options)?, open: None })
    }

    /// Reads a file of any kind. `progress` is told how many of its bytes have been consumed.
    pub fn read(
        &mut self,
        name: &str,
        source: impl Read + Seek,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), ReadError> {
        self.end()?;
        unpack::read_file(name, &mut Counted { source, consumed: 0, progress }, &mut self.store)
    }

    /// The same for a source that cannot seek, such as a pipe. A zip archive is held in memory.
    pub fn read_stream(
        &mut self,
        name: &str,
        source: impl Read,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), ReadError> {
        self.end()?;
        unpack::read_stream(name, &mut Counted { source, consumed: 0, progress }, &mut self.store)
    }

    /// Starts a file that is not [packed](super::is_packed), whose bytes follow through `feed`.
    pub fn begin(&mut self, name: &str) {
        self.open = Some(Stream::new(name, &mut self.store));
    }

    /// Takes the next bytes, cut anywhere. After an error the file is closed.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        let mut stream =
            self.open.take().ok_or_else(|| ReadError::Option("no file is open".into()))?;
        self.store.fill_in_turn(|hand| stream.feed(bytes, hand))?;
        self.open = Some(stream);
        Ok(())
    }

    pub fn end(&mut self) -> Result<(), ReadError> {
        self.open.take().map_or(Ok(()), |stream| self.store.fill_in_turn(|hand| stream.end(hand)))
    }

    pub fn finish(mut self) -> Result<Vec<Dataset>, ReadError> {
        self.end()?;
        shape::datasets(self.store)
    }
}

struct Counted<'a, R> {
    source: R,
    consumed: u64,
    progress: &'a mut dyn FnMut(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.consumed += length as u64;
        (self.progress)(self.consumed);
        Ok(length)
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}
