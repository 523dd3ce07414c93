#include "packets/conditions.h"

#include <set>

#include "core/text.h"
#include "packets/rules.h"

namespace laisee::packets {
namespace {

constexpr Code kNotARecipient{"NOT_A_RECIPIENT", 403};
constexpr Code kLevelTooLow{"LEVEL_TOO_LOW", 403};
constexpr Code kPassphraseRequired{"PASSPHRASE_REQUIRED", 403};
constexpr Code kPassphraseWrong{"PASSPHRASE_WRONG", 403};
constexpr Code kGuessesUsed{"PASSPHRASE_GUESSES_USED", 429};
constexpr Code kClaimLimitReached{"DAILY_CLAIM_LIMIT_REACHED", 429};

constexpr std::int64_t kPlayerGuessesMax = 5;
constexpr std::int64_t kDeviceGuessesMax = 15;

Bytes tag_of(const Keyring& keys, const Packet& packet, const std::string& passphrase) {
  return keys.tag(Keyring::Purpose::code_index, Transcript().add(raw(packet.id)).add(normalise(passphrase)).bytes(),
                  16);
}

std::int64_t daily_limit(const Config& config, Counted counted) {
  return counted == Counted::player ? config.daily_claim_limit : config.daily_device_claim_limit;
}

bool has_limits(const Config* config) {
  return config != nullptr && (config->daily_claim_limit > 0 || config->daily_device_claim_limit > 0);
}

std::string_view name_of(Counted counted) { return counted == Counted::player ? "player" : "device"; }

}  // namespace

Status check_conditions(const v1::Conditions& conditions) {
  if (conditions.passphrase().empty() || !normalise(conditions.passphrase()).empty()) return {};
  return refuse(kInvalidArgument, "passphrase needs more than spaces and hyphens, which do not count");
}

void set_conditions(store::Txn& txn, Packet& packet, const v1::Conditions& conditions) {
  if (!conditions.passphrase().empty()) packet.passphrase_tag = tag_of(txn.keys(), packet, conditions.passphrase());
  packet.min_level = conditions.min_level();
  packet.for_recipients = !conditions.recipient_user_ids().empty();
  for (const std::int64_t user :
       std::set(conditions.recipient_user_ids().begin(), conditions.recipient_user_ids().end()))
    txn.insert(recipients, {packet.id, UserId{user}});
}

Applicant::Applicant(const api::Caller& caller, const std::string& passphrase, const Keyring& keys)
    : app_(caller.app), player_(caller.player), passphrase_(passphrase), keys_(keys) {}

std::vector<std::pair<Counted, std::int64_t>> Applicant::subjects() const {
  std::vector<std::pair<Counted, std::int64_t>> all{{Counted::player, raw(player_.user)}};
  if (!player_.device.empty())
    all.emplace_back(Counted::device, keys_.short_tag(Keyring::Purpose::whereabouts, player_.device));
  return all;
}

void Applicant::want(store::Wants& wants, const Packet& packet, const Config* config) const {
  if (packet.for_recipients) wants.add(recipients, {packet.id, player_.user});
  if (packet.passphrase_tag.empty() && !has_limits(config)) return;
  for (const auto& [counted, subject] : subjects()) {
    if (!packet.passphrase_tag.empty()) wants.add(guesses, {packet.id, counted, subject});
    if (config != nullptr && daily_limit(*config, counted) > 0) wants.add(day_counts, {app_, counted, subject});
  }
}

Status Applicant::admit(store::Txn& txn, const Packet& packet) const {
  if (packet.for_recipients && txn.find(recipients, {packet.id, player_.user}) == nullptr)
    return refuse(kNotARecipient, "this packet is for others");
  if (player_.level < packet.min_level) return refuse(kLevelTooLow, "this packet needs level {}", packet.min_level);
  if (!packet.passphrase_tag.empty()) LAISEE_TRY(check_passphrase(txn, packet));
  const Config* config = txn.find(configs, {app_});
  if (!has_limits(config)) return {};
  for (const auto& [counted, subject] : subjects()) {
    const std::int64_t limit = daily_limit(*config, counted);
    if (limit > 0 && !count_today(txn, app_, counted, subject, limit))
      return refuse(kClaimLimitReached, "each {} may claim {} packets in a UTC day", name_of(counted), limit);
  }
  return {};
}

Status Applicant::check_passphrase(store::Txn& txn, const Packet& packet) const {
  if (passphrase_.empty()) return refuse(kPassphraseRequired, "this packet needs its passphrase");
  std::vector<Guesses> counts;
  for (const auto& [counted, subject] : subjects()) {
    const Guesses* stored = txn.find(guesses, {packet.id, counted, subject});
    const Guesses& count = counts.emplace_back(stored != nullptr ? *stored : Guesses{packet.id, counted, subject});
    if (count.wrong_count >= (counted == Counted::player ? kPlayerGuessesMax : kDeviceGuessesMax))
      return refuse(kGuessesUsed, "this {} has had all its guesses at this packet", name_of(counted));
  }
  const Bytes guess = tag_of(keys_, packet, passphrase_);
  if (same_secret(guess, packet.passphrase_tag)) return {};
  // A retry is no new guess.
  if (guess != counts.front().last_guess) {
    for (const Guesses& count : counts)
      txn.put(guesses, {packet.id, count.counted, count.subject, count.wrong_count + 1, guess});
    txn.keep_writes();
  }
  return refuse(kPassphraseWrong, "that is not the passphrase");
}

bool count_today(store::Txn& txn, AppId app, Counted counted, std::int64_t subject, std::int64_t limit) {
  const DayCount* stored = txn.find(day_counts, {app, counted, subject});
  const auto after = one_more(stored != nullptr ? *stored : DayCount{app, counted, subject}, limit, txn.now());
  if (after) txn.put(day_counts, *after);
  return after.has_value();
}

}  // namespace laisee::packets
