//! The folder of models that are ready to load.
//!
//! Each model is prepared in a folder ending in `.partial`, under a lock, and the folder is renamed when it is whole.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use crate::convert::source_files::is_weights;
use crate::convert::{self, Quantization};
use crate::disk::file_names;
use crate::hub::RemoteFile;
use crate::progress::Progress;
use crate::source::ModelLocation;
use crate::{Hub, LocalError, Source, catalog, disk};

const CONVERTED: &str = "model.gguf";
const ORIGINALS: &str = "originals";

/// Where models are kept, and where missing ones come from.
#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
    hub: Hub,
}

impl Store {
    /// A store in `root`, which is created when first needed.
    pub fn new(root: impl Into<PathBuf>, hub: Hub) -> Self {
        Self { root: root.into(), hub }
    }

    /// Whether the model can be made ready without a download.
    pub fn has(&self, source: &Source) -> bool {
        let ModelLocation::Repository(repository) = &source.place else { return true };
        [&variant_of(source), ORIGINALS].iter().any(|variant| self.root.join(slot_of(repository, variant)).exists())
    }

    /// The model's GGUF file, downloaded and converted if this is its first use. Later uses need no network.
    pub async fn prepare(
        &self,
        source: &Source,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<PathBuf, LocalError> {
        // Before a download that would be of no use.
        crate::instructions()?;
        let variant = variant_of(source);
        match &source.place {
            ModelLocation::File(file) => Ok(file.clone()),
            ModelLocation::Folder(folder) => {
                let names = file_names(folder)?;
                let names: Vec<_> = names.iter().map(String::as_str).collect();
                if let Some(shards) = source.choose_gguf(&names)? {
                    return Ok(folder.join(shards[0]));
                }
                let quantization = Quantization::named(source.variant.as_deref())?;
                let inputs = convert::inputs(&names).map_err(|problem| LocalError::bad_file(folder, problem))?;
                let prints =
                    inputs.iter().map(|name| fingerprint(&folder.join(name))).collect::<Result<String, _>>()?;
                let slot = format!("folder--{}--{variant}", &blake3::hash(prints.as_bytes()).to_hex()[..16]);
                let partial = self.partial(&slot);
                gguf_in(&self.once(&slot, progress, convert_into(folder, &partial, quantization, progress)).await?)
            }
            ModelLocation::Repository(repository) => {
                let slot = slot_of(repository, &variant);
                gguf_in(
                    &self.once(&slot, progress, self.fetch(repository, source, &self.partial(&slot), progress)).await?,
                )
            }
        }
    }

    /// The folder of the model's safetensors, which are downloaded if this is their first use.
    pub async fn originals(
        &self,
        source: &Source,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<PathBuf, LocalError> {
        match &source.place {
            ModelLocation::File(file) => {
                Err(LocalError::bad_file(file, "only safetensors can be trained; name their folder"))
            }
            ModelLocation::Folder(folder) => {
                let names = file_names(folder)?;
                let inputs = convert::inputs(&names.iter().map(String::as_str).collect::<Vec<_>>()).map(drop);
                inputs.map(|()| folder.clone()).map_err(|problem| LocalError::bad_file(folder, problem))
            }
            ModelLocation::Repository(repository) => {
                let slot = slot_of(repository, ORIGINALS);
                let fetch = async {
                    let files = self.hub.list(repository).await?;
                    disk::check_room(&self.partial(&slot), size_of_weights(&files))?;
                    self.fetch_originals(repository, &files, &self.partial(&slot), progress).await
                };
                self.once(&slot, progress, fetch).await
            }
        }
    }

    fn partial(&self, slot: &str) -> PathBuf {
        self.root.join(format!("{slot}.partial"))
    }

    /// Runs `fill`, which writes to the slot's partial folder, unless the slot is ready. Gives its folder.
    async fn once(
        &self,
        slot: &str,
        progress: &(dyn Fn(Progress<'_>) + Sync),
        fill: impl Future<Output = Result<(), LocalError>>,
    ) -> Result<PathBuf, LocalError> {
        let ready = self.root.join(slot);
        let partial = self.partial(slot);
        if !ready.exists() {
            let _lock = self.lock(slot, progress).await?;
            if !ready.exists() {
                fs::create_dir_all(&partial).map_err(LocalError::io(&partial))?;
                // Removing fails unless the folder is empty, so whatever can be resumed stays.
                fill.await.inspect_err(|_| drop(fs::remove_dir(&partial)))?;
                fs::rename(&partial, &ready).map_err(LocalError::io(&ready))?;
            }
        }
        Ok(ready)
    }

    async fn lock(&self, slot: &str, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Result<File, LocalError> {
        fs::create_dir_all(&self.root).map_err(LocalError::io(&self.root))?;
        let path = self.root.join(format!("{slot}.lock"));
        let file = File::create(&path).map_err(LocalError::io(&path))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => progress(Progress::Waiting),
                Err(TryLockError::Error(error)) => return Err(LocalError::io(&path)(error)),
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    async fn fetch(
        &self,
        repository: &str,
        source: &Source,
        partial: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        // A variant that the user names is always made from the repository that they name.
        let listing = catalog::listing(repository).filter(|_| source.variant.is_none());
        let variant = listing.map(|listing| listing.quantization).or(source.variant.as_deref());
        let source = &Source { variant: variant.map(String::from), ..source.clone() };

        let kept = self.root.join(slot_of(repository, ORIGINALS));
        if kept.exists() {
            return convert_into(&kept, partial, Quantization::named(variant)?, progress).await;
        }
        for build in listing.into_iter().flat_map(|listing| listing.builds) {
            match self.fetch_build(build, source, partial, progress).await {
                // This hub does not serve it.
                Err(LocalError::BadModel(_)) => {}
                fetched => return fetched,
            }
        }
        let files = self.hub.list(repository).await?;
        if let Some(shards) = source.choose_gguf(&paths(&files))? {
            return self.download_gguf(repository, &files, &shards, partial, progress).await;
        }
        let quantization = Quantization::named(variant)?;
        let originals = partial.join(ORIGINALS);
        let weights = size_of_weights(&files);
        disk::check_room(partial, weights + quantization.bytes_written(weights))?;
        self.fetch_originals(repository, &files, &originals, progress).await?;
        convert_into(&originals, partial, quantization, progress).await?;
        fs::remove_dir_all(&originals).map_err(LocalError::io(&originals))
    }

    async fn fetch_build(
        &self,
        repository: &str,
        source: &Source,
        partial: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        let files = self.hub.list(repository).await?;
        let shards = source.choose_gguf(&paths(&files))?;
        let shards = shards.ok_or_else(|| LocalError::BadModel(format!("{repository} holds no GGUF file")))?;
        self.download_gguf(repository, &files, &shards, partial, progress).await
    }

    async fn download_gguf(
        &self,
        repository: &str,
        files: &[RemoteFile],
        shards: &[&str],
        partial: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        let size = files.iter().filter(|file| shards.contains(&file.path.as_str())).map(|file| file.size).sum();
        disk::check_room(partial, size)?;
        self.download(repository, files, shards, partial, progress).await
    }

    async fn fetch_originals(
        &self,
        repository: &str,
        files: &[RemoteFile],
        folder: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        let inputs = convert::inputs(&paths(files))
            .map_err(|problem| LocalError::BadModel(format!("{repository}: {problem}")))?;
        fs::create_dir_all(folder).map_err(LocalError::io(folder))?;
        // The small files tell whether the large ones are worth fetching.
        let (weights, settings): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|name| name.ends_with(".safetensors"));
        self.download(repository, files, &settings, folder, progress).await?;
        convert::check(folder)?;
        self.download(repository, files, &weights, folder, progress).await
    }

    async fn download(
        &self,
        repository: &str,
        files: &[RemoteFile],
        wanted: &[&str],
        folder: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(), LocalError> {
        for file in files.iter().filter(|file| wanted.contains(&file.path.as_str())) {
            self.hub.download(repository, file, folder, progress).await?;
        }
        Ok(())
    }
}

fn variant_of(source: &Source) -> String {
    source.variant.as_deref().unwrap_or("default").to_lowercase()
}

fn slot_of(repository: &str, variant: &str) -> String {
    format!("{}--{variant}", repository.replace('/', "--"))
}

fn paths(files: &[RemoteFile]) -> Vec<&str> {
    files.iter().map(|file| file.path.as_str()).collect()
}

fn size_of_weights(files: &[RemoteFile]) -> u64 {
    files.iter().filter(|file| is_weights(&file.path)).map(|file| file.size).sum()
}

fn gguf_in(folder: &Path) -> Result<PathBuf, LocalError> {
    let first = file_names(folder)?.into_iter().find(|name| name.ends_with(".gguf"));
    first
        .map(|name| folder.join(name))
        .ok_or_else(|| LocalError::bad_file(folder, "its GGUF file is gone; delete this folder to fetch it again"))
}

async fn convert_into(
    from: &Path,
    to: &Path,
    quantization: Quantization,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<(), LocalError> {
    let weights = file_names(from)?.into_iter().filter(|name| is_weights(name));
    let total = quantization.bytes_written(weights.map(|name| disk::size_of(&from.join(name))).sum());
    disk::check_room(to, total + disk::size_of(&to.join(ORIGINALS)))?;

    let input = from.to_owned();
    let output = to.join(CONVERTED);
    let mut converting = pin!(off_thread(move || convert::to_gguf(&input, &output, quantization)));
    // llama.cpp reports no progress, but its output grows.
    let mut done = 0;
    loop {
        progress(Progress::Converting { done, total });
        if let Ok(result) = tokio::time::timeout(Duration::from_millis(250), &mut converting).await {
            return result;
        }
        done = convert::written_so_far(&to.join(CONVERTED)).clamp(done, total);
    }
}

/// Runs slow work without holding up the async threads.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, LocalError> + Send + 'static,
) -> Result<T, LocalError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| LocalError::Failed(error.to_string()))?
}

/// The same on every machine, and different for other weights, without reading gigabytes.
///
/// It hashes the start, where the metadata is, and blocks from all over the rest: any training changes many of them.
pub(crate) fn fingerprint(file: &Path) -> Result<String, LocalError> {
    const START: u64 = 16 << 20;
    const BLOCKS: u64 = 4096;
    const BLOCK: u64 = 1024;
    let describe = || {
        let mut reader = File::open(file)?;
        let mut hasher = blake3::Hasher::new();
        let length = reader.metadata()?.len();
        hasher.update_reader((&reader).take(START))?;
        for offset in (START..length).step_by((length / BLOCKS).max(BLOCK) as usize) {
            reader.seek(SeekFrom::Start(offset))?;
            hasher.update_reader((&reader).take(BLOCK))?;
        }
        Ok(format!("{length} bytes, {}", &hasher.finalize().to_hex()[..16]))
    };
    describe().map_err(LocalError::io(file))
}
