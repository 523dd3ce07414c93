#include "access/operators.h"

#include "access/staff.h"
#include "api/messages.h"

namespace laisee::access {
namespace {

constexpr Code kLastOwner{"LAST_OWNER", 409};

bool is_visible(const Operator& person, const api::Call& call) {
  return person.app == call.app() || (person.app == kEveryApp && !call.caller.principal->only_app);
}

v1::OperatorResponse respond_with(const Operator& person) {
  v1::OperatorResponse response;
  *response.mutable_operator_() = describe(person);
  return response;
}

Status check_owner_remains(store::Txn& txn, const Operator& leaving) {
  const auto takes_over = [&](const Operator* other) {
    return other->name != leaving.name && other->role == "owner" &&
           (other->app == kEveryApp || other->app == leaving.app);
  };
  if (leaving.role != "owner" || std::ranges::any_of(txn.range(operators, {}), takes_over)) return {};
  return refuse(kLastOwner, "this is the last owner: make another one first");
}

Result<Operator> find_operator(store::Txn& txn, const api::Call& call, const std::string& name) {
  const Operator* person = txn.find(operators, {name});
  if (person == nullptr || !is_visible(*person, call)) return refuse(kNotFound, "there is no operator with this name");
  return *person;
}

struct CreateOperator : api::Write<v1::CreateOperatorRequest, v1::OperatorResponse> {
  std::string password_hash;

  static void want(store::Wants& wants) { want_staff(wants); }

  Result<Response> run(store::Txn& txn) const {
    const v1::Operator& given = request.operator_();
    if (given.role().empty()) return refuse(kInvalidArgument, "role is required");
    if (given.every_app() && call.caller.principal->only_app)
      return refuse(kForbidden, "one who is limited to an app cannot add an operator for every app");
    const Result<Operator> person =
        add_operator(txn, {given.name(), given.every_app() ? kEveryApp : call.app(), given.role(), password_hash, {}});
    LAISEE_TRY(person);
    return respond_with(*person);
  }
};

struct UpdateOperator : api::Write<v1::UpdateOperatorRequest, v1::OperatorResponse> {
  std::string password_hash;

  static void want(store::Wants& wants) { want_staff(wants); }

  Result<Response> run(store::Txn& txn) {
    Result<Operator> person = find_operator(txn, call, request.operator_().name());
    LAISEE_TRY(person);
    note_before(describe(*person));
    if (const std::string& role = request.operator_().role(); !role.empty() && role != person->role) {
      LAISEE_TRY(check_owner_remains(txn, *person));
      person->role = role;
    }
    if (!password_hash.empty()) {
      person->password_hash = password_hash;
      end_sessions(txn, person->name);
    }
    txn.put(operators, *person);
    raise_revision(txn);
    return respond_with(*person);
  }
};

struct DeleteOperator : api::Write<v1::DeleteOperatorRequest, v1::OperatorResponse> {
  static void want(store::Wants& wants) { want_staff(wants); }

  Result<Response> run(store::Txn& txn) {
    const Result<Operator> person = find_operator(txn, call, request.name());
    LAISEE_TRY(person);
    note_before(describe(*person));
    LAISEE_TRY(check_owner_remains(txn, *person));
    txn.erase(operators, {person->name});
    end_sessions(txn, person->name);
    return respond_with(*person);
  }
};

Result<v1::ListOperatorsResponse> list_operators(const api::Call& call, const v1::ListOperatorsRequest& request,
                                                 store::Reader& reader) {
  auto people = reader.range(operators, {});
  std::erase_if(people, [&](const Operator* person) { return !is_visible(*person, call); });
  v1::ListOperatorsResponse response;
  for (const Operator* person : api::Page(request.paging()).slice(people, *response.mutable_paging()))
    *response.add_items() = describe(*person);
  return response;
}

// The hash is made before the command is queued, where it would hold up every other.
template <class Command>
void write_with_password(api::Registry& registry) {
  registry.handle<typename Command::Request>([&registry](const api::CallPtr& call, const auto& request) {
    registry.offload_slow(call, [&registry, call, &request] {
      const Result<std::string> hash = request.password().empty() ? "" : hash_password(request.password());
      if (!hash) return call->answer(std::unexpected(hash.error()));
      registry.submit<Command>(call, *hash);
    });
  });
}

}  // namespace

void serve_operators(api::Registry& registry) {
  write_with_password<CreateOperator>(registry);
  write_with_password<UpdateOperator>(registry);
  registry.write<DeleteOperator>();
  registry.read(list_operators);
}

std::string setup_token(store::RowSource& source, const Keyring& keys) {
  const auto is_owner = [](const Operator* person) { return person->role == "owner" && person->app == kEveryApp; };
  return std::ranges::any_of(source.range(operators, {}), is_owner) ? ""
                                                                    : to_hex(keys.tag(Keyring::Purpose::setup, "", 24));
}

Result<std::string> reset_password(store::Store& store, const std::string& name) {
  std::string password = new_secret().substr(0, 24);
  const Status outcome = store.perform(
      {want_staff, [&, hash = hash_password(password).value()](store::Txn& txn) -> Status {
         const Operator* stored = txn.find(operators, {name});
         if (stored == nullptr) return refuse(kNotFound, "there is no operator with this name");
         Operator person = *stored;
         person.password_hash = hash;
         txn.put(operators, person);
         end_sessions(txn, name);
         txn.insert(audit_log, {txn.new_id(), person.app == kEveryApp ? kFirstApp : person.app, "command-line", "",
                                "ResetPassword", "{}", "", api::to_json(describe(person)), txn.now()});
         return {};
       }});
  LAISEE_TRY(outcome);
  return password;
}

}  // namespace laisee::access
