//! Modes, subsets and contrasts on made logs with known answers.
#![cfg(not(target_arch = "wasm32"))]

mod awkward;
mod command;
mod contrast;
mod episodes;
mod failures;
mod made;
mod modes;
mod paper;
mod subsets;
mod summaries;
