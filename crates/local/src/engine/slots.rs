//! Who holds what in the model's attention cache.
//!
//! The cache is a pool of cells, one for each token read. A slot is a sequence of cells, and slots whose prompts start
//! alike share the cells of that prefix, so it is computed and stored once.

use std::collections::HashSet;

use llama_cpp_2::token::LlamaToken;

/// Waiting for another call to read a shared prefix pays only if it saves more tokens than this.
const WORTH_WAITING_FOR: usize = 16;

/// The operations on the real cache.
pub(super) trait KvCache {
    /// Makes the empty slot `to` share the first `length` cells of `from`.
    fn share(&mut self, from: usize, to: usize, length: usize);

    /// Cuts a slot down to its first `length` cells.
    fn truncate(&mut self, slot: usize, length: usize);
}

#[derive(Debug, Default, Clone)]
struct Slot {
    tokens: Vec<LlamaToken>,
    /// An id for each token's cell; equal ids are one shared cell.
    cells: Vec<u64>,
    claim: Option<SlotChoice>,
    last_used: u64,
    /// How many of its tokens are a prompt. The rest are the reply to it.
    prompt_length: usize,
}

#[derive(Debug, Clone)]
struct SlotChoice {
    prompt: Vec<LlamaToken>,
    /// The most cells that the slot may come to hold.
    length: usize,
}

#[derive(Debug)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    capacity: usize,
    shares_prefixes: bool,
    /// Counts up, for both cell ids and times of use.
    counter: u64,
}

pub(super) fn common_prefix(a: &[LlamaToken], b: &[LlamaToken]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Slots {
    pub fn new(count: usize, capacity: usize, shares_prefixes: bool) -> Self {
        Self { slots: vec![Slot::default(); count], capacity, shares_prefixes, counter: 0 }
    }

    /// Claims a slot with room for a prompt and its reply, and says how much of the prompt it already holds.
    ///
    /// `None` means not yet. When nothing is claimed, any call that fits the cache gets a slot.
    pub fn claim(
        &mut self,
        memory: &mut impl KvCache,
        prompt: &[LlamaToken],
        reply_cap: usize,
    ) -> Option<(usize, usize)> {
        // The last token is always read anew, for its logits.
        let reusable = if self.shares_prefixes { &prompt[..prompt.len().saturating_sub(1)] } else { &[] };
        let held: Vec<usize> = self.slots.iter().map(|slot| common_prefix(&slot.tokens, reusable)).collect();
        let (donor, reused) = held.iter().copied().enumerate().max_by_key(|&(_, held)| held)?;
        let mut claims = self.slots.iter().filter_map(|slot| slot.claim.as_ref());
        if claims.any(|claim| common_prefix(&claim.prompt, reusable) > reused + WORTH_WAITING_FOR) {
            return None;
        }
        let length = prompt.len() + reply_cap;
        let busy = self.slots.iter().filter(|slot| slot.claim.is_some());
        if self.cells_needed(busy, &self.slots[donor].cells[..reused]) + length - reused > self.capacity {
            return None;
        }

        // Best is a slot whose contents this prompt mostly repeats, then an empty one, then the stalest.
        let idle = self.slots.iter().enumerate().filter(|(_, slot)| slot.claim.is_none());
        let superseded =
            |index: usize, slot: &Slot| if 2 * held[index] >= slot.prompt_length { held[index] } else { 0 };
        let rank = |&(index, slot): &(usize, &Slot)| {
            (superseded(index, slot), slot.tokens.is_empty(), u64::MAX - slot.last_used)
        };
        let (target, _) = idle.max_by_key(rank)?;
        if target == donor {
            self.truncate(memory, target, reused);
        } else {
            self.truncate(memory, target, 0);
            if reused > 0 {
                memory.share(donor, target, reused);
            }
            self.slots[target].tokens = prompt[..reused].to_vec();
            self.slots[target].cells = self.slots[donor].cells[..reused].to_vec();
        }
        self.slots[target].claim = Some(SlotChoice { prompt: prompt.to_vec(), length });
        self.slots[target].prompt_length = prompt.len();
        self.evict_until_claims_fit(memory);
        Some((target, reused))
    }

    /// Records that the model reads a token into a slot, and gives its position there.
    pub fn push(&mut self, slot: usize, token: LlamaToken) -> usize {
        self.counter += 1;
        let slot = &mut self.slots[slot];
        slot.tokens.push(token);
        slot.cells.push(self.counter);
        slot.tokens.len() - 1
    }

    /// Takes back the last tokens that a slot read.
    pub fn rewind(&mut self, memory: &mut impl KvCache, slot: usize, tokens: usize) {
        if tokens > 0 {
            self.truncate(memory, slot, self.slots[slot].tokens.len() - tokens);
        }
    }

    /// Ends a claim. The prompt stays for later calls, and the reply for one that follows it up.
    pub fn release(&mut self, memory: &mut impl KvCache, slot: usize) {
        self.slots[slot].claim = None;
        self.slots[slot].last_used = self.counter;
        if !self.shares_prefixes {
            self.truncate(memory, slot, 0);
        }
    }

    /// Leaves only the prompts.
    pub fn drop_replies(&mut self, memory: &mut impl KvCache) {
        for slot in 0..self.slots.len() {
            self.truncate(memory, slot, self.slots[slot].prompt_length);
        }
    }

    /// Has `load` put these tokens' cells in the stalest idle slot, if there is room for them.
    pub fn restore<M: KvCache>(
        &mut self,
        memory: &mut M,
        tokens: &[LlamaToken],
        load: impl FnOnce(&mut M, usize) -> bool,
    ) {
        let idle = (0..self.slots.len()).filter(|&slot| self.slots[slot].claim.is_none());
        let stalest = idle.min_by_key(|&slot| self.slots[slot].last_used);
        let has_room = self.cells_needed(self.slots.iter(), &[]) + tokens.len() <= self.capacity;
        let Some(slot) = stalest.filter(|_| has_room) else { return };
        self.truncate(memory, slot, 0);
        if !load(memory, slot) {
            return memory.truncate(slot, 0);
        }
        for &token in tokens {
            self.push(slot, token);
        }
        self.slots[slot].prompt_length = tokens.len();
        self.slots[slot].last_used = self.counter;
    }

    pub fn tokens(&self, slot: usize) -> &[LlamaToken] {
        &self.slots[slot].tokens
    }

    /// Each slot with its tokens.
    pub fn contents(&self) -> impl Iterator<Item = (usize, &[LlamaToken])> {
        self.slots.iter().map(|slot| slot.tokens.as_slice()).enumerate()
    }

    /// The most of a prompt that any slot holds.
    pub fn longest_prefix(&self, prompt: &[LlamaToken]) -> usize {
        self.contents().map(|(_, tokens)| common_prefix(tokens, prompt)).max().unwrap_or(0)
    }

    pub fn clear(&mut self, memory: &mut impl KvCache) {
        for slot in 0..self.slots.len() {
            self.slots[slot].claim = None;
            self.truncate(memory, slot, 0);
        }
    }

    fn truncate(&mut self, memory: &mut impl KvCache, slot: usize, length: usize) {
        memory.truncate(slot, length);
        self.slots[slot].tokens.truncate(length);
        self.slots[slot].cells.truncate(length);
    }

    /// The cells that these slots and `also` hold, and those that their claims may yet take.
    fn cells_needed<'a>(&self, slots: impl Iterator<Item = &'a Slot> + Clone, also: &'a [u64]) -> usize {
        let held: HashSet<_> = slots.clone().flat_map(|slot| &slot.cells).chain(also).collect();
        let promised = slots.filter_map(|slot| Some(slot.claim.as_ref()?.length - slot.tokens.len()));
        held.len() + promised.sum::<usize>()
    }

    fn evict_until_claims_fit(&mut self, memory: &mut impl KvCache) {
        let mut idle: Vec<_> = (0..self.slots.len()).filter(|&slot| self.slots[slot].claim.is_none()).collect();
        idle.sort_by_key(|&slot| self.slots[slot].last_used);
        for stalest in idle {
            if self.cells_needed(self.slots.iter(), &[]) <= self.capacity {
                return;
            }
            self.truncate(memory, stalest, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;
    use std::rc::Rc;

    use proptest::prelude::*;

    use super::*;

    const CAPACITY: usize = 200;

    /// Each cell is a token on the heap, so sharing and freeing are real.
    struct FakeKvCache(Vec<Vec<Rc<LlamaToken>>>);

    impl KvCache for FakeKvCache {
        fn share(&mut self, from: usize, to: usize, length: usize) {
            assert!(self.0[to].is_empty());
            self.0[to] = self.0[from][..length].to_vec();
        }

        fn truncate(&mut self, slot: usize, length: usize) {
            self.0[slot].truncate(length);
        }
    }

    /// Runs the calls a token at a time, checks the cache after each, and counts the prompt tokens that were read.
    fn simulate(calls: &[(Vec<LlamaToken>, usize)]) -> usize {
        let mut slots = Slots::new(3, CAPACITY, true);
        let mut memory = FakeKvCache(vec![Vec::new(); 3]);
        let mut waiting = VecDeque::from_iter(calls);
        let mut running = Vec::new();
        let mut read = 0;
        while !waiting.is_empty() || !running.is_empty() {
            while let Some((prompt, cap)) = waiting.front()
                && let Some((slot, reused)) = slots.claim(&mut memory, prompt, *cap)
            {
                assert!(memory.0[slot].iter().map(|cell| **cell).eq(prompt[..reused].iter().copied()));
                read += prompt.len() - reused;
                running.push((
                    slot,
                    prompt[reused..].iter().copied().chain(vec![LlamaToken(-1); *cap]).collect::<VecDeque<_>>(),
                ));
                waiting.pop_front();
            }
            assert!(!running.is_empty(), "a call that fits was refused by an idle cache");
            for (slot, unread) in &mut running {
                let token = unread.pop_front().unwrap();
                assert_eq!(slots.push(*slot, token), memory.0[*slot].len());
                memory.0[*slot].push(token.into());
            }
            assert!(memory.0.iter().flatten().map(Rc::as_ptr).collect::<HashSet<_>>().len() <= CAPACITY);
            for (slot, _) in running.extract_if(.., |(_, unread)| unread.is_empty()) {
                slots.release(&mut memory, slot);
            }
        }
        read
    }

    fn prompt(runs: &[(i32, usize)]) -> Vec<LlamaToken> {
        runs.iter().flat_map(|&(token, length)| vec![LlamaToken(token); length]).collect()
    }

    #[test]
    fn calls_that_arrive_together_read_their_shared_prefix_about_once() {
        let calls: Vec<_> = (1..=3).map(|own| (prompt(&[(0, 100), (own, 5)]), 5)).collect();
        assert!(simulate(&calls) <= 100 + 3 * 5 + 2 * WORTH_WAITING_FOR);
    }

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(100))]

        #[test]
        fn the_cache_never_overflows_or_lends_a_wrong_prefix(
            calls in prop::collection::vec((prop::collection::vec((0..2, 1..50_usize), 1..4), 1..50_usize), 1..12),
        ) {
            let calls: Vec<_> = calls.iter().map(|(runs, cap)| (prompt(runs), *cap)).collect();
            prop_assert!(simulate(&calls) <= calls.iter().map(|(prompt, _)| prompt.len()).sum());
        }
    }
}
