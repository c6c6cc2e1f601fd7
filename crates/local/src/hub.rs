//! Listing and downloading from a Hugging Face hub.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::Response;
use reqwest::header::LINK;
use serde::Deserialize;
use thoughtloom_files::download::{Download, DownloadError, Downloader};

use crate::source::is_word;
use crate::{LocalError, Progress};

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
        let downloader = self.downloader(repository)?;
        let mut files = Vec::new();
        let mut next = Some(format!("api/models/{repository}/tree/main?recursive=true"));
        for _ in 0..MOST_PAGES {
            let Some(page) = next.take() else { break };
            let attempt = async || {
                let response = downloader.get(&format!("{}/{page}", self.endpoint)).await?;
                Ok((self.next_page(&response), response.json::<Vec<RemoteFile>>().await?))
            };
            let (following, listed) = downloader.retrying(attempt).await.map_err(|error| explain(repository, error))?;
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
        let download = Download {
            url: &format!("{}/{repository}/resolve/main/{}", self.endpoint, file.path),
            size: Some(file.size),
            // The hub masks the checksums of gated files.
            sha256: file.lfs.as_ref().map(|large| large.sha256.as_str()).filter(|sha256| !sha256.contains('*')),
            partial: &piece,
            destination: &whole,
        };
        let on_bytes = |done| progress(Progress::Downloading { name, done, total: file.size });
        let fetched = self.downloader(repository)?.fetch(download, &on_bytes).await;
        fetched.map_err(|error| explain(&format!("{repository}/{}", file.path), error))
    }

    fn downloader(&self, repository: &str) -> Result<Downloader, LocalError> {
        if self.is_offline {
            let problem = "the model has not been downloaded, and HF_HUB_OFFLINE is set; unset it, or name a file on this machine";
            return Err(LocalError::BadModel(problem.into()));
        }
        Downloader::new(&self.endpoint, self.token.as_deref(), self.first_pause)
            .map_err(|error| explain(repository, error))
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hub").finish_non_exhaustive()
    }
}

fn explain(what: &str, error: DownloadError) -> LocalError {
    let cure = match error {
        DownloadError::Refused(status) => {
            return LocalError::BadModel(format!(
                "the hub will not serve {what} ({status}); check its name, and set HF_TOKEN if it is private or gated"
            ));
        }
        DownloadError::Unwritable { path, error } => return LocalError::io(&path)(error),
        DownloadError::RateLimited(_) => "run again then, or set HF_TOKEN",
        _ => "check the network and HF_ENDPOINT, and run again to resume",
    };
    LocalError::Failed(format!("{what} could not be downloaded: {error}; {cure}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_file_that_only_the_hubs_own_client_can_fetch_is_refused() {
        let listed = serde_json::json!({"path": "m.gguf", "size": LARGEST_FILE + 1, "oid": "a"});
        let server = thoughtloom_testkit::Server::in_turn([thoughtloom_testkit::Response::new(404, "")]);
        let file = serde_json::from_value(listed).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let refusal = Hub::new(server.url(), None).download("a/b", &file, folder.path(), &|_| {}).await.unwrap_err();
        assert!(refusal.to_string().contains("over 50 GB") && server.count() == 0, "{refusal}");
    }
}
