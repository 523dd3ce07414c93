#pragma once

#include "store/table.h"

// Every code is a batch and a number in it. Encoded and sequence codes follow from those and the
// master key, so only the other schemes' codes are stored, and only used or disabled ones have a mark.
namespace laisee::codes {

struct CodeApp {
  AppId app;
  // A v1::CodeConfig; empty for the defaults.
  Bytes config;
  std::int64_t batch_count;
  // A bit for each length that its shared and imported codes have; see `shape_bit`.
  std::int64_t shapes;
};
BOOST_DESCRIBE_STRUCT(CodeApp, (), (app, config, batch_count, shapes))
inline const store::Table<CodeApp> code_apps{"code_apps", {}};

// Finds a stored code by a keyed value that does not reveal it.
struct ListedCode {
  AppId app;
  std::int64_t key_high;
  std::int64_t key_low;
  Id batch_id;
  std::int64_t number;
};
BOOST_DESCRIBE_STRUCT(ListedCode, (), (app, key_high, key_low, batch_id, number))
inline const store::Table<ListedCode> listed_codes{"listed_codes", {.key_size = 3}};

struct Batch {
  AppId app;
  Id id;
  std::string scheme;
  // A v1::Batch, with what operators set and the state of its rollback.
  Bytes terms;
  // A v1::BatchWork.
  Bytes work;
  // A replacement has the family of the batch that it replaces, and shares its limits.
  Id family;
  bool draft;
  bool disabled;
  // Whether the background job has something to do for it.
  bool busy;
  // When to look at whether its unused codes can go; the epoch for never.
  Instant archive_at;
  // Codes below this number have been archived, if they were unused.
  std::int64_t archived_through;
  std::int64_t code_count;
  std::int64_t generated_count;
  std::int64_t redeemed_count;
  std::int64_t invalid_count;
  // Redemptions in the latest minute since 1970 that had any.
  std::int64_t latest_minute;
  std::int64_t minute_count;
};
BOOST_DESCRIBE_STRUCT(Batch, (),
                      (app, id, scheme, terms, work, family, draft, disabled, busy, archive_at, archived_through,
                       code_count, generated_count, redeemed_count, invalid_count, latest_minute, minute_count))
inline const store::Table<Batch> batches{
    "code_batches",
    {.key_size = 2, .stage = store::Stage::second, .locked = true, .indexes = {{{"busy"}}, {{"archive_at"}}}}};

// Stored codes' texts, for export: a line each, from `first_number` on.
struct CodeRun {
  Id batch_id;
  std::int64_t first_number;
  Bytes sealed_texts;
};
BOOST_DESCRIBE_STRUCT(CodeRun, (), (batch_id, first_number, sealed_texts))
inline const store::Table<CodeRun> code_runs{"code_runs", {.key_size = 2, .stage = store::Stage::third, .bulky = true}};

// Part of an imported file that has not been added yet: a sealed v1::ImportRun.
struct StagedRun {
  Id batch_id;
  std::int64_t run;
  Bytes sealed_run;
};
BOOST_DESCRIBE_STRUCT(StagedRun, (), (batch_id, run, sealed_run))
inline const store::Table<StagedRun> staged_runs{"code_imports",
                                                 {.key_size = 2, .stage = store::Stage::third, .bulky = true}};

struct Mark {
  Id batch_id;
  std::int64_t number;
  // Both are 0 for a code that was disabled.
  Id redemption_id;
  UserId user_id;
};
BOOST_DESCRIBE_STRUCT(Mark, (), (batch_id, number, redemption_id, user_id))
inline const store::Table<Mark> marks{"code_marks", {.key_size = 2, .stage = store::Stage::third}};

// Its key counts a player's redemptions, so no race can pass a limit on them.
struct Redemption {
  AppId app;
  UserId user_id;
  Id family;
  std::int64_t nth;
  // Also its transaction's.
  Id id;
  Id batch_id;
  std::int64_t number;
  std::int64_t star_id;
  // The sum of its rewards, and of what a rollback took back.
  Coins amount;
  bool rolled_back;
  Coins taken;
  Id rollback_transaction_id;
  std::string channel;
  std::string address;
  std::string device_id;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Redemption, (),
                      (app, user_id, family, nth, id, batch_id, number, star_id, amount, rolled_back, taken,
                       rollback_transaction_id, channel, address, device_id, created_at))
inline const store::Table<Redemption> redemptions{
    "redemptions",
    {.key_size = 4, .stage = store::Stage::third, .bulky = true, .indexes = {{{"app", "id"}}, {{"batch_id", "id"}}}}};

// Redemptions by one device or address, kept while a batch limits them.
struct Tally {
  Id family;
  std::string subject;
  std::int64_t redeemed_count;
};
BOOST_DESCRIBE_STRUCT(Tally, (), (family, subject, redeemed_count))
inline const store::Table<Tally> tallies{"code_tallies", {.key_size = 2, .stage = store::Stage::third}};

struct Block {
  AppId app;
  std::string kind;
  std::string subject;
  std::string reason;
  Instant ends_at;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Block, (), (app, kind, subject, reason, ends_at, created_at))
inline const store::Table<Block> blocks{"code_blocks", {.key_size = 3, .indexes = {{{"ends_at"}}}}};

// The app's redemptions up to this id have lost their address and device.
struct Erasure {
  AppId app;
  Id erased_through;
};
BOOST_DESCRIBE_STRUCT(Erasure, (), (app, erased_through))
inline const store::Table<Erasure> erasures{"code_erasures", {}};

// A v1::LimiterNews, from one node to all.
struct News {
  Id id;
  Id node;
  Bytes items;
};
BOOST_DESCRIBE_STRUCT(News, (), (id, node, items))
inline const store::Table<News> news{"limiter_news", {}};

}  // namespace laisee::codes
