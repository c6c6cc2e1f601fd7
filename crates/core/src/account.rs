//! What is left of a budget, as a tree of accounts.
//!
//! Parallel branches each spend from a share of their own, which goes back to its parent when dropped. What a branch
//! can afford therefore never depends on how fast its siblings run.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::{Budget, Failure, Price, Stop, Tokens, lock};

/// A call is not worth making with less room than this for its reply.
const SMALLEST_OUTPUT_CAP: u64 = 24;

/// One quantity of a budget; `None` has no limit. It is negative after a call used more than it reserved.
#[derive(Debug, Clone, Copy)]
struct Balance(Option<i128>);

impl Balance {
    fn add(&mut self, amount: i128) {
        self.0 = self.0.map(|left| left.saturating_add(amount));
    }

    /// How many things costing `each` it pays for after paying `first`, or `None` if it cannot pay `first`.
    fn pays_for(self, first: i128, each: i128) -> Option<u64> {
        let Some(left) = self.0 else { return Some(u64::MAX) };
        let rest = left.saturating_sub(first);
        (rest >= 0).then(|| rest.checked_div(each).and_then(|count| count.try_into().ok()).unwrap_or(u64::MAX))
    }

    fn split_off(&mut self, part: u64, whole: u64) -> Self {
        let fraction = |left: i128| left.max(0).saturating_mul(part.min(whole).into()) / i128::from(whole.max(1));
        let share = self.0.map(fraction);
        self.add(-share.unwrap_or(0));
        Self(share)
    }
}

#[derive(Debug)]
struct Balances {
    calls: Balance,
    tool_calls: Balance,
    tokens: Balance,
    picodollars: Balance,
    /// When this branch's last call ended. It runs ahead of the wall clock after replayed calls.
    clock: Duration,
    /// The most tokens that a reply in this branch has needed.
    longest_reply: u64,
}

fn picodollars(dollars: f64) -> i128 {
    (dollars * 1e12).round() as i128
}

/// The tokens and picodollars that a call takes from an account.
fn charge(tokens: Tokens, price: Option<Price>) -> (i128, i128) {
    let total = i128::from(tokens.input) + i128::from(tokens.output);
    (total, price.map_or(0, |price| picodollars(price.of(tokens))))
}

/// What a call has set aside.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reservation {
    /// The estimated input and the output cap.
    pub tokens: Tokens,
    price: Option<Price>,
}

#[derive(Debug)]
pub(crate) struct Account {
    parent: Option<Arc<Account>>,
    funds: Mutex<Balances>,
    started: Instant,
    deadline: Option<Duration>,
}

impl Account {
    pub fn open(budget: &Budget) -> Arc<Self> {
        let funds = Balances {
            calls: Balance(budget.max_calls.map(i128::from)),
            tool_calls: Balance(budget.max_tool_calls.map(i128::from)),
            tokens: Balance(budget.max_total_tokens.map(i128::from)),
            picodollars: Balance(budget.max_cost.map(picodollars)),
            clock: Duration::ZERO,
            longest_reply: 0,
        };
        Arc::new(Self { parent: None, funds: funds.into(), started: Instant::now(), deadline: budget.timeout })
    }

    /// Moves `part / whole` of what is left to a new account, whose deadline is `earlier_by` before this one's.
    pub fn share(self: &Arc<Self>, part: u64, whole: u64, earlier_by: Duration) -> Arc<Self> {
        let mut funds = lock(&self.funds);
        let share = Balances {
            calls: funds.calls.split_off(part, whole),
            tool_calls: funds.tool_calls.split_off(part, whole),
            tokens: funds.tokens.split_off(part, whole),
            picodollars: funds.picodollars.split_off(part, whole),
            clock: funds.clock,
            longest_reply: funds.longest_reply,
        };
        let deadline = self.deadline.map(|deadline| deadline.saturating_sub(earlier_by));
        Arc::new(Self { parent: Some(self.clone()), funds: share.into(), started: self.started, deadline })
    }

    /// Moves all that is left to a new account, but no more than `calls` calls.
    pub fn limited_to(self: &Arc<Self>, calls: u64) -> Arc<Self> {
        let limited = self.share(1, 1, Duration::ZERO);
        let available = limited.calls_left();
        let taken = available.unwrap_or(i128::MAX).min(calls.into());
        lock(&limited.funds).calls = Balance(Some(taken));
        lock(&self.funds).calls.add(available.map_or(0, |available| available - taken));
        limited
    }

    /// Time since the question started, with replayed calls at their recorded length.
    pub fn now(&self) -> Duration {
        lock(&self.funds).clock.max(self.started.elapsed())
    }

    pub fn advance_to(&self, time: Duration) {
        let mut funds = lock(&self.funds);
        funds.clock = funds.clock.max(time);
    }

    pub fn longest_reply(&self) -> u64 {
        lock(&self.funds).longest_reply
    }

    pub fn saw_reply_needing(&self, tokens: u64) {
        let mut funds = lock(&self.funds);
        funds.longest_reply = funds.longest_reply.max(tokens);
    }

    /// `None` without a limit on calls.
    pub fn calls_left(&self) -> Option<i128> {
        lock(&self.funds).calls.0
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_sub(self.now()))
    }

    /// How many calls of this size the account pays for.
    pub fn affordable(&self, each: Tokens, price: Option<Price>) -> u64 {
        if self.time_left() == Some(Duration::ZERO) {
            return 0;
        }
        let (tokens, cost) = charge(each, price);
        let funds = lock(&self.funds);
        let counts = [(funds.calls, 1), (funds.tokens, tokens), (funds.picodollars, cost)];
        counts.map(|(balance, each)| balance.pays_for(0, each).unwrap_or(0)).into_iter().min().unwrap_or(0)
    }

    /// Sets aside one call, its input and its output cap, lowering the cap to what is left if need be.
    pub fn reserve(&self, input: u64, cap: u64, price: Option<Price>) -> Result<Reservation, Failure> {
        let spent = |what| Err(Failure::new(Stop::Budget, format!("the {what} limit leaves no room for a call")));
        if self.time_left() == Some(Duration::ZERO) {
            return Err(Failure::timeout());
        }
        let mut funds = lock(&self.funds);
        if funds.calls.pays_for(1, 0).is_none() {
            return spent("call");
        }
        let (_, input_cost) = charge(Tokens { input, ..Tokens::default() }, price);
        let output_rate = price.map_or(0, |price| picodollars(price.output / 1e6));
        let mut output = cap;
        for (what, room) in [
            ("token", funds.tokens.pays_for(input.into(), 1)),
            ("cost", funds.picodollars.pays_for(input_cost, output_rate)),
        ] {
            match room {
                Some(room) if room >= SMALLEST_OUTPUT_CAP.min(cap) => output = output.min(room),
                _ => return spent(what),
            }
        }
        let tokens = Tokens { input, output, ..Tokens::default() };
        let (total, cost) = charge(tokens, price);
        funds.calls.add(-1);
        funds.tokens.add(-total);
        funds.picodollars.add(-cost);
        Ok(Reservation { tokens, price })
    }

    pub fn reserve_tool_call(&self) -> Result<(), Failure> {
        if self.time_left() == Some(Duration::ZERO) {
            return Err(Failure::timeout());
        }
        let tool_calls = &mut lock(&self.funds).tool_calls;
        tool_calls.pays_for(1, 0).ok_or_else(|| Failure::new(Stop::Budget, "the limit on tool calls was reached"))?;
        tool_calls.add(-1);
        Ok(())
    }

    /// Replaces a reservation with what the call used. A cancelled call is never settled, since it may be billed.
    pub fn settle(&self, reservation: Reservation, used: Tokens) {
        let reserved = charge(reservation.tokens, reservation.price);
        let used = charge(used, reservation.price);
        let mut funds = lock(&self.funds);
        funds.tokens.add(reserved.0 - used.0);
        funds.picodollars.add(reserved.1 - used.1);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        let Some(parent) = &self.parent else { return };
        let left = lock(&self.funds);
        let mut theirs = lock(&parent.funds);
        theirs.calls.add(left.calls.0.unwrap_or(0));
        theirs.tool_calls.add(left.tool_calls.0.unwrap_or(0));
        theirs.tokens.add(left.tokens.0.unwrap_or(0));
        theirs.picodollars.add(left.picodollars.0.unwrap_or(0));
        theirs.clock = theirs.clock.max(left.clock);
        theirs.longest_reply = theirs.longest_reply.max(left.longest_reply);
    }
}
