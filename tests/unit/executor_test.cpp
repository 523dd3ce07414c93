#include <algorithm>
#include <future>

#include "core/log.h"
#include "databases.h"
#include "store/receipts.h"
#include "store/store.h"

namespace laisee::store {
namespace {

struct Cell {
  std::string name;
  std::int64_t number;
};
BOOST_DESCRIBE_STRUCT(Cell, (), (name, number))
const Table<Cell> cells{"cells", {.locked = true}};

// Adds 1 to a cell, and then does `after`.
class Increment final : public Command {
 public:
  Increment(std::string name, const std::string& command_id, std::function<Status(Txn&)> after)
      : name_(std::move(name)), after_(std::move(after)) {
    if (!command_id.empty()) idempotency = {AppId{1}, {}, command_id, std::ssize(name_)};
  }

  void want(Wants& wants) override {
    if (const Cell* cell = wants.find(cells, {name_})) wants.add(cells, {"after " + std::to_string(cell->number)});
  }

  Status run(Txn& txn) override {
    const Cell* cell = txn.find(cells, {name_});
    if (cell != nullptr) txn.find(cells, {"after " + std::to_string(cell->number)});
    answer_ = std::to_string(cell != nullptr ? cell->number + 1 : 1);
    txn.put(cells, {name_, std::stoll(answer_)});
    return after_ ? after_(txn) : Status{};
  }

  void finish(Status outcome) override {
    promise.set_value(outcome ? answer_ : std::string(outcome.error().code.name));
  }
  [[nodiscard]] std::optional<std::string> save_answer() const override { return answer_; }
  void restore_answer(const std::string& saved) override { answer_ = saved; }

  std::promise<std::string> promise;

 private:
  std::string name_;
  std::function<Status(Txn&)> after_;
  std::string answer_;
};

class Batches : public test::OnEachDatabase {
 protected:
  struct Ask {
    std::string name;
    std::string command_id{};
    std::function<Status(Txn&)> after{};
  };
  using Answers = std::vector<std::string>;

  Batches() {
    log::set_level(log::Level::error);
    for (const Schema* table : Tables{&cells, &receipts, &answers}) scratch.connector(Role::writer)->create(*table);
  }

  // The executor is held up while they queue, so that they make one batch.
  Answers run_together(const std::vector<Ask>& asks) {
    std::promise<void> holding;
    std::promise<void> queued;
    store.submit(std::make_shared<Increment>("gate", "",
                                             [&](Txn&) -> Status {
                                               holding.set_value();
                                               queued.get_future().wait();
                                               return refuse(kForbidden, "only a gate");
                                             }),
                 Priority::request);
    holding.get_future().wait();
    std::vector<std::future<std::string>> futures;
    for (const Ask& ask : asks) {
      const auto command = std::make_shared<Increment>(ask.name, ask.command_id, ask.after);
      futures.push_back(command->promise.get_future());
      store.submit(command, Priority::request);
    }
    queued.set_value();
    Answers given;
    for (auto& future : futures) given.push_back(future.get());
    return given;
  }

  std::int64_t stored(const std::string& name) {
    return store.read(
        [&](Reader& reader) { return reader.number({"SELECT number FROM cells WHERE name = ?", {name}}); });
  }

  static std::function<void()> fail_once(DatabaseError::Kind kind) {
    return [kind, failed = false]() mutable {
      if (!std::exchange(failed, true)) throw DatabaseError(kind, "planted");
    };
  }

  test::Wiretap tap;
  test::ScratchDatabase scratch{GetParam()};
  Database database{tap.wrap(scratch.connector), "key"};
  Store store{database};
};

TEST_P(Batches, ARefusalOrAnExceptionLeavesNoTrace) {
  const auto refusing = [](Txn&) -> Status { return refuse(kForbidden, "no"); };
  const auto throwing = [](Txn&) -> Status { throw std::logic_error("planted"); };
  EXPECT_EQ(run_together({{"a", "x", refusing}, {"a", "y", throwing}, {"a", "x"}}),
            (Answers{"FORBIDDEN", "INTERNAL", "1"}));
  EXPECT_EQ(stored("a"), 1);
}

TEST_P(Batches, ARepeatInTheSameBatchGetsTheFirstAnswer) {
  EXPECT_EQ(run_together({{"a", "x"}, {"a", "x"}, {"other", "x"}, {"b", "X"}, {"c", "x "}}),
            (Answers{"1", "1", "REQUEST_CONFLICT", "1", "1"}));
  EXPECT_EQ(stored("a"), 1);
}

TEST_P(Batches, ACommandWhoseKeyABatchMateChangedLeadsTheNextBatch) {
  EXPECT_EQ(run_together({{"a"}, {"a"}, {"a"}}), (Answers{"1", "2", "3"}));
}

TEST_P(Batches, KeysAreComparedByteForByte) {
  EXPECT_EQ(run_together({{"a"}, {"A"}, {"a "}, {"🧧"}, {"😀"}, {"'?\\"}}), Answers(6, "1"));
  EXPECT_EQ(run_together({{"🧧"}, {"a "}, {"'?\\"}}), Answers(3, "2"));
}

TEST_P(Batches, HalvingFindsTheCommandThatTheDatabaseRejects) {
  tap.before_insert = [](const Schema&, Values rows) {
    if (std::ranges::count(rows, "poison", &Value::text) > 0)
      throw DatabaseError(DatabaseError::Kind::rejected, "planted");
  };
  EXPECT_EQ(run_together({{"a"}, {"b"}, {"poison"}, {"c"}, {"d"}}), (Answers{"1", "1", "INTERNAL", "1", "1"}));
}

TEST_P(Batches, AConflictRunsTheBatchAgain) {
  tap.before_commit = fail_once(DatabaseError::Kind::conflict);
  EXPECT_EQ(run_together({{"a"}, {"b", "x"}}), (Answers{"1", "1"}));
  EXPECT_EQ(stored("a"), 1);
}

TEST_P(Batches, EndlessConflictsEndInA503) {
  tap.before_commit = [] { throw DatabaseError(DatabaseError::Kind::conflict, "planted"); };
  EXPECT_EQ(run_together({{"a"}, {"b"}}), Answers(2, "UNAVAILABLE"));
  EXPECT_EQ(stored("a"), 0);
}

TEST_P(Batches, ACommitWhoseReplyIsLostIsSettledByItsReceipt) {
  tap.after_commit = fail_once(DatabaseError::Kind::unavailable);
  EXPECT_EQ(run_together({{"a", "x"}, {"no id"}}), (Answers{"1", "UNAVAILABLE"}));
  EXPECT_EQ(stored("a"), 1);
  EXPECT_EQ(stored("no id"), 1);
}

TEST_P(Batches, ACommitThatNeverArrivedIsRunAgain) {
  tap.before_commit = fail_once(DatabaseError::Kind::unavailable);
  EXPECT_EQ(run_together({{"a", "x"}}), Answers{"1"});
  EXPECT_EQ(stored("a"), 1);
}

TEST_P(Batches, AFullQueueRefusesAtOnce) {
  const Answers given = run_together(std::vector<Ask>(16'400, {"a", "x"}));
  EXPECT_EQ(given.front(), "1");
  EXPECT_EQ(Answers(given.end() - 16, given.end()), Answers(16, "UNAVAILABLE"));
}

TEST_P(Batches, AnUpdateOfARowThatChangedMeanwhileIsAConflict) {
  ASSERT_EQ(run_together({{"a"}}), Answers{"1"});
  const auto connection = scratch.connector(Role::writer);
  connection->begin();
  try {
    const std::int64_t wrong_version = 7;
    connection->update(cells, std::array<std::size_t, 1>{1}, {{"a", wrong_version, 5}});
    connection->flush();
    ADD_FAILURE() << "the guard let it through";
  } catch (const DatabaseError& error) {
    EXPECT_EQ(error.kind, DatabaseError::Kind::conflict);
  }
}

ON_EACH_DATABASE(Batches);

}  // namespace
}  // namespace laisee::store
