//! One submission's objects in a folder or a bucket.
//!
//! | object | holds |
//! |---|---|
//! | `order` | what all ranges have in common |
//! | `parcels/RANGE` | a range's jobs and items |
//! | `owners/RANGE` | the token of the attempt that may work on it |
//! | `logs/RANGE/TOKEN-N` | replies and results, as they come |
//! | `results/RANGE` | all of its log in one, once it is whole |
//! | `stop` | why a worker stopped the run |

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use temporalio_client::Url;
use thoughtloom_core::text::excerpt;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, ResultBatch, RunError, seal, unseal};

use crate::error::root_cause;

pub(crate) const TRANSFERS: usize = 16;

/// Where data and results are kept. It holds no credentials.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Store {
    /// A folder that every machine has at this path.
    Folder(std::path::PathBuf),
    /// A place in S3, or in the server that `AWS_ENDPOINT` names.
    #[allow(missing_docs)]
    S3 { bucket: String, prefix: String },
}

impl std::str::FromStr for Store {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const CURE: &str = "give a folder that all machines share, or s3://BUCKET/PREFIX with no credentials in it";
        if !text.contains("://") {
            return std::path::absolute(text).map(|path| Self::Folder(path.components().collect())).map_err(|_| CURE);
        }
        let url = Url::parse(text).map_err(|_| CURE)?;
        match (url.scheme(), url.host_str()) {
            _ if url.authority().contains(['@', ':']) || url.query().is_some() => Err(CURE),
            ("file", _) => url.to_file_path().map(Self::Folder).map_err(|()| CURE),
            ("s3", Some(bucket)) => {
                let prefix = Path::from_url_path(url.path()).map_err(|_| CURE)?.into();
                Ok(Self::S3 { bucket: bucket.into(), prefix })
            }
            _ => Err(CURE),
        }
    }
}

impl std::fmt::Display for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::S3 { bucket, prefix } => write!(f, "s3://{bucket}/{prefix}"),
        }
    }
}

impl Store {
    /// Makes the folder. Only a submitter does, so that a worker which lacks the mount says so.
    pub(crate) fn prepare(&self) -> Result {
        let Self::Folder(path) = self else { return Ok(()) };
        std::fs::create_dir_all(path).map_err(|error| self.failed(&error))
    }

    fn failed(&self, error: &(dyn std::error::Error + 'static)) -> RunError {
        let cure = match self {
            Self::Folder(_) => "every machine must be able to write that folder, at that path",
            Self::S3 { .. } => "check the bucket, AWS_ENDPOINT, AWS_REGION and the AWS credentials",
        };
        // S3 answers in XML that echoes the key's id; its code says enough.
        let cause = root_cause(error);
        let code = cause.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next());
        RunError::System(format!("the store {self}: {}; {cure}", excerpt(code.unwrap_or(&cause), 200)))
    }
}

#[derive(Debug)]
pub(crate) struct StoreClient {
    store: Store,
    objects: Arc<dyn ObjectStore>,
    root: Path,
}

/// Numbers are padded, so that their names sort as they do.
pub(crate) fn name(kind: &str, range: u32) -> String {
    format!("{kind}/{range:010}")
}

impl StoreClient {
    pub fn open(store: &Store, submission: &str) -> Result<Self> {
        let (objects, prefix): (object_store::Result<Arc<dyn ObjectStore>>, _) = match store {
            Store::Folder(path) => {
                let folder = LocalFileSystem::new_with_prefix(path);
                (folder.map(|folder| Arc::new(folder.with_automatic_cleanup(true)) as _), "")
            }
            Store::S3 { bucket, prefix } => {
                // Callers try again too, and say why they are waiting.
                let retry = RetryConfig { max_retries: 3, ..RetryConfig::default() };
                let bucket =
                    AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry).with_allow_http(true);
                (bucket.build().map(|bucket| Arc::new(bucket) as _), prefix.as_str())
            }
        };
        let root = Path::parse(prefix).map_err(|error| store.failed(&error))?.join(submission);
        Ok(Self { objects: objects.map_err(|error| store.failed(&error))?, store: store.clone(), root })
    }

    pub async fn put(&self, name: &str, content: &impl Serialize) -> Result {
        self.put_sealed(name, seal(content)).await
    }

    pub async fn put_sealed(&self, name: &str, bytes: Vec<u8>) -> Result {
        self.objects.put(&self.path(name), bytes.into()).await.map(drop).map_err(|error| self.store.failed(&error))
    }

    /// `None` if it is missing or damaged, as a power cut may leave it.
    pub async fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.read(self.path(name)).await
    }

    /// Like [`Self::get`], for what the submitter must have put there.
    pub async fn require<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let cure =
            format!("check that every machine has the same store, or else {} the run and start it again", Hint::Cancel);
        let lost = || RunError::System(format!("the run's data is missing or damaged in {}; {cure}", self.store));
        self.get(name).await?.ok_or_else(lost)
    }

    /// All that a range's attempts have logged.
    pub async fn log(&self, range: u32) -> Result<ResultBatch> {
        let pieces = stream::iter(self.list(&name("logs", range), None).await?).map(|path| self.read(path));
        let mut pieces = pieces.buffered(TRANSFERS);
        let mut results = ResultBatch::default();
        while let Some(piece) = pieces.try_next().await? {
            results.absorb(piece.unwrap_or_default());
        }
        Ok(results)
    }

    /// The ranges from `first` on that have objects of one kind, in order.
    pub async fn ranges(&self, kind: &str, first: u32) -> Result<Vec<u32>> {
        let after = first.checked_sub(1).map(|before| self.path(&name(kind, before)));
        let paths = self.list(kind, after).await?;
        let folder = self.path(kind);
        let range = |path: &Path| path.prefix_match(&folder)?.next()?.as_ref().parse().ok();
        let mut ranges: Vec<_> = paths.iter().filter_map(range).collect();
        ranges.dedup();
        Ok(ranges)
    }

    pub async fn delete(&self, name: &str) -> Result {
        self.delete_each(vec![self.path(name)]).await
    }

    /// Deletes everything in a folder, and says whether there was anything.
    pub async fn clear(&self, folder: &str) -> Result<bool> {
        let paths = self.list(folder, None).await?;
        let had_any = !paths.is_empty();
        self.delete_each(paths).await.map(|()| had_any)
    }

    fn path(&self, name: &str) -> Path {
        self.root.parts().chain(Path::from(name).parts()).collect()
    }

    async fn read<T: DeserializeOwned>(&self, path: Path) -> Result<Option<T>> {
        let unreadable = |problem| RunError::Input(format!("{path} in the store {}: {problem}", self.store));
        match async { self.objects.get(&path).await?.bytes().await }.await {
            Ok(bytes) => unseal(&bytes).map_err(unreadable),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(self.store.failed(&error)),
        }
    }

    async fn list(&self, folder: &str, after: Option<Path>) -> Result<Vec<Path>> {
        let found = match (self.path(folder), after) {
            (folder, Some(after)) => self.objects.list_with_offset(Some(&folder), &after),
            (folder, None) => self.objects.list(Some(&folder)),
        };
        let found = found.map_ok(|object: ObjectMeta| object.location).try_collect::<Vec<_>>().await;
        let mut paths = found.map_err(|error| self.store.failed(&error))?;
        paths.sort();
        Ok(paths)
    }

    async fn delete_each(&self, paths: Vec<Path>) -> Result {
        let mut deletions = self.objects.delete_stream(stream::iter(paths).map(Ok).boxed());
        while let Some(deletion) = deletions.next().await {
            match deletion {
                Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(self.store.failed(&error)),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_is_a_folder_or_a_bucket_and_holds_no_credentials() {
        let shown = |text: &str| text.parse::<Store>().ok().map(|store| store.to_string());
        for (text, expected) in [("/a/b/", "/a/b"), ("file:///a%20b", "/a b"), ("s3://bucket/a/b/", "s3://bucket/a/b")]
        {
            assert_eq!(shown(text).as_deref(), Some(expected));
        }
        for text in
            ["", "s3://id:secret@bucket/a", "s3://bucket?key=1", "s3://", "https://bucket/a", "s3://host:9000/a"]
        {
            assert_eq!(shown(text), None, "{text}");
        }
    }

    #[tokio::test]
    async fn ranges_are_listed_in_order_and_clearing_spares_other_shipments() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = ["a", "ab"].map(|id| StoreClient::open(&Store::Folder(folder.path().into()), id).unwrap());
        for range in [10, 9, 100, 0] {
            ours.put(&name("results", range), &range).await.unwrap();
            theirs.put(&name("results", range), &range).await.unwrap();
        }
        assert_eq!(ours.ranges("results", 9).await.unwrap(), [9, 10, 100]);
        assert!(ours.clear("").await.unwrap() && !folder.path().join("a").exists());
        assert_eq!(theirs.get(&name("results", 9)).await.unwrap(), Some(9));
    }
}
