#include "access/staff.h"

#include <sodium.h>

#include "core/text.h"

namespace laisee::access {
namespace {

constexpr std::size_t kOperatorsMax = 1000;
// OWASP's recommended least for Argon2id.
constexpr unsigned kPasses = 2;
constexpr std::size_t kMemoryBytes = std::size_t{19} << 20;

}  // namespace

void want_staff(store::Wants& wants) {
  want_revision(wants);
  wants.add_range(operators, {});
  wants.add_range(sessions, {});
}

v1::Operator describe(const Operator& person) {
  v1::Operator described;
  described.set_name(person.name);
  described.set_role(person.role);
  described.set_every_app(person.app == kEveryApp);
  described.set_created_at_ms(epoch_ms(person.created_at));
  return described;
}

api::Principal principal_of(const Operator& person) {
  api::Principal principal{"operator:" + person.name, {"view"}, std::nullopt, person.name};
  if (person.app != kEveryApp) principal.only_app = person.app;
  if (person.role == "operator" || person.role == "owner") principal.rights.emplace("campaigns");
  if (person.role == "finance" || person.role == "owner") principal.rights.emplace("finance");
  if (person.role == "owner") principal.rights.emplace("own");
  return principal;
}

Result<std::string> hash_password(const std::string& password) {
  if (count_characters(password) < 12U) return refuse(kInvalidArgument, "a password needs 12 characters or more");
  std::array<char, crypto_pwhash_argon2id_STRBYTES> hash{};
  if (crypto_pwhash_argon2id_str(hash.data(), password.data(), password.size(), kPasses, kMemoryBytes) != 0)
    return unavailable("out of memory");
  return hash.data();
}

bool password_matches(const std::string& hash, const std::string& password) {
  return crypto_pwhash_argon2id_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

Result<Operator> add_operator(store::Txn& txn, Operator person) {
  if (txn.find(operators, {person.name}) != nullptr) return refuse(kRequestConflict, "this name is taken");
  if (txn.range(operators, {}).size() >= kOperatorsMax)
    return refuse(kInvalidArgument, "there may be at most {} operators", kOperatorsMax);
  person.created_at = txn.now();
  txn.put(operators, person);
  raise_revision(txn);
  return person;
}

void end_sessions(store::Txn& txn, const std::string& name, const Bytes& kept) {
  for (const Session* session : txn.range(sessions, {})) {
    if (session->operator_name == name && session->secret_hash != kept) txn.erase(sessions, {session->secret_hash});
  }
  raise_revision(txn);
}

}  // namespace laisee::access
