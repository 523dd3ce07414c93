#include "api/messages.h"
#include "events/events.h"
#include "tasks/common.h"
#include "tasks/tasks.h"

namespace laisee::tasks {
namespace {

constexpr Code kStageIncomplete{"STAGE_INCOMPLETE", 409};

bool has(const auto& list, const auto& item) { return std::ranges::find(list, item) != list.end(); }

// One user's way through the active stages.
class Journey {
 public:
  Journey(store::RowSource& source, const api::Call& call)
      : Journey(source, call.app(), call.user(), call.caller.player.star) {}

  Journey(store::RowSource& source, AppId app, UserId user, std::int64_t star)
      : source_(source),
        user_(user_of(source, app, user)),
        state_(api::unpack<v1::OnboardingState>(user_.onboarding)),
        star_(star != 0 ? star : user_.first_star_id) {
    for (const Stage* row : source.range(stages, {app})) {
      if (auto stage = api::unpack<v1::Stage>(row->terms); stage.is_active()) stages_.push_back(std::move(stage));
    }
  }

  // Asks for what a command needs, if it may finish the stage numbered `finishing`.
  void want(store::Wants& wants, std::int64_t finishing) const {
    wants.range(definitions, {user_.app, 0});
    want_enrolment(wants, user_.app, user_.user_id, star_);
    Counter{user_.app, Measure::onboarded, star_}.want(wants);
    if (const v1::Stage* stage = find(finishing)) {
      Counter{user_.app, Measure::stage_completed, star_, std::to_string(finishing)}.want(wants);
      want_pay(wants, user_.app, user_.user_id, star_, rewards_for(*stage, false));
    }
  }

  [[nodiscard]] std::int64_t current_stage() const { return user_.current_stage; }

  Status complete_step(const std::string& key) {
    const auto step = step_of(key);
    const bool required =
        std::ranges::any_of(stages_, [&](const v1::Stage& stage) { return has(stage.required_task_keys(), key); });
    if (!step && !required) return refuse(kNotFound, "there is no onboarding step with this task_key");
    if (!has(state_.completed_keys(), key)) state_.add_completed_keys(key);
    if (user_.current_stage == 0 && !stages_.empty()) enter(stages_.front());
    return {};
  }

  Status advance(store::Txn& txn, std::int64_t target, v1::RewardsClaimed& answer) {
    const auto next = std::ranges::upper_bound(stages_, user_.current_stage, {}, &v1::Stage::stage);
    if (target <= user_.current_stage || (next == stages_.end() && user_.status == "completed")) return {};
    if (stages_.empty()) return refuse(kNotFound, "there are no onboarding stages");
    const v1::Stage* current = find(user_.current_stage);
    if (const auto left = current != nullptr ? missing(*current) : std::vector<std::string>{}; !left.empty()) {
      return refuse(kStageIncomplete, "stage {} still needs: {}", current->stage(), fmt::join(left, ", "));
    }
    if (next != stages_.end() && target != next->stage()) {
      return refuse(kStageIncomplete, "the next stage is {}, which needs: {}", next->stage(),
                    fmt::join(missing(*next), ", "));
    }
    if (current != nullptr) LAISEE_TRY(pay_stage(txn, *current, answer));
    if (next != stages_.end()) {
      enter(*next);
    } else {
      finish(txn);
    }
    return {};
  }

  Status claim(store::Txn& txn, std::int64_t number, v1::RewardsClaimed& answer) {
    const v1::Stage* stage = find(number);
    if (stage == nullptr) return refuse(kNotFound, "there is no active stage with this number");
    if (number <= user_.current_stage && missing(*stage).empty()) {
      LAISEE_TRY(pay_stage(txn, *stage, answer));
      if (stage == &stages_.back()) finish(txn);
    }
    if (!answer.claimed()) *answer.mutable_rewards() = rewards_for(*stage, false);
    return {};
  }

  // Takes the stages before that one as done and paid. It never moves the user back.
  void skip_to(store::Txn& txn, std::int64_t number) {
    if (number == 0 || stages_.empty()) return;
    const auto next = std::ranges::lower_bound(stages_, number, {}, &v1::Stage::stage);
    for (const v1::Stage& stage : std::span(stages_.begin(), next)) {
      for (const std::string& key : missing(stage)) state_.add_completed_keys(key);
      note_paid(stage);
    }
    const v1::Stage& reached = next != stages_.end() ? *next : stages_.back();
    if (reached.stage() > user_.current_stage) enter(reached);
    if (next == stages_.end()) finish(txn);
  }

  void save(store::Txn& txn) {
    const TaskUser enrolled = enrol(txn, user_.app, user_.user_id, star_);
    user_.first_star_id = enrolled.first_star_id;
    user_.onboarding = api::pack(state_);
    if (user_.onboarding != enrolled.onboarding || user_.current_stage != enrolled.current_stage ||
        user_.status != enrolled.status) {
      txn.put(task_users, user_);
    }
  }

  [[nodiscard]] v1::Onboarding show() const {
    v1::Onboarding shown = describe(user_);
    for (const v1::Stage& stage : stages_) *shown.add_stages() = stage;
    return shown;
  }

 private:
  [[nodiscard]] const v1::Stage* find(std::int64_t number) const {
    const auto found = std::ranges::find(stages_, number, &v1::Stage::stage);
    return found != stages_.end() ? &*found : nullptr;
  }

  [[nodiscard]] std::optional<v1::Definition> step_of(const std::string& key) const {
    const Definition* row = source_.find(definitions, {user_.app, 0, key});
    if (row == nullptr || !row->onboarding) return std::nullopt;
    auto step = api::unpack<v1::Definition>(row->terms);
    return step.is_active() ? std::optional{std::move(step)} : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> missing(const v1::Stage& stage) const {
    std::vector<std::string> keys;
    std::ranges::copy_if(stage.required_task_keys(), std::back_inserter(keys),
                         [&](const std::string& key) { return !has(state_.completed_keys(), key); });
    return keys;
  }

  // A step that two stages need pays its own reward once.
  [[nodiscard]] wallet::Rewards rewards_for(const v1::Stage& stage, bool unpaid_only) const {
    wallet::Rewards rewards = basic_rewards(stage.crystal_reward(), stage.exp_reward());
    for (const std::string& key : stage.required_task_keys()) {
      if (const auto step = step_of(key); step && !(unpaid_only && has(state_.paid_keys(), key)))
        wallet::add_rewards(rewards, rewards_of(*step));
    }
    return rewards;
  }

  Status pay_stage(store::Txn& txn, const v1::Stage& stage, v1::RewardsClaimed& answer) {
    if (has(state_.paid_stages(), stage.stage())) return {};
    Result<v1::Event> event = pay(txn, {{}, user_.app, user_.user_id, star_, fmt::format("stage {}", stage.stage())},
                                  rewards_for(stage, true), answer);
    LAISEE_TRY(event);
    event->set_stage(stage.stage());
    events::emit(txn, user_.app, "onboarding.stage_completed", *event);
    note_paid(stage);
    Counter{user_.app, Measure::stage_completed, star_, std::to_string(stage.stage())}.add(txn);
    return {};
  }

  void note_paid(const v1::Stage& stage) {
    if (!has(state_.paid_stages(), stage.stage())) state_.add_paid_stages(stage.stage());
    for (const std::string& key : stage.required_task_keys()) {
      if (!has(state_.paid_keys(), key)) state_.add_paid_keys(key);
    }
  }

  void enter(const v1::Stage& stage) {
    user_.current_stage = stage.stage();
    user_.status = "in_progress";
  }

  void finish(store::Txn& txn) {
    user_.status = "completed";
    if (!state_.counted_finish()) Counter{user_.app, Measure::onboarded, star_}.add(txn);
    state_.set_counted_finish(true);
  }

  store::RowSource& source_;
  TaskUser user_;
  v1::OnboardingState state_;
  std::int64_t star_;
  std::vector<v1::Stage> stages_;
};

Result<v1::Onboarding> get_onboarding(const api::Call& call, const v1::GetOnboardingRequest& /*request*/,
                                      store::Reader& reader) {
  return Journey(reader, call).show();
}

struct CompleteStep : api::Write<v1::CompleteStepRequest, v1::Onboarding> {
  void want(store::Wants& wants) const { Journey(wants, call).want(wants, 0); }

  Result<Response> run(store::Txn& txn) const {
    Journey journey(txn, call);
    LAISEE_TRY(journey.complete_step(request.task_key()));
    journey.save(txn);
    return journey.show();
  }
};

struct AdvanceStage : api::Write<v1::AdvanceStageRequest, v1::Onboarding> {
  void want(store::Wants& wants) const {
    const Journey journey(wants, call);
    journey.want(wants, journey.current_stage());
  }

  Result<Response> run(store::Txn& txn) const {
    Journey journey(txn, call);
    v1::RewardsClaimed paid;
    LAISEE_TRY(journey.advance(txn, request.target_stage(), paid));
    journey.save(txn);
    Response response = journey.show();
    response.set_claimed(paid.claimed());
    *response.mutable_rewards() = paid.rewards();
    *response.mutable_payouts() = paid.payouts();
    return response;
  }
};

struct ClaimStage : api::Write<v1::ClaimStageRequest, v1::RewardsClaimed> {
  void want(store::Wants& wants) const { Journey(wants, call).want(wants, request.stage()); }

  Result<Response> run(store::Txn& txn) const {
    Journey journey(txn, call);
    Response answer = nothing_claimed();
    LAISEE_TRY(journey.claim(txn, request.stage(), answer));
    journey.save(txn);
    return answer;
  }
};

}  // namespace

v1::Onboarding describe(const TaskUser& user) {
  const auto state = api::unpack<v1::OnboardingState>(user.onboarding);
  v1::Onboarding described;
  described.set_user_id(raw(user.user_id));
  described.set_current_stage(static_cast<std::int32_t>(user.current_stage));
  described.set_status(user.status);
  *described.mutable_completed_task_keys() = state.completed_keys();
  *described.mutable_paid_stages() = state.paid_stages();
  return described;
}

std::set<std::int64_t> active_stages(store::Reader& reader, AppId app) {
  std::set<std::int64_t> numbers;
  for (const Stage* row : reader.range(stages, {app})) {
    if (api::unpack<v1::Stage>(row->terms).is_active()) numbers.insert(row->stage);
  }
  return numbers;
}

void want_import(store::Wants& wants, AppId app, UserId user, std::int64_t star) {
  Journey(wants, app, user, star).want(wants, 0);
}

void import_user(store::Txn& txn, AppId app, UserId user, std::int64_t star, std::int64_t stage) {
  Journey journey(txn, app, user, star);
  journey.skip_to(txn, stage);
  journey.save(txn);
}

void serve_onboarding(api::Registry& registry) {
  registry.read(get_onboarding);
  registry.write<CompleteStep>();
  registry.write<AdvanceStage>();
  registry.write<ClaimStage>();
}

}  // namespace laisee::tasks
