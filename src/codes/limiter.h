#pragma once

#include <mutex>

#include "codes/batch.h"
#include "core/bounded_map.h"

namespace laisee::codes {

inline constexpr Code kRiskBlocked{"RISK_BLOCKED", 429};
// The end of a block that has none.
inline constexpr Instant kForever = from_epoch_ms(INT64_MAX / 4);

// Counts attempts to redeem and blocks those who guess, in bounded memory and with no I/O. Every node
// hears of every attempt, so each comes to the same blocks. Thread-safe.
class Limiter {
 public:
  using Item = v1::LimiterNews::Item;

  struct Rules {
    v1::CodeConfig config = config_of({});
    std::int64_t shapes = 0;
  };

  // What is to be stored, for other nodes and for operators.
  struct Outbox {
    v1::LimiterNews news;
    std::vector<Block> blocks;
    std::vector<std::pair<AppId, std::string>> busy_addresses;
  };

  [[nodiscard]] std::shared_ptr<const Rules> rules(AppId app);
  void set_rules(AppId app, Rules rules);

  // Refuses an attempt by an account, device or address that is blocked.
  Status check(const Item& attempt);
  [[nodiscard]] bool has_seen(const Item& attempt);
  // Counts what happened on this node. Each kind counts once for an attempt, however often it is reported.
  void report(Item attempt, Item::Kind kind);
  // Counts what happened on another node, or what an operator did.
  void hear(const Item& item);

  Outbox take_outbox();

  // Tells this node's news from the others'.
  const Id node = static_cast<Id>(system_random()());

 private:
  struct Counts {
    Instant since{};
    std::int32_t attempts = 0;
    std::int32_t wrong = 0;
    std::int32_t accounts = 0;
    std::int32_t redeemed = 0;
  };

  struct Subject {
    std::string_view kind;
    std::string name;
  };

  static std::vector<Subject> subjects_of(const Item& attempt);
  bool apply(const Item& item, bool local);
  void count(const Item& item, const Subject& subject, bool local);
  bool first_time(const CacheKey& key, Instant now, Millis window);
  void block(const Item& item, const Subject& subject, std::string reason);
  const Rules& rules_of(std::int64_t app);

  static constexpr std::size_t kRememberedMax = 210'000;

  std::mutex mutex_;
  std::map<AppId, std::shared_ptr<const Rules>> rules_;
  // These two forget when they are full. Blocks are apart, so that a flood cannot lift one.
  BoundedMap<CacheKey, Counts> counts_{kRememberedMax};
  BoundedMap<CacheKey, Instant> seen_{kRememberedMax};
  boost::unordered_flat_map<CacheKey, Instant> blocked_until_;
  Instant sweep_at_{};
  Outbox outbox_;
};

// How an address is known to the limits; empty for one that is never blocked.
std::string address_subject(std::string_view address);

}  // namespace laisee::codes
