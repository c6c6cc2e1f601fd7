//! The question that the benchmarks ask.

use thoughtloom::Question;

const CONTEXT_BYTES: usize = 6 << 10;

/// A question about a made-up ledger of 6 KB.
pub fn question() -> Question {
    let ports = ["Bergen", "Cadiz", "Genoa", "Gdansk", "Lisbon", "Riga", "Split"];
    let goods = ["timber", "salt", "wool", "copper", "barley"];
    let entry = |week: usize| {
        let from = ports[week % 7];
        let to = ports[(week + 1 + week % 5) % 7];
        let cargo = goods[week % 5];
        let weather = ["a calm crossing", "two days of fog", "a gale off the coast"][week % 3];
        let tons = 20 + week * 37 % 60;
        format!("In week {week} a ship left {from} with {tons} tons of {cargo}, and reached {to} after {weather}.\n")
    };
    let mut ledger = String::new();
    for week in 1.. {
        ledger += &entry(week);
        if ledger.len() >= CONTEXT_BYTES {
            break;
        }
    }
    Question::new("Did more salt or more wool reach Riga, and by how many tons?").context("ledger", ledger)
}
