//! Long work, in steps between frames. Threads would need headers that static hosts do not send.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

/// One frame may have been laid out already, and the next is on the screen only once it has ended.
const FRAMES_TO_SHOW: u32 = 2;

pub enum Job<T> {
    Running(Pin<Box<dyn Future<Output = T>>>),
    Finished(T),
}

impl<T: 'static> Job<T> {
    pub fn spawn(work: impl AsyncFnOnce() -> T + 'static) -> Self {
        Self::Running(Box::pin(async { work().await }))
    }

    /// Does the next step. Call it once in each frame.
    pub fn is_finished(&mut self) -> bool {
        if let Self::Running(work) = self
            && let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            *self = Self::Finished(result);
        }
        matches!(self, Self::Finished(_))
    }

    pub fn finish(self) -> Option<T> {
        if let Self::Finished(result) = self { Some(result) } else { None }
    }
}

/// Pauses a job until the user has seen how far it is.
pub async fn let_window_draw() {
    let mut frames = 0..FRAMES_TO_SHOW;
    std::future::poll_fn(|_| if frames.next().is_some() { Poll::Pending } else { Poll::Ready(()) }).await;
}
