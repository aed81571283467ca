//! Primitive modes, unrolled into lists (section 3.7.2.1).

use gltf::json::mesh::Mode;

use crate::asset::Topology;

pub fn of(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    }
}

/// At most this many indices come out of [`unroll`] for each that goes in.
pub fn growth(mode: Mode) -> u64 {
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => 1,
        Mode::LineLoop | Mode::LineStrip => 2,
        Mode::TriangleStrip | Mode::TriangleFan => 3,
    }
}

/// Indices left over after the last whole line or triangle are dropped.
pub fn unroll(mode: Mode, mut indices: Vec<u32>) -> Vec<u32> {
    let count = indices.len();
    match mode {
        Mode::Points => {}
        Mode::Lines => indices.truncate(count - count % 2),
        Mode::Triangles => indices.truncate(count - count % 3),
        Mode::LineLoop if count > 1 => return unroll(Mode::LineStrip, [&indices, &indices[..1]].concat()),
        Mode::LineLoop | Mode::LineStrip => return indices.windows(2).flatten().copied().collect(),
        Mode::TriangleStrip => {
            let wind = |(i, corners): (usize, &[u32])| [corners[0], corners[1 + i % 2], corners[2 - i % 2]];
            return indices.windows(3).enumerate().flat_map(wind).collect();
        }
        Mode::TriangleFan => {
            return indices.windows(2).skip(1).flat_map(|rim| [rim[0], rim[1], indices[0]]).collect();
        }
    }
    indices
}
