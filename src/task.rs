//! Work beside the caller's own. A web page has no threads, so there it is done at once.

/// A result that is being worked out.
#[derive(Debug)]
pub(crate) struct Task<T>(
    #[cfg(not(target_family = "wasm"))] std::thread::JoinHandle<T>,
    #[cfg(target_family = "wasm")] T,
);

#[cfg(not(target_family = "wasm"))]
impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(std::thread::spawn(work))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_finished()
    }

    pub fn wait(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[cfg(target_family = "wasm")]
impl<T> Task<T> {
    pub fn spawn(work: impl FnOnce() -> T) -> Self {
        Self(work())
    }

    pub fn is_done(&self) -> bool {
        true
    }

    pub fn wait(self) -> T {
        self.0
    }
}

/// Maps a few slow items, each on a thread of its own.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn side_by_side<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

#[cfg(target_family = "wasm")]
pub(crate) fn side_by_side<T, R>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R) -> Vec<R> {
    items.into_iter().map(work).collect()
}
