//! Work that is spread over the cores natively, and done in turn in a browser's single worker.

#[cfg(not(target_arch = "wasm32"))]
use rayon::prelude::*;

/// `work` applied to every item, in the items' order.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    #[cfg(not(target_arch = "wasm32"))]
    let items = items.into_iter().collect::<Vec<_>>().into_par_iter();
    #[cfg(target_arch = "wasm32")]
    let items = items.into_iter();
    items.map(work).collect()
}
