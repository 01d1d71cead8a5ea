//! Writing to a terminal or a pipe.

use std::io::{self, Write};

/// A file's text may hold escape codes, which a terminal would obey.
fn harmless(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

pub fn print(text: &str) -> io::Result<()> {
    unless_closed(writeln!(io::stdout().lock(), "{}", harmless(text.trim_end())))
}

/// A reader that has gone away, as `head` does, is not an error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    // The CSV writer wraps the pipe's own error.
    let is_closed = |error: &io::Error| {
        let inner = error
            .get_ref()
            .and_then(|inner| inner.downcast_ref::<csv::Error>())
            .map(csv::Error::kind);
        error.kind() == io::ErrorKind::BrokenPipe
            || matches!(inner, Some(csv::ErrorKind::Io(inner)) if inner.kind() == io::ErrorKind::BrokenPipe)
    };
    written.or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
}

pub fn warn(text: &str) {
    // With standard error closed there is nobody left to tell.
    writeln!(io::stderr(), "undertone: {}", harmless(text)).ok();
}

/// Shows a spinner on a terminal for as long as `work` takes.
pub fn analysing<T>(work: impl FnOnce() -> T) -> T {
    let spinner = indicatif::ProgressBar::new_spinner().with_message("analysing");
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    let result = work();
    spinner.finish_and_clear();
    result
}

/// Ends with status 2, as for any other mistake in the arguments.
pub fn wrong_call(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, harmless(message) + "\n").exit()
}
