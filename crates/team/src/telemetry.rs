//! Prometheus metrics, and OpenTelemetry traces if `OTEL_EXPORTER_OTLP_ENDPOINT` names a collector.
//!
//! Neither holds a repository's name or anyone's question.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use callweave_operations::Failure;
use opentelemetry::KeyValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{SpanExporter, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Team;
use crate::db::Queries;

type Times = Family<Vec<(&'static str, String)>, Histogram, fn() -> Histogram>;

pub struct Telemetry {
    registry: Registry,
    requests: Times,
    syncs: Times,
    waiting: Gauge,
    failing: Gauge,
    traces: Option<SdkTracerProvider>,
}

#[derive(Debug)]
struct Collector(ureq::Agent);

/// It blocks, on the exporter's own thread.
#[async_trait::async_trait]
impl HttpClient for Collector {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (parts, mut body) = self.0.run(request.map(|it| it.to_vec()))?.into_parts();
        Ok(Response::from_parts(parts, body.read_to_vec()?.into()))
    }
}

impl Telemetry {
    pub(crate) fn new() -> Result<Self, Failure> {
        let mut registry = Registry::with_prefix("callweave");
        let requests =
            Times::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
        let syncs =
            Times::new_with_constructor(|| Histogram::new(exponential_buckets(0.25, 4.0, 8)));
        let (waiting, failing) = (Gauge::default(), Gauge::default());
        registry.register(
            "request_seconds",
            "Requests, by route and status",
            requests.clone(),
        );
        registry.register(
            "sync_seconds",
            "This process's syncs, by outcome",
            syncs.clone(),
        );
        registry.register(
            "syncs_waiting",
            "Repositories in the queue",
            waiting.clone(),
        );
        registry.register(
            "syncs_failing",
            "Repositories whose latest sync failed",
            failing.clone(),
        );
        let is_wanted = [
            "OTEL_EXPORTER_OTLP_ENDPOINT",
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
        ]
        .iter()
        .any(|it| std::env::var(it).is_ok_and(|it| !it.is_empty()));
        let exporter = || {
            SpanExporter::builder()
                .with_http()
                .with_http_client(Collector(callweave_http::agent(Duration::from_secs(10))))
                .build()
        };
        let exporter = is_wanted
            .then(exporter)
            .transpose()
            .map_err(|it| Failure::Usage(format!("cannot export traces: {it}")))?;
        let resource = Resource::builder()
            .with_service_name(std::env::var("OTEL_SERVICE_NAME").unwrap_or("callweave".to_owned()))
            .build();
        let traces = exporter.map(|it| {
            SdkTracerProvider::builder()
                .with_resource(resource)
                .with_batch_exporter(it)
                .build()
        });
        Ok(Self {
            registry,
            requests,
            syncs,
            waiting,
            failing,
            traces,
        })
    }

    /// `parent` is a `traceparent` header.
    fn trace(
        &self,
        name: String,
        kind: SpanKind,
        took: Duration,
        parent: Option<&str>,
        attributes: Vec<KeyValue>,
        has_failed: bool,
    ) {
        let Some(tracer) = self.traces.as_ref().map(|it| it.tracer("callweave")) else {
            return;
        };
        let headers: HashMap<_, _> = parent
            .into_iter()
            .map(|it| ("traceparent".to_owned(), it.to_owned()))
            .collect();
        let span = tracer
            .span_builder(name)
            .with_kind(kind)
            .with_start_time(SystemTime::now() - took)
            .with_attributes(attributes);
        let mut span =
            span.start_with_context(&tracer, &TraceContextPropagator::new().extract(&headers));
        span.set_status(if has_failed {
            Status::error("")
        } else {
            Status::Unset
        });
        span.end();
    }

    /// `route` has no part that a caller chose.
    pub fn request(&self, route: &str, status: u16, took: Duration, parent: Option<&str>) {
        self.requests
            .get_or_create(&vec![
                ("route", route.to_owned()),
                ("status", status.to_string()),
            ])
            .observe(took.as_secs_f64());
        let attributes = vec![
            KeyValue::new("http.route", route.to_owned()),
            KeyValue::new("http.response.status_code", i64::from(status)),
        ];
        self.trace(
            route.to_owned(),
            SpanKind::Server,
            took,
            parent,
            attributes,
            status >= 500,
        );
    }

    pub(crate) fn sync(&self, repo: i64, outcome: &'static str, took: Duration) {
        self.syncs
            .get_or_create(&vec![("outcome", outcome.to_owned())])
            .observe(took.as_secs_f64());
        let attributes = vec![
            KeyValue::new("callweave.repo.id", repo),
            KeyValue::new("callweave.outcome", outcome),
        ];
        self.trace(
            "sync".to_owned(),
            SpanKind::Consumer,
            took,
            None,
            attributes,
            outcome == "failed",
        );
    }

    pub(crate) fn flush(&self) {
        self.traces.iter().for_each(|it| drop(it.force_flush()));
    }
}

impl Team {
    /// In the OpenMetrics text format. Without the database, the gauges keep their last values.
    pub fn metrics(&self) -> String {
        let counts = "SELECT count(*) FILTER (WHERE is_queued) AS waiting, count(problem) AS failing FROM repos";
        if let Ok(Some(row)) = self.db.first(counts, &[]) {
            self.telemetry
                .waiting
                .set(row["waiting"].as_i64().unwrap_or_default());
            self.telemetry
                .failing
                .set(row["failing"].as_i64().unwrap_or_default());
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.telemetry.registry).ok();
        text
    }
}
