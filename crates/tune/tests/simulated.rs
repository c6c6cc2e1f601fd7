//! Searches over a simulated evaluator, which is quick enough to repeat a thousand times.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thoughtloom_strategies::workflow::WorkflowFile;
use thoughtloom_strategies::{Embedding, built_in};
use thoughtloom_testkit::block_on_paused;
use thoughtloom_tune::{
    Candidate, Evaluator, Example, Exchange, Halt, Options, Part, Problem, Rollout, Search, SearchMethod, Verdict,
};

struct Simulation {
    /// The chance that a workflow gets an item right.
    chance: fn(&WorkflowFile, usize) -> f64,
    /// The proposer's reply to a prompt, by its number.
    reply: fn(&str, usize) -> String,
    rng: ChaCha8Rng,
    prompts: Vec<String>,
    /// The part of each rollout, and `None` for each proposal.
    log: Vec<Option<Part>>,
}

fn question(item: usize) -> String {
    format!("{} {item}", ["Work out the sum", "Name the capital of country"][item % 2])
}

fn answered(answer: String) -> Rollout {
    let mut rollout = Rollout { answer: Some(answer), ..Rollout::default() };
    rollout.usage.input_tokens = 100;
    rollout
}

impl Evaluator for Simulation {
    async fn run(&mut self, part: Part, tries: &[(&WorkflowFile, usize)]) -> Result<Vec<Rollout>, Halt> {
        self.log.extend(tries.iter().map(|_| Some(part)));
        let rollout = |&(file, item): &(&WorkflowFile, usize)| {
            let exchange =
                |agent: &str| Exchange { agent: agent.into(), prompt: vec![question(item)], reply: "".into() };
            let exchanges = ["answer", "refine"].map(exchange).into();
            let score = self.rng.random_bool((self.chance)(file, item)).into();
            let reason =
                file.to_string().contains("1 / 0").then(|| "the workflow's script failed: division by zero".into());
            Rollout { score, exchanges, reason, ..answered(format!("{part} answer")) }
        };
        Ok(tries.iter().map(rollout).collect())
    }

    async fn propose(&mut self, prompt: &str) -> Result<Rollout, Halt> {
        self.log.push(None);
        self.prompts.push(prompt.into());
        Ok(answered((self.reply)(prompt, self.prompts.len())))
    }

    fn keep(&mut self, _: &[Candidate]) -> Result<(), Halt> {
        Ok(())
    }
}

fn search(
    options: Options,
    start: &str,
    chance: fn(&WorkflowFile, usize) -> f64,
    reply: fn(&str, usize) -> String,
) -> (Search<Simulation>, Verdict) {
    let rng = ChaCha8Rng::seed_from_u64(!options.seed);
    let training = (0..60).map(|item| Example { question: question(item), reference: "it".into() }).collect();
    let problem = Problem { training, validation: (0..20).collect(), test: (0..100).collect() };
    let simulation = Simulation { chance, reply, rng, prompts: Vec::new(), log: Vec::new() };
    let mut search = Search::new(simulation, problem, options, built_in());
    let verdict = block_on_paused(search.run(WorkflowFile::of_strategy(start))).unwrap();
    (search, verdict)
}

fn by(method: SearchMethod) -> Options {
    Options { method, ..Options::default() }
}

fn design(script: &str, prompt: &str) -> String {
    format!("An idea.\n```toml\nscript = {script:?}\n[prompts]\nsolve = {prompt:?}\n```")
}

#[test]
fn among_equal_candidates_a_gain_is_claimed_in_about_one_search_of_twenty() {
    let options = |seed| Options { seed, budget: Some(200), ..Options::default() };
    let verdict = |seed| search(options(seed), "cot", |_, _| 0.5, |_, number| format!("Rule {number}.")).1;
    let verdicts: Vec<_> = (0..1000).map(verdict).collect();
    let tested = verdicts.iter().filter(|verdict| verdict.gain.is_some()).count();
    let claimed = verdicts.iter().filter(|verdict| verdict.improved).count();
    println!("Of 1,000 searches, {tested} had a winner on the validation items, and {claimed} claimed a gain.");
    assert!(tested > 600 && (25..=65).contains(&claimed), "{claimed} of {tested}");
}

#[test]
fn every_method_keeps_to_its_budget_and_uses_the_test_items_last_and_unseen() {
    for method in [SearchMethod::Gepa, SearchMethod::Aflow, SearchMethod::Adas, SearchMethod::Maas] {
        let chance = |file: &WorkflowFile, _| if file.prompts.is_empty() { 0.1 } else { 0.7 };
        let reply = |_: &str, number| design("result = generate('solve')", &format!("Rule {number}."));
        let (search, verdict) = search(Options { budget: Some(300), ..by(method) }, "cot", chance, reply);
        let Simulation { log, prompts, .. } = search.evaluator;
        let before_test = log.iter().position(|part| *part == Some(Part::Test)).unwrap();
        assert!(verdict.improved && (200..=300).contains(&before_test), "{method}: {before_test}");
        assert_eq!(log[before_test..], [Some(Part::Test); 200], "{method}");
        assert!(prompts.iter().all(|prompt| !prompt.contains("test answer") && !prompt.contains("validation answer")));
    }
}

#[test]
fn a_design_that_does_not_parse_or_run_is_recorded_and_repaired() {
    let reply = |prompt: &str, _| match prompt.rsplit_once("It cannot be used: ").map(|(_, error)| error) {
        None => "```toml\nscript = \n```".into(),
        Some(error) if error.starts_with("line 1") => design("result = 1 / 0", ""),
        Some(_) => design("result = generate('solve')", "Carry the one."),
    };
    let chance = |file: &WorkflowFile, _| f64::from(file.prompts.contains_key("solve"));
    let (search, verdict) = search(by(SearchMethod::Aflow), "cot", chance, reply);
    let family: Vec<_> = search.candidates[1..4].iter().map(|it| (it.parents[0], it.error.is_some())).collect();
    assert_eq!((family, verdict.winner.candidate), (vec![(0, true), (1, true), (2, false)], Some(3)));
}

#[test]
fn gepa_merges_two_candidates_that_each_mended_one_prompt() {
    // Either prompt alone costs some items, so that the starting point stays a parent.
    let chance =
        |file: &WorkflowFile, item: usize| match ["answer", "refine"].map(|name| file.prompts.contains_key(name)) {
            [false, false] => f64::from(item.is_multiple_of(5)),
            mended => f64::from(!item.is_multiple_of(5) && mended[item % 2]),
        };
    let mergers = |merges: bool| {
        let options = move |seed| Options { seed, merges, ..Options::default() };
        let searches = (0..30).map(move |seed| search(options(seed), "self-refine", chance, |_, _| "Good.".into()).0);
        searches.flat_map(|search| search.candidates).filter(|it| it.parents.len() == 2).collect::<Vec<_>>()
    };
    assert!(mergers(false).is_empty() && mergers(true).iter().any(|merger| merger.score() == 0.8));
}

#[test]
fn maas_learns_a_route_for_each_kind_of_question() {
    const WANTED: [&str; 2] = ["program", "chains"];
    let chance = |file: &WorkflowFile, item: usize| {
        let route = file.script.as_deref().and_then(|script| script.lines().nth(1)).unwrap_or_default();
        f64::from(route.contains(WANTED[item % 2]) && !route.contains(WANTED[1 - item % 2]))
    };
    let (search, _) = search(by(SearchMethod::Maas), "cot", chance, |_, _| unreachable!());
    let controller = search.candidates[4].text.parse::<WorkflowFile>().unwrap().controller.unwrap();
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let is_apt = |&item: &usize| {
        let route = controller.draw(&Embedding::of(&question(item)), rng).operators().concat();
        route.contains(&WANTED[item % 2]) && !route.contains(&WANTED[1 - item % 2])
    };
    let apt = (1000..1200).filter(is_apt).count();
    assert!(apt > 160, "{apt}");
}
