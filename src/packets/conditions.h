#pragma once

#include "api/caller.h"
#include "packets/packet.h"

// Who may win from a packet, and how often.
namespace laisee::packets {

// Refuses conditions that nobody could meet.
Status check_conditions(const v1::Conditions& conditions);
// The caller stores the packet.
void set_conditions(store::Txn& txn, Packet& packet, const v1::Conditions& conditions);

// A player who asks to claim a packet or join its lottery.
class Applicant {
 public:
  Applicant(const api::Caller& caller, const std::string& passphrase, const Keyring& keys);

  // `config` is null for an app that has none.
  void want(store::Wants& wants, const Packet& packet, const Config* config) const;
  // Checks the conditions, and counts against the day's caps. Call it before any other write, because a wrong guess is
  // kept.
  Status admit(store::Txn& txn, const Packet& packet) const;

 private:
  [[nodiscard]] std::vector<std::pair<Counted, std::int64_t>> subjects() const;
  Status check_passphrase(store::Txn& txn, const Packet& packet) const;

  AppId app_;
  const api::Player& player_;
  const std::string& passphrase_;
  const Keyring& keys_;
};

// False, having changed nothing, if the day's count is at its limit.
bool count_today(store::Txn& txn, AppId app, Counted counted, std::int64_t subject, std::int64_t limit);

}  // namespace laisee::packets
