//! Turns the camera options into shots.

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
    let (stage, count) = (&arguments.stage, studio.scene.asset().cameras.len());
    if !wants_all(stage) || count == 0 {
        return Ok(vec![shot(studio, arguments, &opening(stage))?]);
    }
    let numbered = |index| {
        let camera = Some(selector(studio.scene.asset().cameras.iter().map(|each| &each.name), index));
        shot(studio, arguments, &StageArguments { camera, ..stage.clone() })
    };
    (0..count).map(numbered).collect()
}

/// The name of the file's camera that the options choose, if they choose one.
fn camera_name(scene: &Scene, stage: &StageArguments) -> Option<String> {
    let index = stage.camera.as_ref().map_or(Some(0), |wanted| scene.camera_index(wanted).ok())?;
    scene.asset().cameras.get(index).filter(|_| stage.eye.is_none()).map(|camera| camera.name.clone())
}

fn shot(studio: &mut Studio, arguments: &CompareArguments, stage: &StageArguments) -> Result<Shot, Failure> {
    let name = camera_name(studio.scene, stage);
    let mut moment = |frame: u32| {
        let time = stage.time + f64::from(frame) / FRAMES_PER_SECOND;
        studio.jump_to(time);
        stage.camera(studio.scene).map(|camera| Moment { time, camera })
    };
    let played = if name.is_some() { arguments.frames } else { 1 };
    let mut path = (0..played).map(&mut moment).collect::<Result<Vec<_>, _>>()?;
    let start = moment(0)?;
    let pose = |moment: &Moment| (moment.camera.position, moment.camera.rotation);

    let motion = if path.iter().any(|moment| pose(moment) != pose(&start)) {
        Motion::Animated
    } else if arguments.sway {
        let sway = Sway::new(studio.scene, start.camera);
        path = (1 - i64::from(arguments.frames)..=0).map(|frame| Moment { camera: sway.at(frame), ..start }).collect();
        Motion::Swaying
    } else {
        path = vec![start; arguments.frames as usize];
        Motion::Still
    };
    let end = path.pop().unwrap_or(start);
    Ok(Shot { name: name.unwrap_or_else(|| "view".into()), motion, approach: path, end })
}
