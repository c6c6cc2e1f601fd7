//! Prompts whose attention cache is kept on disk, so that the next process need not read them again.
//!
//! Each is two files: `HASH.state`, which llama.cpp writes, and `HASH.tokens`, which is written last and says what the
//! state holds. They only save time, so any that cannot be read or written are passed over.

use std::cmp::Reverse;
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
    saved: Vec<SavedPrefix>,
}

#[derive(Debug)]
struct SavedPrefix {
    state: PathBuf,
    tokens: Vec<LlamaToken>,
    was_offered: bool,
}

impl Prefixes {
    /// `folder` is for one model's weights alone.
    pub fn open(folder: PathBuf) -> Self {
        let read = |state: PathBuf| {
            let bytes = fs::read(state.with_extension("tokens")).ok()?;
            let tokens = bytes.as_chunks().0.iter().map(|&word| LlamaToken(i32::from_le_bytes(word))).collect();
            Some(SavedPrefix { state, tokens, was_offered: false })
        };
        Self { saved: states_in(&folder).filter_map(read).collect(), folder }
    }

    /// The state that holds most of a prompt, if that is well over the `held` tokens that memory has. Each is given once.
    pub fn offer(&mut self, prompt: &[LlamaToken], held: usize) -> Option<(&Path, &[LlamaToken])> {
        let fresh = self.saved.iter_mut().filter(|saved| !saved.was_offered);
        let best = fresh.max_by_key(|saved| common_prefix(&saved.tokens, prompt));
        let best = best.filter(|best| common_prefix(&best.tokens, prompt) >= held + SHORTEST / 2)?;
        best.was_offered = true;
        Some((&best.state, &best.tokens))
    }

    /// Reads a state into an empty slot, and says whether it held these tokens. One that does not is deleted.
    pub fn load(context: &mut LlamaContext<'_>, slot: usize, state: &Path, tokens: &[LlamaToken]) -> bool {
        let loaded = context.state_seq_load_file(state, slot as i32, tokens.len());
        let is_sound = loaded.is_ok_and(|(loaded, _)| loaded == tokens);
        if is_sound {
            let _ = File::options().append(true).open(state).and_then(|file| file.set_modified(SystemTime::now()));
        } else {
            delete(state);
        }
        is_sound
    }

    /// Saves the slots that hold these tokens. Each file is whole, so one that would mostly repeat another is left out.
    pub fn save(&self, context: &LlamaContext<'_>, mut slots: Vec<(usize, &[LlamaToken])>) {
        let still_there = self.saved.iter().filter(|saved| saved.state.exists());
        let mut kept: Vec<_> = still_there.map(|saved| saved.tokens.as_slice()).collect();
        slots.sort_by_key(|(_, tokens)| Reverse(tokens.len()));
        for (slot, tokens) in slots {
            let known = kept.iter().map(|other| common_prefix(other, tokens)).max().unwrap_or(0);
            if tokens.len() - known >= SHORTEST.max(tokens.len() / 4) && self.save_one(context, slot, tokens).is_ok() {
                kept.push(tokens);
            }
        }
        self.evict();
    }

    fn save_one(&self, context: &LlamaContext<'_>, slot: usize, tokens: &[LlamaToken]) -> std::io::Result<()> {
        let bytes: Vec<u8> = tokens.iter().flat_map(|token| token.0.to_le_bytes()).collect();
        let state = self.folder.join(format!("{}.state", &blake3::hash(&bytes).to_hex()[..32]));
        fs::create_dir_all(&self.folder)?;
        let draft = tempfile::Builder::new().suffix(".state").tempfile_in(&self.folder)?.into_temp_path();
        context.state_seq_save_file(&draft, slot as i32, tokens).map_err(std::io::Error::other)?;
        draft.persist(&state)?;
        let mut listing = tempfile::NamedTempFile::new_in(&self.folder)?;
        std::io::Write::write_all(&mut listing, &bytes)?;
        listing.persist(state.with_extension("tokens"))?;
        Ok(())
    }

    fn evict(&self) {
        let describe = |state: PathBuf| {
            let file = state.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), state))
        };
        let mut states: Vec<_> = states_in(&self.folder).filter_map(describe).collect();
        states.sort();
        let mut room = MOST_BYTES;
        for (_, size, state) in states.iter().rev() {
            match room.checked_sub(*size) {
                Some(left) => room = left,
                None => delete(state),
            }
        }
    }
}

fn delete(state: &Path) {
    let _ = fs::remove_file(state.with_extension("tokens"));
    let _ = fs::remove_file(state);
}

fn states_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "state"))
}
