//! The edits, their history and the selection. Panels, the gizmo and the console all change the scene through here.

use glam::{DQuat, DVec3};

use super::{Outcome, Side, Workbench, text};
use crate::{
    asset::Transform,
    edit::{Edits, Fields, History, LightType, Property, Target, Value},
};

/// A new light stands this share of the way to what is ahead, and an area light has sides of this share of it.
const NEW_LIGHT_PLACE: f64 = 0.6;
const NEW_AREA_SIDE: f64 = 0.15;
/// What it gives there: this share of the light on a lit white surface, or in the dark this many lux.
const NEW_LIGHT_SHARE: f64 = 0.5;
const NEW_LIGHT_LUX: f64 = 100.0;

#[derive(Default)]
pub struct Editor {
    pub history: History,
    /// A node or an added light.
    pub selection: Option<Target>,
    /// The one of its materials that was clicked or chosen.
    pub material: Option<String>,
}

impl Editor {
    pub fn new(edits: Edits) -> Self {
        Self { history: History::new(edits), ..Self::default() }
    }

    pub fn fields(&self, target: &Target) -> Fields {
        self.history.edits().get(target).cloned().unwrap_or_default()
    }
}

impl Workbench {
    /// The selection and its node, if the scene has that.
    pub fn selected(&self) -> Option<(Target, usize)> {
        let target = self.editor.selection.as_ref()?;
        Some((target.clone(), self.scene.node_of(target)?))
    }

    pub(super) fn values(&self, target: &Target) -> Result<Fields, String> {
        self.scene.values(target).ok_or_else(|| missing(target))
    }

    fn node(&self, target: &Target) -> Result<usize, String> {
        self.scene.node_of(target).ok_or_else(|| missing(target))
    }

    /// One step of history, or part of that of a drag.
    pub(super) fn change(&mut self, changes: Vec<(Target, Fields)>) -> Outcome {
        self.editor.history.change(changes, |edits| self.scene.set_edits(edits)).map_err(text)?;
        self.show_edits();
        Ok(String::new())
    }

    /// Undoes a step, or redoes one if `forward`.
    pub(super) fn travel(&mut self, forward: bool) -> Outcome {
        let target = self.editor.history.travel(forward, |edits| self.scene.set_edits(edits)).map_err(text)?;
        let target = target.ok_or(if forward { "there is nothing to redo" } else { "there is nothing to undo" })?;
        self.show_edits();
        Ok(format!("{} an edit of {target}", if forward { "Redid" } else { "Undid" }))
    }

    /// A frozen view renders one frame for it.
    fn show_edits(&mut self) {
        if self.clock.frozen {
            self.scene.jump();
            self.views.panes.iter_mut().for_each(super::pane::Pane::invalidate);
        }
    }

    /// The properties that mean something to a target.
    pub(super) fn properties(&self, target: &Target) -> Vec<&'static Property> {
        let (mut properties, light) = (target.properties(), self.scene.values(target).and_then(|all| all.light_type()));
        properties.retain(|each| matches!(target, Target::Material(_)) || LightType::uses(light, each));
        properties
    }

    pub(super) fn property(&self, target: &Target, name: &str) -> Result<&'static Property, String> {
        Property::find(target, self.properties(target), name)
    }

    /// Sets some of a target's values. A colour and a temperature take each other's place.
    pub(super) fn set(&mut self, target: &Target, values: &[(&str, Value)]) -> Outcome {
        self.values(target)?;
        let mut fields = self.editor.fields(target);
        for &(name, value) in values {
            let property = self.property(target, name)?;
            fields.set(property, value)?;
            match property.name {
                "color" => fields.remove("temperature"),
                "temperature" => fields.remove("color"),
                _ => {}
            }
        }
        self.change(vec![(target.clone(), fields)])
    }

    /// Gives a node a new place in its parent. Only the parts that differ become edits, and scale sizes an area light.
    pub(super) fn place(&mut self, target: &Target, transform: &Transform) -> Outcome {
        let (present, wanted) = (self.values(target)?, Fields::of_transform(transform));
        let mut values: Vec<_> = ["position", "rotation", "scale"].map(|name| (name, wanted.get(name))).into();
        let sides = transform.scale.abs().to_array().map(|side| Some(Value::Number(Value::round(side))));
        values.extend(["width", "height"].into_iter().zip(sides));
        let is_new = |&(name, value): &(&str, Value)| {
            present.get(name).map(Value::tidy) != Some(value) && self.property(target, name).is_ok()
        };
        let values: Vec<_> =
            values.into_iter().filter_map(|(name, value)| Some((name, value?))).filter(is_new).collect();
        self.set(target, &values)
    }

    /// Turns a node so that its -Z, along which lights shine, has a direction of the file's world space.
    pub(super) fn point_along(&mut self, target: &Target, direction: DVec3) -> Outcome {
        self.station(target, None, direction)
    }

    /// Puts a node at the camera, with its -Z along the view.
    pub(super) fn bring(&mut self, target: &Target) -> Outcome {
        let camera = self.seen_from();
        self.station(target, Some(camera.position), camera.forward())
    }

    fn station(&mut self, target: &Target, position: Option<DVec3>, direction: DVec3) -> Outcome {
        let node = self.node(target)?;
        let into_parent = self.scene.world_transform(self.scene.asset().nodes[node].parent).inverse();
        let along = (into_parent.matrix3 * direction).try_normalize().ok_or("that gives no direction")?;
        let rotation = DQuat::from_rotation_y((-along.x).atan2(-along.z))
            * DQuat::from_rotation_x(along.y.clamp(-1.0, 1.0).asin());
        let local = self.scene.local_transform(node);
        let translation = position.map_or(local.translation, |position| into_parent.transform_point3(position));
        self.place(target, &Transform { translation, rotation, ..local })
    }

    /// Adds a light in the middle of the view, about as strong as the light that is there, and selects it.
    pub(super) fn add_light(&mut self, kind: LightType, name: &str) -> Outcome {
        let (navigator, camera) = (self.cameras.navigator, self.seen_from());
        let (eye, forward) = (camera.position, camera.forward());
        let ahead = self.scene.pick(eye, forward).map(|pick| f64::from(pick.distance));
        let distance = ahead.unwrap_or_else(|| navigator.camera.position.distance(navigator.pivot())).max(1e-4);
        let white = f64::from(self.scene.illumination(self.variables.own(Side::A)).map_err(text)?.white);
        let lux = if white > 0.0 { NEW_LIGHT_SHARE * std::f64::consts::PI * white } else { NEW_LIGHT_LUX };
        let (candela, side) =
            (lux * ((1.0 - NEW_LIGHT_PLACE) * distance).powi(2), two_digits(NEW_AREA_SIDE * distance));
        let intensity = match kind {
            LightType::Sun => lux,
            LightType::Area => candela / (side * side),
            LightType::Point | LightType::Spot => candela,
        };
        let pitch = if kind == LightType::Sun { -50.0 } else { -90.0 };
        let mut values = vec![
            ("type", Value::LightType(kind)),
            ("position", Value::Triple(eye + forward * distance * NEW_LIGHT_PLACE).tidy()),
            ("intensity", Value::Number(two_digits(intensity).min(1e12))),
        ];
        values.extend((kind != LightType::Point).then_some(("rotation", Value::Triple(DVec3::X * pitch))));
        values.extend(
            ["width", "height"].map(|name| (name, Value::Number(side))).iter().filter(|_| kind == LightType::Area),
        );
        let name = if name.is_empty() { self.unused_light_name(kind.name()) } else { name.into() };
        self.insert_light(name, values)
    }

    /// Adds a light like one of the file's or an added one, in the same place.
    pub(super) fn duplicate(&mut self, target: &Target) -> Outcome {
        let all = self.values(target)?;
        all.light_type().ok_or_else(|| format!("{target} is no light; only lights can be copied"))?;
        let world = self.scene.world_transform(self.scene.node_of(target));
        let rotation = DQuat::from_rotation_arc(DVec3::Z, world.matrix3.z_axis.normalize_or(DVec3::Z));
        let placed = Fields::of_transform(&Transform { translation: world.translation, rotation, scale: DVec3::ONE });
        let all = if matches!(target, Target::Light(_)) { self.editor.fields(target) } else { placed.over(all) };
        let name =
            self.unused_light_name(target.name().trim_end_matches(|sign: char| sign.is_ascii_digit()).trim_end());
        let names = Target::Light(name.clone()).properties().into_iter().map(|property| property.name);
        let values = names.filter(|&name| name != "solo").filter_map(|name| Some((name, all.get(name)?)));
        self.insert_light(name, values.collect())
    }

    fn insert_light(&mut self, name: String, values: Vec<(&str, Value)>) -> Outcome {
        if self.is_name_taken(&name) {
            return Err(format!("the scene has a `{name}` already"));
        }
        let (target, mut fields) = (Target::Light(name), Fields::default());
        values.into_iter().try_for_each(|(name, value)| fields.set(target.property(name)?, value))?;
        self.change(vec![(target.clone(), fields)])?;
        let note = format!("Added {target}");
        self.editor.selection = Some(target);
        Ok(note)
    }

    fn is_name_taken(&self, name: &str) -> bool {
        [Target::Light(name.into()), Target::Node(name.into())].iter().any(|each| self.scene.node_of(each).is_some())
    }

    fn unused_light_name(&self, stem: &str) -> String {
        let stem = if stem.is_empty() { "light" } else { stem };
        let mut names = std::iter::once(stem.into()).chain((2..u32::MAX).map(|number| format!("{stem} {number}")));
        names.find(|name| !self.is_name_taken(name)).unwrap_or_default()
    }

    pub(super) fn delete(&mut self, target: &Target) -> Outcome {
        match target {
            Target::Light(_) => self.change(vec![(target.clone(), Fields::default())])?,
            _ if self.values(target)?.light_type().is_some() => {
                self.set(target, &[("deleted", Value::Switch(true))])?
            }
            _ => return Err(format!("{target} is no light; `hide` takes it out of the picture")),
        };
        Ok(format!("Deleted {target}"))
    }

    /// Turns a switch such as `solo` off wherever it is on.
    pub(super) fn switch_all_off(&mut self, name: &str) -> Outcome {
        let mut changes = Vec::new();
        for (target, fields) in self.editor.history.edits().iter().filter(|(_, fields)| fields.is_on(name)) {
            let mut fields = fields.clone();
            fields.remove(name);
            changes.push((target.clone(), fields));
        }
        self.change(changes)
    }

    /// Brings the camera to a node, without turning it, and orbits that from now on.
    pub(super) fn focus(&mut self, target: &Target) -> Outcome {
        let node = self.node(target)?;
        let (centre, radius) = match self.scene.bounds_under(node) {
            Some(bounds) => (self.scene.origin() + bounds.centre().as_dvec3(), Some(f64::from(bounds.radius()))),
            None => (self.scene.world_transform(Some(node)).translation, None),
        };
        // The navigator stands beside a turntable, and so sees the node where that has carried it.
        let (seen, standing, aspect) = (self.seen_from(), self.cameras.navigator.camera, self.aspect());
        let centre = standing.position + standing.rotation * (seen.rotation.inverse() * (centre - seen.position));
        self.cameras.navigator.focus(&self.scene, centre, radius, aspect);
        self.reset_history();
        Ok(String::new())
    }
}

fn missing(target: &Target) -> String {
    format!("the scene has no {target}")
}

fn two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
