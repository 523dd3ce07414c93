#include <gtest/gtest.h>

#include <future>

#include "api/request_reader.h"
#include "core/crypto.h"
#include "laisee/v1/statements.pb.h"
#include "laisee/v1/wallet.pb.h"
#include "model.h"
#include "world.h"

namespace laisee::test {
namespace {

using Kind = store::DatabaseError::Kind;
using Answer = Result<std::shared_ptr<const api::pb::Message>>;

constexpr int kUsers = 40;

std::int64_t setting(const char* name, std::int64_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? parse_integer(text).value() : usual;
}

// Holds the executor while a round queues, so that the round is one batch in a known order.
struct Gate final : store::Command {
  void want(store::Wants& /*wants*/) override {}
  Status run(store::Txn& /*txn*/) override {
    if (!std::exchange(reached_once, true)) reached.set_value();
    opened.wait();
    return {};
  }
  void finish(Status /*outcome*/) override {}

  bool reached_once = false;
  std::promise<void> reached;
  std::promise<void> open;
  std::shared_future<void> opened = open.get_future();
};

// Plays rounds of calls against a real node, with faults, and checks each answer against the model.
class Simulation : public World, public Model {
 protected:
  Simulation() : Model(setting("SIMULATION_SEED", 1)) {
    now = latest_ = epoch_ms(node->store.now());
    for (int user = 1; user <= kUsers; ++user) users.push_back(user);
    for (const auto add_feature : {model_wallet, model_packets, model_codes, model_tasks, model_grants})
      add_feature(*this);
    tap.before_commit = [this] { strike(failures_); };
    tap.after_commit = [this] { strike(lost_replies_); };
  }

  void play(std::int64_t commands) {
    while (answered_ < commands && !HasFailure()) {
      move_clock();
      if (one_in(4)) chores[between(0, std::ssize(chores) - 1)]();
      if (one_in(150)) restart_node();
      one_in(6) ? play_with_lost_reply() : play_round();
      check_wallet(any_user());
    }
  }

  void check_the_end() {
    for (const std::int64_t user : std::exchange(frozen, {})) {
      if (!closed.contains(user)) ask("UpdateUser", fmt::format(R"("user_id":{},"frozen":false)", user));
    }
    set_time(from_epoch_ms(now = latest_ + kDayMs));
    for (const auto& chore : chores) chore();
    EXPECT_EQ(in_packets, 0);
    Coins coins = 0;
    for (const auto& [holding, amount] : std::map(balances)) {
      if (holding.first != 0) check_wallet(holding.first);
      coins += holding.second == "COIN" ? amount : 0;
    }
    const v1::AssetStatement statement =
        get<v1::Statement>("GetStatement", fmt::format(R"("end_ms":{})", now + 1)).assets(0);
    EXPECT_EQ(statement.closing(), coins);
    EXPECT_EQ(statement.closing_in_packets(), 0);
    fmt::print("{} commands, {} faults, {} restarts; history {}\n", answered_, faults_, restarts_,
               to_hex(digest(history_, 16)));
    if (setting("SIMULATION_VERBOSE", 0) == 0) return;
    for (const auto& [outcome, times] : outcomes_) fmt::print("{:9} {}\n", times, outcome);
  }

  std::shared_ptr<const api::pb::Message> ask(const std::string& rpc, const std::string& fields) override {
    return send({{.rpc = rpc, .fields = fields, .alone = true}}).front().second.value();
  }

  // A commit fails, or its reply is lost, and the node may restart between two pieces.
  void work(std::string_view job) override {
    if (one_in(10)) arm(one_in(2) ? failures_ : lost_replies_, 1, Kind::unavailable);
    if (one_in(100)) {
      std::ranges::find(node->jobs, job, &store::Job::name)->advance();
      disarm();
      if (now == latest_ && (now + 1) % kDayMs != 0) restart_node();
    }
    run_job(job);
    disarm();
    // A step that ran again finds nothing to do, and the job then rests until its next turn.
    if (struck_) run_job(job);
  }

  void note_done(const Move& move) override {
    done_[{move.player, move.command_id}] = {move.rpc + move.fields, std::nullopt};
  }

 private:
  struct Done {
    std::string payload;
    std::optional<std::string> answer;
  };

  void move_clock() {
    const std::int64_t step = one_in(25) ? between(0, kDayMs) : one_in(40) ? -between(1, 90'000) : between(1, 4000);
    // Some land on the very millisecond that a day starts.
    now = one_in(100) ? (now / kDayMs + 1) * kDayMs - between(0, 1) : now + step;
    clock_is_ahead = now > latest_;
    latest_ = std::max(latest_, now);
    set_time(from_epoch_ms(now));
  }

  // A restart takes a millisecond, and puts right a clock that was behind.
  void restart_node() {
    set_time(from_epoch_ms(latest_));
    restart();
    now = ++latest_;
    clock_is_ahead = false;
    ++restarts_;
  }

  void arm(int& count, int times, Kind kind) {
    count = times;
    fault_kind_ = kind;
    struck_ = false;
  }

  void disarm() { failures_ = lost_replies_ = 0; }

  void strike(int& count) {
    if (count == 0) return;
    --count;
    ++faults_;
    struck_ = true;
    throw store::DatabaseError(fault_kind_, "planted");
  }

  Move next_move() {
    // An old request that was held up somewhere, or its id with a new request.
    if (!sent_.empty() && one_in(12)) return recent(sent_, 2000);
    std::optional<Move> move;
    while (!move) move = (*makers[between(0, std::ssize(makers) - 1)])();
    if (!move->takes_id || !move->command_id.empty()) return *move;
    move->command_id =
        last_done_.contains(move->player) && one_in(50) ? last_done_[move->player] : std::to_string(++command_ids_);
    return *move;
  }

  // Calls that need a round of their own get it as they come up, before the batch that was gathering.
  void play_round() {
    std::vector<Move> moves;
    for (std::int64_t size = between(1, one_in(2) ? 300 : 10); std::ssize(moves) < size && !HasFailure();) {
      const Move move = next_move();
      if (move.alone) {
        play_alone(move);
        continue;
      }
      moves.insert(moves.end(), one_in(15) ? 2 : 1, move);
      std::swap(moves.back(), moves[between(0, std::ssize(moves) - 1)]);
    }
    // Conflicts enough make the batch halve.
    if (one_in(5))
      one_in(2) ? arm(failures_, static_cast<int>(between(1, 8)), Kind::conflict)
                : arm(failures_, 1, Kind::unavailable);
    const auto answers = send(moves);
    disarm();
    for (const auto& [index, answer] : answers) {
      const bool given_up = !answer && answer.error().code == kUnavailable && struck_ && !moves[index].takes_id;
      if (!given_up) judge(moves[index], answer);
    }
  }

  void play_alone(const Move& move) {
    if (clock_is_ahead) set_time(from_epoch_ms(now = ++latest_));
    judge(move, send({move}).front().second);
  }

  // The commit happens, and the server does not hear of it.
  void play_with_lost_reply() {
    const Move move = next_move();
    if (move.alone) return play_alone(move);
    arm(lost_replies_, 1, Kind::unavailable);
    const Answer answer = send({move}).front().second;
    disarm();
    if (!struck_) return judge(move, answer);
    Objections no;
    move.object(no);
    if (move.takes_id) return judge(move, answer);
    EXPECT_TRUE(!answer && answer.error().code == kUnavailable) << move.rpc;
    if (no.empty()) move.apply(nullptr);
  }

  [[nodiscard]] api::CallPtr call_for(const Move& move) {
    const auto call = std::make_shared<api::Call>(node->registry.operation_named(move.rpc), "simulated");
    const api::Principal principal{move.operator_name.empty() ? "key" : "operator:" + move.operator_name,
                                   {"finance"},
                                   std::nullopt,
                                   move.operator_name};
    call->caller = {.audience = move.operator_name.empty() ? api::Audience::backend : api::Audience::admin,
                    .app = AppId{1},
                    .principal = std::make_shared<const api::Principal>(principal)};
    if (move.player != 0)
      call->caller = {.audience = api::Audience::player, .app = AppId{1}, .player = {UserId{move.player}}};
    if (const api::Field* file = call->operation.request_shape->file) {
      call->request->GetReflection()->SetString(call->request.get(), file->descriptor, move.fields);
      return call;
    }
    const std::string id = move.command_id.empty()
                               ? ""
                               : fmt::format(R"({}"command_id":"{}")", move.fields.empty() ? "" : ",", move.command_id);
    api::RequestReader(*call->request, api::Sender::trusted).read_json("{" + move.fields + id + "}").value();
    return call;
  }

  // The answers come with their moves' places, in the order that the server gave them, which is the order that it ran
  // them in.
  std::vector<std::pair<std::size_t, Answer>> send(const std::vector<Move>& moves) {
    const auto gate = std::make_shared<Gate>();
    if (moves.size() > 1) {
      node->store.submit(gate, store::Priority::request);
      gate->reached.get_future().wait();
    }
    std::mutex mutex;
    std::condition_variable all_answered;
    std::vector<std::pair<std::size_t, Answer>> answers;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      const api::CallPtr call = call_for(moves[i]);
      call->respond = [&, i](Result<api::MessagePtr> answer) {
        const std::lock_guard lock(mutex);
        answers.emplace_back(i, std::move(answer));
        if (answers.size() == moves.size()) all_answered.notify_one();
      };
      node->registry.dispatch(call);
    }
    gate->open.set_value();
    std::unique_lock lock(mutex);
    all_answered.wait(lock, [&] { return answers.size() == moves.size(); });
    return answers;
  }

  void judge(const Move& move, const Answer& answer) {
    const std::string code(answer ? "OK" : answer.error().code.name);
    SCOPED_TRACE(fmt::format("command {} at {}: {} by {} id '{}' {{{}}}: {} {}", ++answered_, now, move.rpc,
                             move.player, move.command_id, move.fields, code,
                             answer ? "" : answer.error().message + answer.error().cause));
    ++outcomes_[move.rpc + " " + code];
    if (answer) history_ = digest(history_ + move.rpc + std::to_string(balances[{move.player, "COIN"}]), 16);
    if (move.takes_id && !move.alone) sent_.push_back(move);
    if (sent_.size() > 2000) sent_.pop_front();

    if (const auto earlier = done_.find({move.player, move.command_id}); earlier != done_.end())
      return judge_repeat(move, answer, earlier->second);
    Objections no;
    move.object(no);
    ASSERT_TRUE(answer ? no.empty() : no.contains(code))
        << "expected " << testing::PrintToString(static_cast<const std::set<std::string>&>(no));
    if (!answer) return move.refused(answer.error());
    if (move.takes_id)
      done_[{move.player, last_done_[move.player] = move.command_id}] = {move.rpc + move.fields,
                                                                         (*answer)->SerializeAsString()};
    move.apply(answer->get());
  }

  static void judge_repeat(const Move& move, const Answer& answer, const Done& first) {
    if (first.payload == move.rpc + move.fields) {
      ASSERT_TRUE(answer.has_value());
      EXPECT_TRUE(!first.answer || *first.answer == (*answer)->SerializeAsString());
      return;
    }
    // These are refused before their id is looked at.
    const std::set<std::string_view> codes{"REQUEST_CONFLICT", "INVALID_ARGUMENT", "CODE_INVALID",
                                           "RED_PACKET_SOLD_OUT", "RED_PACKET_AMOUNT_TOO_SMALL"};
    EXPECT_TRUE(!answer && codes.contains(answer.error().code.name));
  }

  void check_wallet(std::int64_t user) {
    std::map<std::string, Coins> held;
    const auto wallet = get<v1::GetWalletResponse>("GetWallet", fmt::format(R"("user_id":{})", user));
    for (const v1::Balance& balance : wallet.balances()) held[balance.asset()] = balance.amount();
    for (const char* asset : {"COIN", "CRYSTAL"})
      EXPECT_EQ(held[asset], (balances[{user, asset}]))
          << asset << " of user " << user << " after command " << answered_;
  }

  std::int64_t latest_ = 0;
  std::int64_t command_ids_ = 0;
  std::deque<Move> sent_;
  // By the id's owner and the id.
  std::map<std::pair<std::int64_t, std::string>, Done> done_;
  std::map<std::int64_t, std::string> last_done_;

  int failures_ = 0;
  int lost_replies_ = 0;
  Kind fault_kind_ = Kind::conflict;
  bool struck_ = false;

  std::int64_t answered_ = 0;
  std::int64_t faults_ = 0;
  std::int64_t restarts_ = 0;
  std::map<std::string, std::int64_t> outcomes_;
  std::string history_;
};

TEST_P(Simulation, EveryAnswerIsTheModels) {
  play(setting("SIMULATION_COMMANDS", 12'000));
  if (!HasFailure()) check_the_end();
}

ON_EACH_DATABASE(Simulation);

}  // namespace

}  // namespace laisee::test
