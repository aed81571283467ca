//! Puts the passes' times in Bevy's diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore},
    platform::time::Instant,
    prelude::*,
    render::MainWorld,
};

use crate::cameras::{Cameras, GiCamera};

pub fn report(mut main: ResMut<MainWorld>, mut cameras: ResMut<Cameras>) {
    let Some(mut store) = main.get_resource_mut::<DiagnosticsStore>() else { return };
    let frames =
        |GiCamera { view, adding }: &mut GiCamera| view.take_timings().into_iter().chain(adding.take_timings());
    for pass in cameras.0.values_mut().flat_map(frames).flat_map(|frame| frame.passes) {
        let path = DiagnosticPath::new(format!("render/ssgi/{}/elapsed_gpu", pass.name.trim_start_matches("gi/")));
        if store.get(&path).is_none() {
            store.add(Diagnostic::new(path.clone()).with_suffix("ms"));
        }
        if let Some(diagnostic) = store.get_mut(&path) {
            diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value: pass.ms() });
        }
    }
}
