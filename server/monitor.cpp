#include "server/monitor.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "api/job_status.h"
#include "api/json.h"
#include "api/replies.h"

namespace dexmill::server {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;
using prometheus::MetricType;

// A value that is read when it is asked for.
prometheus::MetricFamily reading(std::string name, std::string help, double value,
                                 MetricType type = MetricType::Gauge) {
  prometheus::ClientMetric metric;
  (type == MetricType::Gauge ? metric.gauge.value : metric.counter.value) = value;
  return {std::move(name), std::move(help), type, {metric}};
}

double cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double resident_bytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

double open_files() {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
}

double seconds_between(uint64_t start_ms, uint64_t end_ms) {
  return end_ms > start_ms ? (end_ms - start_ms) / 1000.0 : 0;
}

bool is_routine(const Exchange& exchange) {
  return exchange.status == 200 && (exchange.route == "/healthz" || exchange.route == "/readyz" ||
                                    exchange.route == "/metrics");
}

}  // namespace

struct Monitor::Families {
  Family<Counter>& counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Family<Histogram>& histogram(const std::string& name, const std::string& help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  const Histogram::BucketBoundaries request_buckets{0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1, 10};
  const Histogram::BucketBoundaries job_buckets{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800};

  Family<Counter>& requests = counter("dexmill_http_requests_total", "Requests answered.");
  Family<Histogram>& request_seconds =
      histogram("dexmill_http_request_seconds", "Time to answer, except for long polls.");
  Family<Counter>& jobs = counter("dexmill_jobs_finished_total", "Jobs, by their last state.");
  Histogram& queue_seconds =
      histogram("dexmill_job_queue_seconds", "Time until a job started.").Add({}, job_buckets);
  Histogram& run_seconds =
      histogram("dexmill_job_run_seconds", "Time that a job ran.").Add({}, job_buckets);
  Family<Counter>& dex_bytes = counter("dexmill_dex_bytes_total", "DEX bytes read and written.");
  Family<Counter>& cache = counter("dexmill_cache_methods_total", "Look-ups of methods.");
};

Monitor::Monitor(Log log) : log_(std::move(log)), families_(std::make_unique<Families>()) {
  // An alert on the rate of failures would miss the one that made its series.
  for (const char* state : {"succeeded", "failed", "cancelled"})
    families_->jobs.Add({{"state", state}});
}

Monitor::~Monitor() = default;

void Monitor::note_reply(const Exchange& exchange) {
  // A method or path of the client's choice would make a new series each time.
  const bool routed = !exchange.route.empty();
  const std::string route = routed ? exchange.route : "other";
  families_->requests
      .Add({{"method", routed ? exchange.request.method : "other"},
            {"route", route},
            {"status", std::to_string(exchange.status)}})
      .Increment();
  if (!exchange.waited) {
    families_->request_seconds.Add({{"route", route}}, families_->request_buckets)
        .Observe(exchange.seconds);
  }

  if (is_routine(exchange)) return;
  const std::string_view target = exchange.request.target;
  const std::string error =
      exchange.server_error.empty()
          ? ""
          : api::problem_from_json(exchange.status, exchange.server_error).detail;
  log_.write("request", {{"method", exchange.request.method},
                         {"path", target.substr(0, target.find('?'))},
                         {"status", exchange.status},
                         {"seconds", std::round(exchange.seconds * 1e4) / 1e4},
                         {"peer", exchange.peer},
                         {"team", exchange.team},
                         {"token", exchange.token_id},
                         {"error", error}});
}

void Monitor::note_finished(const storage::JobRecord& job) {
  const std::string state(api::name_of(job.state));
  families_->jobs.Add({{"state", state}}).Increment();
  const uint64_t started_at = job.started_at == 0 ? job.finished_at : job.started_at;
  const double queued = seconds_between(job.created_at, started_at);
  const double ran = seconds_between(started_at, job.finished_at);
  if (job.started_at != 0) {
    families_->queue_seconds.Observe(queued);
    families_->run_seconds.Observe(ran);
  }
  if (const Result<api::json::value> metrics = api::parse_json(job.metrics)) {
    const auto at = [&](const char* path) { return metrics->at_pointer(path).to_number<double>(); };
    families_->dex_bytes.Add({{"direction", "in"}}).Increment(at("/dex_bytes/before"));
    families_->dex_bytes.Add({{"direction", "out"}}).Increment(at("/dex_bytes/after"));
    families_->cache.Add({{"result", "hit"}}).Increment(at("/cache/hits"));
    families_->cache.Add({{"result", "miss"}}).Increment(at("/cache/misses"));
  }
  log_.write("job", {{"id", job.id},
                     {"state", state},
                     {"team", job.team},
                     {"app", job.app},
                     {"build", job.build},
                     {"batch", job.batch},
                     {"queue_seconds", queued},
                     {"run_seconds", ran},
                     {"error", job.error.message}});
}

std::string Monitor::metrics(const scheduler::Load& load, size_t connections) const {
  std::vector<prometheus::MetricFamily> all = families_->registry.Collect();
  all.insert(all.end(),
             {reading("dexmill_jobs_queued", "Jobs that wait.", load.queued),
              reading("dexmill_jobs_running", "Jobs that run.", load.running),
              reading("dexmill_memory_reserved_bytes", "Estimated for running jobs.",
                      load.memory_reserved),
              reading("dexmill_memory_limit_bytes", "What jobs may reserve.", load.memory_limit),
              reading("dexmill_http_connections", "Open connections.", connections),
              reading("process_cpu_seconds_total", "CPU time.", cpu_seconds(), MetricType::Counter),
              reading("process_resident_memory_bytes", "Resident memory.", resident_bytes()),
              reading("process_open_fds", "Open files and sockets.", open_files())});
  return prometheus::TextSerializer().Serialize(all);
}

}  // namespace dexmill::server
