#pragma once

#include "cli/local_client.h"
#include "cli/product.h"
#include "databases.h"

namespace laisee::test {

// "2027-01-02T05:00:00.000+08:00"
Instant at(const std::string& time);

// A whole node whose clock and background work the test controls. The books are audited at the end.
class World : public OnEachDatabase {
 protected:
  World();
  void TearDown() override;

  void set_time(Instant time) { now_ms_ = epoch_ms(time); }
  // Runs the job until it has nothing left to do.
  void run_job(std::string_view name);
  void restart();

  [[nodiscard]] cli::LocalClient admin() { return {node->registry, AppId{1}}; }
  [[nodiscard]] cli::LocalClient player(std::int64_t user, std::int64_t star = 0) {
    return admin().as_player({.user = UserId{user}, .star = star});
  }
  // "OK", or the refusal's code. A "command_id" of "new" is replaced with a new one.
  static std::string_view code_of(const cli::LocalClient& client, std::string_view rpc, const std::string& json);
  Coins balance(std::int64_t user, std::string_view asset = "COIN");
  std::int64_t count(const std::string& table);

  Wiretap tap;
  ScratchDatabase scratch{GetParam()};
  store::Database database{tap.wrap(scratch.connector), "a master key for tests only, 32+"};
  std::optional<cli::Node> node;

 private:
  std::atomic<std::int64_t> now_ms_ = epoch_ms(at("2027-01-02T12:00:00+08:00"));
};

}  // namespace laisee::test
