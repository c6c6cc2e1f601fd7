//! The report on some run files.

use serde_json::{Value, json};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{PromptVersions, Result, RunError, RunFile};

use super::section::Section;
use super::summary::{ItemIndex, Summary};
use super::text;
use super::verdict::Verdict;
use crate::remark;

/// The report on some run files. Their arms are compared wherever they answered the same questions.
#[derive(Debug)]
pub struct Report {
    pub(super) files: Vec<RunFile>,
    pub(super) sections: Vec<Section>,
    pub(super) items: ItemIndex,
}

/// The arm that a verdict recommends.
#[derive(Debug)]
pub struct Winner {
    /// Its strategy, with its settings.
    pub strategy: String,
    /// The configuration of its model.
    pub configuration: String,
    /// The verdict.
    pub verdict: String,
}

impl Report {
    /// Reads the files. An arm whose strategy has other prompts today is labelled.
    pub fn new(files: Vec<RunFile>, prompt_versions: &PromptVersions<'_>) -> Result<Self> {
        let mut items = ItemIndex::default();
        let mut datasets = Vec::<Vec<Summary>>::new();
        let mut remarked = Vec::new();
        for (number, file) in files.iter().enumerate() {
            if file.rows::<(bool,), Vec<_>>("SELECT min(metrics = '') FROM datasets HAVING count(*) > 0", [])?
                == [(true,)]
            {
                let problem =
                    "it holds answers with no scores, as `run` makes; `thoughtloom view` opens each, by its number";
                return Err(RunError::in_file(file.path(), problem));
            }
            remarked.extend(remark::for_report(file)?);
            for mut arm in Summary::read_all(file, number, &mut items)? {
                arm.has_old_prompts =
                    prompt_versions(&arm.strategy).is_some_and(|current| current != arm.prompt_version);
                let is_comparable =
                    |other: &Summary| other.dataset == arm.dataset && other.primary_metric == arm.primary_metric;
                match datasets.iter_mut().find(|arms| is_comparable(&arms[0])) {
                    Some(arms) => arms.push(arm),
                    None => datasets.push(vec![arm]),
                }
            }
        }
        let names: Vec<_> = files.iter().map(|file| file.path().display().to_string()).collect();
        let mut sections: Vec<_> = datasets.into_iter().map(|arms| Section::new(arms, &names, &items)).collect();
        for section in &mut sections {
            let counts = remarked.iter().filter(|(dataset, _)| *dataset == section.dataset);
            section.remarked = counts.map(|&(_, count)| count).collect();
            for (number, file) in files.iter().enumerate() {
                if section.arms.iter().any(|arm| arm.origin.file == number) {
                    section.replays.add(file.replays()?);
                }
            }
        }
        Ok(Self { files, sections, items })
    }

    /// The run files.
    pub fn files(&self) -> &[RunFile] {
        &self.files
    }

    /// Sets how far below the best arm a cheaper one may be, from 0 to 1, and still be recommended.
    #[must_use]
    pub fn margin(mut self, margin: f64) -> Self {
        for section in &mut self.sections {
            section.margin = margin;
        }
        self
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        self.sections.iter().map(text::terminal).collect::<Vec<_>>().join("\n")
    }

    /// As Markdown.
    pub fn markdown(&self) -> String {
        self.sections.iter().map(text::markdown).collect::<Vec<_>>().join("\n")
    }

    /// As CSV, with a row for each arm.
    pub fn csv(&self) -> String {
        text::csv(self.arms())
    }

    /// As one JSON object.
    pub fn json(&self) -> Value {
        let compared = |pairs: fn(&Section) -> Vec<_>| {
            let of_section =
                |section: &Section| pairs(section).iter().map(|pair| json!(section.for_json(pair))).collect::<Vec<_>>();
            self.sections.iter().flat_map(of_section).collect::<Vec<_>>()
        };
        json!({
            "results": self.arms().collect::<Vec<_>>(),
            "comparisons": compared(|section| section.comparisons.clone()),
            "equal_cost": compared(Section::at_equal_cost),
            "verdicts": self.sections.iter().map(Verdict::of).collect::<Vec<_>>(),
            "regression": self.sections.iter().any(|section| section.has_baseline).then(|| self.has_regression()),
        })
    }

    /// Whether every planned result is there.
    pub fn is_complete(&self) -> bool {
        self.arms().all(|arm| arm.pending == 0 && arm.outages == 0)
    }

    /// Whether there are results, and every one of them failed.
    pub fn is_all_failures(&self) -> bool {
        self.arms().all(|arm| arm.failed == arm.items) && self.arms().any(|arm| arm.items > 0)
    }

    /// What the verdict on one dataset recommends. The dataset need not be named if there is only one.
    pub fn winner(&self, dataset: Option<&str>) -> Result<Winner> {
        let named: Vec<_> =
            self.sections.iter().filter(|section| dataset.is_none_or(|name| section.dataset == name)).collect();
        let [section] = named[..] else {
            let names: Vec<_> = self.sections.iter().map(|section| section.dataset.as_str()).collect();
            return Err(RunError::Input(format!(
                "a winner is that of one dataset; pass {} with one of {}",
                Hint::Dataset,
                names.join(", ")
            )));
        };
        let verdict = Verdict::of(section);
        let arm = verdict.choice.map(|arm| &section.arms[arm]);
        let (arm, configuration) =
            arm.and_then(|arm| Some((arm, arm.origin.configuration.clone()?))).ok_or_else(|| {
                RunError::Input(format!(
                    "{} has no right answers yet, so it has no winner; try more items or another model",
                    section.dataset
                ))
            })?;
        Ok(Winner { strategy: arm.strategy.clone(), configuration, verdict: verdict.text })
    }

    pub(super) fn arms(&self) -> impl Iterator<Item = &Summary> + Clone {
        self.sections.iter().flat_map(|section| &section.arms)
    }
}
