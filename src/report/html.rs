//! Blocks as one HTML file that needs nothing else, and runs no script.

use super::figure::Figure;
use super::page::{Block, Card};
use super::sheet::Sheet;
use crate::chart::{self, Viewport};

const WIDTH: f64 = 980.0;
const CARD_CHART_WIDTH: f64 = 340.0;
/// A report is read, not searched, so its tables stop here.
const MOST_ROWS: usize = 25;

pub fn report(title: &str, blocks: &[Block]) -> String {
    let (title, style, body) = (escaped(title), include_str!("report.css"), all(blocks));
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
        <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
        <title>{title}</title><style>{style}</style></head>\n<body><main><h1>{title}</h1>\n{body}</main></body></html>\n"
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn all(blocks: &[Block]) -> String {
    blocks.iter().map(block).collect()
}

fn block(block: &Block) -> String {
    let element =
        |open: &str, text: &str, close: &str| format!("<{open}>{}</{close}>\n", escaped(text));
    match block {
        Block::Heading(text) => element("h2", text, "h2"),
        Block::Lead(text) | Block::Notice(text, _) => element("p", text, "p"),
        Block::Note(text) => element("p class=\"note\"", text, "p"),
        Block::Why(text) => why(text),
        Block::Code(text) => element("pre", text, "pre"),
        Block::Figure(shown) => figure(shown, WIDTH),
        Block::Sheet(shown) => sheet(shown),
        Block::Card(shown) => card(shown),
        Block::Panel(blocks) | Block::More(_, blocks) => all(blocks),
        Block::Columns(_, left, right) => all(left) + &all(right),
        Block::Links(_)
        | Block::Controls(_)
        | Block::Rows(_)
        | Block::ColumnRoles(_)
        | Block::ReadSettings => String::new(),
    }
}

fn why(text: &str) -> String {
    format!("<details><summary>Why we think so</summary>{}</details>\n", escaped(text))
}

fn card(card: &Card) -> String {
    let chart = card.figure.as_ref().map_or(String::new(), |shown| figure(shown, CARD_CHART_WIDTH));
    format!(
        "<article><div><p>{}</p>{}</div>{chart}</article>\n",
        escaped(&card.text),
        why(&card.why)
    )
}

fn figure(figure: &Figure, width: f64) -> String {
    // Twice the pixels, because plotters rounds every point to a whole one.
    let viewport =
        Viewport { width, height: figure.height.max(110.0), ratio: 2.0, dark: false, zoom: None };
    let entries = chart::legend(&figure.chart, false).into_iter();
    let legend: String = entries
        .map(|entry| {
            format!(
                " <span><i style=\"background:{}\"></i>{}</span>",
                entry.colour,
                escaped(&entry.name)
            )
        })
        .collect();
    let (title, description, svg) = (
        escaped(&figure.title),
        escaped(&figure.description),
        chart::svg(&figure.chart, &viewport, None),
    );
    format!(
        "<figure><figcaption><b>{title}</b>{legend}</figcaption><div role=\"img\" aria-label=\"{title}. {description}\">{svg}</div></figure>\n"
    )
}

fn sheet(sheet: &Sheet) -> String {
    let headings: String =
        sheet.headings.iter().map(|heading| format!("<th>{}</th>", escaped(heading))).collect();
    let cells = |row: &super::sheet::SheetRow| {
        row.cells.iter().map(|cell| format!("<td>{}</td>", escaped(&cell.text))).collect::<String>()
    };
    let rows: String =
        sheet.rows.iter().take(MOST_ROWS).map(|row| format!("<tr>{}</tr>\n", cells(row))).collect();
    let cut = if sheet.rows.len() > MOST_ROWS {
        format!(" (the first {MOST_ROWS} of {})", sheet.rows.len())
    } else {
        String::new()
    };
    format!(
        "<div class=\"wide\"><table><caption>{}{cut}</caption><tr>{headings}</tr>\n{rows}</table></div>\n",
        escaped(&sheet.title)
    )
}
