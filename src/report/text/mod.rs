//! Readable output of the command line.
