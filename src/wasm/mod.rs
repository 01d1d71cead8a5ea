//! The bindings for the page. They convert and call, and do nothing else.

mod data;
mod painter;

pub use data::{FileIntake, LoadedData};
pub use painter::ChartPainter;

use crate::report::sheet::Sheet;
use crate::stories::{MadeFile, Story};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const ALIASES: &str = "export type Timestamp = string;\nexport type Where = Record<string, Test>;";

type Reply<T> = Result<T, JsError>;

fn each<T: Tsify + Serialize>(items: &[T]) -> Reply<Vec<Ts<T>>> {
    Ok(items.iter().map(Tsify::into_ts).collect::<Result<_, _>>()?)
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(js_name = exampleFiles)]
pub fn example_files(story: Ts<Story>) -> Reply<Vec<Ts<MadeFile>>> {
    each(&story.to_rust()?.files())
}

#[wasm_bindgen(js_name = sheetAsCsv)]
pub fn sheet_as_csv(sheet: Ts<Sheet>) -> Reply<String> {
    Ok(sheet.to_rust()?.csv())
}

#[wasm_bindgen(js_name = isPacked)]
pub fn is_packed(head: &[u8]) -> bool {
    crate::ingest::is_packed(head)
}
