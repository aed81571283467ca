//! The rules of view extensions.

use std::sync::{Arc, Mutex};

use wgpu_ssgi::{
    frame::{COLOR_FORMAT, Extension, Frame, InjectionPoint},
    graph::{Graph, Texture, TextureDesc},
    renderer::View,
};

use crate::{
    common::{Rig, mean, settings},
    library::{SIZE, hook, rig},
};

#[test]
fn extensions_run_once_per_point_in_priority_order_until_their_handles_drop() {
    use InjectionPoint::*;
    let (mut rig, log) = (rig("gi.mode=off"), Arc::new(Mutex::new(Vec::new())));
    let [late, _first, _second] = [("late", 5), ("first", -5), ("second", -5)].map(|(name, priority)| {
        let log = log.clone();
        rig.offscreen().renderer.add_extension(hook(priority, move |point, _, frame| {
            assert_eq!(
                (frame.gbuffer.is_some(), frame.color.is_some()),
                (point >= AfterGBuffer, point >= AfterDirectLight)
            );
            log.lock().unwrap().push((point, name));
        }))
    });
    let points =
        [ViewBegin, AfterGBuffer, AfterDirectLight, AfterGi, AfterTranslucency, AfterTaa, AfterToneMap, ViewEnd];
    let mut expect = |names: &[&'static str]| {
        rig.run(1);
        let expected: Vec<_> = points.iter().flat_map(|&point| names.iter().map(move |&name| (point, name))).collect();
        assert_eq!(std::mem::take(&mut *log.lock().unwrap()), expected);
    };
    expect(&["first", "second", "late"]);
    drop(late);
    expect(&["first", "second"]);
}

/// Replaces scene colour with the count of its view's frames, which it keeps in a history.
struct Counter;

impl Counter {
    const SHADER: &str = "
        import package::common::view::view;
        var previous: texture_2d<f32>;
        var current: texture_storage_2d<rgba16float, write>;
        var shown: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let count = textureLoad(previous, id.xy, 0) + 1.0;
            textureStore(current, id.xy, count);
            textureStore(shown, id.xy, count * view.pre_exposure);
        }";
}

impl Extension for Counter {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        if point == InjectionPoint::AfterTaa {
            let desc = TextureDesc::new(SIZE, COLOR_FORMAT);
            let (history, shown): (_, Texture) = (graph.history("count", desc), graph.texture("shown count", desc));
            let pass = frame.view.bind(graph.compute("test/count")).read("previous", history.previous);
            pass.write("current", history.current).write("shown", shown).dispatch(SIZE);
            frame.color = Some(shown);
        }
    }

    fn is_active(&self, frame: &Frame) -> bool {
        frame.name != "map"
    }
}

#[test]
fn an_extension_hands_back_colour_and_gets_timing_pooling_and_history_per_view() {
    let mut rig = rig("gi.mode=off");
    rig.offscreen().renderer.pipelines().add_shader("test/count", Counter::SHADER);
    let _counter = rig.offscreen().renderer.add_extension(Counter);
    let counted = |rig: &mut Rig, frames| mean(&rig.run(frames)).round();
    let was_timed = |rig: &mut Rig| {
        rig.view.memory.take_timings().pop().unwrap().passes.iter().any(|pass| pass.name == "test/count")
    };
    assert_eq!(counted(&mut rig, 3), 3.0);
    assert!(was_timed(&mut rig));
    assert!(rig.view.memory.uses().iter().any(|each| each.name == "count" && !each.pooled));

    let second = View::new(SIZE, rig.view.camera).with_settings(settings("gi.mode=off"));
    let first = std::mem::replace(&mut rig.view, second);
    assert_eq!(counted(&mut rig, 1), 1.0);
    assert!(rig.view.memory.pooled_textures().any(|own| first.memory.pooled_textures().any(|other| other == own)));
    rig.view.name = "map".into();
    rig.run(1);
    assert!(!was_timed(&mut rig));
    rig.view = first;
    assert_eq!(counted(&mut rig, 1), 4.0);
}

#[test]
fn the_gi_is_an_extension_at_priority_zero() {
    let (mut rig, log) = (rig("gi.mode=screen"), Arc::new(Mutex::new(Vec::new())));
    let _handles = [-1, 1].map(|priority| {
        let log = log.clone();
        rig.offscreen().renderer.add_extension(hook(priority, move |point, graph, _| {
            if point == InjectionPoint::AfterDirectLight {
                log.lock().unwrap().push(graph.exposed().iter().any(|exposed| exposed.name == "indirect"));
            }
        }))
    });
    rig.run(1);
    assert_eq!(*log.lock().unwrap(), [false, true]);
}
