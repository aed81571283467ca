//! How passes from outside join a view's frame.

use std::any::Any;

use super::{FrameView, GBuffer};
use crate::{
    cvar::Settings,
    graph::{Graph, Texture},
};

/// A place in the frame, in the order in which they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InjectionPoint {
    ViewBegin,
    /// The GBuffer exists from here on.
    AfterGBuffer,
    /// Scene colour exists from here on. GI runs here, at priority 0.
    AfterDirectLight,
    AfterGi,
    AfterTranslucency,
    /// Scene colour has the view's full size from here on.
    AfterTaa,
    /// Colour is an sRGB-encoded RGBA8 picture from here on.
    AfterToneMap,
    ViewEnd,
}

/// A frame so far.
pub struct Frame<'a> {
    /// The name that the view's owner gave it.
    pub name: &'a str,
    pub view: FrameView,
    pub settings: &'a Settings,
    pub gbuffer: Option<GBuffer>,
    /// Scene colour. An extension that changes it puts its own texture here.
    pub color: Option<Texture>,
    shared: Vec<Box<dyn Any>>,
}

impl<'a> Frame<'a> {
    /// A frame at [`InjectionPoint::ViewBegin`].
    pub fn new(name: &'a str, view: FrameView, settings: &'a Settings) -> Self {
        Self { name, view, settings, gbuffer: None, color: None, shared: Vec::new() }
    }

    /// Leaves a value for later passes to find by its type.
    pub fn share<T: Any>(&mut self, value: T) {
        self.shared.push(Box::new(value));
    }

    /// The latest shared value of this type.
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.shared.iter().rev().find_map(|value| value.downcast_ref())
    }
}

/// Adds passes to every view's frame.
pub trait Extension: Send + Sync {
    /// Called once per view at every point.
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame);

    /// Lower runs first; equals run in the order in which they were added.
    fn priority(&self) -> i32 {
        0
    }

    /// Asked as each view's frame begins.
    fn is_active(&self, _frame: &Frame) -> bool {
        true
    }
}
