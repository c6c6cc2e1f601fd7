//! The log, and the export of spans to OpenTelemetry. Each is off unless its variable is set.

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use thoughtloom::Error;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::output;

/// Our own variable, since OpenTelemetry's is often set for a whole machine.
const ENDPOINT: &str = "THOUGHTLOOM_OTLP_ENDPOINT";

/// Sends the last spans when it is dropped.
pub struct Telemetry(Option<SdkTracerProvider>);

impl Telemetry {
    pub fn start() -> Result<Self, Error> {
        let level = variable("THOUGHTLOOM_LOG").map(|level| level.parse::<LevelFilter>()).transpose();
        let level = level.map_err(|_| Error::input("THOUGHTLOOM_LOG must be off, info or debug"))?;
        let provider = variable(ENDPOINT).as_deref().map(provider).transpose()?;

        // Other crates' events are left out, since those of HTTP would show keys.
        let ours = |level| Targets::new().with_target("thoughtloom", level);
        let log =
            level.map(|level| tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_filter(ours(level)));
        let export = provider.as_ref().map(|provider| {
            let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("thoughtloom"));
            layer.with_location(false).with_threads(false).with_filter(ours(LevelFilter::DEBUG))
        });
        if log.is_some() || export.is_some() {
            tracing_subscriber::registry().with(log).with(export).init();
        }
        Ok(Self(provider))
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        // The error is not shown, since it may quote the address, and that a password.
        if self.0.as_ref().is_some_and(|provider| provider.force_flush().and(provider.shutdown()).is_err()) {
            output::warning("note:", format_args!("the last spans could not be sent; check {ENDPOINT}"));
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn provider(endpoint: &str) -> Result<SdkTracerProvider, Error> {
    let refusal =
        || Error::input(format_args!("{ENDPOINT} must be a collector's address, such as http://localhost:4318"));
    if !endpoint.starts_with("http://") && !endpoint.starts_with("https://") {
        return Err(refusal());
    }
    let url = format!("{}/v1/traces", endpoint.trim_end_matches('/').trim_end_matches("/v1/traces"));
    let exporter = SpanExporter::builder().with_http().with_endpoint(url).build().map_err(|_| refusal())?;
    let service = variable("OTEL_SERVICE_NAME").unwrap_or("thoughtloom".into());
    let resource = Resource::builder().with_service_name(service).build();
    Ok(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build())
}
