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

/// A buffer that is filled and emptied over and over, and of which several can take turns.
pub trait Baton: Default + Send {
    /// Makes an emptied buffer ready to be filled in the place of `full`.
    #[cfg(not(target_arch = "wasm32"))]
    fn follow(&mut self, full: &Self);
}

/// Takes a full buffer, and leaves an empty one.
pub type Hand<'a, T, E> = &'a mut dyn FnMut(&mut T) -> Result<(), E>;

/// Runs `fill`, and `empty` on each buffer that it hands over, until the first error.
#[cfg(target_arch = "wasm32")]
pub fn relay<T: Baton, E: Send>(
    fill: impl FnOnce(Hand<T, E>) -> Result<(), E>,
    mut empty: impl FnMut(&mut T) -> Result<(), E> + Send,
) -> Result<(), E> {
    fill(&mut empty)
}

/// Runs `fill`, and meanwhile `empty` on each buffer that it hands over, until the first error.
///
/// `fill` learns of an error a fixed number of buffers later, so nothing depends on timing.
#[cfg(not(target_arch = "wasm32"))]
pub fn relay<T: Baton, E: Send>(
    fill: impl FnOnce(Hand<T, E>) -> Result<(), E>,
    empty: impl FnMut(&mut T) -> Result<(), E> + Send,
) -> Result<(), E> {
    use std::sync::mpsc::channel;
    /// Enough to even out the two sides, and few enough to stay in the processor's cache.
    const SPARES: usize = 4;
    let ((hand_over, handed), (give_back, given_back)) = (channel::<T>(), channel());
    std::thread::scope(|scope| {
        let (mut idle, mut is_first) = (Some((empty, handed, give_back)), true);
        let mut spares = (0..SPARES).map(|_| Ok(T::default())).chain(&given_back);
        let filled = fill(&mut |full| {
            // One buffer is not worth a thread.
            if let Some((empty, ..)) = idle.as_mut().filter(|_| std::mem::take(&mut is_first)) {
                return empty(full);
            }
            if let Some((mut empty, handed, give_back)) = idle.take() {
                scope.spawn(move || {
                    for mut buffer in handed {
                        let emptied = empty(&mut buffer).map(|()| buffer);
                        let has_failed = emptied.is_err();
                        if give_back.send(emptied).is_err() || has_failed {
                            break;
                        }
                    }
                });
            }
            let mut spare = spares.next().expect("filling stops at the first error")?;
            spare.follow(full);
            // If the other side has stopped, its error is among the spares.
            hand_over.send(std::mem::replace(full, spare)).ok();
            Ok(())
        });
        drop((idle, hand_over));
        spares.try_for_each(|spare| spare.map(drop)).and(filled)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Baton for Vec<u32> {
        #[cfg(not(target_arch = "wasm32"))]
        fn follow(&mut self, _: &Self) {}
    }

    fn relayed(fill_fails_at: u32, empty_fails_at: u32) -> (Result<(), &'static str>, Vec<u32>) {
        let (mut buffer, mut seen) = (Vec::new(), Vec::new());
        let fill = |hand: Hand<Vec<u32>, _>| {
            (0..100).try_for_each(|item| {
                buffer.push(item);
                if item == fill_fails_at { Err("fill") } else { hand(&mut buffer) }
            })
        };
        let result = relay(fill, |full| {
            seen.append(full);
            if seen.ends_with(&[empty_fails_at]) { Err("empty") } else { Ok(()) }
        });
        (result, seen)
    }

    #[test]
    fn a_relay_keeps_the_order_and_stops_at_the_earliest_error() {
        assert_eq!(relayed(100, 100), (Ok(()), (0..100).collect()));
        assert_eq!(relayed(50, 100), (Err("fill"), (0..50).collect()));
        assert_eq!(relayed(100, 50), (Err("empty"), (0..=50).collect()));
        assert_eq!(relayed(51, 50), (Err("empty"), (0..=50).collect()));
        assert_eq!(relayed(100, 99), (Err("empty"), (0..100).collect()));
    }
}
