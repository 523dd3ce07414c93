#include "world.h"

#include <cctz/time_zone.h>

#include <boost/algorithm/string/replace.hpp>

#include "core/log.h"

namespace laisee::test {

Instant at(const std::string& time) {
  std::chrono::system_clock::time_point parsed;
  if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", time, cctz::utc_time_zone(), &parsed)) throw std::invalid_argument(time);
  return std::chrono::floor<Millis>(parsed);
}

World::World() {
  log::set_level(log::Level::error);
  store::migrate(database, cli::migrations());
  restart();
}

void World::restart() {
  node.reset();
  // A restart takes time, so ids from before it are not given out again.
  const auto clock = [this] { return PreciseInstant{from_epoch_ms(now_ms_)}; };
  ++now_ms_;
  node.emplace(database,
               cli::Node::Options{
                   .first = {.default_app = "default"}, .guard = {.allow_private = true}, .controls = {clock, 1}});
}

void World::TearDown() {
  store::Findings findings([](const std::string& finding) { ADD_FAILURE() << finding; });
  database.read(node->store.now(), [&](store::Reader& reader) { cli::audit_books(reader, findings); });
}

void World::run_job(std::string_view name) {
  const auto job = std::ranges::find(node->jobs, name, &store::Job::name);
  ASSERT_NE(job, node->jobs.end());
  while (job->advance()) {
  }
}

std::string_view World::code_of(const cli::LocalClient& client, std::string_view rpc, const std::string& json) {
  const auto answer = client.call(rpc, boost::replace_first_copy(json, R"("new")", '"' + api::new_request_id() + '"'));
  return answer ? "OK" : answer.error().code.name;
}

Coins World::balance(std::int64_t user, std::string_view asset) {
  return node->store.read([&](store::Reader& reader) {
    return reader.number({"SELECT SUM(balance) FROM accounts WHERE user_id = ? AND asset = ?", {user, asset}});
  });
}

std::int64_t World::count(const std::string& table) {
  return node->store.read([&](store::Reader& reader) { return reader.number({"SELECT COUNT(*) FROM " + table}); });
}

}  // namespace laisee::test
