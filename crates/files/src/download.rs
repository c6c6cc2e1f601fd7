//! Downloading with retries, resuming and checksums. A file gets its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::RANGE;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use sha2::{Digest, Sha256};

const STALL_TIMEOUT: Duration = Duration::from_secs(300);
/// Hugging Face counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(310);
const RETRIES: usize = 4;
/// For a file whose size is not known beforehand.
const LARGEST_UNSIZED: u64 = 1 << 30;

/// Why something was not downloaded. No message holds an address, since that of a redirected download is signed.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    /// The server will not serve it, and another try is no use.
    #[error("the server said {0}")]
    Refused(StatusCode),
    /// The server asked for this long a wait.
    #[error("the server limits its rate, and asks for a wait of {} s", .0.as_secs())]
    RateLimited(Duration),
    /// Another try may work.
    #[error("{0}")]
    Transient(String),
    /// What came is not the file.
    #[error("{0}")]
    WrongContent(&'static str),
    /// The disk failed.
    #[error("{} could not be written: {error}", path.display())]
    Unwritable {
        /// What was being written.
        path: PathBuf,
        /// What went wrong.
        error: io::Error,
    },
}

impl From<reqwest::Error> for DownloadError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::Transient(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> DownloadError {
    |error| DownloadError::Unwritable { path: path.into(), error }
}

/// One file to download.
#[derive(Debug, Clone, Copy)]
pub struct Download<'a> {
    /// Where it is.
    pub url: &'a str,
    /// With a known size, a download goes on from where an earlier one stopped.
    pub size: Option<u64>,
    /// In hexadecimal.
    pub sha256: Option<&'a str>,
    /// Where it is kept until it is whole.
    pub partial: &'a Path,
    /// Where it goes then.
    pub destination: &'a Path,
}

/// A connection to one server.
pub struct Downloader {
    client: Client,
    token: Option<String>,
    first_pause: Duration,
}

impl Downloader {
    /// `token` is sent with each request, but not after a redirect to another host. Pauses between tries double.
    pub fn new(server: &str, token: Option<&str>, first_pause: Duration) -> Result<Self, DownloadError> {
        let mut client = Client::builder()
            .user_agent(concat!("thoughtloom/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(STALL_TIMEOUT);
        if reqwest::Url::parse(server).is_ok_and(|url| matches!(url.host_str(), Some("127.0.0.1" | "localhost"))) {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build()?, token: token.map(String::from), first_pause })
    }

    /// Makes one request, with no retry.
    pub async fn get(&self, url: &str) -> Result<Response, DownloadError> {
        check_status(self.request(url).send().await?)
    }

    /// Repeats an attempt while its errors are worth another try.
    pub async fn retrying<T, F>(&self, attempt: impl FnMut() -> F) -> Result<T, DownloadError>
    where
        F: Future<Output = Result<T, DownloadError>>,
    {
        let pauses = ExponentialBuilder::new().with_min_delay(self.first_pause).with_max_times(RETRIES).with_jitter();
        let pause = |error: &DownloadError, usual: Option<Duration>| match error {
            DownloadError::Transient(_) => usual,
            DownloadError::RateLimited(wait) => usual.and(Some(*wait)).filter(|&wait| wait <= LONGEST_WAIT),
            _ => None,
        };
        attempt.retry(pauses).adjust(pause).await
    }

    /// Downloads a file. `on_bytes` hears how many have come so far.
    pub async fn fetch(&self, file: Download<'_>, on_bytes: &(dyn Fn(u64) + Sync)) -> Result<(), DownloadError> {
        let attempt = async || {
            self.fetch_rest(file, on_bytes).await?;
            verify(file).await
        };
        self.retrying(attempt).await?;
        fs::rename(file.partial, file.destination).map_err(unwritable(file.destination))
    }

    async fn fetch_rest(&self, file: Download<'_>, on_bytes: &(dyn Fn(u64) + Sync)) -> Result<(), DownloadError> {
        let disk = unwritable(file.partial);
        let mut output = File::options().create(true).append(true).open(file.partial).map_err(&disk)?;
        let mut done = output.metadata().map_err(&disk)?.len();
        let mut request = self.request(file.url);
        match file.size {
            Some(size) if done >= size => return Ok(()),
            Some(_) if done > 0 => request = request.header(RANGE, format!("bytes={done}-")),
            _ => {}
        }
        let mut response = check_status(request.send().await?)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            output = File::create(file.partial).map_err(&disk)?;
            done = 0;
        }
        on_bytes(done);
        while done <= file.size.unwrap_or(LARGEST_UNSIZED)
            && let Some(chunk) = response.chunk().await?
        {
            if file.size.is_none() && done == 0 && chunk.trim_ascii_start().starts_with(b"<") {
                return Err(DownloadError::WrongContent("the server sent a web page"));
            }
            output.write_all(&chunk).map_err(&disk)?;
            done += chunk.len() as u64;
            on_bytes(done);
        }
        output.sync_all().map_err(&disk)?;
        match file.size {
            Some(size) if done < size => Err(DownloadError::Transient("the download ended early".into())),
            None if done > LARGEST_UNSIZED => Err(DownloadError::WrongContent("it is larger than 1 GiB")),
            _ => Ok(()),
        }
    }

    fn request(&self, url: &str) -> RequestBuilder {
        match &self.token {
            Some(token) => self.client.get(url).bearer_auth(token),
            None => self.client.get(url),
        }
    }
}

impl std::fmt::Debug for Downloader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Downloader").finish_non_exhaustive()
    }
}

fn check_status(response: Response) -> Result<Response, DownloadError> {
    let status = response.status();
    match status.as_u16() {
        200..=299 => Ok(response),
        429 | 503 if let Some(wait) = wait_asked_by(&response) => Err(DownloadError::RateLimited(wait)),
        408 | 429 | 500.. => Err(DownloadError::Transient(format!("the server said {status}"))),
        _ => Err(DownloadError::Refused(status)),
    }
}

/// `RateLimit: "api";r=0;t=30`, or else `Retry-After: 30`.
fn wait_asked_by(response: &Response) -> Option<Duration> {
    let header = |name| response.headers().get(name)?.to_str().ok();
    let until_reset = || header("ratelimit")?.split(';').find_map(|part| part.trim().strip_prefix("t="));
    until_reset().or(header("retry-after"))?.trim().parse().ok().map(Duration::from_secs)
}

/// Checks a finished file's size and checksum, and deletes it if either is wrong.
async fn verify(file: Download<'_>) -> Result<(), DownloadError> {
    let path = file.partial.to_owned();
    let measured = tokio::task::spawn_blocking(move || size_and_sha256(&path)).await;
    let (size, sha256) = measured.unwrap_or_else(|error| Err(error.into())).map_err(unwritable(file.partial))?;
    if file.size.is_none_or(|expected| expected == size) && file.sha256.is_none_or(|expected| expected == sha256) {
        return Ok(());
    }
    fs::remove_file(file.partial).map_err(unwritable(file.partial))?;
    match file.size {
        // It may have been resumed from a damaged start.
        Some(_) => Err(DownloadError::Transient("its size or checksum was wrong".into())),
        None => Err(DownloadError::WrongContent("its checksum is not that of the published file")),
    }
}

fn size_and_sha256(path: &Path) -> io::Result<(u64, String)> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    while let read @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
    }
    Ok((file.metadata()?.len(), hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()))
}
