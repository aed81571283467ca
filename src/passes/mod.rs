//! The passes of a frame other than GI. Each is a function from handles to handles.

pub mod bloom;
pub mod blur;
mod cascades;
pub mod direct;
pub mod gbuffer;
pub mod inspect;
pub mod layers;
pub mod shadows;
pub mod sky_visibility;
pub mod stage;
pub mod taa;
pub mod tonemap;
mod white_balance;
