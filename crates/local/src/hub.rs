//! Listing and downloading from a Hugging Face hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::{LINK, RANGE};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::source::is_word;
use crate::store::off_thread;
use crate::{LocalError, Progress};

const STALL_TIMEOUT: Duration = Duration::from_secs(300);
/// The hub counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(310);
const MOST_PAGES: usize = 100;
/// The hub serves a larger file only through its own client.
const LARGEST_FILE: u64 = 50_000_000_000;

/// A model hub's address, and the token for it.
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    first_pause: Duration,
    is_offline: bool,
    /// Where the hub's own client keeps what it has downloaded.
    client_cache: Option<PathBuf>,
}

/// A file in a repository.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct RemoteFile {
    pub path: String,
    #[serde(default)]
    pub size: u64,
    /// Git's name for the content.
    #[serde(default)]
    oid: String,
    lfs: Option<LargeFile>,
}

#[derive(Debug, Clone, Deserialize)]
struct LargeFile {
    #[serde(rename = "oid")]
    sha256: String,
}

/// Whether a failure is worth another try.
enum Setback {
    Passing(String),
    /// The hub asked for this long a wait.
    Limited(Duration),
    Lasting(LocalError),
}

impl From<LocalError> for Setback {
    fn from(error: LocalError) -> Self {
        Self::Lasting(error)
    }
}

impl From<reqwest::Error> for Setback {
    fn from(error: reqwest::Error) -> Self {
        // The URL of a redirected download is signed, so it stays out of messages.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::Passing(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

impl Hub {
    /// The hub as its own client would find it, by the `HF_` variables and the token of `hf auth login`.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// The same, with variables from elsewhere.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let path = |name: &str| variable(name).map(PathBuf::from);
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(path("HOME").or(path("USERPROFILE"))?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(caches?.join("huggingface")));
        let in_home = |name: &str| home.as_ref().map(|home| home.join(name));
        let stored = || fs::read_to_string(path("HF_TOKEN_PATH").or(in_home("token"))?).ok();
        let token = variable("HF_TOKEN").or_else(stored).filter(|token| !token.trim().is_empty());
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        Self {
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
            client_cache: path("HF_HUB_CACHE").or(in_home("hub")),
            ..Self::new(variable("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co"), token.as_deref())
        }
    }

    /// Its token, for other downloads from the same hub.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// A hub at any address.
    pub fn new(endpoint: &str, token: Option<&str>) -> Self {
        let endpoint = endpoint.trim().trim_end_matches('/').into();
        Self {
            endpoint,
            token: token.map(|token| token.trim().into()),
            first_pause: Duration::from_millis(500),
            is_offline: false,
            client_cache: None,
        }
    }

    /// Sets the pause before the first retry; later ones double.
    #[must_use]
    pub fn first_pause(self, first_pause: Duration) -> Self {
        Self { first_pause, ..self }
    }

    /// The files of a repository. Those whose names are not plain are left out.
    pub(crate) async fn list(&self, repository: &str) -> Result<Vec<RemoteFile>, LocalError> {
        let mut files = Vec::new();
        let mut next = Some(format!("api/models/{repository}/tree/main?recursive=true"));
        for _ in 0..MOST_PAGES {
            let Some(page) = next.take() else { break };
            let attempt = async || {
                let response = check(self.get(&page)?.send().await?, repository)?;
                Ok((self.next_page(&response), response.json::<Vec<RemoteFile>>().await?))
            };
            let (following, listed) = self.persist(repository, attempt).await?;
            files.extend(listed);
            next = following;
        }
        files.retain(|file| file.path.split('/').all(is_word));
        Ok(files)
    }

    /// The link to it is followed only on this hub, since the token goes with it.
    fn next_page(&self, response: &Response) -> Option<String> {
        let link =
            response.headers().get(LINK)?.to_str().ok()?.split(',').find(|link| link.contains("rel=\"next\""))?;
        let url = response.url().join(link.split_once('<')?.1.split_once('>')?.0).ok()?;
        url.as_str().strip_prefix(&self.endpoint)?.strip_prefix('/').map(String::from)
    }

    /// The same content in the cache of the hub's own client, which names each file by its hash.
    fn cached(&self, repository: &str, file: &RemoteFile) -> Option<PathBuf> {
        let hash = file.lfs.as_ref().map_or(&file.oid, |large| &large.sha256);
        let folder = self.client_cache.as_ref()?.join(format!("models--{}", repository.replace('/', "--")));
        Some(folder.join("blobs").join(hash))
            .filter(|blob| is_word(hash) && blob.metadata().is_ok_and(|found| found.len() == file.size))
    }

    /// Downloads a file into a folder, going on from where an earlier try stopped. It gets its name only when whole.
    pub(crate) async fn download(
        &self,
        repository: &str,
        file: &RemoteFile,
        folder: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        let name = file.path.rsplit('/').next().unwrap_or_default();
        let whole = folder.join(name);
        if whole.metadata().is_ok_and(|found| found.len() == file.size) {
            return Ok(());
        }
        let cached = self.cached(repository, file);
        if file.size > LARGEST_FILE && cached.is_none() {
            return Err(LocalError::BadModel(format!(
                "{repository}/{name} is over 50 GB, which the hub serves only to its own client; fetch it with `hf download` first"
            )));
        }
        // Naming the piece after its content keeps two revisions from being spliced.
        let revision = blake3::hash(file.oid.as_bytes()).to_hex();
        let piece = folder.join(format!("{name}.{}.part", &revision[..12]));
        if let Some(blob) = cached.filter(|_| !piece.exists()) {
            // A link takes no room, but cannot cross file systems.
            fs::hard_link(&blob, &piece)
                .or_else(|_| fs::copy(&blob, &piece).map(drop))
                .map_err(LocalError::io(&piece))?;
        }
        let attempt = async || {
            self.fetch_rest(repository, file, &piece, &|done| {
                progress(Progress::Downloading { name, done, total: file.size })
            })
            .await?;
            verify(file, &piece).await
        };
        self.persist(&format!("{repository}/{}", file.path), attempt).await?;
        fs::rename(&piece, &whole).map_err(LocalError::io(&whole))
    }

    async fn fetch_rest(
        &self,
        repository: &str,
        file: &RemoteFile,
        piece: &Path,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(), Setback> {
        let disk = LocalError::io(piece);
        let mut output = File::options().create(true).append(true).open(piece).map_err(&disk)?;
        let mut done = output.metadata().map_err(&disk)?.len();
        if done >= file.size {
            return Ok(());
        }
        let request = self.get(&format!("{repository}/resolve/main/{}", file.path))?;
        let request = if done > 0 { request.header(RANGE, format!("bytes={done}-")) } else { request };
        let mut response = check(request.send().await?, repository)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            (output, done) = (File::create(piece).map_err(&disk)?, 0);
        }
        progress(done);
        while done <= file.size
            && let Some(chunk) = response.chunk().await?
        {
            output.write_all(&chunk).map_err(&disk)?;
            done += chunk.len() as u64;
            progress(done);
        }
        output.sync_all().map_err(&disk)?;
        if done < file.size { Err(Setback::Passing("the download ended early".into())) } else { Ok(()) }
    }

    fn get(&self, path: &str) -> Result<RequestBuilder, Setback> {
        if self.is_offline {
            let problem = "the model has not been downloaded, and HF_HUB_OFFLINE is set; unset it, or name a file on this machine";
            return Err(LocalError::BadModel(problem.into()).into());
        }
        let client = Client::builder()
            .user_agent(concat!("thoughtloom/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(STALL_TIMEOUT)
            .build()?;
        let request = client.get(format!("{}/{path}", self.endpoint));
        // reqwest drops the token when a redirect leaves the host.
        Ok(self.token.iter().fold(request, RequestBuilder::bearer_auth))
    }

    async fn persist<T, F>(&self, what: &str, attempt: impl FnMut() -> F) -> Result<T, LocalError>
    where
        F: Future<Output = Result<T, Setback>>,
    {
        let pauses = ExponentialBuilder::new().with_min_delay(self.first_pause).with_max_times(4).with_jitter();
        let pause = |setback: &Setback, usual: Option<Duration>| match setback {
            Setback::Passing(_) => usual,
            Setback::Limited(wait) => usual.and(Some(*wait)).filter(|&wait| wait <= LONGEST_WAIT),
            Setback::Lasting(_) => None,
        };
        attempt.retry(pauses).adjust(pause).await.map_err(|setback| match setback {
            Setback::Limited(wait) => LocalError::Failed(format!(
                "{what} could not be downloaded: the hub limits its rate, and asks for a wait of {} s; run again then, or set HF_TOKEN",
                wait.as_secs()
            )),
            Setback::Lasting(error) => error,
            Setback::Passing(problem) => LocalError::Failed(format!(
                "{what} could not be downloaded: {problem}; check the network and HF_ENDPOINT, and run again to resume"
            )),
        })
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hub").finish_non_exhaustive()
    }
}

fn check(response: Response, repository: &str) -> Result<Response, Setback> {
    let status = response.status();
    match status.as_u16() {
        200..=299 => Ok(response),
        401 | 403 | 404 => Err(Setback::Lasting(LocalError::BadModel(format!(
            "the hub will not serve {repository} ({status}); check its name, and set HF_TOKEN if it is private or gated"
        )))),
        429 if let Some(wait) = wait_asked_by(&response) => Err(Setback::Limited(wait)),
        _ => Err(Setback::Passing(format!("the hub answered {status}"))),
    }
}

/// `RateLimit: "api";r=0;t=30`, or else `Retry-After: 30`.
fn wait_asked_by(response: &Response) -> Option<Duration> {
    let header = |name| response.headers().get(name)?.to_str().ok();
    let until_reset = || header("ratelimit")?.split(';').find_map(|part| part.trim().strip_prefix("t="));
    until_reset().or(header("retry-after"))?.trim().parse().ok().map(Duration::from_secs)
}

/// Checks a finished piece's size and checksum, and deletes it if either is wrong.
async fn verify(file: &RemoteFile, piece: &Path) -> Result<(), Setback> {
    let (expected, path) = (file.clone(), piece.to_owned());
    let is_intact = off_thread(move || {
        let (size, sha256) = measure(&path).map_err(LocalError::io(&path))?;
        // The hub masks the checksums of gated files.
        let known = expected.lfs.filter(|large| !large.sha256.contains('*'));
        Ok(size == expected.size && known.is_none_or(|large| large.sha256 == sha256))
    });
    if is_intact.await? {
        return Ok(());
    }
    fs::remove_file(piece).map_err(LocalError::io(piece))?;
    Err(Setback::Passing("its size or checksum was wrong".into()))
}

fn measure(path: &Path) -> std::io::Result<(u64, String)> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
    }
    Ok((file.metadata()?.len(), hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_file_that_only_the_hubs_own_client_can_fetch_is_refused() {
        let listed = serde_json::json!({"path": "m.gguf", "size": LARGEST_FILE + 1, "oid": "a"});
        let server = thoughtloom_testkit::Server::in_turn([thoughtloom_testkit::Response::new(404, "")]);
        let (file, folder) = (serde_json::from_value(listed).unwrap(), tempfile::tempdir().unwrap());
        let refusal = Hub::new(server.url(), None).download("a/b", &file, folder.path(), &|_| {}).await.unwrap_err();
        assert!(refusal.to_string().contains("over 50 GB") && server.count() == 0, "{refusal}");
    }
}
