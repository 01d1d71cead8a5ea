//! Results as people get them: blocks for the page, text for a terminal, and files to take away.

pub mod figure;
pub mod html;
pub mod markdown;
pub mod page;
pub mod place;
pub mod sheet;
pub mod sql;
pub mod text;
