//! Where a scene stands. The bounds do not say: they follow an animation, and are loose around what is turned.

use glam::Vec3;
use rayon::prelude::*;

use crate::{
    asset::{Pose, Vertex},
    scene::{Bounds, Layout, layout::Instance},
};

#[derive(Clone, Copy, Debug)]
pub(in crate::scene) struct Footing {
    /// Under the middle of the scene and level with its lowest vertex, in render space.
    pub middle: Vec3,
    /// Half the scene's diagonal.
    pub radius: f32,
}

impl Layout {
    /// Of the scene as its file opens, less what edits hide. It stays the same whatever moves later.
    pub(super) fn footing(&self) -> Footing {
        *self.findings.footing.get_or_init(|| {
            let bounds = self.tight_bounds(&self.opening_pose()).or_unit();
            Footing { middle: bounds.centre().with_y(bounds.min.y), radius: bounds.radius() }
        })
    }

    pub(super) fn opening_pose(&self) -> Pose {
        let mut pose = self.asset.rest_pose();
        for index in self.asset.concurrent_animations() {
            self.asset.animations[index].apply(0.0, &mut pose);
        }
        pose
    }

    fn tight_bounds(&self, pose: &Pose) -> Bounds {
        let (world, hidden) = (self.asset.world_transforms(pose), self.edited_hidden(pose.hidden.clone()));
        let bound = |instance: &Instance| {
            let (shape, transform) = (&self.shapes[instance.shape], self.transform_of(instance, &world));
            let source = shape.source(&self.asset);
            let deformed = shape.deformed_by.map(|node| self.asset.deform(node, source, pose, &world));
            let vertices: &[Vertex] = deformed.as_ref().unwrap_or(&source.vertices);
            Bounds::around(source.indices.iter().map(|&at| transform.transform_point3(vertices[at as usize].position)))
        };
        let shown =
            self.instances.par_iter().filter(|instance| !hidden[instance.node] && !self.is_added(instance.node));
        shown.map(bound).reduce(|| Bounds::EMPTY, Bounds::union)
    }
}
