//! Primitive modes, unrolled into lists (section 3.7.2.1).

use crate::asset::Topology;
use crate::asset::error::{Result, bail};

#[derive(Clone, Copy)]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    pub fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            0 => Self::Points,
            1 => Self::Lines,
            2 => Self::LineLoop,
            3 => Self::LineStrip,
            4 => Self::Triangles,
            5 => Self::TriangleStrip,
            6 => Self::TriangleFan,
            _ => bail!("{code} is not a primitive mode"),
        })
    }

    pub fn topology(self) -> Topology {
        match self {
            Self::Points => Topology::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => Topology::Triangles,
        }
    }

    /// At most this many indices come out of [`Self::unroll`] for each that goes in.
    pub fn growth(self) -> u64 {
        match self {
            Self::Points | Self::Lines | Self::Triangles => 1,
            Self::LineLoop | Self::LineStrip => 2,
            Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }

    /// Indices left over after the last whole line or triangle are dropped.
    pub fn unroll(self, mut indices: Vec<u32>) -> Vec<u32> {
        let count = indices.len();
        match self {
            Self::Points => {}
            Self::Lines => indices.truncate(count - count % 2),
            Self::Triangles => indices.truncate(count - count % 3),
            Self::LineLoop if count > 1 => return Self::LineStrip.unroll([&indices, &indices[..1]].concat()),
            Self::LineLoop | Self::LineStrip => return indices.windows(2).flatten().copied().collect(),
            Self::TriangleStrip => {
                let wind = |(i, corners): (usize, &[u32])| [corners[0], corners[1 + i % 2], corners[2 - i % 2]];
                return indices.windows(3).enumerate().flat_map(wind).collect();
            }
            Self::TriangleFan => {
                return indices.windows(2).skip(1).flat_map(|rim| [rim[0], rim[1], indices[0]]).collect();
            }
        }
        indices
    }
}
