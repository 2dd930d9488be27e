#include "server/log.h"

#include <fmt/chrono.h>

#include <boost/json/serialize.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "api/json.h"

namespace dexmill::server {
namespace {

constexpr size_t kMaxPendingBytes = 4 << 20;

std::string quoted(std::string_view text) {
  return api::json::serialize(api::without_invalid_utf8(text));
}

std::string line_of(std::string_view event, std::initializer_list<Log::Field> fields) {
  const auto now = std::chrono::system_clock::now();
  std::string line =
      fmt::format(R"({{"time":"{:%FT%T}.{:03}Z","event":{})",
                  fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                  now.time_since_epoch() / std::chrono::milliseconds(1) % 1000, quoted(event));
  for (const Log::Field& field : fields) {
    if (const double* number = std::get_if<double>(&field.value)) {
      line += fmt::format(",{}:{}", quoted(field.key), *number);
    } else if (const auto text = std::get<std::string_view>(field.value); !text.empty()) {
      line += fmt::format(",{}:{}", quoted(field.key), quoted(text));
    }
  }
  return line + "}\n";
}

}  // namespace

class Log::Writer {
 public:
  explicit Writer(Sink sink) : sink_(std::move(sink)) {}

  void add(const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (pending_.size() < kMaxPendingBytes) {
      pending_ += line;
    } else {
      ++dropped_;
    }
    changed_.notify_one();
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !pending_.empty(); })) {
      std::string lines = std::exchange(pending_, {});
      if (dropped_ > 0) lines += line_of("log_dropped", {{"lines", std::exchange(dropped_, 0)}});
      lock.unlock();
      sink_(lines);
      lock.lock();
    }
  }

  Sink sink_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string pending_;
  size_t dropped_ = 0;
  std::jthread thread_{std::bind_front(&Writer::run, this)};
};

Log::Log(Sink sink) : writer_(std::make_shared<Writer>(std::move(sink))) {}

Log Log::to_standard_error() {
  return Log([](std::string_view lines) { std::fwrite(lines.data(), 1, lines.size(), stderr); });
}

void Log::write(std::string_view event, std::initializer_list<Field> fields) const {
  if (writer_) writer_->add(line_of(event, fields));
}

}  // namespace dexmill::server
