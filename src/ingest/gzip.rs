//! A gzip file of several members, in which a damaged one costs only itself.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, Read};

/// The magic number and the one compression method in use.
const MEMBER_START: [u8; 3] = [0x1f, 0x8b, 8];

/// The error after which reading can go on, at the next member.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DamagedMember(io::Error);

pub struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub fn new(source: R) -> Self {
        Self(Some(GzDecoder::new(source)))
    }

    /// Moves to the next member, if there is one. Says whether anything but padding lay before it.
    fn advance(&mut self) -> io::Result<bool> {
        let Some(mut source) = self.0.take().map(GzDecoder::into_inner) else { return Ok(false) };
        let mut passed_data = false;
        loop {
            let bytes = source.fill_buf()?;
            // The buffer may end inside the mark.
            let could_start = |&at: &usize| {
                bytes[at..].iter().zip(MEMBER_START).all(|(&byte, wanted)| byte == wanted)
            };
            let start = memchr::memchr_iter(MEMBER_START[0], bytes).find(could_start);
            let passed = &bytes[..start.unwrap_or(bytes.len())];
            passed_data |= passed.iter().any(|&byte| byte != 0);
            let (length, is_end) = (passed.len(), bytes.is_empty());
            source.consume(length);
            if start.is_some() || is_end {
                self.0 = start.map(|_| GzDecoder::new(source));
                return Ok(passed_data);
            }
        }
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            let damage = match member.read(buffer) {
                Ok(0) => match self.advance()? {
                    true => io::Error::other("a member has no header"),
                    false => continue,
                },
                Ok(length) => return Ok(length),
                Err(error) => self.advance().map(|_| error)?,
            };
            return Err(if self.0.is_some() {
                io::Error::other(DamagedMember(damage))
            } else {
                damage
            });
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use crate::ingest::{Intake, ReadOptions};
    use flate2::{Compression, read::GzEncoder};
    use std::io::Read;

    #[test]
    fn the_members_after_a_damaged_one_are_read() {
        let packed = |text: String| {
            let mut bytes = Vec::new();
            GzEncoder::new(text.as_bytes(), Compression::default())
                .read_to_end(&mut bytes)
                .unwrap();
            bytes
        };
        let rows =
            |route: &str| (0..500).map(|row| format!("{route},{}\n", row % 50)).collect::<String>();
        let members =
            [format!("route,duration_ms\n{}", rows("/a")), rows("/b"), rows("/c")].map(packed);
        for broken_byte in [0, 10] {
            let mut members = members.clone();
            members[1][broken_byte] = 0xff;
            let mut intake = Intake::new(&ReadOptions::default()).unwrap();
            intake.read_stream("log.gz", &members.concat()[..], &mut |_| ()).unwrap();
            let receipt = intake.finish().unwrap().remove(0).receipt;
            assert_eq!(receipt.rows, 1000);
            assert!(receipt.notes[0].contains("damaged"), "{:?}", receipt.notes);
        }
    }
}
