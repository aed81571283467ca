//! The memory that a file may decode to, given its size.
//!
//! The fixed limits must admit the largest real scenes. A tiny file could claim as much, through accessors without a
//! buffer view, data that is used many times, or the header of a compressed stream.

use std::sync::atomic::{AtomicU64, Ordering};

use super::error::{Result, ensure};
use super::limits;

pub struct Budget {
    stored: u64,
    claimed: AtomicU64,
}

impl Budget {
    /// For input of `stored` bytes.
    pub fn new(stored: u64) -> Self {
        Self { stored, claimed: AtomicU64::new(0) }
    }

    /// Call before allocating `count` of `T`, and in a fixed order, so that a file always fails with the same message.
    pub fn claim<T>(&self, count: u64) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<T>() as u64);
        let claimed = self.claimed.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        let most = self.stored.saturating_mul(limits::EXPANSION).saturating_add(limits::BASE_MEMORY);
        ensure!(claimed <= most, "{claimed} decoded bytes exceed the limit of {most} for {} stored bytes", self.stored);
        Ok(())
    }
}
