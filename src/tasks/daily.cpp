#include <ranges>

#include "api/messages.h"
#include "events/events.h"
#include "tasks/common.h"

namespace laisee::tasks {
namespace {

// One user's tasks under one star.
class Board {
 public:
  Board(AppId app_id, UserId user_id, std::int64_t star_id, std::int64_t token_star)
      : app(app_id), user(user_id), star(star_id), token_star_(token_star) {}

  // Made-up stars would each earn the day's rewards again.
  Status check_star(store::RowSource& source) const {
    if (star == 0 && (token_star_ != 0 || user_of(source, app, user).first_star_id != 0)) {
      return refuse(kInvalidArgument, "star_id is required, because this user has a star");
    }
    if (star != 0 && star != token_star_ && source.find(user_stars, {app, user, star}) == nullptr) {
      return refuse(kNotFound, "this star does not count for this user: call InitUserTasks first");
    }
    return {};
  }

  // The active tasks that `wanted` picks, in the order shown. A star's own definition hides the global one.
  std::vector<v1::Definition> tasks(store::RowSource& source,
                                    const std::function<bool(const Definition&)>& wanted) const {
    std::vector<const Definition*> rows =
        star != 0 ? source.range(definitions, {app, star}) : std::vector<const Definition*>{};
    const std::ptrdiff_t own = std::ssize(rows);
    for (const Definition* global : source.range(definitions, {app, 0})) {
      if (std::ranges::count(rows | std::views::take(own), global->task_key, &Definition::task_key) == 0)
        rows.push_back(global);
    }
    std::vector<v1::Definition> found;
    for (const Definition* row : rows) {
      if (!row->onboarding && wanted(*row)) found.push_back(api::unpack<v1::Definition>(row->terms));
    }
    std::erase_if(found, [](const v1::Definition& task) { return !task.is_active(); });
    std::ranges::sort(found, {}, [](const v1::Definition& task) {
      return std::pair<int, std::string_view>(task.sort_order(), task.definition_id());
    });
    return found;
  }

  void want(store::Wants& wants) const {
    want_enrolment(wants, app, user, star);
    wants.add(reopenings, {app, star});
    wants.add(reopenings, {app, kEveryStar});
  }

  void want(store::Wants& wants, const v1::Definition& task) const {
    wants.add(progress, {app, user, star, task.task_key()});
    counter(Measure::completed, task).want(wants);
  }

  // What every task's progress is judged against.
  struct Moment {
    Calendar calendar;
    Instant now;
    std::int64_t day;
    Id reset_id;
  };

  Moment moment(store::RowSource& source, Instant now) const {
    const Calendar calendar(settings_of(source, app));
    Id reset_id{};
    for (const std::int64_t scope : {star, kEveryStar}) {
      if (const Reopening* reopening = source.find(reopenings, {app, scope}))
        reset_id = std::max(reset_id, reopening->reset_id);
    }
    return {calendar, now, calendar.day_at(now), reset_id};
  }

  [[nodiscard]] Progress current(const Progress* stored, const v1::Definition& task, const Moment& at) const {
    const Period period = at.calendar.period(task.period(), at.day);
    return in_force(stored, {app, user, star, task.task_key(), at.day, period.end, at.reset_id}, period, at.now);
  }

  Progress current(store::Txn& txn, const v1::Definition& task, const Moment& at) const {
    return current(txn.find(progress, {app, user, star, task.task_key()}), task, at);
  }

  void save(store::Txn& txn, Progress row) const {
    const Progress* stored = txn.find(progress, {app, user, star, row.task_key});
    if (stored != nullptr && stored->day != row.day) txn.insert(past_progress, *stored);
    txn.put(progress, std::move(row));
  }

  // Notes that it is complete, if it has just become so.
  void complete_if_due(store::Txn& txn, const v1::Definition& task, Progress& row) const {
    if (row.completed_at != Instant{} || row.progress < task.target_count()) return;
    row.completed_at = txn.now();
    if (!std::exchange(row.counted_completed, true)) counter(Measure::completed, task).add(txn);
    v1::Event event;
    event.set_user_id(raw(user));
    event.set_star_id(star);
    event.set_task_key(task.task_key());
    events::emit(txn, app, "task.completed", event);
  }

  [[nodiscard]] Counter counter(Measure measure, const v1::Definition& task) const {
    return {app, measure, star, task.task_key()};
  }

  AppId app;
  UserId user;
  std::int64_t star;

 private:
  std::int64_t token_star_;
};

Board board_of(const api::Call& call, const auto& request) {
  return {call.app(), call.user(), request.star_id(), call.caller.player.star};
}
Board board_of(const api::Call& call, const v1::RecordTaskEventRequest& request) {
  return {call.app(), UserId{request.user_id()}, request.star_id(), 0};
}

Result<v1::ListDailyTasksResponse> list_tasks(const api::Call& call, const v1::ListDailyTasksRequest& request,
                                              store::Reader& reader) {
  const Board board = board_of(call, request);
  LAISEE_TRY(board.check_star(reader));
  const Board::Moment at = board.moment(reader, reader.now());
  const auto stored = reader.range(progress, {board.app, board.user, board.star});
  v1::ListDailyTasksResponse response;
  response.set_star_id(board.star);
  for (const v1::Definition& task : board.tasks(reader, [](const Definition&) { return true; })) {
    const auto found = std::ranges::find(stored, task.task_key(), &Progress::task_key);
    const Progress row = board.current(found != stored.end() ? *found : nullptr, task, at);
    const bool claimed = row.claimed_at != Instant{};
    const bool completed = row.completed_at != Instant{} || row.progress >= task.target_count();
    v1::DailyTask& item = *response.add_tasks();
    item.set_task_key(task.task_key());
    item.set_star_id(board.star);
    item.set_name(task.name());
    item.set_description(task.description());
    item.set_crystal_reward(task.crystal_reward());
    item.set_exp_reward(task.exp_reward());
    item.set_status(claimed ? "claimed" : completed ? "completed" : "pending");
    item.set_can_claim(completed && !claimed);
    *item.mutable_rewards() = rewards_of(task, row.streak);
    if (!task.ladder().empty()) {
      item.set_streak_day(row.streak);
      item.set_rung(rung_of(task, row.streak) + 1);
      *item.mutable_ladder() = task.ladder();
    }
    item.set_progress(std::min(row.progress, task.target_count()));
    item.set_target_count(task.target_count());
    item.set_period(task.period());
    item.set_resets_at_ms(
        epoch_ms(std::max(row.ends_at, at.calendar.period(task.period(), std::max(row.day, at.day)).end)));
  }
  return response;
}

template <class Request>
struct Report : api::Write<Request, v1::TaskEventResponse> {
  static constexpr bool kFromBackend = std::same_as<Request, v1::RecordTaskEventRequest>;
  Board board = board_of(this->call, this->request);
  std::vector<v1::Definition> matching{};

  [[nodiscard]] bool had_no_effect() const { return matching.empty(); }

  void want(store::Wants& wants) {
    matching =
        board.tasks(wants, [this](const Definition& task) { return task.event_type == this->request.event_type(); });
    std::erase_if(matching, [](const v1::Definition& task) { return !kFromBackend && task.reported_by() == "server"; });
    board.want(wants);
    for (const v1::Definition& task : matching) board.want(wants, task);
  }

  Result<v1::TaskEventResponse> run(store::Txn& txn) const {
    LAISEE_TRY(board.check_star(txn));
    std::int64_t count = 1;
    if constexpr (kFromBackend) count = this->request.has_count() ? this->request.count() : 1;
    v1::TaskEventResponse response;
    response.set_success(true);
    response.set_message("no task counts this event");
    if (matching.empty()) return response;

    enrol(txn, board.app, board.user, board.star);
    const Board::Moment at = board.moment(txn, txn.now());
    for (const v1::Definition& task : matching) {
      Progress row = board.current(txn, task, at);
      if (row.completed_at == Instant{}) {
        row.progress = std::min(row.progress + count, kMaxAmount);
        board.complete_if_due(txn, task, row);
        board.save(txn, row);
      }
      const bool completed = row.completed_at != Instant{};
      if (response.task_completed() || (!completed && !response.task_key().empty())) continue;
      response.set_task_key(task.task_key());
      response.set_task_completed(completed);
      response.set_message(completed ? "任务完成" : "progress recorded");
    }
    return response;
  }
};

template <class Request>
struct ClaimTasks : api::Write<Request, v1::RewardsClaimed> {
  static constexpr bool kOne = std::same_as<Request, v1::ClaimTaskRequest>;
  Board board = board_of(this->call, this->request);
  std::vector<v1::Definition> chosen{};

  void want(store::Wants& wants) {
    chosen = board.tasks(wants, [&]([[maybe_unused]] const Definition& task) {
      if constexpr (kOne) return task.task_key == this->request.task_key();
      return true;
    });
    board.want(wants);
    for (const v1::Definition& task : chosen) {
      board.want(wants, task);
      board.counter(Measure::claimed, task).want(wants);
      want_pay(wants, board.app, board.user, board.star, most_paid_by(task));
    }
  }

  Result<v1::RewardsClaimed> run(store::Txn& txn) const {
    LAISEE_TRY(board.check_star(txn));
    if (kOne && chosen.empty()) return refuse(kNotFound, "there is no active task with this task_key");
    const Board::Moment at = board.moment(txn, txn.now());
    v1::RewardsClaimed answer = nothing_claimed();
    for (const v1::Definition& task : chosen) {
      Progress row = board.current(txn, task, at);
      board.complete_if_due(txn, task, row);
      if (row.completed_at == Instant{} || row.claimed_at != Instant{}) continue;
      const std::int64_t streak = task.ladder().empty() ? 0 : row.streak;
      Result<v1::Event> event =
          pay(txn, {{}, board.app, board.user, board.star, task.task_key(), row.day, row.reset_id, streak},
              rewards_of(task, row.streak), answer);
      LAISEE_TRY(event);
      event->set_task_key(task.task_key());
      if (streak > 0) event->set_streak_day(streak);
      events::emit(txn, board.app, "task.claimed", *event);
      row.claimed_at = txn.now();
      if (!std::exchange(row.counted_claimed, true)) board.counter(Measure::claimed, task).add(txn);
      txn.put(progress, std::move(row));
    }
    return answer;
  }
};

struct InitUser : api::Write<v1::InitUserTasksRequest, v1::InitUserTasksResponse> {
  void want(store::Wants& wants) const {
    want_enrolment(wants, call.app(), UserId{request.user_id()}, request.star_id());
  }

  Result<Response> run(store::Txn& txn) const {
    enrol(txn, call.app(), UserId{request.user_id()}, request.star_id());
    Response response;
    response.set_success(true);
    return response;
  }
};

}  // namespace

void serve_daily(api::Registry& registry) {
  registry.write<InitUser>();
  registry.read(list_tasks);
  registry.write<Report<v1::ReportEventRequest>>();
  registry.write<Report<v1::RecordTaskEventRequest>>();
  registry.write<ClaimTasks<v1::ClaimTaskRequest>>();
  registry.write<ClaimTasks<v1::ClaimAllTasksRequest>>();
}

}  // namespace laisee::tasks
