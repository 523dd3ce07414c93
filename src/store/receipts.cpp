#include "store/receipts.h"

#include <boost/endian/conversion.hpp>

#include "core/ensure.h"

namespace laisee::store {

Receipt receipt_for(AppId app, UserId owner, std::string_view command_id) {
  const Bytes hash = digest(command_id, 16);
  const auto* bytes = reinterpret_cast<const unsigned char*>(hash.data());
  return {app, boost::endian::load_big_s64(bytes), boost::endian::load_big_s64(bytes + 8), owner, {}};
}

Status run_once(Command& command, const Receipt& key, Txn& txn, Id serial) {
  const Idempotency& given = *command.idempotency;
  if (const Receipt* receipt = txn.find(receipts, {key.app, key.command_high, key.command_low, key.owner})) {
    const Answer* answer = txn.find(answers, {receipt->answer});
    ensure(answer != nullptr, "a receipt has its answer");
    if (answer->fingerprint != given.fingerprint) {
      return refuse(kRequestConflict, "this command_id was used for a different request: use a new one");
    }
    // The first commit may be visible without being synced or replicated yet. This write makes our
    // own commit wait for that.
    txn.put(answers, *answer);
    command.restore_answer(answer->body);
    return {};
  }
  LAISEE_TRY(command.run(txn));
  std::optional<std::string> body = command.save_answer();
  if (!body) return {};
  txn.put(receipts, {key.app, key.command_high, key.command_low, key.owner, serial});
  txn.insert(answers, {serial, given.fingerprint, Bytes{std::move(*body)}});
  return {};
}

}  // namespace laisee::store
