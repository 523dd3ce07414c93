#include "packets/latecomers.h"

namespace laisee::packets {
namespace {

constexpr std::size_t kWinnersKeptMax = 1'000'000;
// What an entry costs besides its winners, in the same unit.
constexpr std::size_t kEntryWeight = 20;
constexpr std::size_t kAskedMax = 1000;
constexpr std::chrono::seconds kTrustedFor{1};

}  // namespace

Latecomers::Latecomers(store::Store& store)
    : store_(store),
      sold_out_(kWinnersKeptMax),
      worker_(store, {"load_winners", [this] { return load_asked(); }, std::chrono::minutes{1}}) {}

bool Latecomers::too_late(AppId app, const PacketRef& packet, UserId user) {
  const std::lock_guard lock(mutex_);
  const SoldOut* known = sold_out_.find(packet.id);
  return known != nullptr && known->app == app && known->secret == packet.secret &&
         Steady::now() < known->trusted_until && !std::ranges::binary_search(known->winners, user);
}

void Latecomers::remember(Id packet_id) {
  const std::lock_guard lock(mutex_);
  if (SoldOut* known = sold_out_.find(packet_id)) {
    known->trusted_until = Steady::now() + kTrustedFor;
  } else if (asked_.size() < kAskedMax && asked_.insert(packet_id).second) {
    worker_.wake();
  }
}

bool Latecomers::load_asked() {
  std::unique_lock lock(mutex_);
  if (asked_.empty()) return false;
  const Id id = *asked_.rbegin();
  lock.unlock();
  std::optional<SoldOut> loaded = store_.read([&](store::Reader& reader) -> std::optional<SoldOut> {
    const Packet* packet = reader.find(packets, {id});
    if (packet == nullptr || packet->state != State::finished) return std::nullopt;
    return SoldOut{packet->app, packet->secret,
                   reader.column<UserId>({"SELECT user_id FROM claims WHERE packet_id = ? ORDER BY user_id", {id}}),
                   Steady::now() + kTrustedFor};
  });
  lock.lock();
  asked_.erase(id);
  if (loaded) {
    const std::size_t weight = kEntryWeight + loaded->winners.size();
    sold_out_.put(id, std::move(*loaded), weight);
  }
  return true;
}

}  // namespace laisee::packets
