//! Which animations play, and the pose that they give.

use std::sync::OnceLock;

use super::Layout;
use crate::{
    asset::{Asset, Pose, Property},
    scene::{SceneError, find},
};

pub(super) fn find_animation(asset: &Asset, name: &str) -> Result<usize, SceneError> {
    find("animation", name, asset.animations.iter().map(|each| &each.name))
}

impl Layout {
    /// The index of the animation that plays, or of the first if several do.
    pub fn animation(&self) -> Option<usize> {
        self.playing.first().copied()
    }

    /// Which of the asset's animations a name or an index means.
    pub fn animation_index(&self, name: &str) -> Result<usize, SceneError> {
        find_animation(&self.asset, name)
    }

    /// The indices of the animations that play.
    pub fn animations(&self) -> &[usize] {
        &self.playing
    }

    /// The seconds after which they repeat: those of the longest.
    pub fn duration(&self) -> f64 {
        self.playing.iter().map(|&index| f64::from(self.asset.animations[index].duration)).fold(0.0, f64::max)
    }

    /// Switches to the start of another animation, or to the rest pose.
    pub fn play(&mut self, animation: Option<usize>) {
        self.play_together(animation);
    }

    /// The same for several, on one timeline. Where they share a target, the last wins.
    pub fn play_together(&mut self, animations: impl IntoIterator<Item = usize>) {
        self.playing = animations.into_iter().filter(|&index| index < self.asset.animations.len()).collect();
        (self.pose, self.posed, self.own_light) = (self.asset.rest_pose(), true, OnceLock::new());
        let channels = self.playing.iter().flat_map(|&index| &self.asset.animations[index].channels);
        let of_nodes = channels.filter(|channel| !matches!(channel.property, Property::Pointer(_)));
        self.make_movable(of_nodes.map(|channel| channel.node).collect::<Vec<_>>());
        self.set_time(0.0);
        if self.overlay.is_laid() {
            self.lift_edits();
            self.own_light();
            self.lay_edits();
        }
    }

    /// Poses the scene at a time of its animations, which repeat.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = seconds;
        let duration = self.duration();
        let within = if seconds > duration && duration > 0.0 { seconds % duration } else { seconds };
        for &index in &self.playing {
            self.asset.animations[index].apply(within as f32, &mut self.pose);
            self.posed = true;
        }
    }

    /// The pose at a time within the animations.
    pub(in crate::scene) fn pose_at(&self, seconds: f32) -> Pose {
        let mut pose = self.pose.clone();
        self.playing.iter().for_each(|&index| self.asset.animations[index].apply(seconds, &mut pose));
        pose
    }
}
