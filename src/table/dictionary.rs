//! The distinct texts of a column.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// Gives each text a code in order of first sight. Code 0 is the empty text: a missing value.
#[derive(Clone, Debug)]
pub struct Dictionary {
    text: String,
    ends: Vec<usize>,
    index: HashTable<u32>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self { text: String::new(), ends: vec![0, 0], index: HashTable::new() }
    }
}

impl Dictionary {
    pub const MISSING: u32 = 0;

    pub fn with_capacity(texts: usize) -> Self {
        Self { index: HashTable::with_capacity(texts), ..Self::default() }
    }

    /// The number of codes, the missing one included.
    pub fn size(&self) -> usize {
        self.ends.len() - 1
    }

    pub fn get(&self, code: u32) -> &str {
        &self.text[self.ends[code as usize]..self.ends[code as usize + 1]]
    }

    /// Every text in order of code, the missing one first.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.size() as u32).map(|code| self.get(code))
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        if text.is_empty() {
            return Some(Self::MISSING);
        }
        self.index.find(hash(text), |&code| self.get(code) == text).copied()
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let code = self.size() as u32;
            self.text.push_str(text);
            self.ends.push(self.text.len());
            let (all, ends) = (&self.text, &self.ends);
            self.index.insert_unique(hash(text), code, |&code| {
                hash(&all[ends[code as usize]..ends[code as usize + 1]])
            });
            code
        })
    }
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text.as_bytes())
}
