//! Prometheus metrics. No label holds a client's own text, so there are only so many series.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use thoughtloom_core::Trace;

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    responses: Family<[(&'static str, u16); 1], Counter>,
    places: Gauge,
    questions: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    calls: Family<Labels<1>, Counter>,
    tokens: Family<Labels<2>, Counter>,
    dollars: Family<Labels<1>, Counter<f64, AtomicU64>>,
}

impl Metrics {
    pub fn new() -> Self {
        let seconds =
            Family::new_with_constructor((|| Histogram::new(exponential_buckets(0.25, 2.0, 12))) as fn() -> Histogram);
        let mut metrics = Self {
            registry: Registry::with_prefix("thoughtloom"),
            responses: Default::default(),
            places: Default::default(),
            questions: Default::default(),
            seconds,
            calls: Default::default(),
            tokens: Default::default(),
            dollars: Default::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("responses", "Responses to requests for a completion, by status", metrics.responses.clone());
        registry.register(
            "requests_in_flight",
            "Requests in flight, with one more for each MiB of their bodies",
            metrics.places.clone(),
        );
        registry.register("questions", "Questions put to a strategy, by why they stopped", metrics.questions.clone());
        registry.register("question_seconds", "How long they took", metrics.seconds.clone());
        registry.register("calls", "The model calls that they newly made", metrics.calls.clone());
        registry.register("tokens", "The tokens of those calls", metrics.tokens.clone());
        registry.register("cost_dollars", "Their cost, where it is known", metrics.dollars.clone());
        metrics
    }

    pub fn count_response(&self, status: u16) {
        self.responses.get_or_create(&[("status", status)]).inc();
    }

    pub fn count_question(&self, trace: &Trace) {
        // Without its settings, so that clients cannot make labels without end.
        let strategy = || ("strategy", trace.strategy.split(':').take(1).collect());
        let stop = trace.stop.map_or("", |stop| stop.as_str());
        let spent = trace.spent;
        self.questions.get_or_create(&[strategy(), ("stop", stop.into())]).inc();
        self.seconds.get_or_create(&[strategy()]).observe(Duration::from_millis(trace.duration_ms).as_secs_f64());
        self.calls.get_or_create(&[strategy()]).inc_by(spent.calls);
        for (kind, count) in
            [("input", spent.input_tokens), ("output", spent.output_tokens), ("cached", spent.cached_tokens)]
        {
            self.tokens.get_or_create(&[strategy(), ("kind", kind.into())]).inc_by(count);
        }
        self.dollars.get_or_create(&[strategy()]).inc_by(spent.cost.unwrap_or(0.0));
    }

    pub fn text(&self, places_in_use: usize) -> String {
        self.places.set(places_in_use as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}
