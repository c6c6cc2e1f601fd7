//! A fitted selector, and its file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use thoughtloom_core::short_hash;
use thoughtloom_core::text::check_version;
use thoughtloom_graphs::bench::Setting;
use thoughtloom_graphs::{Representation, Shape, Task};

const FORMAT: &str = "thoughtloom-selector";
const VERSION: u64 = 1;

/// The representation for each of some settings.
pub type Table = HashMap<(Task, Shape), Representation>;

/// The representations that suited one model in an evaluation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FittedSelector {
    /// The model that it was fitted to.
    pub model: String,
    /// Its choices.
    pub table: Table,
    /// The hashes of the instances that it was fitted on.
    pub instances: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SelectorFile {
    format: String,
    version: u64,
    model: String,
    choices: BTreeMap<String, String>,
    instances: BTreeSet<String>,
}

fn key(task: Task, shape: Shape) -> String {
    format!("{}/{}", task.name(), shape.name())
}

/// A hash of the choices, whatever their order.
pub(super) fn fingerprint(table: &Table) -> String {
    let lines = table.iter().map(|((task, shape), form)| [task.name(), shape.name(), form.name()].join(" "));
    short_hash(lines.collect::<BTreeSet<_>>())
}

impl FittedSelector {
    /// Its file.
    pub fn to_json(&self) -> String {
        let choices = self.table.iter().map(|(&(task, shape), form)| (key(task, shape), form.name().into())).collect();
        let Self { model, instances, .. } = self.clone();
        let stored = SelectorFile { format: FORMAT.into(), version: VERSION, model, choices, instances };
        serde_json::to_string_pretty(&stored).expect("it holds only plain data") + "\n"
    }

    /// Reads its file. An error says what is wrong, and the cure.
    pub fn from_json(json: &str) -> Result<Self, String> {
        let foreign = |problem: &dyn std::fmt::Display| {
            format!("{problem}; name a file that `train fit` wrote, or an adapter's folder")
        };
        let head: serde_json::Value = serde_json::from_str(json).map_err(|error| foreign(&error))?;
        if head["format"] != FORMAT {
            return Err(foreign(&"this is not a fitted selector"));
        }
        check_version(head["version"].as_u64(), VERSION)?;
        let SelectorFile { model, choices, instances, .. } =
            serde_json::from_str(json).map_err(|error| foreign(&error))?;
        let read = |(name, form): (String, String)| {
            let setting = Setting::all().find(|setting| key(setting.task, setting.shape) == name);
            let setting = setting.ok_or_else(|| format!("{name:?} is no setting; write one such as mst/sparse"))?;
            let representation = Representation::EACH.into_iter().find(|each| each.name() == form);
            let representation =
                representation.ok_or_else(|| format!("{name} has {form:?}; write nl, sl, al or am"))?;
            Ok(((setting.task, setting.shape), representation))
        };
        Ok(Self { model, table: choices.into_iter().map(read).collect::<Result<_, String>>()?, instances })
    }
}
