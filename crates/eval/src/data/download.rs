//! Fetching a benchmark from its official source, once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, StatusCode, Url};
use sha2::{Digest, Sha256};

use super::{Dataset, Kind, LoadOptions, bbh, gracore, hybridqa, nlgraph};
use crate::EvalError;
use crate::error::Result;

const GITHUB: &str = "https://raw.githubusercontent.com";
const HUB: &str = "https://huggingface.co";
const AT_ONCE: usize = 8;
const LARGEST_FILE: u64 = 1 << 30;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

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
        source(name).ok_or_else(|| EvalError::Input(format!("{name:?} is no benchmark that can be downloaded")))?;
    let fetcher = Fetcher { folder: datasets.join(name), mirrors, on_file };
    fetcher.fetch_all(source).await?;
    if name == "hybridqa" {
        let questions = fetcher.folder.join("dev.json");
        let chosen = Dataset::new(name, Kind::HybridQa, hybridqa::load(&questions)?.into(), options)
            .map_err(|problem| EvalError::in_file(&questions, problem))?;
        let tables = hybridqa::table_files(&questions, &chosen.items)?;
        let files =
            tables.iter().flat_map(|table| hybridqa::FOLDERS.map(|folder| format!("{folder}/{table}"))).collect();
        fetcher.fetch_all(Source { base: format!("{GITHUB}/{HYBRIDQA_TABLES}"), files }).await?;
    }
    Ok(fetcher.folder)
}

/// The name under which this system keeps a file. Windows forbids some signs that are in the names of HybridQA's tables.
pub(super) fn local_name(file: &str) -> String {
    let forbidden: &[char] = if cfg!(windows) { &[':', '*', '?', '"', '<', '>', '|'] } else { &[] };
    forbidden.iter().fold(file.into(), |name: String, &sign| name.replace(sign, &format!("%{:02X}", sign as u32)))
}

/// Why a file was not fetched.
struct Setback {
    error: EvalError,
    /// `None` if another try is no use, and otherwise the least wait before one.
    wait: Option<Duration>,
}

impl Setback {
    fn passing(error: EvalError) -> Self {
        Self { error, wait: Some(Duration::ZERO) }
    }
}

impl From<EvalError> for Setback {
    fn from(error: EvalError) -> Self {
        Self { error, wait: None }
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim().parse().ok().map(Duration::from_secs)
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
            .ok_or_else(|| EvalError::Input("the mirror's address is not a URL; mend it".into()))?;
        let client = Client::builder().connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_secs(60));
        let client =
            if matches!(base.host_str(), Some("127.0.0.1" | "localhost")) { client.no_proxy() } else { client };
        let client = client.build().map_err(|error| EvalError::System(format!("HTTP could not be set up: {error}")))?;
        (self.on_file)(0, files.len());
        let fetched =
            stream::iter(&files).map(|file| self.fetch(&client, &base, token, file)).buffer_unordered(AT_ONCE);
        fetched
            .try_fold(1, async |count, ()| Ok(count + 1).inspect(|_| (self.on_file)(count, files.len())))
            .await
            .map(drop)
    }

    async fn fetch(&self, client: &Client, base: &Url, token: Option<&str>, file: &str) -> Result {
        let pauses =
            ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(4).with_jitter();
        let attempts = (|| self.try_to_fetch(client, base, token, file)).retry(pauses);
        let pause = |setback: &Setback, usual: Option<Duration>| {
            Some(usual?.max(setback.wait?)).filter(|&wait| wait <= LONGEST_WAIT)
        };
        attempts.adjust(pause).await.map_err(|setback| setback.error)
    }

    /// A file gets its name only once it is whole.
    async fn try_to_fetch(&self, client: &Client, base: &Url, token: Option<&str>, file: &str) -> Result<(), Setback> {
        let (mut url, path) = (base.clone(), self.folder.join(local_name(file)));
        url.path_segments_mut().into_iter().for_each(|mut segments| _ = segments.extend(file.split('/')));
        let failed = |problem: &dyn std::fmt::Display| {
            let address = format!("{}{}", url.host_str().unwrap_or_default(), url.path());
            EvalError::System(format!(
                "{address} could not be downloaded: {problem}; try again, or fetch it yourself and give its path"
            ))
        };
        let broken = |error: reqwest::Error| Setback::passing(failed(&error.without_url()));
        let request = token.into_iter().fold(client.get(url.clone()), reqwest::RequestBuilder::bearer_auth);
        let mut response = request.send().await.map_err(broken)?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if file.starts_with("gpqa") => {
                return Err(failed(&"it is gated, so accept its terms on Hugging Face and set HF_TOKEN").into());
            }
            status => {
                let is_passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
                let wait = is_passing.then(|| retry_after(&response).unwrap_or_default());
                return Err(Setback { error: failed(&format_args!("the server said {status}")), wait });
            }
        }
        let unwritable =
            |error: std::io::Error| EvalError::System(format!("{} could not be written: {error}", path.display()));
        let folder = path.parent().unwrap_or(&self.folder);
        let mut draft = std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::NamedTempFile::new_in(folder))
            .map_err(unwritable)?;
        let mut size = 0;
        let mut hasher = Sha256::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            if size == 0 && chunk.trim_ascii_start().starts_with(b"<") {
                return Err(failed(&"the server sent a web page").into());
            }
            size += chunk.len() as u64;
            if size > LARGEST_FILE {
                return Err(failed(&"it is larger than 1 GiB").into());
            }
            hasher.update(&chunk);
            draft.write_all(&chunk).map_err(unwritable)?;
        }
        let checksum: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        if CHECKSUMS.iter().any(|&(name, expected)| name == file && expected != checksum) {
            return Err(failed(&"its checksum is not that of the published file").into());
        }
        draft.persist(&path).map_err(|failure| unwritable(failure.error))?;
        Ok(())
    }
}
