//! The console's language. Keys and buttons run these commands too.

use glam::Vec2;

use super::{
    Outcome, Side, Workbench,
    edit_commands::EDIT_COMMANDS,
    error_map::ErrorMap,
    files::{exec, export, open, save, screenshot},
    probe::Probe,
    requests::Leaving,
    text,
    variables::{describe, reset_all},
};
use crate::cvar::{GiMode, Kind, Value, vars};

pub struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub help: &'static str,
    run: Run,
}

impl Command {
    pub fn takes_node(&self) -> bool {
        self.arguments.starts_with("[NODE") || self.arguments.starts_with("[LIGHT")
    }
}

pub type Run = fn(&mut Workbench, Side, &str) -> Outcome;

pub const fn command(name: &'static str, arguments: &'static str, help: &'static str, run: Run) -> Command {
    Command { name, arguments, help, run }
}

const SWITCH: &str = "[on|off]";

const COMMANDS: &[Command] = &[
    command("help", "", "List the commands", |_, _, _| Ok(help())),
    command("find", "[TEXT]", "List the variables whose name or help has TEXT", find),
    command("reset", "NAME|all", "Return to the default; on B, to following A", reset),
    command("diff", "", "List what differs from the defaults", diff),
    command("exec", "FILE", "Set the variables of a .toml file, or of a file of NAME VALUE lines", exec),
    command("save", "[FILE]", "Write the whole set-up as TOML; on B, its variables alone", save),
    command("screenshot", "[FILE]", "Write the picture as PNG", screenshot),
    command("export", "FILE", "Write timings as .csv, .puffin or a Chrome trace (.json)", export),
    command("copy", "", "Copy the ssgi render command for this view", copy),
    command("open", "FILE", "Open a scene, a sky (.hdr, .exr), or a set-up, settings or pipeline (.toml)", open),
    command("camera", "[NAME|INDEX]", "Use a bookmark, one of the file's cameras, or the first view", camera),
    command("bookmark", "[NAME]", "Keep the present view under a name", bookmark),
    command("unbookmark", "NAME", "Forget one", unbookmark),
    command("frame", "", "Frame the whole scene", frame),
    command("sun", "AZIMUTH ELEVATION", "Move the sun, in degrees", sun),
    command("play", SWITCH, "Run the animation", |bench, _, word| switch(&mut bench.clock.playing, word)),
    command("compare", SWITCH, "Show A and B side by side", compare),
    command("flip", SWITCH, "Swap the places of A and B", |bench, _, word| switch(&mut bench.views.flipped, word)),
    command("error", SWITCH, "Show the error against reference", error),
    command("probe", SWITCH, "Show the values under the cursor", probe),
    command("freeze", SWITCH, "Stop rendering", |bench, _, word| switch(&mut bench.clock.frozen, word)),
    command("step", "", "Freeze, and render one frame", |bench, _, _| quietly(bench, step)),
    command("restart", "", "Reset history", |bench, _, _| quietly(bench, Workbench::reset_history)),
    command("vsync", SWITCH, "Wait for the display", |bench, _, word| switch(&mut bench.requests.vsync, word)),
    command("clear", "", "Empty the console", |bench, _, _| quietly(bench, |bench| bench.log.entries.clear())),
    command("quit", "[force]", "Close the viewer; with force, even if edits are unsaved", quit),
];

pub fn commands() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter().chain(EDIT_COMMANDS)
}

impl Workbench {
    /// Carries out a console line. An error changes nothing.
    pub fn execute(&mut self, line: &str) -> Outcome {
        let (side, line) = addressed(line);
        let (word, rest) = first_word(line);
        match commands().find(|command| command.name.eq_ignore_ascii_case(word)) {
            Some(command) => {
                let needs_one = command.arguments.split_whitespace().any(|word| !word.contains(['[', ']']));
                if (needs_one && rest.is_empty()) || (command.arguments.is_empty() && !rest.is_empty()) {
                    return Err(format!("usage: {} {}", command.name, command.arguments));
                }
                (command.run)(self, side, unquoted(rest))
            }
            None if line.is_empty() => Ok(String::new()),
            None if rest.is_empty() => describe(&self.settings(side), word).map_err(text),
            None => {
                self.adjust(side, |settings| settings.set_text(word, rest))?;
                Ok(format!("{} = {}", word.to_lowercase(), self.settings(side).value(word).map_err(text)?))
            }
        }
    }

    /// The same, with the outcome going to the log.
    pub(super) fn run(&mut self, line: &str) {
        let outcome = self.execute(line);
        self.log.report(outcome);
    }
}

/// Takes a leading `a` or `b` off a line.
pub fn addressed(line: &str) -> (Side, &str) {
    let (word, rest) = first_word(line);
    let side = Side::BOTH.into_iter().find(|side| side.name().eq_ignore_ascii_case(word) && line.contains(' '));
    side.map_or((Side::A, line.trim()), |side| (side, rest))
}

pub fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim().split_once([' ', '\t', '=']).unwrap_or((line.trim(), ""));
    (word, rest.trim_start_matches([' ', '\t', '=']))
}

pub fn unquoted(text: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

fn quietly(bench: &mut Workbench, action: fn(&mut Workbench)) -> Outcome {
    action(bench);
    Ok(String::new())
}

fn step(bench: &mut Workbench) {
    (bench.clock.frozen, bench.clock.stepping) = (true, true);
}

/// The state that `on`, `off` or no word, which toggles, asks for.
fn switched(on: bool, word: &str) -> Result<bool, String> {
    match Kind::Bool.parse(word) {
        Some(Value::Bool(wanted)) => Ok(wanted),
        _ if word.is_empty() => Ok(!on),
        _ => Err(format!("`{word}` is neither on nor off")),
    }
}

fn switch(state: &mut bool, word: &str) -> Outcome {
    *state = switched(*state, word)?;
    Ok(String::new())
}

fn help() -> String {
    let general = [
        ("NAME", "Print a variable's value, default and help"),
        ("NAME VALUE", "Set it"),
        ("b LINE", "Run a line on side B, as in: b gi.mode classic"),
    ];
    let commands = commands().map(|command| (format!("{} {}", command.name, command.arguments), command.help));
    let rows = general.into_iter().map(|(usage, help)| (usage.to_owned(), help)).chain(commands);
    rows.map(|(usage, help)| format!("{usage:30}{help}")).collect::<Vec<_>>().join("\n")
}

fn find(bench: &mut Workbench, side: Side, wanted: &str) -> Outcome {
    let (settings, lower) = (bench.settings(side), wanted.to_lowercase());
    let found = settings
        .declarations()
        .iter()
        .filter(|each| each.name.contains(&lower) || each.help.to_lowercase().contains(&lower));
    let lines: Vec<_> = found.map(|each| describe(&settings, &each.name)).collect::<Result<_, _>>().map_err(text)?;
    Ok(if lines.is_empty() { format!("No variable mentions `{wanted}`") } else { lines.join("\n") })
}

fn reset(bench: &mut Workbench, side: Side, name: &str) -> Outcome {
    if name.eq_ignore_ascii_case("all") {
        return bench.adjust(side, |settings| {
            reset_all(settings);
            Ok::<_, String>(())
        });
    }
    bench.adjust(side, |settings| settings.reset(name))?;
    Ok(format!("{name} = {}", bench.settings(side).value(name).map_err(text)?))
}

fn diff(bench: &mut Workbench, side: Side, _: &str) -> Outcome {
    let settings = bench.settings(side);
    let differing = settings.chosen().filter_map(|(declaration, value)| {
        let default = settings.default_of(declaration);
        (*value != default).then(|| format!("{} = {value} (default {default})", declaration.name))
    });
    let lines: Vec<_> = differing.collect();
    Ok(if lines.is_empty() { "Every variable is at its default".into() } else { lines.join("\n") })
}

fn copy(bench: &mut Workbench, side: Side, _: &str) -> Outcome {
    let line = bench.render_command(side);
    let is_whole = bench.editor.history.edits().is_empty() || bench.file_with_edits().is_some();
    let caveat = if is_whole { "" } else { "\nIt lacks the edits. Save the set-up, and copy again." };
    let note = format!("Copied: {line}{caveat}");
    bench.requests.copied = Some(line);
    Ok(note)
}

fn camera(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    bench.look_from(bench.cameras.named(&bench.scene, name).map_err(text)?);
    Ok(String::new())
}

fn bookmark(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    let mut numbered = (1..u32::MAX).map(|number| format!("view {number}"));
    let unused = || numbered.find(|name| !bench.cameras.bookmarks.contains_key(name));
    let name = Some(name.to_owned()).filter(|name| !name.is_empty()).or_else(unused).unwrap_or_default();
    if bench.scene.camera(&name).is_ok() || name.eq_ignore_ascii_case("all") {
        return Err(format!("`{name}` already means one or all of the file's cameras"));
    }
    let (note, viewpoint) = (format!("Bookmarked `{name}`"), bench.cameras.viewpoint(&bench.scene));
    bench.cameras.bookmarks.insert(name, viewpoint);
    Ok(note)
}

fn unbookmark(bench: &mut Workbench, _: Side, name: &str) -> Outcome {
    bench.cameras.bookmarks.remove(name).map(|_| String::new()).ok_or_else(|| format!("there is no bookmark `{name}`"))
}

fn quit(bench: &mut Workbench, _: Side, word: &str) -> Outcome {
    match word.to_lowercase().as_str() {
        "" => bench.ask_to_leave(Leaving::Quit),
        "force" => bench.leave(Leaving::Quit),
        _ => Err("usage: quit [force]".into()),
    }
}

fn frame(bench: &mut Workbench, _: Side, _: &str) -> Outcome {
    quietly(bench, |bench| bench.look_from(bench.scene.framing_camera(bench.aspect())))
}

fn sun(bench: &mut Workbench, _: Side, angles: &str) -> Outcome {
    let numbers: Option<Vec<f32>> = angles.split_whitespace().map(|word| word.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[azimuth, elevation]) if azimuth.is_finite() && (0.0..=90.0).contains(&elevation) => {
            bench.move_sun(Vec2::new(azimuth, elevation))
        }
        _ => Err("expected an azimuth and an elevation from 0 to 90, such as: sun 50 30".into()),
    }
}

fn compare(bench: &mut Workbench, _: Side, word: &str) -> Outcome {
    let on = switched(bench.views.is_comparing(), word)?;
    bench.views.set_comparing(on, &mut bench.renderer);
    // Two equal pictures would show nothing, so B starts in another mode.
    let own = bench.variables.own(Side::B);
    if on && own.chosen().all(|(declaration, _)| declaration.name == "view.show") {
        let is_off = bench.variables.own(Side::A).get(vars::GI_MODE) == GiMode::Off;
        return bench.adjust(Side::B, |settings| {
            settings.set(vars::GI_MODE, if is_off { GiMode::Screen } else { GiMode::Off })
        });
    }
    Ok(String::new())
}

fn error(bench: &mut Workbench, _: Side, word: &str) -> Outcome {
    let on = switched(bench.instruments.error_map.is_some(), word)?;
    bench.instruments.error_map = on.then(|| ErrorMap::new(bench.gpu(), bench.cameras.navigator.camera));
    Ok(String::new())
}

fn probe(bench: &mut Workbench, _: Side, word: &str) -> Outcome {
    bench.instruments.probe = switched(bench.instruments.probe.is_some(), word)?.then(Probe::default);
    Ok(String::new())
}
