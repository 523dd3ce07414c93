#include "codes/limiter.h"

#include "core/address.h"

namespace laisee::codes {
namespace {

constexpr std::size_t kAutomaticBlocksMax = 200'000;
constexpr int kOutboxItemsMax = 50'000;

CacheKey key_of(std::int64_t app, std::string_view kind, std::string_view name) {
  return cache_key(fmt::format("{} {} {}", app, kind, name));
}
CacheKey key_of(const Limiter::Item& item, Limiter::Item::Kind kind) {
  return {item.attempt(), item.app() << 8 | kind};
}

bool reached(std::int32_t count, std::int32_t limit) { return limit > 0 && count >= limit; }

}  // namespace

std::string address_subject(std::string_view address) {
  const auto parsed = Address::parse(address);
  return parsed && !parsed->is_private() ? parsed->subscriber().text() : "";
}

std::shared_ptr<const Limiter::Rules> Limiter::rules(AppId app) {
  const std::lock_guard lock(mutex_);
  rules_of(raw(app));
  return rules_[app];
}

const Limiter::Rules& Limiter::rules_of(std::int64_t app) {
  auto& known = rules_[AppId{app}];
  if (!known) known = std::make_shared<const Rules>();
  return *known;
}

void Limiter::set_rules(AppId app, Rules rules) {
  const std::lock_guard lock(mutex_);
  rules_[app] = std::make_shared<const Rules>(std::move(rules));
}

std::vector<Limiter::Subject> Limiter::subjects_of(const Item& attempt) {
  std::vector<Subject> subjects{{"account", std::to_string(attempt.user_id())}};
  if (!attempt.device().empty()) subjects.push_back({"device", attempt.device()});
  if (!attempt.address().empty()) subjects.push_back({"address", attempt.address()});
  return subjects;
}

Status Limiter::check(const Item& attempt) {
  const std::lock_guard lock(mutex_);
  if (blocked_until_.empty()) return {};
  Millis wait{0};
  for (const Subject& subject : subjects_of(attempt)) {
    const auto found = blocked_until_.find(key_of(attempt.app(), subject.kind, subject.name));
    if (found != blocked_until_.end()) wait = std::max(wait, found->second - from_epoch_ms(attempt.at_ms()));
  }
  if (wait == Millis{0}) return {};
  return std::unexpected(
      Refusal{kRiskBlocked, "there have been too many attempts: try again later",
              std::chrono::ceil<std::chrono::seconds>(std::min<Millis>(wait, std::chrono::days{1}))});
}

bool Limiter::has_seen(const Item& attempt) {
  const std::lock_guard lock(mutex_);
  return seen_.find(key_of(attempt, Item::ATTEMPT)) != nullptr;
}

void Limiter::report(Item attempt, Item::Kind kind) {
  attempt.set_kind(kind);
  const std::lock_guard lock(mutex_);
  if (apply(attempt, true) && outbox_.news.items_size() < kOutboxItemsMax)
    *outbox_.news.add_items() = std::move(attempt);
}

void Limiter::hear(const Item& item) {
  const std::lock_guard lock(mutex_);
  const v1::Block& given = item.block();
  if (item.kind() == Item::BLOCK) {
    blocked_until_[key_of(item.app(), given.kind(), given.subject())] =
        given.until_ms() == 0 ? kForever : from_epoch_ms(given.until_ms());
  } else if (item.kind() == Item::UNBLOCK) {
    const CacheKey key = key_of(item.app(), given.kind(), given.subject());
    blocked_until_.erase(key);
    counts_.put(key, {});
    std::erase_if(outbox_.blocks,
                  [&](const Block& block) { return key_of(raw(block.app), block.kind, block.subject) == key; });
  } else {
    apply(item, false);
  }
}

bool Limiter::first_time(const CacheKey& key, Instant now, Millis window) {
  if (const Instant* seen_at = seen_.find(key); seen_at != nullptr && now < *seen_at + window) return false;
  seen_.put(key, now);
  return true;
}

bool Limiter::apply(const Item& item, bool local) {
  const std::chrono::seconds window{rules_of(item.app()).config.window_seconds()};
  if (!first_time(key_of(item, item.kind()), from_epoch_ms(item.at_ms()), window)) return false;
  for (const Subject& subject : subjects_of(item)) count(item, subject, local);
  return true;
}

void Limiter::count(const Item& item, const Subject& subject, bool local) {
  const v1::CodeConfig& config = rules_of(item.app()).config;
  const Instant now = from_epoch_ms(item.at_ms());
  const std::chrono::seconds window{config.window_seconds()};
  const CacheKey key = key_of(item.app(), subject.kind, subject.name);
  const Counts* known = counts_.find(key);
  Counts counts = known != nullptr && now < known->since + window ? *known : Counts{now};

  if (item.kind() == Item::WRONG) {
    const std::int32_t limit = subject.kind == "account"  ? config.wrong_per_account()
                               : subject.kind == "device" ? config.wrong_per_device()
                                                          : config.wrong_per_address();
    if (reached(++counts.wrong, limit)) block(item, subject, fmt::format("{} wrong guesses", counts.wrong));
  } else if (item.kind() == Item::ATTEMPT && subject.kind == "account") {
    if (reached(counts.attempts++, config.attempts_per_account()))
      block(item, subject, fmt::format("{} attempts", counts.attempts));
  } else if (item.kind() == Item::ATTEMPT && subject.kind == "device") {
    if (!first_time({key.first ^ static_cast<std::uint64_t>(item.user_id()), key.second}, now, window)) return;
    if (reached(counts.accounts++, config.accounts_per_device()))
      block(item, subject, fmt::format("{} accounts", counts.accounts));
  } else if (item.kind() == Item::REDEEMED && subject.kind == "address") {
    if (reached(++counts.redeemed, config.alert_per_address()) && local && first_time(key, now, window))
      outbox_.busy_addresses.emplace_back(AppId{item.app()}, subject.name);
  } else {
    return;
  }
  counts_.put(key, counts);
}

void Limiter::block(const Item& item, const Subject& subject, std::string reason) {
  const Instant now = from_epoch_ms(item.at_ms());
  if (now >= sweep_at_) {
    boost::unordered::erase_if(blocked_until_, [&](const auto& entry) { return entry.second <= now; });
    sweep_at_ = now + std::chrono::seconds{10};
  }
  if (blocked_until_.size() >= kAutomaticBlocksMax) return;
  Instant& until = blocked_until_[key_of(item.app(), subject.kind, subject.name)];
  if (until > now) return;
  until = now + std::chrono::seconds{rules_of(item.app()).config.window_seconds()};
  if (std::ssize(outbox_.blocks) < kOutboxItemsMax)
    outbox_.blocks.push_back(
        {AppId{item.app()}, std::string(subject.kind), subject.name, std::move(reason), until, now});
}

Limiter::Outbox Limiter::take_outbox() {
  const std::lock_guard lock(mutex_);
  return std::exchange(outbox_, {});
}

}  // namespace laisee::codes
