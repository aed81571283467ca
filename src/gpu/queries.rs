//! The one set of timestamp queries that an executor's views share. Metal allows a process only 32 sets, and loses
//! the device at the next.

use std::{
    ops::Range,
    sync::{Arc, Weak},
};

/// Some queries of the set, which nobody else gets while this lives.
#[derive(Debug)]
pub(crate) struct Lease {
    pub set: Arc<wgpu::QuerySet>,
    pub range: Arc<Range<u32>>,
}

/// It keeps nothing alive: the set goes with the last view that is timed.
#[derive(Debug, Default)]
pub(crate) struct Queries {
    set: Weak<wgpu::QuerySet>,
    /// In ascending order.
    leased: Vec<Weak<Range<u32>>>,
}

impl Queries {
    /// `None` while the set has no room for `count` more.
    pub fn lease(&mut self, device: &wgpu::Device, count: u32) -> Option<Lease> {
        let range = self.first_gap(count)?;
        let set = self.set.upgrade().unwrap_or_else(|| {
            let (label, ty, count) = (Some("timestamps"), wgpu::QueryType::Timestamp, wgpu::QUERY_SET_MAX_QUERIES);
            Arc::new(device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count }))
        });
        self.set = Arc::downgrade(&set);
        Some(Lease { set, range })
    }

    fn first_gap(&mut self, count: u32) -> Option<Arc<Range<u32>>> {
        self.leased.retain(|range| range.strong_count() > 0);
        let (mut start, mut place) = (0, self.leased.len());
        for (index, taken) in self.leased.iter().enumerate().filter_map(|(at, range)| Some((at, range.upgrade()?))) {
            if taken.start - start >= count {
                place = index;
                break;
            }
            start = taken.end;
        }
        let range = (count <= wgpu::QUERY_SET_MAX_QUERIES - start).then(|| Arc::new(start..start + count))?;
        self.leased.insert(place, Arc::downgrade(&range));
        Some(range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_never_overlap_and_freed_queries_are_used_again() {
        let mut queries = Queries::default();
        let [first, second, third] = [10, 20, 30].map(|count| queries.first_gap(count).unwrap());
        assert_eq!([&*first, &*second, &*third], [&(0..10), &(10..30), &(30..60)]);
        drop(second);
        let later = [21, 15, 5].map(|count| queries.first_gap(count).unwrap());
        assert_eq!(later.each_ref().map(|range| range.start), [60, 10, 25]);
        assert_eq!(queries.first_gap(wgpu::QUERY_SET_MAX_QUERIES - 80), None);
        assert!(queries.first_gap(wgpu::QUERY_SET_MAX_QUERIES - 81).is_some());
    }
}
