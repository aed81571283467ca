//! The one or two views on show.

use super::{Side, exposure::SharedExposure, pane::Pane};
use crate::{cvar::GiMode, gpu::BuildProgress, renderer::Renderer, scene::Camera};

pub struct Views {
    /// A, and B while comparing.
    pub panes: Vec<Pane>,
    /// As a share of the width.
    pub divider: f32,
    pub flipped: bool,
    /// The mode that the window is about to stop for. No view renders in this frame, so that it can say so first.
    pub preparing: Option<GiMode>,
    prepared: Vec<GiMode>,
    shared_exposure: Option<SharedExposure>,
}

impl Views {
    pub fn new(renderer: &Renderer, camera: Camera) -> Self {
        let panes = vec![Pane::new(renderer.gpu(), camera)];
        Self { panes, divider: 0.5, flipped: false, preparing: None, prepared: Vec::new(), shared_exposure: None }
    }

    /// The sides on show, from left to right.
    pub fn sides(&self) -> &'static [Side] {
        match (self.is_comparing(), self.flipped) {
            (false, _) => &[Side::A],
            (true, false) => &[Side::A, Side::B],
            (true, true) => &[Side::B, Side::A],
        }
    }

    pub fn building(&self) -> Option<BuildProgress> {
        self.panes.iter().find_map(|pane| pane.building)
    }

    pub fn is_comparing(&self) -> bool {
        self.panes.len() > 1
    }

    pub fn set_comparing(&mut self, on: bool, renderer: &mut Renderer) {
        if !on {
            self.panes.truncate(1);
            self.shared_exposure = None;
        } else if !self.is_comparing() {
            self.panes.push(Pane::new(renderer.gpu(), self.panes[0].view.camera));
            self.shared_exposure = Some(SharedExposure::new(renderer));
        }
    }

    /// Takes in the modes that this frame would run, and holds it back if one has yet to build its shaders.
    pub fn expect(&mut self, mut modes: impl Iterator<Item = GiMode>) {
        self.preparing = modes.find(|mode| !self.prepared.contains(mode));
        self.prepared.extend(self.preparing);
    }

    /// Reads A's exposure, and gives it to B if that `follows`. Call it after both frames are recorded.
    pub fn share_exposure(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, follows: bool) {
        if let (Some(shared), [a, b]) = (&mut self.shared_exposure, self.panes.as_mut_slice()) {
            shared.update(device, encoder, &a.view);
            b.exposure = shared.stops.filter(|_| follows);
        }
    }
}
