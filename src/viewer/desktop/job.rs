//! Long work, on a thread of its own.

pub struct Job<T>(std::thread::JoinHandle<T>);

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        Self(std::thread::spawn(|| pollster::block_on(work())))
    }

    pub fn is_finished(&mut self) -> bool {
        self.0.is_finished()
    }

    /// `None` if it panicked.
    pub fn finish(self) -> Option<T> {
        self.0.join().ok()
    }
}

/// The window draws all the while.
pub async fn let_window_draw() {}
