#include "wallet/sums.h"

#include <algorithm>

#include "wallet/ledger.h"
#include "wallet/wallet.h"

namespace laisee::wallet {
namespace {

constexpr int kFoldedAtOnce = 250;

Flow flow_of(const Entry& entry) {
  const Flow credit = entry.counterparty_kind == kPacketKind    ? Flow::from_packet
                      : entry.counterparty_kind == kAccountKind ? Flow::from_account
                                                                : Flow::issued;
  return Flow{raw(credit) + (entry.delta < 0 ? 1 : 0)};
}

store::Step fold(const std::vector<Sum>& seen) {
  return {
      [&seen](store::Wants& wants) {
        for (const Sum& sum : seen) {
          wants.add(new_sums, {sum.app, sum.slot, sum.asset, sum.biz_type, sum.label, sum.flow, sum.batch});
          wants.add(sums, {sum.app, sum.slot, sum.asset, sum.biz_type, sum.label, sum.flow, 0});
        }
      },
      [&seen](store::Txn& txn) -> Status {
        for (Sum sum : seen) {
          const store::Key key{sum.app, sum.slot, sum.asset, sum.biz_type, sum.label, sum.flow, sum.batch};
          if (txn.find(new_sums, key) == nullptr) continue;
          txn.erase(new_sums, key);
          sum.batch = {};
          if (const Sum* stored = txn.find(sums, {sum.app, sum.slot, sum.asset, sum.biz_type, sum.label, sum.flow, 0}))
            sum.add(*stored);
          txn.put(sums, std::move(sum));
        }
        return {};
      },
      seen.size()};
}

void each_entry(store::Reader& reader, AppId app, Instant start, Instant end,
                const std::function<void(const Sum&)>& visit) {
  if (start >= end) return;
  const auto [first, last] = id_range(reader, app, start, end);
  reader.each({entries.select + "WHERE id BETWEEN ? AND ? AND app = ? AND created_at >= ? AND created_at < ?",
               {first, last, app, start, end}},
              [&](store::Values row) { visit(sum_of(entries.read(row))); });
}

}  // namespace

void Sum::add(const Sum& more) {
  low += more.low;
  high += more.high + (low >> 32);
  low &= UINT32_MAX;
  entry_count += more.entry_count;
  first_id = std::min(first_id, more.first_id);
  last_id = std::max(last_id, more.last_id);
}

Sum sum_of(const Entry& entry) {
  const Coins amount = std::abs(entry.delta);
  return {entry.app,    slot_of(entry.created_at), entry.asset, entry.biz_type, entry.label, flow_of(entry), {},
          amount >> 32, amount & UINT32_MAX,       1,           entry.id,       entry.id};
}

void count_entry(store::Txn& txn, const Entry& entry) {
  Sum one = sum_of(entry);
  one.batch = txn.batch_id();
  const std::int64_t high = std::exchange(one.high, 0);
  const std::int64_t low = std::exchange(one.low, 0);
  one.entry_count = 0;
  Sum& row = txn.journal(new_sums, {one.app, one.slot, one.asset, one.biz_type, one.label, one.flow, one.batch}, one);
  txn.on_undo([&row, was = std::tuple{row.high, row.low, row.entry_count}] {
    std::tie(row.high, row.low, row.entry_count) = was;
  });
  row.add({.high = high, .low = low, .entry_count = 1, .first_id = entry.id, .last_id = entry.id});
}

void each_sum(store::Reader& reader, AppId app, Instant start, Instant end,
              const std::function<void(const Sum&)>& visit) {
  const Instant first_whole = std::min(slot_of(start + kSlot - Millis{1}), end);
  const Instant last_part = std::max(slot_of(end), first_whole);
  each_entry(reader, app, start, first_whole, visit);
  for (const auto* table : {&sums, &new_sums}) {
    reader.each({"SELECT asset, biz_type, label, flow, SUM(high), SUM(low), SUM(entry_count) FROM " + table->name +
                     " WHERE app = ? AND slot >= ? AND slot < ? GROUP BY asset, biz_type, label, flow",
                 {app, first_whole, last_part}},
                [&](store::Values row) {
                  visit({.asset = row[0].as<std::string>(),
                         .biz_type = row[1].as<std::string>(),
                         .label = row[2].as<std::string>(),
                         .flow = row[3].as<Flow>(),
                         .high = row[4].number,
                         .low = row[5].number,
                         .entry_count = row[6].number});
                });
  }
  each_entry(reader, app, last_part, end, visit);
}

std::pair<Id, Id> id_range(store::Reader& reader, AppId app, Instant start, Instant end) {
  std::pair<Id, Id> range;
  for (const auto* table : {&sums, &new_sums}) {
    reader.each({"SELECT MIN(first_id), MAX(last_id) FROM " + table->name + " WHERE app = ? AND slot >= ? AND slot < ?",
                 {app, slot_of(start), end}},
                [&](store::Values row) {
                  const Id first = row[0].as<Id>();
                  if (first != Id{})
                    range = {range.first == Id{} ? first : std::min(range.first, first),
                             std::max(range.second, row[1].as<Id>())};
                });
  }
  return range;
}

store::Job folding_job(store::Store& store) {
  const auto advance = [&store] {
    const std::vector<Sum> seen =
        store.read([](store::Reader& reader) { return reader.select(new_sums, {"LIMIT ?", {kFoldedAtOnce}}); });
    if (!seen.empty()) store.perform(fold(seen));
    return seen.size() == kFoldedAtOnce;
  };
  return {"fold_sums", advance, std::chrono::seconds{2}};
}

}  // namespace laisee::wallet
