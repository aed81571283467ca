//! Deals out ranges of a buffer, and takes them back.

use std::{collections::BTreeMap, ops::Range};

#[derive(Debug, Default)]
pub(super) struct Space {
    /// The end of each gap, by its start. No two touch, and none reaches `end`.
    gaps: BTreeMap<u32, u32>,
    pub end: u32,
}

impl Space {
    /// The start of the first gap that is long enough, or else of new room at the end.
    pub fn take(&mut self, length: u32) -> u32 {
        let Some((&start, &end)) = self.gaps.iter().find(|&(start, end)| end - start >= length) else {
            self.end += length;
            return self.end - length;
        };
        self.gaps.remove(&start);
        self.gaps.extend((start + length < end).then_some((start + length, end)));
        start
    }

    pub fn give_back(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        let before = self.gaps.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        let start = before.map_or(range.start, |(&start, _)| start);
        let end = self.gaps.remove(&range.end).unwrap_or(range.end);
        if end == self.end {
            self.gaps.remove(&start);
            self.end = start;
        } else {
            self.gaps.insert(start, end);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn gaps_join_and_are_used_again() {
        let mut space = super::Space::default();
        assert_eq!([3, 4, 5, 6].map(|length| space.take(length)), [0, 3, 7, 12]);
        [0..3, 7..12, 3..7].into_iter().for_each(|range| space.give_back(range));
        assert_eq!([13, 10, 2].map(|length| space.take(length)), [18, 0, 10]);
        [12..18, 0..10, 18..31, 10..12].into_iter().for_each(|range| space.give_back(range));
        assert_eq!((space.end, space.gaps.len()), (0, 0));
    }
}
