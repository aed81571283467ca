//! The stage in the viewer.

use wgpu_ssgi::viewer::{Side, Workbench};

use super::{eventually, frame, start, workbench};
use crate::common::{assert_near, gpu};

/// What follows `start` in the words of the `ssgi render` command for the view.
fn argument(bench: &Workbench, start: &str) -> Option<f32> {
    bench.render_arguments(Side::A).join(" ").split_once(start)?.1.split(' ').next()?.parse().ok()
}

#[test]
fn locking_the_exposure_puts_it_in_the_variables_until_it_is_unlocked() {
    let mut bench = workbench(start(gpu(), "exposure.lock=true"));
    let lock = |bench: &mut Workbench| {
        eventually(|| {
            frame(bench);
            argument(bench, "exposure.stops=")
        })
    };
    let first = lock(&mut bench);
    bench.execute("light.scale 4").unwrap();
    bench.execute("exposure.lock false").unwrap();
    (0..30).for_each(|_| frame(&mut bench));
    assert_eq!(argument(&bench, "exposure.stops="), None);
    bench.execute("restart").unwrap();
    frame(&mut bench);
    bench.execute("exposure.lock true").unwrap();
    assert_near(first - lock(&mut bench), 2.0, 0.05);
}

#[test]
fn the_turntable_runs_in_a_scene_with_no_animation() {
    let mut bench = workbench(start(gpu(), "stage.turntable=2"));
    (0..7).for_each(|_| frame(&mut bench));
    assert_near(argument(&bench, "--time ").unwrap(), 0.1, 0.2);
}
