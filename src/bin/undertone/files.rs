//! The files that a call names, and those that it writes.

use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Enough of a file to tell an earlier report or summary.
const HEAD_BYTES: u64 = 1 << 16;

/// The named files, and every file under the named folders but hidden ones, each once and with its size.
pub fn listed(named: &[PathBuf], output: Option<&Path>) -> Result<Vec<(PathBuf, u64)>> {
    let (mut files, mut seen) =
        (Vec::new(), HashSet::from_iter(output.and_then(|path| path.canonicalize().ok())));
    for path in named {
        if path != Path::new("-") {
            fs::metadata(path).with_context(|| path.display().to_string())?;
        }
        collect(path, &mut files, &mut seen).with_context(|| path.display().to_string())?;
    }
    Ok(files)
}

fn collect(
    path: &Path,
    files: &mut Vec<(PathBuf, u64)>,
    seen: &mut HashSet<PathBuf>,
) -> io::Result<()> {
    // A file that is reached twice must not count twice, and a link may lead back to its own folder.
    if !seen.insert(path.canonicalize().unwrap_or(path.into())) {
        return Ok(());
    }
    if !path.is_dir() {
        files.push((path.into(), fs::metadata(path).map_or(0, |about| about.len())));
        return Ok(());
    }
    let mut entries: Vec<_> = fs::read_dir(path)?.collect::<io::Result<_>>()?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    entries.sort_by_key(fs::DirEntry::file_name);
    for path in entries.iter().map(fs::DirEntry::path) {
        // Opening a pipe would wait for a writer that may never come.
        let collected = match path.is_dir() || path.is_file() {
            true => collect(&path, files, seen),
            false => Err(io::Error::other("it is not an ordinary file")),
        };
        if let Err(error) = collected {
            crate::output::warn(&format!("left out {}: {error}", path.display()));
        }
    }
    Ok(())
}

/// A slip in the order of arguments must not cost the operator a log. So only an empty file is
/// replaced, or one that is no input and whose head `is_earlier` output of this kind.
pub fn ensure_replaceable(
    output: &Path,
    is_earlier: fn(&str) -> bool,
    inputs: &[PathBuf],
) -> Result<()> {
    let Some(file) = output.is_file().then(|| File::open(output).ok()).flatten() else {
        return Ok(());
    };
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    let target = output.canonicalize()?;
    let is_input =
        inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target));
    ensure!(!is_input, "{} is an input; name another file to write", output.display());
    ensure!(
        head.is_empty() || is_earlier(&String::from_utf8_lossy(&head)),
        "{} holds something else; delete it first, or name another file to write",
        output.display()
    );
    Ok(())
}
