//! A set-up as the fragment of a web address, such as `eye=0,1,4&target=0,1,0&gi.mode=classic`.
//!
//! It names files but does not hold them, and it leaves out edits, bookmarks and the size.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Setup, Viewpoint};

/// These signs stay as they are, so that a link can be read.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b',').remove(b'-').remove(b'_').remove(b'/');
/// What side B's variables begin with.
const SIDE_B: &str = "b:";

impl Setup {
    /// The scene, the sky and the pipelines.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.file.iter().chain(&self.source.environment).chain(&self.pipelines)
    }

    /// It holds still while an animation plays.
    pub fn to_link(&self) -> String {
        let path = |path: &PathBuf| path.display().to_string();
        let point = |[x, y, z]: [f64; 3]| format!("{x},{y},{z}");
        let on = |is_on: bool| is_on.then(|| "on".to_owned());
        let (source, mut camera) = (self.source.clone(), self.camera.clone().unwrap_or_default());
        if camera.name.is_some() {
            camera = Viewpoint { name: camera.name, ..Viewpoint::default() };
        }
        let fixed = [
            ("scene", source.file.as_ref().map(path)),
            ("gltf_scene", source.scene),
            ("variant", source.variant),
            ("sky", source.environment.as_ref().map(path)),
            ("animation", self.animation.clone()),
            ("play", on(self.playing)),
            ("time", (!self.playing && self.time != 0.0).then(|| self.time.to_string())),
            ("camera", camera.name),
            ("eye", camera.eye.map(point)),
            ("target", camera.target.map(point)),
            ("fov", camera.fov.map(|fov| fov.to_string())),
            ("compare", self.b.shown.then(|| self.b.divider.to_string())),
            ("flip", on(self.b.flipped)),
        ];
        let pair = |prefix: &str, (name, value): (&str, String)| {
            format!("{prefix}{}={}", utf8_percent_encode(name, ESCAPED), utf8_percent_encode(&value, ESCAPED))
        };
        let fixed = fixed.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let own = fixed.chain(self.pipelines.iter().map(|each| ("pipeline", path(each)))).chain(self.variables.texts());
        let b = self.b.variables.texts().map(|each| pair(SIDE_B, each));
        own.map(|each| pair("", each)).chain(b).collect::<Vec<_>>().join("&")
    }

    /// Any name that is not one of the link's own is a variable, and is checked when it is set.
    pub fn from_link(link: &str) -> Result<Self, String> {
        let (mut setup, mut camera) = (Self::default(), Viewpoint::default());
        for (name, value) in form_urlencoded::parse(link.as_bytes()) {
            let expected = |what| format!("{name} must be {what}, not `{value}`");
            let number = || value.parse().map_err(|_| expected("a number"));
            let switch = || ["off", "on"].iter().position(|&word| word == value).ok_or_else(|| expected("on or off"));
            let point = || {
                let parts: Option<Vec<f64>> = value.split(',').map(|part| part.parse().ok()).collect();
                parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| expected("three numbers"))
            };
            match &*name {
                "scene" => setup.source.file = Some((*value).into()),
                "gltf_scene" => setup.source.scene = Some(value.into()),
                "variant" => setup.source.variant = Some(value.into()),
                "sky" => setup.source.environment = Some((*value).into()),
                "pipeline" => setup.pipelines.push((*value).into()),
                "animation" => setup.animation = Some(value.into()),
                "play" => setup.playing = switch()? == 1,
                "time" => setup.time = number()?,
                "camera" => camera.name = Some(value.into()),
                "eye" => camera.eye = Some(point()?),
                "target" => camera.target = Some(point()?),
                "fov" => camera.fov = Some(number()?),
                "compare" => (setup.b.shown, setup.b.divider) = (true, number()?),
                "flip" => setup.b.flipped = switch()? == 1,
                other => match other.strip_prefix(SIDE_B) {
                    Some(name) => setup.b.variables.set_text(name, &value),
                    None => setup.variables.set_text(other, &value),
                },
            }
        }
        setup.camera = Some(camera).filter(|camera| *camera != Viewpoint::default());
        setup.check().map(|()| setup)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_survives_being_read_and_written() {
        let links = [
            "",
            "scene=a%20%26%2B%3D%23%C3%A9/b.glb&gltf_scene=1&variant=red&sky=s.hdr&animation=Run&time=1.5&eye=0,-1.5,4\
             &target=0,1,0&fov=40&compare=0.25&flip=on&pipeline=fog.toml&sky.color=1,2,3&b:gi.mode=off",
            "play=on&camera=Hall",
        ];
        for link in links {
            assert_eq!(Setup::from_link(link).unwrap().to_link(), link);
        }
        assert_eq!(Setup::from_link(links[1]).unwrap().source.file, Some("a &+=#é/b.glb".into()));
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        let faults = [
            ("eye=1,2", "eye must be three numbers, not `1,2`"),
            ("eye=1,2,3", "the camera needs a name, or an eye and a target"),
            ("eye=1,2,nan&target=0,0,0", "the camera needs numbers between -1e15 and 1e15"),
            ("time=soon", "time must be a number, not `soon`"),
            ("play", "play must be on or off, not ``"),
            ("compare=2", "b.divider must be from 0 to 1"),
        ];
        for (link, fault) in faults {
            assert_eq!(Setup::from_link(link).unwrap_err(), fault);
        }
    }
}
