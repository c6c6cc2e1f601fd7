//! Prompts whose attention cache is kept on disk, so that the next process need not read them again.
//!
//! Each is two files: `HASH.state`, which llama.cpp writes, and `HASH.tokens`, which is written last and says what the
//! state holds. They only save time, so any that cannot be read or written are passed over.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::token::LlamaToken;

use super::slots::common_prefix;

/// A shorter prompt is read again in a second or two.
const SHORTEST: usize = 64;

/// For each model. The least recently used go first.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Debug)]
pub(super) struct Prefixes {
    folder: PathBuf,
    /// Each state's file and tokens.
    saved: Vec<(PathBuf, Vec<LlamaToken>)>,
}

impl Prefixes {
    /// `folder` is for one model's weights alone.
    pub fn open(folder: PathBuf) -> Self {
        let read = |state: PathBuf| {
            let bytes = fs::read(state.with_extension("tokens")).ok()?;
            Some((state, bytes.as_chunks().0.iter().map(|&word| LlamaToken(i32::from_le_bytes(word))).collect()))
        };
        Self { saved: states_in(&folder).filter_map(read).collect(), folder }
    }

    /// Takes out the state that holds most of a prompt, if that is well over the `held` tokens that memory has.
    pub fn take_best(&mut self, prompt: &[LlamaToken], held: usize) -> Option<(PathBuf, Vec<LlamaToken>)> {
        let shared = self.saved.iter().map(|(_, tokens)| common_prefix(tokens, prompt));
        let (best, length) = shared.enumerate().max_by_key(|&(_, length)| length)?;
        (length >= held + SHORTEST / 2).then(|| self.saved.swap_remove(best))
    }

    /// Reads a state into an empty slot, and says whether it held these tokens.
    pub fn load(context: &mut LlamaContext<'_>, slot: usize, state: &Path, tokens: &[LlamaToken]) -> bool {
        let _ = File::options().append(true).open(state).and_then(|file| file.set_modified(SystemTime::now()));
        context.state_seq_load_file(state, slot as i32, tokens.len()).is_ok_and(|(loaded, _)| loaded == tokens)
    }

    /// Saves the slots that hold these tokens, but for any that a longer one starts with.
    pub fn save(&self, context: &LlamaContext<'_>, slots: &[(usize, &[LlamaToken])]) {
        for &(slot, tokens) in slots {
            let is_covered = slots.iter().any(|(_, other)| other.len() > tokens.len() && other.starts_with(tokens));
            if tokens.len() >= SHORTEST && !is_covered {
                let _ = self.save_one(context, slot, tokens);
            }
        }
        self.evict();
    }

    fn save_one(&self, context: &LlamaContext<'_>, slot: usize, tokens: &[LlamaToken]) -> std::io::Result<()> {
        let bytes: Vec<u8> = tokens.iter().flat_map(|token| token.0.to_le_bytes()).collect();
        let state = self.folder.join(format!("{}.state", &blake3::hash(&bytes).to_hex()[..32]));
        if !state.exists() {
            fs::create_dir_all(&self.folder)?;
            let draft = tempfile::Builder::new().suffix(".state").tempfile_in(&self.folder)?.into_temp_path();
            context.state_seq_save_file(&draft, slot as i32, tokens).map_err(std::io::Error::other)?;
            draft.persist(&state)?;
            let mut listing = tempfile::NamedTempFile::new_in(&self.folder)?;
            std::io::Write::write_all(&mut listing, &bytes)?;
            listing.persist(state.with_extension("tokens"))?;
        }
        Ok(())
    }

    fn evict(&self) {
        let describe = |state: PathBuf| {
            let file = state.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), state))
        };
        let mut states: Vec<_> = states_in(&self.folder).filter_map(describe).collect();
        states.sort();
        let mut kept = 0;
        for (_, size, state) in states.iter().rev() {
            kept += size;
            if kept > MOST_BYTES {
                let _ = fs::remove_file(state.with_extension("tokens"));
                let _ = fs::remove_file(state);
            }
        }
    }
}

fn states_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "state"))
}
