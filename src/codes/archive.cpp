#include "api/messages.h"
#include "codes/operations.h"

namespace laisee::codes {
namespace {

ListKey key_of(const Cipher& cipher, const Batch& batch, const std::string& text) {
  return is_chosen(batch) ? cipher.key_of_chosen(normalise(text)) : cipher.read(text).key.value();
}

// Whether it is time. If not, the batch is looked at again tomorrow, by when the setting may have changed.
bool is_due(store::Txn& txn, Batch& batch) {
  const std::chrono::days kept{config_of(code_app_of(txn, batch.app)).archive_after_days()};
  const Instant due = from_epoch_ms(terms_of(batch).end_ms()) + kept;
  if (batch.archived_through > 0 || (kept.count() > 0 && due <= txn.now() && !batch.busy)) return true;
  batch.archive_at = txn.now() + std::chrono::days{1};
  if (due > txn.now()) batch.archive_at = std::min(batch.archive_at, due);
  return false;
}

}  // namespace

// Used and disabled codes stay, and so do all the counts.
store::Step archive_step(store::Reader& reader, const Batch& seen) {
  const CodeRun* run = reader.find(code_runs, {seen.id, seen.archived_through});
  const std::vector<std::string> texts = run != nullptr ? texts_of(reader.keys(), *run) : std::vector<std::string>{};
  std::vector<ListKey> keys;
  keys.reserve(texts.size());
  for (const std::string& text : texts) keys.push_back(key_of(Cipher(reader.keys(), seen.app), seen, text));

  return {[seen, keys](store::Wants& wants) {
            wants.add(code_apps, {seen.app});
            wants.add(batches, {seen.app, seen.id});
            wants.add(code_runs, {seen.id, seen.archived_through});
            for (std::int64_t i = 0; i < std::ssize(keys); ++i) {
              wants.add(listed_codes, {seen.app, keys[i].high, keys[i].low});
              wants.add(marks, {seen.id, seen.archived_through + i});
            }
          },
          [seen, keys, texts](store::Txn& txn) -> Status {
            Batch batch = *txn.find(batches, {seen.app, seen.id});
            if (batch.archived_through != seen.archived_through || batch.archive_at != seen.archive_at) return {};
            if (is_due(txn, batch)) {
              std::string kept;
              for (std::int64_t i = 0; i < std::ssize(keys); ++i) {
                const bool marked = txn.find(marks, {batch.id, seen.archived_through + i}) != nullptr;
                if (!marked) txn.erase(listed_codes, {batch.app, keys[i].high, keys[i].low});
                kept.append(marked ? texts[i] : "").append("\n");
              }
              if (!keys.empty()) txn.put(code_runs, {batch.id, seen.archived_through, txn.keys().seal(kept)});
              batch.archived_through = keys.empty() ? std::max<std::int64_t>(batch.generated_count, 1)
                                                    : batch.archived_through + std::ssize(keys);
            }
            if (batch.archived_through >= std::max<std::int64_t>(batch.generated_count, 1)) {
              v1::Batch terms = terms_of(batch);
              terms.set_archived(batch.scheme == "shared"
                                     ? 1 - batch.invalid_count
                                     : batch.generated_count - batch.redeemed_count - batch.invalid_count);
              batch.terms = api::pack(terms);
              batch.archive_at = {};
            }
            save(txn, batch);
            return {};
          },
          keys.size() + 1};
}

}  // namespace laisee::codes
