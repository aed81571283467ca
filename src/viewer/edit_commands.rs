//! The console's commands that edit the scene. A name comes first and may have spaces in it; without one, a command
//! acts on the selection.

use super::{
    Outcome, Side, Workbench,
    commands::{Command, command, first_word, unquoted},
};
use crate::edit::{Fields, LightType, Target, Value};

pub const EDIT_COMMANDS: &[Command] = &[
    command("select", "[NODE]", "Select a node or a light and print its values; without one, select none", select),
    command("focus", "[NODE]", "Bring the camera to it", |bench, _, name| on_node(bench, name, Workbench::focus)),
    command("move", "[NODE] X,Y,Z", "Put it here in its parent", |bench, _, line| set_part(bench, line, "position")),
    command("turn", "[NODE] X,Y,Z", "Set its pitch, yaw and roll", |bench, _, line| set_part(bench, line, "rotation")),
    command("scale", "[NODE] X[,Y,Z]", "Set its scale", |bench, _, line| set_part(bench, line, "scale")),
    command("aim", "[NODE] X,Y,Z", "Turn it to shine at a point", aim),
    command("here", "[NODE]", "Put it at the camera, shining along the view", |bench, _, name| {
        on_node(bench, name, Workbench::bring)
    }),
    command("hide", "[NODE]", "Hide it, with all under it", |bench, _, name| on_node(bench, name, hide)),
    command("show", "[NODE|all]", "Show it again", show),
    command("solo", "[NODE|off]", "Toggle showing it alone among meshes, or among lights", solo),
    command("add", "TYPE [NAME]", "Add a point, spot, sun or area light in the middle of the view", add),
    command("duplicate", "[LIGHT]", "Add a copy", |bench, _, name| on_node(bench, name, Workbench::duplicate)),
    command("delete", "[LIGHT]", "Delete it", |bench, _, name| on_node(bench, name, Workbench::delete)),
    command("light", "[LIGHT] PROPERTY VALUE", "Set its color, temperature, intensity, lumens, size...", light),
    command("material", "NAME [FACTOR VALUE]", "Print a material's factors, or set one", material),
    command("revert", "[NAME|all]", "Forget the edits of a node or a material", revert),
    command("edits", "", "List the edits", |bench, _, _| Ok(list(bench))),
    command("undo", "", "Take back an edit", |bench, _, _| bench.travel(false)),
    command("redo", "", "Make it again", |bench, _, _| bench.travel(true)),
];

/// Splits off the last word. Spaces after commas belong to it.
fn last_word(line: &str) -> (&str, &str) {
    let is_gap = |&(at, _): &(usize, &str)| !line[..at].trim_end().ends_with(',');
    let gap = line.rmatch_indices([' ', '\t']).find(is_gap);
    gap.map_or(("", line), |(at, _)| (line[..at].trim_end(), &line[at + 1..]))
}

/// `known` with just this name, else the only one that differs in letter case alone.
fn find<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let mut alike = known.clone().filter(|each| each.eq_ignore_ascii_case(name));
    let only = || alike.next().filter(|_| alike.next().is_none());
    known.clone().find(|each| *each == name).or_else(only).map(Into::into)
}

impl Workbench {
    /// The added lights' names, then the file's nodes'.
    pub(super) fn node_names(&self) -> impl Iterator<Item = &str> + Clone {
        let added = self.editor.history.edits().iter().filter(|(target, _)| matches!(target, Target::Light(_)));
        added.map(|(target, _)| target.name()).chain(self.scene.names().nodes.all().iter().map(String::as_str))
    }

    fn node_named(&self, name: &str) -> Result<Target, String> {
        if name.is_empty() {
            return self.selected().map(|(target, _)| target).ok_or_else(|| "select a node first, or name one".into());
        }
        let found = find(name, self.node_names()).or_else(|| find(unquoted(name), self.node_names()));
        let found = found.ok_or_else(|| format!("the scene has no node or light `{}`", unquoted(name)))?;
        let light = Target::Light(found.clone());
        Ok(if self.scene.node_of(&light).is_some() { light } else { Target::Node(found) })
    }

    fn material_named(&self, name: &str) -> Result<Target, String> {
        let known = self.scene.names().materials.all().iter().map(String::as_str);
        let found = find(name, known.clone()).or_else(|| find(unquoted(name), known));
        found.map(Target::Material).ok_or_else(|| format!("the scene has no material `{}`", unquoted(name)))
    }

    fn set_typed(&mut self, target: &Target, name: &str, typed: &str) -> Outcome {
        let value = self.property(target, name)?.parse(typed)?;
        self.set(target, &[(name, value)])
    }
}

fn on_node(bench: &mut Workbench, name: &str, action: fn(&mut Workbench, &Target) -> Outcome) -> Outcome {
    action(bench, &bench.node_named(name)?)
}

fn describe(target: &Target, values: &Fields) -> String {
    let known = target.properties().into_iter().filter_map(|each| Some((each.name, values.get(each.name)?)));
    let parts: Vec<_> = known.map(|(name, value)| format!("{name} {value}")).collect();
    format!("{target}: {}", parts.join("  "))
}

fn select(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    bench.editor.selection = (!name.is_empty()).then(|| bench.node_named(name)).transpose()?;
    bench.editor.selection.as_ref().map_or(Ok(String::new()), |target| Ok(describe(target, &bench.values(target)?)))
}

fn set_part(bench: &mut Workbench, line: &str, part: &str) -> Outcome {
    let (name, typed) = last_word(line);
    bench.set_typed(&bench.node_named(name)?, part, typed)
}

fn aim(bench: &mut Workbench, _: Side, line: &str) -> Outcome {
    let (name, typed) = last_word(line);
    let target = bench.node_named(name)?;
    let point = target.property("position")?.parse(typed)?.triple().unwrap_or_default();
    bench.point_along(&target, point - bench.scene.world_transform(bench.scene.node_of(&target)).translation)
}

fn hide(bench: &mut Workbench, target: &Target) -> Outcome {
    bench.set(target, &[("hidden", Value::Switch(true))])
}

fn show(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    match bench.node_named(name) {
        Err(_) if name.eq_ignore_ascii_case("all") => bench.switch_all_off("hidden"),
        Ok(target) if bench.editor.fields(&target).is_on("hidden") => {
            bench.set(&target, &[("hidden", Value::Switch(false))])
        }
        found => Err(format!("no edit hides {} itself", found?)),
    }
}

fn solo(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    match bench.node_named(name) {
        Err(_) if name.eq_ignore_ascii_case("off") => bench.switch_all_off("solo"),
        found => {
            let target = found?;
            bench.set(&target, &[("solo", Value::Switch(!bench.editor.fields(&target).is_on("solo")))])
        }
    }
}

fn add(bench: &mut Workbench, _: Side, line: &str) -> Outcome {
    let (word, name) = first_word(line);
    let kind = LightType::named(word).ok_or_else(|| format!("`{word}` is none of point, spot, sun and area"))?;
    bench.add_light(kind, unquoted(name).replace(char::is_control, " ").trim())
}

fn light(bench: &mut Workbench, _: Side, line: &str) -> Outcome {
    let (rest, typed) = last_word(line);
    let (name, property) = last_word(rest);
    if property.is_empty() {
        return Err("usage: light [LIGHT] PROPERTY VALUE".into());
    }
    let target = bench.node_named(name)?;
    let values = bench.values(&target)?;
    values.light_type().ok_or_else(|| format!("{target} is no light"))?;
    if !property.eq_ignore_ascii_case("lumens") {
        return bench.set_typed(&target, property, typed);
    }
    let per_unit = values.lumens_per_unit().ok_or("a sun has no lumens; its intensity is in lux")?;
    let lumens: f64 = typed.parse().map_err(|_| format!("`{typed}` is not a number of lumens"))?;
    bench.set(&target, &[("intensity", Value::Number(lumens / per_unit).tidy())])
}

fn material(bench: &mut Workbench, _: Side, line: &str) -> Outcome {
    let (rest, typed) = last_word(line);
    match (bench.material_named(line), last_word(rest)) {
        (Err(_), (name, factor)) if !name.is_empty() => bench.set_typed(&bench.material_named(name)?, factor, typed),
        (found, _) => {
            let target = found?;
            Ok(describe(&target, &bench.values(&target)?))
        }
    }
}

fn revert(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    let all: Vec<_> = bench.editor.history.edits().iter().map(|(target, _)| target.clone()).collect();
    let targets = match find(unquoted(name), all.iter().map(Target::name)) {
        _ if name.is_empty() => vec![bench.node_named(name)?],
        Some(name) => all.into_iter().filter(|target| target.name() == name).collect(),
        None if name.eq_ignore_ascii_case("all") => all,
        None => return Err(format!("nothing named `{}` has edits", unquoted(name))),
    };
    bench.change(targets.into_iter().map(|target| (target, Fields::default())).collect())
}

fn list(bench: &Workbench) -> String {
    let edits = bench.editor.history.edits().iter().map(|(target, fields)| describe(target, fields));
    let lines: Vec<_> = edits.chain(bench.scene.lost_edits()).collect();
    if lines.is_empty() { "There are no edits".into() } else { lines.join("\n") }
}
