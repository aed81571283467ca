//! A world as the passes that trace it bind it.

use std::rc::Rc;

use crate::{
    graph::{Buffer, ComputePass, Pass},
    world::{Lighting, Tracer},
};

type Binder = dyn for<'g, 'a> Fn(Pass<'g, 'a, ComputePass>) -> Pass<'g, 'a, ComputePass>;

/// What `hybrid` and `reference` see. The renderer [shares](crate::frame::Frame::share) it.
#[derive(Clone)]
pub struct WorldInputs {
    pub tracer: Tracer,
    /// Where `reference` keeps how much of the background each pixel hides, if that is wanted.
    pub(crate) mattes: Option<Buffer>,
    has_spots: bool,
    lighting: Rc<Binder>,
}

impl WorldInputs {
    /// Hits cast rays of their own for their shadows.
    pub(crate) fn new(tracer: Tracer, lighting: Lighting) -> Self {
        Self::lit_by(tracer, &lighting, move |pass| lighting.bind(pass).feature("shadow_rays", true))
    }

    /// `bind` binds `lighting`, with shadow maps and whatever else stands around the world.
    pub(crate) fn lit_by(
        tracer: Tracer,
        lighting: &Lighting,
        bind: impl for<'g, 'a> Fn(Pass<'g, 'a, ComputePass>) -> Pass<'g, 'a, ComputePass> + 'static,
    ) -> Self {
        Self { tracer, mattes: None, has_spots: lighting.spot_count > 0, lighting: Rc::new(bind) }
    }

    pub(super) fn bind<'g, 'a>(&self, pass: Pass<'g, 'a, ComputePass>) -> Pass<'g, 'a, ComputePass> {
        (self.lighting)(self.tracer.bind(pass)).feature("spots", self.has_spots)
    }
}
