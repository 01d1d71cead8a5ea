//! Why a file could not be used.

/// Each message names the file, the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("{file}: {cause}")]
    File { file: String, cause: String },
    #[error("{file}:{line}: {cause}")]
    Line { file: String, line: u64, cause: String },
    /// An option that makes no sense, by itself or for these files.
    #[error("{0}")]
    Option(String),
}

impl ReadError {
    pub(super) fn in_file(file: &str, cause: impl ToString) -> Self {
        Self::File { file: file.into(), cause: cause.to_string() }
    }

    pub(super) fn at_line(file: &str, line: u64, cause: impl ToString) -> Self {
        Self::Line { file: file.into(), line, cause: cause.to_string() }
    }
}
