//! Finds what is slow, since when, and what moves with it, in request logs and metrics files.
//!
//! Two types are all that a program needs: an [`Intake`] reads files in any format that undertone
//! knows, and an [`Engine`] answers questions about what they held.
//!
//! ```
//! use undertone::{Engine, Intake, ReadOptions, stories::Story};
//!
//! let mut intake = Intake::new(&ReadOptions::default())?;
//! for file in Story::BadDeploy.files() {
//!     intake.read_stream(file.name, file.text.as_bytes(), &mut |_bytes_read| ())?;
//! }
//! let engine = Engine::new(intake.finish()?);
//!
//! let first = &engine.analyze().findings[0];
//! assert!(first.text.starts_with("Since 14:02, /api/checkout on web-3 takes"));
//! # Ok::<(), undertone::ingest::ReadError>(())
//! ```
//!
//! The modules hold the options and the results of the engine's methods. Those that are hidden here
//! serve the page and the command line, and may change in any release.

pub mod analysis;
#[doc(hidden)]
pub mod chart;
pub mod engine;
pub mod finding;
pub mod ingest;
mod parallel;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod stats;
pub mod stories;
pub mod table;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use engine::Engine;
pub use ingest::{Intake, ReadOptions};
