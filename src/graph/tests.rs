//! Tests of culling, pooling and history that need no GPU.

use glam::UVec2;

use super::*;

fn desc(side: u32) -> TextureDesc {
    TextureDesc::new(UVec2::splat(side), wgpu::TextureFormat::Rgba16Float)
}

fn filter(graph: &mut Graph, label: &'static str, input: Option<Texture>) -> Texture {
    let output = graph.texture(label, desc(8));
    graph.compute(label).read_if("input", "input", input).write("output", output).dispatch(output.size());
    output
}

fn live_labels(graph: &Graph) -> Vec<String> {
    graph.plan().unwrap().passes.iter().map(|&pass| graph.passes[pass].label.to_string()).collect()
}

#[test]
fn only_passes_that_reach_an_export_or_a_history_run() {
    let mut memory = ViewMemory::default();
    let mut graph = Graph::new(&mut memory);
    let source = filter(&mut graph, "source", None);
    let unused = filter(&mut graph, "unused", Some(source));
    filter(&mut graph, "unused too", Some(unused));
    let history = graph.history("history", desc(8));
    graph.compute("remember").write("output", history.current).dispatch(UVec2::ONE);
    let shown = filter(&mut graph, "shown", Some(source));
    graph.export("picture", shown);
    assert_eq!(live_labels(&graph), ["source", "remember", "shown"]);
}

#[test]
fn textures_share_memory_only_when_their_lifetimes_do_not_overlap() {
    let mut memory = ViewMemory::default();
    let mut graph = Graph::new(&mut memory);
    let a = filter(&mut graph, "a", None);
    let b = filter(&mut graph, "b", Some(a));
    let c = filter(&mut graph, "c", Some(b));
    let last = filter(&mut graph, "last", Some(c));
    graph.export("picture", last);
    let plan = graph.plan().unwrap();
    assert_eq!([a, b, c, last].map(|texture| plan.slot_of[texture.id]), [Some(0), Some(1), Some(0), None]);
}

#[test]
fn reading_what_nothing_wrote_is_an_error() {
    let mut memory = ViewMemory::default();
    let mut graph = Graph::new(&mut memory);
    let blank = graph.texture("blank", desc(8));
    let output = filter(&mut graph, "blur", Some(blank));
    graph.export("picture", output);
    assert_eq!(graph.plan().unwrap_err().to_string(), "pass blur reads `input`, which nothing has written");
}

/// Runs a frame that asks for a history of this size, or for none, and returns whether it was valid.
fn frame(memory: &mut ViewMemory, side: Option<u32>) -> bool {
    let valid = side.is_some_and(|side| Graph::new(memory).history("history", desc(side)).valid);
    memory.end_frame();
    valid
}

#[test]
fn history_is_lost_on_a_resize_a_cut_and_a_frame_without_it() {
    let mut memory = ViewMemory::default();
    let sides = [Some(8), Some(8), Some(9), Some(9), None, Some(9), Some(9)];
    assert_eq!(sides.map(|side| frame(&mut memory, side)), [false, true, false, true, false, false, true]);
    memory.clear();
    assert!(!frame(&mut memory, Some(9)));
}

#[test]
fn a_kept_texture_is_stale_under_a_new_stamp() {
    let mut memory = ViewMemory::default();
    let valid = [1, 1, 2, 2].map(|stamp| {
        let valid = Graph::new(&mut memory).kept_texture("shadows", desc(8), stamp).valid;
        memory.end_frame();
        valid
    });
    assert_eq!(valid, [false, true, false, true]);
}
