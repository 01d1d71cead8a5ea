//! The worker's side: files in, pages out.

use super::{Reply, each};
use crate::engine::{Chip, Engine, Export, RowWindow, Stage};
use crate::ingest::{Intake, ReadOptions, Receipt};
use crate::report::page::Page;
use crate::report::place::{Place, RowQuery};
use crate::table::{Filter, Scope};
use js_sys::{Function, Uint8Array};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// Each synchronous read has a fixed cost, so they are made large.
const READ_BYTES: usize = 4 << 20;

/// A file that can be read anywhere, as an archive needs.
struct SeekableFile<'a> {
    read_range: &'a Function,
    size: u64,
    position: u64,
}

impl Read for SeekableFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let [from, to] =
            [self.position, self.position + buffer.len() as u64].map(|at| JsValue::from(at as f64));
        let moved =
            |_| io::Error::other("it has changed or moved since it was chosen; choose it again");
        let bytes: Uint8Array =
            self.read_range.call2(&JsValue::NULL, &from, &to).map_err(moved)?.unchecked_into();
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SeekableFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[wasm_bindgen]
pub struct FileIntake(Intake);

#[wasm_bindgen]
impl FileIntake {
    #[wasm_bindgen(constructor)]
    pub fn new(options: Ts<ReadOptions>) -> Reply<Self> {
        Ok(Self(Intake::new(&options.to_rust()?)?))
    }

    pub fn begin(&mut self, name: &str) {
        self.0.begin(name);
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Reply<()> {
        Ok(self.0.feed(bytes)?)
    }

    pub fn end(&mut self) -> Reply<()> {
        Ok(self.0.end()?)
    }

    #[wasm_bindgen(js_name = readPacked)]
    pub fn read_packed(
        &mut self,
        name: &str,
        size: f64,
        #[wasm_bindgen(unchecked_param_type = "(from: number, to: number) => Uint8Array")]
        read_range: &Function,
    ) -> Reply<()> {
        let file = SeekableFile { read_range, size: size as u64, position: 0 };
        Ok(self.0.read(name, BufReader::with_capacity(READ_BYTES, file), &mut |_| ())?)
    }

    pub fn finish(self) -> Reply<LoadedData> {
        Ok(LoadedData(Engine::new(self.0.finish()?)))
    }
}

#[wasm_bindgen]
pub struct LoadedData(Engine);

#[wasm_bindgen]
impl LoadedData {
    pub fn receipts(&self) -> Reply<Vec<Ts<Receipt>>> {
        each(self.0.receipts())
    }

    pub fn select(&mut self, scope: Ts<Scope>) -> Reply<Vec<Ts<Chip>>> {
        self.0.select(scope.to_rust()?)?;
        each(&self.0.chips())
    }

    pub fn narrow(&self, filter: Ts<Filter>, typed: &str) -> Reply<Ts<Filter>> {
        Ok(self.0.narrow(filter.to_rust()?, typed)?.into_ts()?)
    }

    pub fn preview(&self, stage: Ts<Stage>) -> Reply<Option<Ts<Page>>> {
        Ok(self.0.preview(stage.to_rust()?).map(|page| page.into_ts()).transpose()?)
    }

    pub fn page(&self, place: Ts<Place>) -> Reply<Ts<Page>> {
        Ok(self.0.page(place.to_rust()?).into_ts()?)
    }

    pub fn rows(&self, query: Ts<RowQuery>, first: usize, count: usize) -> Reply<Ts<RowWindow>> {
        Ok(self.0.rows(&query.to_rust()?, first, count)?.into_ts()?)
    }

    pub fn export(&self, wanted: Ts<Export>) -> Reply<String> {
        Ok(self.0.export(&wanted.to_rust()?)?)
    }
}
