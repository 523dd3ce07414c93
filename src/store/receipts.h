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
  Id answer;
};
BOOST_DESCRIBE_STRUCT(Receipt, (), (app, command_high, command_low, owner, answer))
inline const Table<Receipt> receipts{"receipts", {.key_size = 4, .stage = Stage::last}};

struct Answer {
  // Also the id of the command's first transaction.
  Id id;
  std::int64_t fingerprint;
  Bytes body;
};
BOOST_DESCRIBE_STRUCT(Answer, (), (id, fingerprint, body))
inline const Table<Answer> answers{"answers", {.stage = Stage::last}};

// The receipt that a command would have, still without its answer.
Receipt receipt_for(AppId app, UserId owner, std::string_view command_id);

// Runs the command and records its answer, or gives it the answer that it had before.
Status run_once(Command& command, const Receipt& key, Txn& txn, Id serial);

}  // namespace laisee::store
