//! Turns `--modes` and `--sweep` into the settings to measure.

use std::str::FromStr;

use super::{CompareArguments, Failure};
use crate::{
    cvar::Settings,
    measure::candidate::{Candidate, distinct, vary},
    scene::Scene,
};

/// A variable and the values to try.
#[derive(Clone, Debug)]
pub struct Sweep {
    name: String,
    values: Vec<String>,
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("expected NAME=A,B,C, such as ssgi.max_steps=4,8,16")?;
        match name.trim().to_lowercase().as_str() {
            "gi.mode" => Err("list modes with --modes".into()),
            "view.show" => Err("only the final picture can be measured".into()),
            name => Ok(Self { name: name.into(), values: values.split(',').map(Into::into).collect() }),
        }
    }
}

/// The modes as the user's settings leave them.
pub fn modes(arguments: &CompareArguments, settings: &Settings) -> Result<Vec<Candidate>, Failure> {
    let modes: Vec<_> = arguments.modes.iter().map(|&mode| Candidate::new(settings, mode)).collect();
    if (arguments.budget_ms.is_some() || !arguments.sweep.is_empty()) && !modes.iter().any(Candidate::is_tunable) {
        return Err(Failure::Usage("--sweep and --budget-ms need a mode other than off and reference".into()));
    }
    Ok(distinct(modes))
}

/// Each mode, followed by its every combination of the swept values.
pub fn with_sweeps(modes: &[Candidate], sweeps: &[Sweep]) -> Result<Vec<Candidate>, Failure> {
    for (index, Sweep { name, .. }) in sweeps.iter().enumerate() {
        if sweeps[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(Failure::Usage(format!("--sweep names {name} twice; give all its values in one")));
        }
    }
    let mut candidates = Vec::new();
    for mode in modes {
        candidates.push(mode.clone());
        if mode.is_tunable() && !sweeps.is_empty() {
            let swept = sweeps.iter().try_fold(vec![mode.clone()], |all, sweep| vary(&all, &sweep.name, &sweep.values));
            candidates.extend(swept.map_err(|error| Failure::Usage(error.to_string()))?);
        }
    }
    Ok(candidates)
}

/// Refuses a candidate that lights the scene otherwise than the reference does.
pub fn require_one_truth(scene: &Scene, settings: &Settings, candidates: &[Candidate]) -> Result<(), Failure> {
    let illumination = scene.illumination(settings)?;
    for candidate in candidates {
        if scene.illumination(&candidate.settings)? != illumination {
            return Err(Failure::Usage(format!(
                "`{}` changes the scene's light, so it needs a reference of its own; use --set, a run for each value",
                candidate.label()
            )));
        }
    }
    Ok(())
}
