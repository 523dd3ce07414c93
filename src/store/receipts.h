#pragma once

#include "store/command.h"

namespace laisee::store {

// The record that a command succeeded. Its key is short and its answer is elsewhere, because these
// rows land all over their table, and the smaller it is the fewer pages a batch writes.
struct Receipt {
  AppId app;
  // Together, 128 bits of a digest of the command_id.
  std::int64_t command_high;
  std::int64_t command_low;
  UserId owner;
  // Also the id of the command's first transaction.
  Id answer;
  // How far that is past the id of the row that holds it.
  std::int64_t place;

  [[nodiscard]] Id answers_id() const { return Id{raw(answer) - place}; }
};
BOOST_DESCRIBE_STRUCT(Receipt, (), (app, command_high, command_low, owner, answer, place))
inline const Table<Receipt> receipts{"receipts", {.key_size = 4, .stage = Stage::last}};

// The answers of neighbours in a batch share a row, which costs far less than one each.
struct Answers {
  Id id;
  // For each: its place, its payload's fingerprint, its size and its body.
  Bytes bodies;
};
BOOST_DESCRIBE_STRUCT(Answers, (), (id, bodies))
inline const Table<Answers> answers{"answers", {.stage = Stage::last, .bulky = true}};

// The receipt that a command would have, still without its answer.
Receipt receipt_for(AppId app, UserId owner, std::string_view command_id);

// Runs the command and records its answer, or gives it the answer that it had before.
Status run_once(Command& command, const Receipt& key, std::int64_t fingerprint, Txn& txn, Id serial);

}  // namespace laisee::store
