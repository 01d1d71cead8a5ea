//! Answers that are kept, so that a click on a result does not compute it again.

use std::sync::{Arc, Mutex, PoisonError};

/// The answers to the last `KEPT` different questions.
pub struct Memo<Question, Value, const KEPT: usize>(Mutex<Vec<(Question, Arc<Value>)>>);

impl<Question, Value, const KEPT: usize> Default for Memo<Question, Value, KEPT> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Question: PartialEq + Clone, Value, const KEPT: usize> Memo<Question, Value, KEPT> {
    pub fn get<E>(
        &self,
        question: &Question,
        compute: impl FnOnce() -> Result<Value, E>,
    ) -> Result<Arc<Value>, E> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = match kept.iter().position(|(known, _)| known == question) {
            Some(position) => kept.remove(position),
            None => {
                kept.truncate(KEPT - 1);
                (question.clone(), Arc::new(compute()?))
            }
        };
        kept.insert(0, entry);
        Ok(kept[0].1.clone())
    }
}
