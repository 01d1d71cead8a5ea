//! The way in: files go in one by one, and datasets come out.

use super::{ReadError, ReadOptions, Receipt};
use crate::table::{Samples, Table};
use std::io::{Read, Seek};

/// What one kind of record in the files gave.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub receipt: Receipt,
    /// Requests, or a long table of metrics whose dimensions can describe its rows.
    pub rows: Option<Table>,
    pub series: Vec<Samples>,
}

pub fn is_packed(_head: &[u8]) -> bool {
    false
}

pub struct Intake;

impl Intake {
    pub fn new(_options: &ReadOptions) -> Result<Self, ReadError> {
        Ok(Self)
    }
    pub fn read(
        &mut self,
        name: &str,
        source: impl Read + Seek,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), ReadError> {
        self.read_stream(name, source, progress)
    }
    pub fn read_stream(
        &mut self,
        _name: &str,
        _source: impl Read,
        _progress: &mut dyn FnMut(u64),
    ) -> Result<(), ReadError> {
        Ok(())
    }
    pub fn begin(&mut self, _name: &str) {}
    pub fn feed(&mut self, _bytes: &[u8]) -> Result<(), ReadError> {
        Ok(())
    }
    pub fn end(&mut self) -> Result<(), ReadError> {
        Ok(())
    }
    pub fn finish(self) -> Result<Vec<Dataset>, ReadError> {
        Err(ReadError::Option("no format can be read yet".into()))
    }
}
