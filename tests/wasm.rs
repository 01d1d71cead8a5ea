//! The bindings in a real browser: a file goes in, and a chart comes out on a canvas.
#![cfg(target_arch = "wasm32")]

use js_sys::{Array, Function, JSON};
use tsify::{Ts, Tsify};
use undertone::report::figure::Figure;
use undertone::stories::Story;
use undertone::wasm::{ChartPainter, FileIntake, LoadedData};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

wasm_bindgen_test_configure!(run_in_browser);

fn given<T: Tsify>(json: &str) -> Ts<T> {
    Ts::new_unchecked(JSON::parse(json).unwrap())
}

fn at(value: JsValue, path: &str) -> JsValue {
    Function::new_with_args("value", &format!("return value{path}"))
        .call1(&JsValue::NULL, &value)
        .unwrap()
}

fn loaded(story: Story) -> LoadedData {
    let mut intake = FileIntake::new(given("{}")).unwrap();
    for file in story.files() {
        intake.begin(file.name);
        file.text.as_bytes().chunks(7919).for_each(|chunk| intake.feed(chunk).unwrap());
        intake.end().unwrap();
    }
    intake.finish().unwrap()
}

#[wasm_bindgen_test]
fn a_log_fed_in_pieces_gives_its_finding() {
    let page = loaded(Story::BadDeploy).page(given(r#"{"view": "findings"}"#)).unwrap();
    let texts =
        Array::from(&at(page.js_value(), ".blocks[0].content[2].map(block => block.content.text)"));
    let first = texts.iter().find_map(|text| text.as_string()).unwrap();
    assert!(first.contains("/api/checkout on web-3") && first.contains("iowait"), "{first}");
}

#[wasm_bindgen_test]
fn a_wrong_request_is_an_error_and_the_data_stay() {
    let data = loaded(Story::FillingDisk);
    assert!(data.page(given(r#"{"view": "nowhere"}"#)).is_err());
    assert!(data.narrow(given(r#"{"terms": []}"#), "no such filter").is_err());
    assert_eq!(data.receipts().unwrap().len(), 1);
}

#[wasm_bindgen_test]
fn a_chart_is_drawn_at_the_screens_ratio_and_read_back() {
    let page = loaded(Story::FillingDisk).page(given(r#"{"view": "findings"}"#)).unwrap();
    let figure: Ts<Figure> =
        Ts::new_unchecked(at(page.js_value(), ".blocks[0].content[1][0].content[0].content"));
    let canvas: HtmlCanvasElement = web_sys::window()
        .unwrap()
        .document()
        .unwrap()
        .create_element("canvas")
        .unwrap()
        .unchecked_into();
    let mut painter = ChartPainter::new(figure).unwrap();
    painter
        .draw(canvas.clone(), given(r#"{"width": 400, "height": 100, "ratio": 2, "dark": false}"#))
        .unwrap();
    assert_eq!((canvas.width(), canvas.height()), (800, 200));

    let context: CanvasRenderingContext2d =
        canvas.get_context("2d").unwrap().unwrap().unchecked_into();
    let pixels = context.get_image_data(0.0, 0.0, 800.0, 200.0).unwrap().data();
    assert!(pixels.chunks(4).filter(|pixel| pixel[0] < 60 && pixel[2] > 150).count() > 500);
    let reading = at(painter.probe(62.0, 50.0).unwrap().unwrap().js_value(), ".lines[1]")
        .as_string()
        .unwrap();
    assert!(reading.starts_with("disk used %: 4"), "{reading}");
}
