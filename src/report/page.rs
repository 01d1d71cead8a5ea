//! A view as blocks of words, charts and tables. The browser and the HTML report both show these.

use super::figure::Figure;
use super::place::{Place, RowQuery};
use super::sheet::{Cell, Sheet};
use crate::finding::Kind;
use crate::table::Scope;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
pub struct Page {
    /// The place that was asked for, with the choices that the engine made filled in.
    pub place: Place,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Block {
    Heading(String),
    /// The sentence that says what a view shows.
    Lead(String),
    Note(String),
    /// Statistics, folded away.
    Why(String),
    Code(String),
    Notice(String, Vec<Link>),
    Links(Vec<Link>),
    Controls(Vec<Control>),
    Figure(Box<Figure>),
    Sheet(Sheet),
    Card(Box<Card>),
    Rows(RowList),
    /// The columns of this receipt, each with its role to change.
    ColumnRoles(usize),
    ReadSettings,
    Panel(Vec<Block>),
    /// Folded away behind its label.
    More(String, Vec<Block>),
    /// Side by side, the first taking this percentage of the width.
    Columns(u8, Vec<Block>, Vec<Block>),
}

impl Block {
    /// The sheet on a panel of its own, unless it is empty.
    pub fn sheet_panel(sheet: Sheet) -> Option<Self> {
        (!sheet.rows.is_empty()).then(|| Self::Panel(vec![Self::Sheet(sheet)]))
    }
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figure(Box::new(figure))
    }
}

/// A finding, with its small chart and the ways to its evidence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Card {
    pub kind: Kind,
    pub text: String,
    pub why: String,
    pub figure: Option<Figure>,
    pub links: Vec<Link>,
    pub values: Vec<Cell>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Link {
    pub label: String,
    pub place: Option<Place>,
    pub scope: Option<Scope>,
}

impl Link {
    pub fn to(label: impl Into<String>, place: Place) -> Self {
        Self { label: label.into(), place: Some(place), scope: None }
    }

    /// The findings for another part of the data.
    pub fn rescoping(label: impl Into<String>, scope: Scope) -> Self {
        Self { scope: Some(scope), ..Self::to(label, Place::default()) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RowList {
    pub title: String,
    pub query: RowQuery,
    pub count: usize,
    pub visible: usize,
}

/// A setting that changes one field of the page's place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Control {
    pub field: &'static str,
    pub label: &'static str,
    pub input: ControlInput,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ControlInput {
    /// Each option is a value and its label.
    Choice {
        options: Vec<(String, String)>,
        chosen: String,
    },
    Several {
        options: Vec<String>,
        chosen: Vec<String>,
    },
    Number {
        value: Option<f64>,
        placeholder: String,
    },
    Text {
        value: Option<String>,
        placeholder: String,
    },
}

impl Control {
    pub fn choice<T: Serialize>(
        field: &'static str,
        label: &'static str,
        options: &[(T, impl AsRef<str>)],
        chosen: &T,
    ) -> Self {
        let name = |value: &T| {
            serde_json::to_value(value)
                .ok()
                .and_then(|json| json.as_str().map(String::from))
                .unwrap_or_default()
        };
        let options =
            options.iter().map(|(value, label)| (name(value), label.as_ref().into())).collect();
        Self { field, label, input: ControlInput::Choice { options, chosen: name(chosen) } }
    }

    /// A choice among names that are their own labels.
    pub fn name<'a>(
        field: &'static str,
        label: &'static str,
        names: impl IntoIterator<Item = &'a str>,
        chosen: &str,
    ) -> Self {
        let options = names.into_iter().map(|name| (name.into(), name.into())).collect();
        Self { field, label, input: ControlInput::Choice { options, chosen: chosen.into() } }
    }

    pub fn number(
        field: &'static str,
        label: &'static str,
        value: Option<f64>,
        placeholder: impl ToString,
    ) -> Self {
        Self {
            field,
            label,
            input: ControlInput::Number { value, placeholder: placeholder.to_string() },
        }
    }

    pub fn text(
        field: &'static str,
        label: &'static str,
        value: Option<String>,
        placeholder: impl ToString,
    ) -> Self {
        Self {
            field,
            label,
            input: ControlInput::Text { value, placeholder: placeholder.to_string() },
        }
    }
}
