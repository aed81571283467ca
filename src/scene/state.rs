//! A scene on the GPU, and how it changes from frame to frame.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine3A, DAffine3, DVec3, Mat4, Vec3, Vec4};

use super::{
    Bounds, SceneError, find, geometry::Geometry, materials::Materials, sky::Skies, trace::Traceable,
    upload::create_buffer,
};
use crate::{
    asset::{Asset, Environment, Pose, Transform},
    gpu::{Gpu, pack},
};

/// What to choose from an asset, each by name or index.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    /// `None` plays the first, if there is one.
    pub animation: Option<String>,
    /// A `KHR_materials_variants` variant.
    pub variant: Option<String>,
    /// The sky of `sky.mode=map`.
    pub environment: Option<Environment>,
}

/// One primitive at one node.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub node: usize,
    pub shape: usize,
    pub material: usize,
    /// From the node's space to render space.
    pub transform: Affine3A,
    pub previous: Affine3A,
    /// In render space.
    pub bounds: Bounds,
    /// Animated, deformed, or moved at some time by the caller.
    pub movable: bool,
}

crate::gpu_struct! {
    /// See `scene/vertex.wgsl`.
    pub(super) struct GpuInstance {
        transform: [Vec4; 3],
        previous: [Vec4; 3],
        material: u32,
        node: u32,
    }
}

/// The rows of a transform, as a `mat3x4f` holds them.
pub(super) fn rows(transform: &Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(*transform).row(row))
}

/// A number that no scene has used yet, so that what a view caches for one scene never passes for another's.
fn new_revision() -> u64 {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    LATEST.fetch_add(1, Ordering::Relaxed) + 1
}

fn item<'a, T>(kind: &'static str, items: &'a mut [T], index: usize) -> Result<&'a mut T, SceneError> {
    let count = items.len();
    items.get_mut(index).ok_or(SceneError::OutOfRange { kind, index, count })
}

/// An asset on the GPU. Change it, call [`Scene::advance`] once, then render its views.
#[derive(Debug)]
pub struct Scene {
    pub(super) gpu: Gpu,
    pub(super) asset: Asset,
    pub(super) geometry: Geometry,
    pub(super) materials: Materials,
    pub(super) skies: Skies,
    /// Sorted by material, then by shape.
    pub(super) instances: Vec<Instance>,
    pub(super) instance_buffer: wgpu::Buffer,
    pub(super) traceable: Traceable,
    pub(super) world: Vec<DAffine3>,
    origin: DVec3,
    bounds: Bounds,
    pose: Pose,
    animation: Option<usize>,
    /// The pose has changed since the last advance.
    posed: bool,
    /// The last advance moved something, so the next must bring its velocity back to zero.
    moving: bool,
    id: u64,
    revision: u64,
    static_revision: u64,
}

impl Scene {
    /// Uploads an asset, posed at time 0.
    pub fn new(gpu: &Gpu, asset: Asset, options: &SceneOptions) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let variant = options.variant.as_ref().map(|name| find("variant", name, asset.variants.iter())).transpose()?;
        let animation = match &options.animation {
            Some(name) => Some(find("animation", name, asset.animations.iter().map(|each| &each.name))?),
            None => (!asset.animations.is_empty()).then_some(0),
        };
        let (geometry, placed) = Geometry::new(gpu, &asset)?;
        let instance = |(node, shape): (usize, usize)| {
            let source = geometry.shapes[shape].source(&asset);
            let chosen = source.variant_materials.iter().find(|&&(each, _)| Some(each) == variant);
            Instance {
                node,
                shape,
                material: chosen.map_or(source.material, |&(_, material)| material),
                transform: Affine3A::IDENTITY,
                previous: Affine3A::IDENTITY,
                bounds: Bounds::EMPTY,
                movable: geometry.shapes[shape].deformed_by.is_some(),
            }
        };
        let mut instances: Vec<_> = placed.into_iter().map(instance).collect();
        instances.sort_by_key(|instance| (instance.material, instance.shape));
        let blank = pack(&vec![GpuInstance::default(); instances.len()]);
        let limit = gpu.device.limits().max_storage_buffer_binding_size.into();
        if blank.len() as u64 > limit {
            return Err(SceneError::TooLarge { what: "instances", bytes: blank.len() as u64, limit });
        }

        let mut scene = Self {
            gpu: gpu.clone(),
            materials: Materials::new(gpu, &asset),
            skies: Skies::new(gpu, options.environment.as_ref()),
            instance_buffer: create_buffer(gpu, "instances", &blank, wgpu::BufferUsages::empty()),
            traceable: Traceable::default(),
            world: Vec::new(),
            origin: DVec3::ZERO,
            bounds: Bounds::EMPTY,
            pose: asset.rest_pose(),
            animation: None,
            posed: false,
            moving: false,
            id: new_revision(),
            revision: new_revision(),
            static_revision: new_revision(),
            asset,
            geometry,
            instances,
        };
        scene.play(animation);
        scene.place(true);
        scene.origin = scene.bounds.centre().as_dvec3();
        scene.place(true);
        if scene.bounds.radius().is_finite() { Ok(scene) } else { Err(SceneError::Unbounded) }
    }

    /// What the scene was made from.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// The rasteriser's texture for each of the asset's images.
    pub fn textures(&self) -> &[wgpu::Texture] {
        &self.materials.textures
    }

    /// The index of the animation that plays.
    pub fn animation(&self) -> Option<usize> {
        self.animation
    }

    /// Switches to the start of another animation, or to the rest pose.
    pub fn play(&mut self, animation: Option<usize>) {
        self.animation = animation.filter(|&index| index < self.asset.animations.len());
        self.pose = self.asset.rest_pose();
        self.posed = true;
        let channels = self.animation.iter().flat_map(|&index| &self.asset.animations[index].channels);
        self.make_movable(channels.map(|channel| channel.node).collect());
        self.set_time(0.0);
    }

    /// Poses the scene at a time of its animation, which repeats.
    pub fn set_time(&mut self, seconds: f64) {
        if let Some(animation) = self.animation.map(|index| &self.asset.animations[index]) {
            let duration = f64::from(animation.duration);
            let within = if seconds > duration && duration > 0.0 { seconds % duration } else { seconds };
            animation.apply(within as f32, &mut self.pose);
            self.posed = true;
        }
    }

    /// Moves a node within its parent, with its meshes, lights, cameras and children.
    pub fn set_transform(&mut self, node: usize, transform: Transform) -> Result<(), SceneError> {
        let Transform { translation, rotation, scale } = transform;
        let slot = item("node", &mut self.pose.transforms, node)?;
        if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return Err(SceneError::NotFinite("transform"));
        }
        *slot = transform;
        self.posed = true;
        self.make_movable(vec![node]);
        Ok(())
    }

    /// Sets a light's colour times its intensity.
    pub fn set_light(&mut self, light: usize, intensity: Vec3) -> Result<(), SceneError> {
        let light = item("light", &mut self.asset.lights, light)?;
        if !intensity.is_finite() {
            return Err(SceneError::NotFinite("intensity"));
        }
        light.intensity = intensity;
        Ok(())
    }

    /// Sends the changes since the last call to the GPU. Velocities span from one call to the next.
    pub fn advance(&mut self) {
        if self.posed || self.moving {
            self.place(false);
        }
    }

    /// The same without velocities, as after a jump in time.
    pub fn jump(&mut self) {
        self.place(true);
    }

    /// The bounds of all geometry, in render space. Never empty.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The bounds of what never moves, in render space. Never empty.
    pub fn static_bounds(&self) -> Bounds {
        let fixed = self.instances.iter().filter(|instance| !instance.movable);
        fixed.fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds)).or_unit()
    }

    /// The point of the file's world space that is the origin of render space.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Tells this scene from every other.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Changes whenever geometry moves.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Changes when geometry that had never moved starts to.
    pub fn static_revision(&self) -> u64 {
        self.static_revision
    }

    /// The triangles of all instances, counting three indices of a line or point primitive as one.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.geometry.shapes[instance.shape].indices.len() as u64 / 3).sum()
    }

    fn make_movable(&mut self, nodes: Vec<usize>) {
        let mut moves = vec![false; self.asset.nodes.len()];
        nodes.into_iter().for_each(|node| moves[node] = true);
        for (index, node) in self.asset.nodes.iter().enumerate() {
            moves[index] |= node.parent.is_some_and(|parent| moves[parent]);
        }
        for instance in self.instances.iter_mut().filter(|instance| moves[instance.node] && !instance.movable) {
            instance.movable = true;
            self.static_revision = new_revision();
        }
    }

    fn place(&mut self, cut: bool) {
        puffin::profile_function!();
        self.world = self.asset.world_transforms(&self.pose);
        let mut moved = false;
        for index in 0..self.geometry.shapes.len() {
            let shape = &self.geometry.shapes[index];
            if let Some(node) = shape.deformed_by {
                let vertices = self.asset.deform(node, shape.source(&self.asset), &self.pose, &self.world);
                self.geometry.deform(&self.gpu, index, &vertices, cut);
                moved |= matches!(self.geometry.shapes[index].deformed, Some((_, true)));
            }
        }
        for instance in &mut self.instances {
            let source = self.geometry.shapes[instance.shape].source(&self.asset);
            let world = self.asset.drawn_transform(instance.node, source, &self.world);
            let transform =
                Affine3A::from_mat3_translation(world.matrix3.as_mat3(), (world.translation - self.origin).as_vec3());
            moved |= transform != instance.transform;
            instance.previous = if cut { transform } else { instance.transform };
            instance.transform = transform;
            instance.bounds = self.geometry.shapes[instance.shape].bounds.transformed(&transform);
        }
        self.bounds = self.instances.iter().fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds)).or_unit();

        let on_gpu = |instance: &Instance| GpuInstance {
            transform: rows(&instance.transform),
            previous: rows(&instance.previous),
            material: instance.material as u32,
            node: instance.node as u32,
        };
        self.gpu.queue.write_buffer(
            &self.instance_buffer,
            0,
            &pack(&self.instances.iter().map(on_gpu).collect::<Vec<_>>()),
        );
        (self.posed, self.moving) = (false, moved && !cut);
        if moved {
            self.revision = new_revision();
        }
    }
}
