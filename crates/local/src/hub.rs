//! Listing and downloading from a Hugging Face hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::RANGE;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::source::is_word;
use crate::store::off_thread;
use crate::{LocalError, Progress};

const STALL_TIMEOUT: Duration = Duration::from_secs(300);

/// A model hub's address, and the token for it.
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    first_pause: Duration,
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
    /// The hub that `HF_ENDPOINT` and `HF_TOKEN` describe.
    pub fn from_env() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        Self::new(
            variable("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co"),
            variable("HF_TOKEN").as_deref(),
        )
    }

    /// A hub at any address.
    pub fn new(endpoint: &str, token: Option<&str>) -> Self {
        let endpoint = endpoint.trim().trim_end_matches('/').into();
        Self { endpoint, token: token.map(|token| token.trim().into()), first_pause: Duration::from_millis(500) }
    }

    /// Sets the pause before the first retry; later ones double.
    #[must_use]
    pub fn first_pause(self, first_pause: Duration) -> Self {
        Self { first_pause, ..self }
    }

    /// The files of a repository. Those whose names are not plain are left out.
    pub(crate) async fn list(&self, repository: &str) -> Result<Vec<RemoteFile>, LocalError> {
        let attempt = async || {
            let request = self.get(&format!("api/models/{repository}/tree/main?recursive=true"))?;
            Ok(check(request.send().await?, repository)?.json::<Vec<RemoteFile>>().await?)
        };
        let mut files = self.persist(repository, attempt).await?;
        files.retain(|file| file.path.split('/').all(is_word));
        Ok(files)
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
        // Naming the piece after its content keeps two revisions from being spliced.
        let revision = blake3::hash(file.oid.as_bytes()).to_hex();
        let piece = folder.join(format!("{name}.{}.part", &revision[..12]));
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
        let result = attempt.retry(pauses).when(|setback| matches!(setback, Setback::Passing(_))).await;
        result.map_err(|setback| match setback {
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
        _ => Err(Setback::Passing(format!("the hub answered {status}"))),
    }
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
