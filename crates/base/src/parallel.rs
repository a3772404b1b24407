//! Using a second core.

use std::thread;

/// Runs the two side by side, or in turn if no thread can be had.
pub fn both<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (helper, second) = (thread::Builder::new().spawn_scoped(scope, &first), second());
        let joined = helper.map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (joined.unwrap_or_else(|_| first()), second)
    })
}
