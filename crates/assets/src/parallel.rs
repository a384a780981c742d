//! Work on all cores, with the results in order.

use std::sync::Mutex;

use rayon::prelude::*;

pub fn flat_map<'a, T: Sync, I: IntoIterator<Item: Send>>(
    items: &'a [T],
    work: impl Fn(&'a T) -> I + Sync,
) -> Vec<I::Item> {
    let size = items.len().div_ceil(8 * rayon::current_num_threads()).max(1);
    let batches: Vec<_> = items.chunks(size).map(|batch| (batch, Mutex::new(Vec::new()))).collect();
    for_each(batches.len(), &|index| {
        let (batch, results) = &batches[index];
        if let Ok(mut results) = results.lock() {
            batch.iter().for_each(|item| results.extend(work(item)));
        }
    });
    let mut all = Vec::new();
    batches
        .into_iter()
        .for_each(|(_, results)| all.append(&mut results.into_inner().unwrap_or_default()));
    all
}

pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    flat_map(items, |item| Some(work(item)))
}

/// Runs both, at once if they have enough `items` to pay for a thread. It is not one of the pool's,
/// for which the window would have to wait.
pub fn join<A: Send, B>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B,
) -> (A, B) {
    if items < 20_000 {
        return (a(), b());
    }
    std::thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        (a.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), b)
    })
}

/// Not generic, since a copy of rayon's machinery for each closure is a fifth of the build.
fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}
