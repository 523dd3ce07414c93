#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "laisee/v1/tasks.pb.h"
#include "model.h"

namespace laisee::test {
namespace {

constexpr std::array<Coins, 3> kLadder{1, 20, 50};
constexpr int kTarget = 2;
constexpr Coins kStageReward = 7;

struct CheckIn {
  std::int64_t day = 0;
  int reset = 0;
  int reports = 0;
  bool claimed = false;
  bool ever_completed = false;
  std::size_t streak = 1;
};

struct Revenue {
  std::int64_t id;
  std::int64_t user;
  Coins amount;
  std::int64_t made_at;
  bool paid = false;
  bool failed = false;
};

class TaskModel {
 public:
  explicit TaskModel(Model& model) : m_(model), turned_at_(model.now) {}

  Move report() {
    const std::int64_t user = m_.any_user();
    return {.rpc = "ReportEvent",
            .player = user,
            .fields = R"("event_type":"check_in")",
            .apply = with<v1::TaskEventResponse>([=, this](const auto& answer) {
              CheckIn& today = check_ins_[user] = current(user);
              EXPECT_EQ(answer.task_completed(), ++today.reports >= kTarget);
              today.ever_completed |= today.reports >= kTarget;
            })};
  }

  Move claim() {
    const std::int64_t user = m_.any_user();
    const bool all = m_.one_in(2);
    return paying(
        {.rpc = all ? "ClaimAllTasks" : "ClaimTask", .player = user, .fields = all ? "" : R"("task_key":"check_in")"},
        [=, this] {
          const CheckIn today = current(user);
          return today.reports >= kTarget && !today.claimed ? kLadder[std::min(today.streak, kLadder.size()) - 1] : 0;
        },
        [=, this] { check_ins_[user].claimed = true; });
  }

  Move onboard() {
    const std::int64_t user = m_.any_user();
    if (m_.one_in(2))
      return {.rpc = "CompleteStep",
              .player = user,
              .fields = R"("task_key":"hello")",
              .takes_id = false,
              .apply = [=, this](const auto*) { stepped_.insert(user); }};
    return paying(
        {.rpc = "ClaimStage", .player = user, .fields = R"("stage":1)"},
        [=, this] { return stepped_.contains(user) && !onboarded_.contains(user) ? kStageReward : 0; },
        [=, this] { onboarded_.insert(user); });
  }

  std::optional<Move> reset() {
    if (!m_.one_in(4)) return std::nullopt;
    return Move{.rpc = "ResetTasks", .alone = true, .apply = [this](const auto*) { ++resets_; }};
  }

  // It has a natural key and no command_id, and is alone so that its answer, with the record's id, is never lost.
  Move exhibit() {
    const std::int64_t exhibition = std::max<std::int64_t>(1, std::ssize(revenue_) + m_.between(0, 1));
    const Revenue record{0, m_.any_user(), m_.between(1, 100)};
    return {.rpc = "OnExhibitionCompleted",
            .fields = fmt::format(R"("exhibition_id":{},"occupier_uid":{},"crystal_amount":{})", exhibition,
                                  record.user, record.amount),
            .takes_id = false,
            .alone = true,
            .apply = with<v1::OnExhibitionCompletedResponse>([=, this](const auto& answer) {
              if (exhibition > std::ssize(revenue_))
                revenue_.push_back({answer.revenue_record_id(), record.user, record.amount, m_.now});
              EXPECT_EQ(answer.revenue_record_id(), revenue_[exhibition - 1].id);
            })};
  }

  std::optional<Move> claim_revenue() {
    if (revenue_.empty()) return std::nullopt;
    Revenue* record = &m_.recent(revenue_, 20);
    Move move = paying(
        {.rpc = "ClaimRevenue", .player = record->user, .fields = fmt::format(R"("revenue_id":{})", record->id)},
        [=] { return record->paid ? 0 : record->amount; }, [=] { record->paid = true; });
    move.object = [record, usual = move.object](Objections& no) { usual(no.when(record->failed, "NOT_FOUND")); };
    return move;
  }

  void turn() {
    m_.work("turn_the_day");
    const std::int64_t midnight = m_.now / kDayMs * kDayMs;
    if (midnight <= turned_at_) return;
    turned_at_ = m_.now;
    for (Revenue& record : revenue_) {
      if (record.paid || record.failed || record.made_at >= midnight) continue;
      Objections no;
      can_pay(no, record.user, record.amount);
      record.failed = no.contains("BALANCE_LIMIT") && !m_.frozen.contains(record.user);
      record.paid = no.empty();
      if (record.paid) pay(record.user, record.amount);
    }
  }

 private:
  CheckIn current(std::int64_t user) {
    CheckIn last = check_ins_[user];
    const std::int64_t today = m_.now / kDayMs;
    if (last.day < today)
      return {today, resets_, 0, false, false, last.day == today - 1 && last.ever_completed ? last.streak + 1 : 1};
    return last.reset == resets_ ? last : CheckIn{last.day, resets_, 0, false, last.ever_completed, last.streak};
  }

  void can_pay(Objections& no, std::int64_t user, Coins amount) {
    m_.can_act(no, user);
    m_.can_change(no, user, "CRYSTAL", amount);
    m_.can_issue(no, "tasks", amount);
  }

  void pay(std::int64_t user, Coins amount) {
    m_.issue("tasks", amount);
    m_.change(user, "CRYSTAL", amount);
  }

  // A claim that succeeds whether or not anything is `due`.
  Move paying(Move move, const std::function<Coins()>& due, const std::function<void()>& note_paid) {
    move.takes_id = false;
    move.object = [=, this, user = move.player](Objections& no) {
      if (due() > 0) can_pay(no, user, due());
    };
    move.apply = [=, this, user = move.player](const api::pb::Message* given) {
      const Coins amount = due();
      if (const auto* answer = dynamic_cast<const v1::RewardsClaimed*>(given)) {
        EXPECT_EQ(answer->claimed() ? answer->rewards(0).amount() : 0, amount);
      }
      if (amount == 0) return;
      pay(user, amount);
      note_paid();
    };
    return move;
  }

  Model& m_;
  std::map<std::int64_t, CheckIn> check_ins_;
  int resets_ = 0;
  std::set<std::int64_t> stepped_;
  std::set<std::int64_t> onboarded_;
  std::deque<Revenue> revenue_;
  std::int64_t turned_at_;
};

}  // namespace

void model_tasks(Model& model) {
  model.ask("UpdateTaskConfig", R"("reset_time":"00:00","time_zone":"UTC")");
  std::vector<std::string> rungs;
  for (const Coins amount : kLadder)
    rungs.push_back(fmt::format(R"({{"rewards":[{{"asset":"CRYSTAL","amount":{}}}]}})", amount));
  model.ask("CreateDefinition",
            fmt::format(R"("task_key":"check_in","task_type":"daily","name":"n","target_count":{},"ladder":[{}])",
                        kTarget, fmt::join(rungs, ",")));
  model.ask("CreateStage",
            fmt::format(R"("stage":1,"name":"n","required_task_keys":["hello"],"crystal_reward":{})", kStageReward));
  const auto tasks = std::make_shared<TaskModel>(model);
  model.add(70, [tasks] { return tasks->report(); });
  model.add(50, [tasks] { return tasks->claim(); });
  model.add(10, [tasks] { return tasks->onboard(); });
  model.add(1, [tasks] { return tasks->reset(); });
  model.add(4, [tasks] { return tasks->exhibit(); });
  model.add(6, [tasks] { return tasks->claim_revenue(); });
  model.chores.emplace_back([tasks] { tasks->turn(); });
}

}  // namespace laisee::test
