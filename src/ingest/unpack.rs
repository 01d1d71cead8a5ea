//! gzip, zstd, zip and tar, around any format and around each other.

use super::draft::Store;
use super::gzip::{DamagedMember, Members};
use super::stream::Stream;
use super::{ReadError, workbook};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use zip::result::ZipError;

const CHUNK: usize = 256 << 10;
/// Enough to see a tar header.
const SIGNATURE: u64 = 512;
const DEEPEST: usize = 5;
/// The most that one file may unpack to, with all that is in it.
const MOST_UNPACKED: u64 = 256 << 30;
/// A zip archive cannot be read as a stream, so one inside another is held whole.
const LARGEST_HELD: u64 = 512 << 20;
const ZIP_METHODS: [(u16, &str); 6] =
    [(9, "Deflate64"), (12, "bzip2"), (14, "LZMA"), (93, "zstd"), (95, "xz"), (98, "PPMd")];

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Gzip,
    Zstd,
    Tar,
    Zip,
    OldExcel,
}

fn packing(head: &[u8]) -> Option<Packing> {
    match head {
        [0x1f, 0x8b, ..] => Some(Packing::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Packing::Zstd),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Packing::Zip),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Packing::OldExcel),
        _ => (head.get(257..262) == Some(b"ustar") && head.contains(&0)).then_some(Packing::Tar),
    }
}

/// Whether a file that starts with these bytes (512 are enough) is an archive, compressed or a
/// workbook, and so must go through [`Intake::read`](super::Intake::read).
pub fn is_packed(head: &[u8]) -> bool {
    packing(head).is_some()
}

pub trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

pub fn read_file(
    name: &str,
    source: &mut dyn Seekable,
    store: &mut Store,
) -> Result<(), ReadError> {
    let mut unpacker = Unpacker { store, unpacked: 0 };
    let head = signature(name, source)?;
    match packing(&head) {
        Some(Packing::Zip) => unpacker.zip(name, source, 0),
        _ => unpacker.any(name, &mut Cursor::new(head).chain(source), 0),
    }
}

pub fn read_stream(name: &str, source: &mut dyn Read, store: &mut Store) -> Result<(), ReadError> {
    Unpacker { store, unpacked: 0 }.any(name, source, 0)
}

fn damaged(name: &str, error: impl std::fmt::Display) -> ReadError {
    ReadError::in_file(name, format!("it is damaged or cut off ({error})"))
}

/// Why not even the start of a file could be unpacked.
fn unopened(name: &str, error: io::Error) -> ReadError {
    let cause = match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
            "it is locked with a password".into()
        }
        Some(&ZipError::CompressionMethodNotSupported(method)) => {
            let known = ZIP_METHODS.iter().find(|(number, _)| *number == method);
            let method = known.map_or("a rare method", |(_, name)| name);
            format!("it is packed with {method}, and in a zip archive only Deflate is read")
        }
        _ if error.kind() == io::ErrorKind::Unsupported => error.to_string(),
        _ => return damaged(name, error),
    };
    ReadError::in_file(name, cause + "; unpack it first")
}

fn signature(name: &str, source: &mut dyn Read) -> Result<Vec<u8>, ReadError> {
    let mut head = Vec::new();
    source.take(SIGNATURE).read_to_end(&mut head).map_err(|error| unopened(name, error))?;
    Ok(head)
}

struct Unpacker<'a> {
    store: &'a mut Store,
    unpacked: u64,
}

impl Unpacker<'_> {
    fn any(&mut self, name: &str, source: &mut dyn Read, depth: usize) -> Result<(), ReadError> {
        if depth > DEEPEST {
            return Err(ReadError::in_file(
                name,
                format!("it is packed more than {DEEPEST} times over; unpack it first"),
            ));
        }
        let head = signature(name, source)?;
        let packing = packing(&head);
        let mut source = BufReader::with_capacity(CHUNK, Cursor::new(head).chain(source));
        match packing {
            None => self.plain(name, &mut source, depth > 0),
            Some(Packing::Gzip) => self.any(name, &mut Members::new(source), depth + 1),
            Some(Packing::Zstd) => self.any(
                name,
                &mut ZstdFrames { source: &mut source, frame: FrameDecoder::new() },
                depth + 1,
            ),
            Some(Packing::Tar) => self.tar(name, &mut source, depth),
            Some(Packing::OldExcel) => Err(workbook::other_kind(name)),
            Some(Packing::Zip) => {
                let mut held = Vec::new();
                source
                    .take(LARGEST_HELD)
                    .read_to_end(&mut held)
                    .map_err(|error| damaged(name, error))?;
                if held.len() as u64 == LARGEST_HELD {
                    Err(ReadError::in_file(
                        name,
                        "it is too large to read from a pipe or an archive; open it as a file",
                    ))
                } else {
                    self.zip(name, &mut Cursor::new(held), depth)
                }
            }
        }
    }

    fn plain(
        &mut self,
        name: &str,
        source: &mut dyn BufRead,
        was_packed: bool,
    ) -> Result<(), ReadError> {
        let mut stream = Stream::new(name, self.store);
        self.store.fill(|hand| {
            loop {
                let length = match source.fill_buf() {
                    Ok([]) => break,
                    Ok(bytes) => stream.feed(bytes, hand).map(|()| bytes.len())?,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
                    Err(error)
                        if error.get_ref().is_some_and(|cause| cause.is::<DamagedMember>()) =>
                    {
                        stream.break_off(format!(
                            "{name}: a part of it is damaged; the parts before and after were read."
                        ));
                        0
                    }
                    Err(error) if was_packed => {
                        let cause = damaged(name, error);
                        stream.break_off(format!("{cause}; what came before was read."));
                        break;
                    }
                    Err(error) => return Err(ReadError::in_file(name, error)),
                };
                source.consume(length);
                self.unpacked += length as u64;
                if was_packed && self.unpacked > MOST_UNPACKED {
                    let cause = format!("it unpacks to more than {} GB", MOST_UNPACKED >> 30);
                    return Err(ReadError::in_file(name, cause + "; unpack it first"));
                }
            }
            stream.end(hand)
        })
    }

    fn tar(&mut self, name: &str, source: &mut dyn Read, depth: usize) -> Result<(), ReadError> {
        let mut results = Vec::new();
        for entry in tar::Archive::new(source).entries().map_err(|error| damaged(name, error))? {
            match entry {
                Ok(mut entry) if entry.header().entry_type().is_file() => {
                    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                    results.extend(self.member(name, &path, &mut entry, depth));
                }
                Ok(_) => {}
                Err(error) => results.push(Err(damaged(name, error))),
            }
        }
        self.store.gather(name, results)
    }

    fn zip(
        &mut self,
        name: &str,
        source: &mut dyn Seekable,
        depth: usize,
    ) -> Result<(), ReadError> {
        let mut source = BufReader::with_capacity(CHUNK, source);
        let mut archive = match zip::ZipArchive::new(&mut source) {
            Ok(archive) => archive,
            Err(error) => {
                return self.zip_without_index(name, &mut source, depth, damaged(name, error));
            }
        };
        if workbook::is_workbook(&archive, name)? {
            return workbook::read(name, archive.into_inner(), self.store);
        }
        let mut results = Vec::new();
        for index in 0..archive.len() {
            let path = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default();
            let member = format!("{name}/{path}");
            match archive.by_index(index) {
                Ok(mut entry) if entry.is_file() => {
                    let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                    results.extend(self.member(name, &path, &mut entry, depth));
                }
                Ok(_) => {}
                Err(error) => results.push(Err(unopened(&member, error.into()))),
            }
        }
        self.store.gather(name, results)
    }

    /// A zip archive that breaks off has lost its index, but each member also has a header of its own.
    fn zip_without_index(
        &mut self,
        name: &str,
        mut source: &mut dyn Seekable,
        depth: usize,
        damage: ReadError,
    ) -> Result<(), ReadError> {
        source.rewind().map_err(|error| damaged(name, error))?;
        let mut results = vec![Err(damage)];
        while let Ok(Some(mut entry)) = zip::read::read_zipfile_from_stream(&mut source) {
            let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_file() {
                results.extend(self.member(name, &path, &mut entry, depth));
            }
        }
        self.store.gather(name, results)
    }

    /// Nothing for the hidden files that macOS adds.
    fn member(
        &mut self,
        archive: &str,
        path: &str,
        source: &mut dyn Read,
        depth: usize,
    ) -> Option<Result<(), ReadError>> {
        let is_hidden = path.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        (!is_hidden).then(|| {
            self.any(&format!("{archive}/{}", path.trim_start_matches("./")), source, depth + 1)
        })
    }
}

/// Every frame of a zstd stream, one after the other.
struct ZstdFrames<'a> {
    source: &'a mut dyn BufRead,
    frame: FrameDecoder,
}

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.frame
                    .decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBytes(CHUNK))
                    .map_err(io::Error::other)?;
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                match self.frame.reset(&mut self.source) {
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => {
                        io::copy(&mut (&mut self.source).take(length.into()), &mut io::sink())?;
                    }
                    Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                        return Err(io::Error::new(
                            io::ErrorKind::Unsupported,
                            "it is packed with a window of over 128 MB",
                        ));
                    }
                    started => started.map_err(io::Error::other)?,
                }
            }
        }
        self.frame.read(buffer)
    }
}
