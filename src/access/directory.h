#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <shared_mutex>

#include "access/tokens.h"
#include "core/bounded_map.h"
#include "store/jobs.h"

namespace laisee::access {

// The apps and keys as one moment had them.
struct Snapshot {
  struct AppView {
    AppId id;
    v1::App settings;
    std::vector<VerifyingKey> token_keys;
    // Changes with any of the above, and so ends the trust in tokens verified before.
    std::uint64_t stamp;
  };

  static Snapshot load(store::Reader& reader);

  std::int64_t revision = 0;
  std::map<std::string, AppView, std::less<>> apps;
  // By the hash of an API key or a session.
  std::map<Bytes, std::shared_ptr<const api::Principal>> principals;
};

// How an API key's secret is stored and looked up.
inline Bytes secret_hash(std::string_view secret) { return digest(secret, 32); }

inline constexpr Code kAccountClosed{"ACCOUNT_CLOSED", 403};
inline std::unexpected<Refusal> account_closed() { return refuse(kAccountClosed, "this account has been closed"); }

// Knows every caller, from memory. It is fresh at once after a change on this node, and within a
// second of one on another.
class Directory final : public api::Authenticator {
 public:
  // `admin_key` is empty if the settings give none; otherwise it replaces the generated one.
  Directory(store::Store& store, std::string default_app, const std::string& admin_key);

  Result<api::Caller> authenticate(const api::Credentials& credentials, api::Audience audience) override;
  [[nodiscard]] bool is_current() const override { return Steady::now() < current_until_.load(); }

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const { return snapshot_; }
  store::Job refresh_job();
  [[nodiscard]] bool is_closed(AppId app, UserId user);

 private:
  struct Verified {
    std::uint64_t stamp;
    Token token;
  };

  void refresh();
  void load_closed(store::Reader& reader);
  Result<api::Caller> authenticate_player(const Snapshot& known, const api::Credentials& credentials);
  [[nodiscard]] const Snapshot::AppView* find_app(const Snapshot& known, std::string_view code) const;

  store::Store& store_;
  std::string default_app_;
  Bytes admin_key_hash_;
  std::mutex refreshing_;
  std::atomic<std::shared_ptr<const Snapshot>> snapshot_;
  std::atomic<Steady::time_point> current_until_;
  std::mutex verified_mutex_;
  BoundedMap<CacheKey, Verified> verified_;
  std::shared_mutex closed_mutex_;
  boost::unordered_flat_set<std::pair<AppId, UserId>> closed_;
  std::int64_t closed_through_ = 0;
  std::shared_ptr<void> subscription_;
};

}  // namespace laisee::access
