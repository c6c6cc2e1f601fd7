//! Fetching a benchmark from its official source, once.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{StatusCode, Url};
use thoughtloom_files::download::{Download, DownloadError, Downloader};
use thoughtloom_runner::{Result, RunError};

use super::file::local_name;
use super::{Dataset, DatasetKind, LoadOptions, bbh, gracore, hybridqa, nlgraph};

const GITHUB: &str = "https://raw.githubusercontent.com";
const HUB: &str = "https://huggingface.co";
const AT_ONCE: usize = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const HYBRIDQA_TABLES: &str = "wenhuchen/WikiTables-WithLinks/dc066e1";

/// The SHA-256 of each file from the hub.
const CHECKSUMS: [(&str, &str); 2] = [
    ("gpqa_diamond.csv", "41d1213cd7a4998605a26c2798500652572007161b3a92817ba46b35befcd305"),
    ("hotpot_dev_distractor_v1.json", "e3da074df24e8369009918aa5cdbdd254dadcde4c63f7569d36afd6f2268caa8"),
];

/// Where to fetch from instead, and with what.
#[derive(Clone, Default)]
pub struct Mirrors {
    /// A server that holds each file at `/HOST/PATH`.
    pub all: Option<String>,
    /// Replaces the Hugging Face hub.
    pub hub: Option<String>,
    /// For the hub, and sent nowhere else.
    pub hub_token: Option<String>,
}

impl std::fmt::Debug for Mirrors {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mirrors").finish_non_exhaustive()
    }
}

/// Files at one address. Commits are pinned, so that everyone gets the same questions.
struct Source {
    base: String,
    files: Vec<String>,
}

fn source(name: &str) -> Option<Source> {
    let github = |path: &str, files: Vec<String>| Source { base: format!("{GITHUB}/{path}"), files };
    let one = |file: &str| vec![file.to_owned()];
    Some(match name {
        "gtbench-published" => github("xzx34/GTA/748bfcb/data", one("all.json")),
        "nlgraph" => github(
            "Arthur-Heng/NLGraph/a369f32/NLGraph",
            nlgraph::TASKS.map(|(task, _)| format!("{task}/test.json")).into(),
        ),
        "gracore" => {
            let of_family =
                |&(family, ..): &(&'static str, _, _)| (8..=30).map(move |size| format!("{family}/graph_{size}.json"));
            github("ZIKEYUAN/GraCoRe/fc8feb3/Data/Pure Graph", gracore::FAMILIES.iter().flat_map(of_family).collect())
        }
        "gpqa" => Source {
            base: format!("{HUB}/datasets/Idavidrein/gpqa/resolve/633f5ee89ab8ad4522a9f850766b73f62147ffdd"),
            files: one("gpqa_diamond.csv"),
        },
        // The authors' server has no TLS, and is often down.
        "hotpotqa" => Source {
            base: format!("{HUB}/datasets/namlh2004/hotpotqa/resolve/7e54db4656209750ff487f6fdf8e39a66dba136b"),
            files: one("hotpot_dev_distractor_v1.json"),
        },
        "morehopqa" => github("Alab-NII/morehopqa/27c72b1/datasets/files", one("morehopqa_final.json")),
        "hybridqa" => {
            github("wenhuchen/HybridQA/db22fda/released_data", vec!["dev.json".into(), "dev_reference.json".into()])
        }
        "game24" => github("princeton-nlp/tree-of-thought-llm/ab40034/src/tot/data/24", one("24.csv")),
        "crosswords" => {
            github("princeton-nlp/tree-of-thought-llm/ab40034/src/tot/data/crosswords", one("mini0505.json"))
        }
        "gsm8k" => github("openai/grade-school-math/3101c7d/grade_school_math/data", one("test.jsonl")),
        "bbh" => github("suzgunmirac/BIG-Bench-Hard/9ee07bd/bbh", bbh::TASKS.map(|task| format!("{task}.json")).into()),
        _ => return None,
    })
}

/// Whether this is the name of a benchmark that [`download`] knows.
pub fn is_downloadable(name: &str) -> bool {
    source(name).is_some()
}

/// Fetches the files of a benchmark that are not yet under `datasets`, and gives its folder.
///
/// Of HybridQA's tables, only those of the questions that `options` chooses are fetched. `on_file` hears how many have been fetched, out of how many.
pub async fn download(
    name: &str,
    datasets: &Path,
    options: &LoadOptions,
    mirrors: &Mirrors,
    on_file: &(dyn Fn(usize, usize) + Sync),
) -> Result<PathBuf> {
    let source =
        source(name).ok_or_else(|| RunError::Input(format!("{name:?} is no benchmark that can be downloaded")))?;
    let fetcher = Fetcher { folder: datasets.join(name), mirrors, on_file };
    fetcher.fetch_all(source).await?;
    if name == "hybridqa" {
        let questions = fetcher.folder.join("dev.json");
        let chosen = Dataset::new(name, DatasetKind::HybridQa, hybridqa::load(&questions)?.into(), options)
            .map_err(|problem| RunError::in_file(&questions, problem))?;
        let tables = hybridqa::table_files(&questions, &chosen.items)?;
        let files =
            tables.iter().flat_map(|table| hybridqa::FOLDERS.map(|folder| format!("{folder}/{table}"))).collect();
        fetcher.fetch_all(Source { base: format!("{GITHUB}/{HYBRIDQA_TABLES}"), files }).await?;
    }
    Ok(fetcher.folder)
}

struct Fetcher<'a> {
    folder: PathBuf,
    mirrors: &'a Mirrors,
    on_file: &'a (dyn Fn(usize, usize) + Sync),
}

impl Fetcher<'_> {
    async fn fetch_all(&self, Source { base, mut files }: Source) -> Result {
        files.retain(|file| !self.folder.join(local_name(file)).exists());
        files.sort();
        files.dedup();
        if files.is_empty() {
            return Ok(());
        }
        let (base, token) = match (base.strip_prefix(HUB), self.mirrors) {
            (_, Mirrors { all: Some(mirror), .. }) => {
                (format!("{}/{}", mirror.trim_end_matches('/'), base.split_once("://").unwrap_or_default().1), None)
            }
            (Some(path), Mirrors { hub, hub_token, .. }) => {
                (format!("{}{path}", hub.as_deref().unwrap_or(HUB).trim_end_matches('/')), hub_token.as_deref())
            }
            _ => (base, None),
        };
        let base = Url::parse(&base)
            .ok()
            .filter(|url| url.has_host())
            .ok_or_else(|| RunError::Input("the mirror's address is not a URL; mend it".into()))?;
        let downloader = Downloader::new(base.as_str(), token, FIRST_PAUSE)
            .map_err(|error| RunError::System(format!("HTTP could not be set up: {error}")))?;
        let fetches = files.iter().map(|file| self.fetch(&downloader, &base, file)).collect::<Vec<_>>();
        let mut fetches = stream::iter(fetches).buffer_unordered(AT_ONCE);
        for done in 0..files.len() {
            (self.on_file)(done, files.len());
            fetches.try_next().await?;
        }
        (self.on_file)(files.len(), files.len());
        Ok(())
    }

    async fn fetch(&self, downloader: &Downloader, base: &Url, file: &str) -> Result {
        let mut url = base.clone();
        url.path_segments_mut().expect("the address has a host").extend(file.split('/'));
        let destination = self.folder.join(local_name(file));
        let folder = destination.parent().unwrap_or(&self.folder);
        let partial = std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::NamedTempFile::new_in(folder))
            .map_err(|error| RunError::System(format!("{} could not be written: {error}", destination.display())))?
            .into_temp_path();
        let sha256 = CHECKSUMS.iter().find(|&&(name, _)| name == file).map(|&(_, sha256)| sha256);
        let download = Download { url: url.as_str(), size: None, sha256, partial: &partial, destination: &destination };
        let problem = match downloader.fetch(download, &|_| {}).await {
            Ok(()) => return Ok(()),
            Err(DownloadError::Refused(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
                if file.starts_with("gpqa") =>
            {
                "it is gated, so accept its terms on Hugging Face and set HF_TOKEN".into()
            }
            Err(error) => error.to_string(),
        };
        let address = format!("{}{}", url.host_str().unwrap_or_default(), url.path());
        Err(RunError::System(format!(
            "{address} could not be downloaded: {problem}; try again, or fetch it yourself and give its path"
        )))
    }
}
