#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "api/call.h"

// A second, simple account of what laisee should answer. It shares no rule with the product.
namespace laisee::test {

inline constexpr Coins kLargest = 9'007'199'254'740'991;
inline constexpr std::int64_t kDayMs = 86'400'000;

// The codes that a call may be refused with. With none it must succeed.
struct Objections : std::set<std::string> {
  Objections& when(bool applies, const char* code) {
    if (applies) insert(code);
    return *this;
  }
};

// A call, and what the model makes of it.
struct Move {
  std::string rpc;
  // A player, an operator's name, or neither for the backend.
  std::int64_t player = 0;
  std::string operator_name{};
  // Its JSON members, without the command_id.
  std::string fields{};
  bool takes_id = true;
  // For one that does not go straight to the executor, or that has work follow it. It gets a round of its own.
  bool alone = false;
  // Called once each time that the server runs it, so it may count what a refusal counts.
  std::function<void(Objections&)> object = [](Objections&) {};
  // Checks the answer, which is null if it was lost, and takes the call's effect.
  std::function<void(const api::pb::Message*)> apply = [](const api::pb::Message*) {};
  std::function<void(const Refusal&)> refused = [](const Refusal&) {};
  std::string command_id{};
};

template <class Answer>
std::function<void(const api::pb::Message*)> with(std::function<void(const Answer&)> apply) {
  return [apply](const api::pb::Message* answer) { apply(dynamic_cast<const Answer&>(*answer)); };
}

// What the models of all features share: the clock, the dice, and the wallet as plainly as it can be written.
class Model {
 public:
  explicit Model(std::uint64_t seed) : dice_(seed) {}
  virtual ~Model() = default;

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(dice_() % (high - low + 1));
  }
  bool one_in(int times) { return between(1, times) == 1; }
  // One of the latest few.
  template <class List>
  auto& recent(List& list, std::int64_t few) {
    return list[std::ssize(list) - between(1, std::min<std::int64_t>(few, std::ssize(list)))];
  }
  std::int64_t any_user() { return users[between(0, std::ssize(users) - 1)]; }

  void can_act(Objections& no, std::int64_t user) {
    no.when(frozen.contains(user), "USER_FROZEN").when(closed.contains(user), "ACCOUNT_CLOSED");
  }
  void can_change(Objections& no, std::int64_t user, const std::string& asset, Coins delta) {
    const Coins after = balances[{user, asset}] + delta;
    no.when(after < 0, "INSUFFICIENT_BALANCE")
        .when(after > kLargest, "BALANCE_LIMIT")
        .when(delta > 0 && closed.contains(user), "ACCOUNT_CLOSED");
  }
  // What a closed account gets is retired at once.
  Coins change(std::int64_t user, const std::string& asset, Coins delta) {
    return balances[{user, asset}] += closed.contains(user) ? 0 : delta;
  }

  struct Budget {
    Coins limit = 0;
    // By day; a total budget has only day 0.
    std::map<std::int64_t, Coins> spent;
  };
  // Where an amount was counted, so that it can be given back.
  using Charges = std::vector<std::pair<Budget*, std::int64_t>>;
  void can_issue(Objections& no, const std::string& source, Coins amount) {
    for (const auto& [budget, day] : counts(source))
      no.when((budget->spent.contains(day) ? budget->spent[day] : 0) + amount > budget->limit, "BUDGET_EXHAUSTED");
  }
  Charges issue(const std::string& source, Coins amount) {
    Charges charges;
    for (const auto& [budget, day] : counts(source)) {
      budget->spent[day] += amount;
      charges.emplace_back(budget, day);
    }
    return charges;
  }
  void give_back(const Charges& charges, Coins amount) {
    for (const auto& [budget, day] : charges) {
      if (day == 0 || day >= now / kDayMs) budget->spent[day] -= amount;
    }
  }

  // Each runs on the real server, at once, and must succeed.
  virtual std::shared_ptr<const api::pb::Message> ask(const std::string& rpc, const std::string& fields) = 0;
  virtual void work(std::string_view job) = 0;
  // For a command that succeeded without its caller seeing the answer.
  virtual void note_done(const Move& move) = 0;
  template <class Answer>
  Answer get(const std::string& rpc, const std::string& fields) {
    return dynamic_cast<const Answer&>(*ask(rpc, fields));
  }

  // A kind of move, and how often it is made. `make` gives nothing while there is nothing to make it on.
  void add(int weight, const std::function<std::optional<Move>()>& make) {
    makers.insert(makers.end(), weight, &kinds_.emplace_back(make));
  }

  std::int64_t now = 0;
  // Whether the clock has never shown a later time.
  bool clock_is_ahead = true;
  std::vector<std::int64_t> users;
  std::map<std::pair<std::int64_t, std::string>, Coins> balances;
  std::set<std::int64_t> frozen;
  std::set<std::int64_t> closed;
  Coins in_packets = 0;
  // By source and period. Tasks issue CRYSTAL, and the others COIN.
  std::map<std::pair<std::string, std::string>, Budget> budgets;
  std::vector<const std::function<std::optional<Move>()>*> makers;
  // Each runs background work, and follows it in the model.
  std::vector<std::function<void()>> chores;

 private:
  Charges counts(const std::string& source) {
    Charges found;
    for (auto& [key, budget] : budgets) {
      if (key.first != source) continue;
      const std::int64_t latest = budget.spent.empty() ? 0 : budget.spent.rbegin()->first;
      const std::int64_t day = key.second == "daily" ? std::max(latest, now / kDayMs) : 0;
      found.emplace_back(&budget, day);
    }
    return found;
  }

  std::mt19937_64 dice_;
  std::deque<std::function<std::optional<Move>()>> kinds_;
};

// Each sets its feature up on the server, and adds its moves and chores.
void model_wallet(Model& model);
void model_packets(Model& model);
void model_codes(Model& model);
void model_tasks(Model& model);
void model_grants(Model& model);

}  // namespace laisee::test
