//! JSON as one flat list of nodes, which is far smaller and quicker to make than a tree of values.
//! An object that has been used can be let go, so that a large document is never held as nodes.

use super::sink::Sink;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use std::borrow::Cow;

/// Deeper values are passed over.
const DEEPEST: usize = 32;

#[derive(Clone, Copy)]
enum Node {
    Null,
    /// True and false are 1 and 0.
    Flag(bool),
    Number(f64),
    /// Where it lies in the document, between its quotes.
    Text(u32, u32),
    /// These two have the number of nodes inside them. Those of an object are keys and values in turn.
    List(u32),
    Object(u32),
}

/// A value. Asking it for what it does not have gives null.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a [u8],
    /// Its own node first.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    #[inline]
    fn children(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.nodes[1..];
        std::iter::from_fn(move || {
            let inside = match rest.first()? {
                Node::List(inside) | Node::Object(inside) => *inside as usize,
                _ => 0,
            };
            let nodes = rest.split_off(..=inside)?;
            Some(Self { nodes, ..self })
        })
    }

    fn or_null(self, value: Option<Self>) -> Self {
        value.unwrap_or(Self { nodes: &[Node::Null], ..self })
    }

    pub fn is_null(self) -> bool {
        matches!(self.nodes[0], Node::Null)
    }

    pub fn is_list(self) -> bool {
        matches!(self.nodes[0], Node::List(_))
    }

    pub fn is_object(self) -> bool {
        matches!(self.nodes[0], Node::Object(_))
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.or_null(self.is_list().then_some(self)).children()
    }

    #[inline]
    pub fn item(self, at: usize) -> Self {
        self.or_null(self.items().nth(at))
    }

    /// Each key and its value.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.or_null(self.is_object().then_some(self)).children();
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    pub fn get(self, key: &str) -> Self {
        let found = self.members().find(|(name, _)| name.bytes() == Some(key.as_bytes()));
        self.or_null(found.map(|(_, value)| value))
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        if let Node::Number(number) = self.nodes[0] { Some(number) } else { None }
    }

    pub fn flag(self) -> Option<bool> {
        if let Node::Flag(flag) = self.nodes[0] { Some(flag) } else { None }
    }

    /// A text as it is written, with any escapes.
    #[inline]
    pub fn bytes(self) -> Option<&'a [u8]> {
        let Node::Text(start, end) = self.nodes[0] else { return None };
        Some(&self.document[start as usize..end as usize])
    }

    /// A text, a number or a flag, as text.
    pub fn written(self) -> Option<Cow<'a, str>> {
        let figure = || self.number().map(|number| number.to_string().into());
        self.text().or_else(figure).or_else(|| self.flag().map(|flag| flag.to_string().into()))
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let Node::Text(start, _) = self.nodes[0] else { return None };
        let written = self.bytes()?;
        let unescaped = || {
            Some(
                Jiter::new(&self.document[start as usize - 1..])
                    .next_str()
                    .ok()?
                    .to_string()
                    .into(),
            )
        };
        written
            .contains(&b'\\')
            .then(unescaped)
            .flatten()
            .or(Some(String::from_utf8_lossy(written)))
    }
}

/// Where an object lies.
pub struct Place<'a> {
    /// The visitor's count when it began.
    pub first: usize,
    /// The lists and objects around it.
    pub depth: usize,
    /// The keys on the way to it.
    pub keys: &'a [&'a [u8]],
}

/// What is told of each object as it ends, the inner ones first.
pub trait Visitor {
    /// How much has been found so far.
    fn count(&self) -> usize;

    /// True lets the object go, so that it is null in the one around it.
    fn object(&mut self, object: Json, place: Place, sink: &mut Sink) -> bool;
}

/// Shows `visitor` every object of the documents in a text.
pub fn walk(document: &[u8], visitor: &mut dyn Visitor, sink: &mut Sink) -> Result<(), JiterError> {
    let json = Jiter::new(document).with_allow_inf_nan();
    let mut walk = Walk { document, json, nodes: Vec::new(), keys: Vec::new(), visitor, sink };
    while walk.json.finish().is_err() {
        walk.nodes.clear();
        let peek = walk.json.peek()?;
        walk.value(peek, 0)?;
    }
    Ok(())
}

struct Walk<'a> {
    document: &'a [u8],
    json: Jiter<'a>,
    nodes: Vec<Node>,
    keys: Vec<&'a [u8]>,
    visitor: &'a mut dyn Visitor,
    sink: &'a mut Sink,
}

impl Walk<'_> {
    #[inline(always)]
    fn value(&mut self, peek: Peek, depth: usize) -> Result<(), JiterError> {
        let node = match peek {
            Peek::Array if depth < DEEPEST => return self.list(depth),
            Peek::Object if depth < DEEPEST => return self.object(depth),
            Peek::Null | Peek::Array | Peek::Object => {
                self.json.known_skip(peek).map(|()| Node::Null)?
            }
            Peek::True | Peek::False => Node::Flag(self.json.known_bool(peek)?),
            Peek::String => {
                let start = self.json.current_index() as u32 + 1;
                self.json.known_bytes()?;
                Node::Text(start, self.json.current_index() as u32 - 1)
            }
            _ => {
                let number = self.json.known_float(peek)?;
                // Where the document ends in a number, that may have lost digits.
                let index = self.json.current_index();
                if index + 1 >= self.document.len() {
                    let error_type = JiterErrorType::JsonError(JsonErrorType::EofWhileParsingValue);
                    return Err(JiterError { error_type, index });
                }
                Node::Number(number)
            }
        };
        self.nodes.push(node);
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<(), JiterError> {
        let at = self.nodes.len();
        self.nodes.push(Node::Null);
        let mut items = || {
            let mut next = self.json.known_array()?;
            while let Some(peek) = next {
                self.value(peek, depth + 1)?;
                next = self.json.array_step()?;
            }
            Ok(())
        };
        let ending = items();
        self.nodes[at] = Node::List((self.nodes.len() - at - 1) as u32);
        ending
    }

    fn object(&mut self, depth: usize) -> Result<(), JiterError> {
        let (at, first, document) = (self.nodes.len(), self.visitor.count(), self.document);
        self.nodes.push(Node::Null);
        let key = |key: &[u8]| {
            let start = (key.as_ptr() as usize).wrapping_sub(document.as_ptr() as usize);
            let is_inside = start > 0 && start < document.len();
            if is_inside {
                Node::Text(start as u32, (start + key.len()) as u32)
            } else {
                Node::Null
            }
        };
        let mut members = || {
            let mut next = self.json.next_object_bytes()?.map(key);
            while let Some(name) = next {
                self.nodes.push(name);
                let peek = self.json.peek()?;
                self.keys.push(if let Node::Text(start, end) = name {
                    &document[start as usize..end as usize]
                } else {
                    b""
                });
                let read = self.value(peek, depth + 1);
                self.keys.pop();
                read?;
                next = self.json.next_key_bytes()?.map(key);
            }
            Ok(())
        };
        let ending = members();
        self.nodes[at] = Node::Object((self.nodes.len() - at - 1) as u32);
        let place = Place { first, depth, keys: &self.keys };
        if self.visitor.object(Json { document, nodes: &self.nodes[at..] }, place, self.sink) {
            self.nodes.truncate(at);
            self.nodes.push(Node::Null);
        }
        ending
    }
}
