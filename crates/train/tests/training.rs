//! Gradients, packing, resuming and saving, on a tiny Llama with random weights.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tempfile::TempDir;
use thoughtloom_core::{Message, Model, Request, Role, Schema};
use thoughtloom_local::{Adapter, Embedded, Hub, LoraUpdate, Options, OriginalModel, Source, Store};
use thoughtloom_testkit::tiny;
use thoughtloom_train::*;

const DPO: Objective = Objective::Dpo { beta: 0.1 };

struct Bench {
    folder: TempDir,
    original: OriginalModel,
}

fn say(role: &str, content: &str) -> Value {
    json!([{"role": role, "content": content}])
}

/// Pairs that always prefer `ab`, whose chosen replies also serve for SFT.
fn lines(count: usize) -> String {
    let line = |number: usize| {
        let (prompt, chosen) = (say("user", &format!("{} of them?", number * 37)), say("assistant", "ab"));
        let rejected = say("assistant", &"z".repeat(1 + number % 3));
        format!("{}\n", json!({"prompt": prompt, "completion": chosen, "chosen": chosen, "rejected": rejected}))
    };
    (0..count).map(line).collect()
}

impl Bench {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        tiny::write(&tiny::files(), &folder.path().join("base"));
        Self { original: OriginalModel::open(&folder.path().join("base")).unwrap(), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, text: &str, objective: Objective) -> Result<TrainingData, TrainError> {
        TrainingData::read(Path::new("data.jsonl"), text, objective, &self.original, 100)
    }

    fn fresh(&self) -> Adapter {
        fresh_adapter(self.path("base").display().to_string(), &self.original.config, 4, 8.0, 0)
    }

    /// One that already changes every projection.
    fn stirred(&self) -> Adapter {
        let (mut adapter, mut random) = (self.fresh(), ChaCha8Rng::seed_from_u64(1));
        adapter.updates.values_mut().for_each(|update| update.b.fill_with(|| random.random_range(-0.3..0.3)));
        adapter
    }

    fn model(&self, adapter: &Adapter) -> Llama {
        let mut model = Llama::load(&self.original).unwrap();
        model.set(adapter).unwrap();
        model
    }

    fn training(&self, objective: Objective) -> Training<'_> {
        let settings = Settings { learning_rate: 0.01, accumulation: 4, validation: 0.25, ..Settings::default() };
        let data = self.read(&lines(16), objective).unwrap();
        Training { model: &self.original, adapter: self.fresh(), data, objective, settings }
    }

    async fn embed(&self, adapter: &Adapter) -> Result<Embedded, thoughtloom_local::LocalError> {
        save_adapter(adapter, self.folder.path()).unwrap();
        let (base, adapter) = Source::parse(&format!("{}:F16", self.folder.path().display()))?.split_off_adapter()?;
        let file = Store::new(self.path("store"), Hub::new("", None)).prepare(&base, &|_| {}).await?;
        Embedded::load("tiny", &file, adapter, Options { threads: 1.try_into().ok(), ..Options::default() }).await
    }
}

fn go_on(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn half(update: &mut LoraUpdate, is_a: bool) -> &mut Vec<f32> {
    if is_a { &mut update.a } else { &mut update.b }
}

#[test]
fn the_gradient_reaches_every_adapter_tensor_and_is_the_losss_slope() {
    let bench = Bench::new();
    let adapter = bench.stirred();
    for objective in [Objective::Sft, DPO] {
        let (data, mut model) = (bench.read(&lines(3), objective).unwrap(), bench.model(&bench.fresh()));
        let examples = Vec::from_iter(&data.examples);
        let references = if objective == DPO { Objective::references(&model, &examples).unwrap() } else { Vec::new() };
        model.set(&adapter).unwrap();
        let (_, mut gradient) = objective.gradient(&model, &examples, &references).unwrap();
        assert_eq!(gradient.len(), 2 * 7);
        for (place, is_a) in adapter.updates.keys().flat_map(|place| [(place, true), (place, false)]) {
            let slopes = half(gradient.get_mut(place).unwrap(), is_a);
            let length = slopes.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
            let mut loss_at = |distance: f32| {
                let mut moved = adapter.clone();
                let weights = half(moved.updates.get_mut(place).unwrap(), is_a);
                weights.iter_mut().zip(&*slopes).for_each(|(weight, slope)| *weight += distance * slope / length);
                model.set(&moved).unwrap();
                objective.measure(&model, &examples, &references).unwrap().loss
            };
            let measured = (loss_at(0.002) - loss_at(-0.002)) / 0.004;
            assert!(
                length > 1e-3 && (measured / f64::from(length) - 1.0).abs() < 0.01,
                "{place:?} {is_a}: {length}, not {measured}"
            );
        }
    }
}

#[test]
fn packing_changes_no_score_and_only_replies_count() {
    let bench = Bench::new();
    let (data, model) = (bench.read(&lines(40), DPO).unwrap(), bench.model(&bench.stirred()));
    let together = Objective::references(&model, &Vec::from_iter(&data.examples)).unwrap();
    for (pair, together) in data.examples.iter().zip(together) {
        let alone = |at: usize| {
            let (mut one, sequence) = (pair.clone(), &pair.sequences[at]);
            one.sequences = vec![sequence.clone()];
            -Objective::Sft.measure(&model, &[&one], &[]).unwrap().loss
                * (sequence.tokens.len() - sequence.reply_start) as f64
        };
        assert!((alone(0) - alone(1) - together).abs() < 1e-3);
        // The one token of `ab`, the end of the turn, and the line's end.
        assert_eq!(pair.sequences[0].tokens.len() - pair.sequences[0].reply_start, 3);
    }
}

#[test]
fn training_improves_on_held_out_examples() {
    let bench = Bench::new();
    let sft = bench.training(Objective::Sft).run(&bench.path("sft"), go_on).unwrap().unwrap();
    assert_eq!((sft.examples, sft.held_out, sft.steps), (12, 4, 6));
    assert!(sft.after.unwrap().loss < sft.before.unwrap().loss / 2.0, "{sft:?}");

    let training = Training { adapter: Adapter::read(&bench.path("sft")).unwrap(), ..bench.training(DPO) };
    let dpo = training.run(&bench.path("dpo"), go_on).unwrap().unwrap();
    assert!(dpo.before.unwrap().margin.unwrap().abs() < 1e-4 && dpo.after.unwrap().margin.unwrap() > 0.1, "{dpo:?}");
}

#[test]
fn a_run_that_is_stopped_at_every_turn_ends_with_the_same_bytes() {
    for objective in [Objective::Sft, DPO] {
        let bench = Bench::new();
        bench.training(objective).run(&bench.path("whole"), go_on).unwrap();
        let is_stopped = |_: &usize| {
            bench.training(objective).run(&bench.path("broken"), |_| ControlFlow::Break(())).unwrap().is_none()
        };
        assert_eq!((0..).take_while(is_stopped).count(), if objective == DPO { 4 + 7 } else { 7 });
        for name in [Adapter::WEIGHTS, Adapter::CONFIG, "training.json", "loss.svg"] {
            let [whole, broken] =
                ["whole", "broken"].map(|folder| std::fs::read(bench.path(folder).join(name)).unwrap());
            assert!(whole == broken, "{name}");
        }
        assert_eq!(std::fs::read_dir(bench.path("broken")).unwrap().count(), 4);
    }
}

#[test]
fn another_run_neither_resumes_nor_overwrites_this_one() {
    let bench = Bench::new();
    let refusal = |change: fn(&mut Training<'_>)| {
        let mut training = bench.training(Objective::Sft);
        change(&mut training);
        training.run(&bench.path("out"), go_on).unwrap_err().to_string()
    };
    for turn in [ControlFlow::Break(()), ControlFlow::Continue(())] {
        bench.training(Objective::Sft).run(&bench.path("out"), |_| turn).unwrap();
        assert!(refusal(|training| training.settings.epochs = 3).contains("--epochs was 2, and is now 3"));
        assert!(refusal(|training| training.data.examples.reverse()).contains("the hash of the data was"));
    }
    std::fs::write(bench.path("out/training.json"), r#"{"version": 2}"#).unwrap();
    assert!(refusal(|_| {}).contains("format version 2"));
    std::fs::remove_file(bench.path("out/training.json")).unwrap();
    assert!(refusal(|_| {}).contains("holds an adapter already"));
}

#[test]
fn version_1_of_a_checkpoint_resumes() {
    let (bench, fixture) =
        (Bench::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/checkpoint-v1.safetensors"));
    let mut training = bench.training(DPO);
    training.adapter.base = "tiny".into();
    training
        .adapter
        .updates
        .retain(|&(layer, projection), _| layer == 1 && projection == thoughtloom_local::Projection::Value);
    std::fs::create_dir(bench.path("out")).unwrap();
    std::fs::copy(fixture, bench.path("out/checkpoint.safetensors")).unwrap();
    let mut steps = Vec::new();
    let watch = |progress| {
        steps.push(if let Progress::Stepped { point, .. } = progress { point.step } else { 0 });
        ControlFlow::Continue(())
    };
    assert!(training.run(&bench.path("out"), watch).unwrap().unwrap().after.unwrap().margin > Some(0.0));
    assert_eq!(steps, [3, 4, 5, 6]);
}

#[test]
fn a_bad_line_is_refused_by_its_number_and_a_long_one_is_left_out() {
    let bench = Bench::new();
    let (asks, replies) = (say("user", "a"), say("assistant", "b"));
    for (objective, line, words) in [
        (Objective::Sft, json!({"prompt": "a", "completion": "b"}), "as lists of turns"),
        (Objective::Sft, json!({"messages": asks}), "end with the assistant's reply"),
        (Objective::Sft, json!({"prompt": asks, "chosen": replies, "rejected": replies}), "use `train dpo`"),
        (DPO, json!({"prompt": asks, "completion": replies}), "use `train sft`"),
        (DPO, json!({"prompt": asks, "chosen": [asks[0], replies[0]], "rejected": replies}), "last turns alone"),
        (DPO, json!({"thoughtloom_version": 2, "prompt": "changed"}), "format version 2"),
    ] {
        let refusal = bench.read(&format!("{}\n{line}", lines(1)), objective).unwrap_err().to_string();
        assert!(refusal.starts_with("data.jsonl: line 3: ") && refusal.contains(words), "{refusal}");
    }
    let whole = |reply: &str| json!({"messages": [asks[0], say("assistant", reply)[0]]});
    let data = bench.read(&format!("{}\r\n{}", whole(&"z".repeat(100)), whole("z")), Objective::Sft).unwrap();
    assert_eq!((data.examples.len(), data.too_long), (1, vec![1]));
}

#[test]
fn a_prompt_beside_whole_conversations_is_not_read_twice() {
    let (bench, asks) = (Bench::new(), say("user", "a"));
    let [good, bad] = ["b", "ab"].map(|reply| json!([asks[0], say("assistant", reply)[0]]));
    let read = |line: &Value, objective| bench.read(&line.to_string(), objective).unwrap().examples;
    for (objective, mut line, prompt) in [
        (Objective::Sft, json!({"messages": good}), asks.clone()),
        (Objective::Sft, json!({"messages": good}), json!("a")),
        (DPO, json!({"chosen": good, "rejected": bad}), json!("a")),
    ] {
        let expected = read(&line, objective);
        line["prompt"] = prompt;
        assert_eq!(read(&line, objective), expected);
    }
}

fn request() -> Request {
    let messages = vec![Message::new(Role::User, "0 of them?")];
    Request { messages, temperature: Some(0.0), max_output_tokens: 64, ..Request::default() }
}

#[tokio::test]
async fn the_embedded_model_with_a_saved_adapter_has_the_trainers_logits() {
    let bench = Bench::new();
    let (adapter, data) = (bench.stirred(), bench.read(&lines(1), Objective::Sft).unwrap());
    let expectations = bench.embed(&adapter).await.unwrap().expectations(&request(), "ab").await.unwrap();
    let embedded: Vec<_> = expectations.into_iter().flat_map(|expectation| expectation.logits).collect();
    let gap = |adapter| {
        let logits = bench.model(adapter).logits(&data.examples[0]).unwrap().concat();
        assert_eq!(logits.len(), embedded.len());
        logits.iter().zip(&embedded).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max)
    };
    let (with_it, without) = (gap(&adapter), gap(&bench.fresh()));
    assert!(with_it < 0.03 && without > 1.0, "{with_it} {without}");
}

#[tokio::test]
async fn an_adapter_gives_the_choice_that_it_scores_highest() {
    let bench = Bench::new();
    let model = bench.embed(&bench.stirred()).await.unwrap();
    let (values, mut best) = (["xa", "xb", "ya", "z"], (f32::MIN, String::new()));
    for reply in values.map(|value| format!(r#"{{"pick": "{value}"}}"#)) {
        let score: f32 =
            model.expectations(&request(), &reply).await.unwrap().iter().map(|each| each.log_probability()).sum();
        best = if score > best.0 { (score, reply) } else { best };
    }
    let schema = Schema::new(json!({"type": "object", "properties": {"pick": {"enum": values}}})).ok();
    // No reply that was written a token at a time would fit this cap.
    assert_eq!(model.complete(&Request { schema, max_output_tokens: 1, ..request() }).await.unwrap().text, best.1);
}

#[tokio::test]
async fn an_adapter_that_would_not_run_as_in_peft_is_refused() {
    let bench = Bench::new();
    let mut misfit = bench.stirred();
    misfit.updates.values_mut().for_each(|update| update.b.truncate(4 * 24));
    assert!(bench.embed(&misfit).await.unwrap_err().to_string().contains("does not fit"));
    assert!(Llama::load(&bench.original).unwrap().set(&misfit).unwrap_err().to_string().contains("does not fit"));

    let config: Value = serde_json::from_slice(&std::fs::read(bench.path(Adapter::CONFIG)).unwrap()).unwrap();
    let read_with = |setting: &str, value: Value| {
        let mut config = config.clone();
        config[setting] = value;
        std::fs::write(bench.path(Adapter::CONFIG), config.to_string()).unwrap();
        Adapter::read(bench.folder.path()).map(|adapter| adapter.alpha).map_err(|error| error.to_string())
    };
    assert_eq!(read_with("use_rslora", true.into()), Ok(16.0));
    assert!(read_with("r", 8.into()).unwrap_err().contains("of rank 8"));
    for (setting, value) in
        [("use_dora", json!(true)), ("init_lora_weights", json!("pissa")), ("alpha_pattern", json!({"q_proj": 1}))]
    {
        assert!(read_with(setting, value).unwrap_err().contains(&format!("its {setting} is")));
    }
}
