#include <list>
#include <ranges>

#include "delivery/delivery.h"
#include "wallet/payouts.h"

namespace laisee::delivery {
namespace {

using namespace std::chrono_literals;
using Payouts = google::protobuf::RepeatedPtrField<v1::Payout>;

constexpr auto kWaitMax = 1s;
constexpr auto kLookEvery = 5ms;

class PayoutAnswers {
 public:
  explicit PayoutAnswers(store::Store& store)
      : store_(store), worker_(store, {"await_payouts", [this] { return advance(); }, 1min}) {}

  void add(Payouts& payouts, std::move_only_function<void()> answer) {
    const std::lock_guard lock(mutex_);
    arrived_.push_back({&payouts, std::move(answer), Steady::now() + kWaitMax});
    worker_.wake();
  }

 private:
  struct Waiting {
    Payouts* payouts;
    std::move_only_function<void()> answer;
    Steady::time_point deadline;
  };

  static Id id_of(const v1::Payout& payout) { return parse_id(wallet::kPayoutPrefix, payout.payout_id()).value(); }

  bool advance() {
    {
      const std::lock_guard lock(mutex_);
      waiting_.splice(waiting_.end(), arrived_);
    }
    if (waiting_.empty()) return false;
    std::this_thread::sleep_for(kLookEvery);
    const std::map<Id, wallet::PayoutState> tried = read_tried();
    waiting_.remove_if([&](Waiting& one) {
      bool all_tried = true;
      for (v1::Payout& payout : *one.payouts) {
        const auto found = tried.find(id_of(payout));
        all_tried = all_tried && found != tried.end();
        if (found != tried.end()) payout.set_status(std::string(wallet::status_text(found->second)));
      }
      if (!all_tried && Steady::now() < one.deadline) return false;
      one.answer();
      return true;
    });
    return true;
  }

  // The commands are committed, so their answers go out in time whatever the database does now.
  std::map<Id, wallet::PayoutState> read_tried() {
    std::vector<Id> ids;
    for (const Waiting& one : waiting_) std::ranges::transform(*one.payouts, std::back_inserter(ids), id_of);
    try {
      return store_.read([&](store::Reader& reader) {
        std::map<Id, wallet::PayoutState> tried;
        reader.each_among({"SELECT id, state FROM payouts WHERE (state > ? OR last_error <> '') AND id IN",
                           {wallet::PayoutState::calling}},
                          ids, [&](store::Values row) { tried[row[0].as<Id>()] = row[1].as<wallet::PayoutState>(); });
        return tried;
      });
    } catch (const store::DatabaseError&) {
      return {};
    }
  }

  store::Store& store_;
  std::mutex mutex_;
  std::list<Waiting> arrived_;
  std::list<Waiting> waiting_;
  store::Worker worker_;
};

}  // namespace

void await_payouts(api::Registry& registry) {
  registry.await_payouts = [answers = std::make_shared<PayoutAnswers>(registry.store())](
                               Payouts& payouts, std::move_only_function<void()> answer) {
    answers->add(payouts, std::move(answer));
  };
}

}  // namespace laisee::delivery
