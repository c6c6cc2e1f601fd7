//! A run's folder: its checkpoint while it goes on, and its adapter, record and plot when it is over.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use thoughtloom_core::text::check_version;
use thoughtloom_hints::Hint;
use thoughtloom_local::Adapter;

use crate::error::Result;
use crate::optimizer::{AdamW, matrices, matrices_mut};
use crate::peft::{write_tensors, write_whole};
use crate::{StepMetrics, TrainError, Updates, plot, save_adapter};

const VERSION: u64 = 1;
const CHECKPOINT: &str = "checkpoint.safetensors";
const RECORD: &str = "training.json";
const STATE: [&str; 3] = ["weights", "first_moments", "second_moments"];

/// What is known about a run, besides its weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u64,
    /// Everything that the result depends on, by the name that a user knows it by.
    settings: Map<String, Value>,
    pub history: Vec<StepMetrics>,
    /// The hashes of the instances that it has learnt from.
    instances: Vec<String>,
    /// Each example's reference so far. Only a checkpoint keeps them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<f64>,
}

impl Record {
    pub fn new(settings: Map<String, Value>, instances: Vec<String>) -> Self {
        Self { version: VERSION, settings, history: Vec::new(), instances, references: Vec::new() }
    }

    /// The stored record of this same run.
    fn resumed(&self, path: &Path, json: &str) -> Result<Self> {
        let refuse = |problem: &dyn std::fmt::Display| TrainError::in_file(path, problem);
        let version = serde_json::from_str::<Value>(json).ok().and_then(|stored| stored["version"].as_u64());
        check_version(version, VERSION).map_err(|problem| refuse(&problem))?;
        let stored: Self = serde_json::from_str(json).map_err(|error| damaged(path, error))?;
        match self.settings.iter().find(|&(name, value)| stored.settings.get(name) != Some(value)) {
            Some((name, now)) => {
                let before = stored.settings.get(name).unwrap_or(&Value::Null);
                Err(refuse(&format_args!(
                    "{name} was {before}, and is now {now}; undo that, or pass another {}",
                    Hint::Run
                )))
            }
            None => Ok(stored),
        }
    }
}

fn damaged(path: &Path, problem: impl std::fmt::Display) -> TrainError {
    TrainError::in_file(path, format_args!("{problem}; it is damaged, so delete it or pass another {}", Hint::Run))
}

/// The right to write a folder. The system takes it back if the process dies.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    _locked: Option<File>,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        std::fs::create_dir_all(path).map_err(|error| TrainError::unwritable(path, error))?;
        // Not every system can lock a folder.
        let handle = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = handle.as_ref().map(File::try_lock) {
            return Err(TrainError::in_file(
                path,
                format!("another training is writing it; wait for that, or pass another {}", Hint::Run),
            ));
        }
        Ok(Self { path: path.into(), _locked: handle })
    }

    /// The record of this run if it has ended here. Any other adapter is an error, so that none is overwritten.
    pub fn finished(&self, run: &Record) -> Result<Option<Record>> {
        if self.path.join("config.json").exists() {
            return Err(TrainError::in_file(&self.path, format!("it holds a model; pass another {}", Hint::Run)));
        }
        let path = self.path.join(RECORD);
        let is_whole = self.path.join(Adapter::CONFIG).exists();
        if !is_whole && !path.exists() {
            return Ok(None);
        }
        let json = std::fs::read_to_string(&path).map_err(|_| {
            TrainError::in_file(&self.path, format!("it holds an adapter already; pass another {}", Hint::Run))
        })?;
        run.resumed(&path, &json).map(|record| is_whole.then_some(record))
    }

    /// Brings a run that has just been set up to where its checkpoint left it, if it has one.
    pub fn restore(&self, record: &mut Record, weights: &mut Updates, optimizer: &mut AdamW) -> Result {
        let path = self.path.join(CHECKPOINT);
        if !path.exists() {
            return Ok(());
        }
        let bytes = std::fs::read(&path).map_err(|error| damaged(&path, error))?;
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|error| damaged(&path, error))?;
        let json = header.metadata().as_ref().and_then(|metadata| metadata.get(RECORD));
        *record = record.resumed(&path, json.map_or("", String::as_str))?;
        let tensors = SafeTensors::deserialize(&bytes).map_err(|error| damaged(&path, error))?;
        let size = optimizer.moments[0].len();
        let [stored, firsts, seconds] = STATE.map(|name| {
            let values = tensors.tensor(name).ok().and_then(|view| thoughtloom_local::floats(&view));
            values
                .filter(|values| values.len() == size)
                .ok_or_else(|| damaged(&path, format_args!("it lacks its {name}")))
        });
        optimizer.moments = [firsts?, seconds?];
        for (weight, stored) in matrices_mut(weights).flatten().zip(stored?) {
            *weight = stored;
        }
        Ok(())
    }

    pub fn checkpoint(&self, record: &Record, weights: &Updates, optimizer: &AdamW) -> Result {
        let weights: Vec<_> = matrices(weights).flatten().copied().collect();
        let state = STATE.into_iter().zip([&weights, &optimizer.moments[0], &optimizer.moments[1]]);
        let tensors = state.map(|(name, values)| (name.into(), vec![values.len()], &values[..]));
        write_tensors(&self.path.join(CHECKPOINT), tensors, (RECORD, serde_json::json!(record).to_string()))?;
        self.plot(record)
    }

    /// The adapter's settings are written last, so a folder that has them is whole.
    pub fn finish(&self, record: &Record, adapter: &Adapter) -> Result {
        let record = Record { references: Vec::new(), ..record.clone() };
        write_whole(&self.path.join(RECORD), format!("{:#}\n", serde_json::json!(record)).as_bytes())?;
        self.plot(&record)?;
        save_adapter(adapter, &self.path)?;
        let _ = std::fs::remove_file(self.path.join(CHECKPOINT));
        Ok(())
    }

    fn plot(&self, record: &Record) -> Result {
        let path = self.path.join("loss.svg");
        write_whole(&path, plot::svg(&record.history).map_err(|error| TrainError::unwritable(&path, error))?.as_bytes())
    }
}
