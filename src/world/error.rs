//! Why a world refuses a change.

/// Why a [`World`](super::World) refused a call. It is as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    #[error("the handle of {kind} {slot} is stale: that was removed, or is of another world")]
    Stale { kind: &'static str, slot: u32 },
    #[error("{kind} {slot} cannot be removed while {users} {by} use it")]
    InUse { kind: &'static str, slot: u32, users: u32, by: &'static str },
    #[error("the mesh's index {place} is {index}, and it has {vertices} vertices")]
    Index { place: usize, index: u32, vertices: usize },
    #[error("the mesh has {0} indices, which do not make whole triangles")]
    NotTriangles(usize),
    #[error("the mesh has {count} {attribute} for {vertices} positions")]
    Attribute { attribute: &'static str, count: usize, vertices: usize },
    #[error("the position of vertex {0} holds NaN or infinity")]
    Position(usize),
    #[error("the {kind}'s {field} must be {expected}")]
    Value { kind: &'static str, field: &'static str, expected: &'static str },
    #[error("the {kind} is {width}x{height}, and has {count} {unit}")]
    Texels { kind: &'static str, width: u32, height: u32, count: usize, unit: &'static str },
    #[error("the scene's {what} take {bytes} bytes, beyond this adapter's limit of {limit} for one buffer")]
    TooLarge { what: &'static str, bytes: u64, limit: u64 },
    #[error("the world was first updated with another device")]
    OtherDevice,
}

impl WorldError {
    pub(crate) fn check_size(what: &'static str, bytes: u64, limit: u64) -> Result<(), Self> {
        if bytes > limit { Err(Self::TooLarge { what, bytes, limit }) } else { Ok(()) }
    }

    pub(super) fn require(
        holds: bool,
        kind: &'static str,
        field: &'static str,
        expected: &'static str,
    ) -> Result<(), Self> {
        holds.then_some(()).ok_or(Self::Value { kind, field, expected })
    }
}
