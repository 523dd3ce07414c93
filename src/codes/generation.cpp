#include "codes/operations.h"

namespace laisee::codes {

// A draw that repeats a code is dropped, and a later step makes up for it.
store::Step generation_step(const Keyring& keys, const Batch& seen, Random& random) {
  const Cipher cipher(keys, seen.app);
  const int length = terms_of(seen).length();
  const auto drawn = std::make_shared<std::vector<NewCode>>();
  for (std::int64_t slice = seen.generated_count; slice < std::min(seen.generated_count + kRunSize, seen.code_count);
       ++slice) {
    std::string text = cipher.draw(length, slice, seen.code_count, random);
    const ListKey key = cipher.read(text).key.value();
    drawn->push_back({std::move(text), key});
  }
  return {[seen, drawn](store::Wants& wants) {
            for (const NewCode& code : *drawn) wants.add(listed_codes, {seen.app, code.key.high, code.key.low});
            wants.add(batches, {seen.app, seen.id});
          },
          [seen, drawn](store::Txn& txn) -> Status {
            Batch batch = *txn.find(batches, {seen.app, seen.id});
            if (batch.generated_count != seen.generated_count || batch.disabled) return {};
            std::vector<NewCode> fresh = *drawn;
            std::erase_if(fresh, [&](const NewCode& code) {
              return txn.find(listed_codes, {batch.app, code.key.high, code.key.low}) != nullptr;
            });
            add_codes(txn, batch, fresh);
            save(txn, batch);
            return {};
          },
          drawn->size()};
}

}  // namespace laisee::codes
