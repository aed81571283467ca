//! Turns the camera options into shots.

use std::ops::Range;

use super::{CompareArguments, Failure, StageArguments};
use crate::{
    measure::{
        bench::FRAMES_PER_SECOND,
        shot::{Moment, Motion, Shot, Studio},
    },
    renderer::Sway,
    scene::{Scene, selector},
};

fn wants_all(stage: &StageArguments) -> bool {
    stage.camera.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("all"))
}

/// The options without `--camera all`, which names no camera of the file.
pub fn opening(stage: &StageArguments) -> StageArguments {
    StageArguments { camera: stage.camera.clone().filter(|_| !wants_all(stage)), ..stage.clone() }
}

/// A shot for each camera that the options name.
pub fn shots(studio: &mut Studio, arguments: &CompareArguments) -> Result<Vec<Shot>, Failure> {
    if arguments.play && studio.scene.animation().is_none() {
        return Err(Failure::Failed(
            "--play needs an animation, and the scene has none; --sway moves the camera".into(),
        ));
    }
    let (stage, count) = (&arguments.stage, studio.scene.asset().cameras.len());
    let numbered = (0..count).map(|index| selector(studio.scene.asset().cameras.iter().map(|each| &each.name), index));
    let all: Vec<_> = numbered.chain(stage.setup().iter().flat_map(|setup| setup.bookmarks.keys().cloned())).collect();
    if !wants_all(stage) || all.is_empty() {
        return Ok(vec![shot(studio, arguments, &opening(stage))?]);
    }
    all.into_iter()
        .map(|name| shot(studio, arguments, &StageArguments { camera: Some(name), ..stage.clone() }))
        .collect()
}

/// The name of the file's camera that the options choose, if they choose one.
fn camera_name(scene: &Scene, stage: &StageArguments) -> Option<String> {
    if let Some(viewpoint) = stage.viewpoint() {
        return stage.camera.clone().or_else(|| viewpoint.name.clone());
    }
    let index = stage.camera.as_ref().map_or(Some(0), |wanted| scene.camera_index(wanted).ok())?;
    scene.asset().cameras.get(index).filter(|_| stage.eye.is_none()).map(|camera| camera.name.clone())
}

fn shot(studio: &mut Studio, arguments: &CompareArguments, stage: &StageArguments) -> Result<Shot, Failure> {
    studio.jump_to(stage.time);
    let start = Moment { time: stage.time, camera: stage.camera(studio.scene)? };
    let name = camera_name(studio.scene, stage);
    let count = i64::from(arguments.frames);
    let leading_up = 1 - count..1;
    let mut play = |frames: Range<i64>| {
        let moment = |frame| stage.play(studio.scene, start.camera, frame, FRAMES_PER_SECOND);
        frames.map(moment).collect::<Result<Vec<_>, _>>()
    };
    let mut path = match (arguments.play, &name) {
        (true, _) => play(leading_up.clone())?,
        (false, Some(_)) => play(0..count)?,
        (false, None) => Vec::new(),
    };
    let pose = |moment: &Moment| (moment.camera.position, moment.camera.rotation);
    let is_carried = path.iter().any(|moment| pose(moment) != pose(&start));

    let motion = match (arguments.play || is_carried, arguments.sway) {
        (true, _) => Motion::Animated,
        (false, true) => Motion::Swaying,
        (false, false) => Motion::Still,
    };
    if motion != Motion::Animated {
        path = vec![start; arguments.frames as usize];
    }
    if arguments.sway && !is_carried {
        studio.jump_to(start.time);
        let sway = Sway::new(studio.scene, start.camera);
        path.iter_mut().zip(leading_up).for_each(|(moment, frame)| moment.camera = sway.at(frame));
    }
    let end = path.pop().unwrap_or(start);
    Ok(Shot { name: name.unwrap_or_else(|| "view".into()), motion, approach: path, end })
}
