//! Writing to a terminal or a pipe.

use std::io::{self, Write};

/// A file's text may hold escape codes, which a terminal would obey.
fn harmless(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Prints a result. A reader that has gone away, as `head` does, is not an error.
pub fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{}", harmless(text.trim_end())) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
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
