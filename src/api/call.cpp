#include "api/call.h"

#include <fmt/compile.h>

#include "core/ensure.h"
#include "core/log.h"
#include "core/metrics.h"
#include "core/random.h"

namespace laisee::api {
namespace {

struct Series {
  prometheus::Counter* count = nullptr;
  prometheus::Histogram* duration = nullptr;
};

}  // namespace

std::vector<Operation> contract_operations() {
  std::vector<Operation> operations;
  for (const auto& file : contract_files().file()) {
    for (const auto& listed : file.service()) {
      const auto* service =
          pb::DescriptorPool::generated_pool()->FindServiceByName(file.package() + "." + listed.name());
      ensure(service != nullptr, "every service of the contract is linked in");
      for (int i = 0; i < service->method_count(); ++i) {
        const pb::MethodDescriptor* method = service->method(i);
        operations.push_back({method,
                              &method->options().GetExtension(v1::operation),
                              &shape_of(method->input_type()),
                              pb::MessageFactory::generated_factory()->GetPrototype(method->input_type()),
                              {}});
      }
    }
  }
  return operations;
}

std::string new_request_id() { return fmt::format(FMT_COMPILE("{:015x}"), system_random()() >> 4); }

void record_answer(const Operation* operation, std::string_view request_id, const Refusal* refusal,
                   Steady::time_point started) {
  static const std::string no_operation = "none";
  const std::string& name = operation != nullptr ? operation->method->name() : no_operation;
  const std::string_view code = refusal != nullptr ? refusal->code.name : "OK";

  // Finding a series by its labels costs more than the rest of a quick request.
  thread_local std::map<std::pair<const Operation*, const char*>, Series> known;
  Series& series = known[{operation, code.data()}];
  if (series.count == nullptr) {
    series = {&metrics::counters("laisee_requests_total", "Requests answered")
                   .Add({{"operation", name}, {"code", std::string(code)}}),
              &metrics::histograms("laisee_request_duration_seconds", "Time from a request's arrival to its answer")
                   .Add({{"operation", name}}, metrics::second_buckets())};
  }
  series.count->Increment();
  series.duration->Observe(std::chrono::duration<double>(Steady::now() - started).count());

  // An outage is logged once where it is found, not for each request that it turns away.
  const log::Level level = refusal != nullptr && refusal->code == kInternal ? log::Level::error : log::Level::debug;
  log::write(level, "answered",
             {{"request_id", request_id},
              {"operation", name},
              {"code", code},
              {"cause", refusal != nullptr ? std::string_view(refusal->cause) : ""}});
}

}  // namespace laisee::api
