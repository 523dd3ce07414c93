#include "access/operators.h"
#include "access/staff.h"
#include "core/address.h"

namespace laisee::access {
namespace {

using namespace std::chrono_literals;

constexpr std::ptrdiff_t kSessionsEachMax = 20;

// Limits password guesses on this node. A guess counts from when it is asked, so that many at once get no further.
class GuessLimit {
 public:
  Status take(const api::Call& call, const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto now = Steady::now();
    for (const auto& [key, limit] : subjects(call, name)) {
      Guesses* known = guesses_.find(key);
      Guesses& guesses = known != nullptr && now < known->until ? *known : guesses_.put(key, {now + kWindow, 0});
      if (guesses.count++ < limit) continue;
      return std::unexpected(Refusal{kRateLimited, "there have been too many wrong passwords: try again later",
                                     std::chrono::ceil<std::chrono::seconds>(guesses.until - now)});
    }
    return {};
  }

  void give_back(const api::Call& call, const std::string& name) {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, limit] : subjects(call, name)) {
      if (Guesses* guesses = guesses_.find(key)) --guesses->count;
    }
  }

 private:
  static constexpr auto kWindow = 10min;

  struct Guesses {
    Steady::time_point until;
    int count;
  };

  static std::array<std::pair<CacheKey, int>, 2> subjects(const api::Call& call, const std::string& name) {
    const auto address = Address::parse(call.caller.address);
    return {{{cache_key("address " + (address ? address->subscriber().text() : "")), 100},
             {cache_key("name " + name), 10}}};
  }

  std::mutex mutex_;
  BoundedMap<CacheKey, Guesses> guesses_{100'000};
};

std::unexpected<Refusal> wrong_password() { return refuse(kUnauthenticated, "the name or the password is wrong"); }

// An unknown name takes as long as a wrong password.
Result<Operator> check_password(store::Store& store, const std::string& name, const std::string& password) {
  static const std::string decoy = hash_password(new_secret()).value();
  const auto person = store.read([&](store::Reader& reader) {
    const Operator* found = reader.find(operators, {name});
    return found != nullptr ? std::optional{*found} : std::nullopt;
  });
  if (!password_matches(person ? person->password_hash : decoy, password) || !person) return wrong_password();
  return *person;
}

// From here on the call is the operator's own, and is audited as theirs.
void act_as(api::Call& call, const Operator& person) {
  call.caller.audience = api::Audience::admin;
  call.caller.principal = std::make_shared<const api::Principal>(principal_of(person));
  if (person.app != kEveryApp) call.caller.app = person.app;
}

v1::SessionResponse describe_caller(store::RowSource& source, const api::Call& call) {
  v1::SessionResponse response;
  if (const Operator* person = source.find(operators, {call.caller.principal->operator_name}))
    *response.mutable_operator_() = describe(*person);
  response.mutable_rights()->Assign(call.caller.principal->rights.begin(), call.caller.principal->rights.end());
  response.set_app_code(source.find(apps, {call.app()})->app_code);
  return response;
}

template <class Request>
struct StartSession : api::Write<Request, v1::SessionResponse> {
  Operator person;

  void want(store::Wants& wants) const {
    want_staff(wants);
    wants.add(apps, {this->call.app()});
  }

  Result<v1::SessionResponse> run(store::Txn& txn) const {
    if constexpr (std::same_as<Request, v1::SetUpOwnerRequest>) {
      if (setup_token(txn, txn.keys()).empty()) return refuse(kForbidden, "this link has been used: sign in instead");
      LAISEE_TRY(add_operator(txn, person));
    }
    const Operator* stored = txn.find(operators, {person.name});
    if (stored == nullptr || stored->password_hash != person.password_hash) return wrong_password();

    auto all = txn.range(sessions, {});
    std::ranges::sort(all, std::greater{}, &Session::expires_at);
    std::ptrdiff_t own = 0;
    for (const Session* session : all) {
      const bool too_many = session->operator_name == person.name && ++own >= kSessionsEachMax;
      if (too_many || session->expires_at <= txn.now()) txn.erase(sessions, {session->secret_hash});
    }
    v1::SessionResponse response = describe_caller(txn, this->call);
    response.set_session("lss_" + new_secret());
    txn.put(sessions, {secret_hash(response.session()), person.name, txn.now() + api::kSessionLife});
    raise_revision(txn);
    return response;
  }
};

struct SignOut : api::Write<v1::SignOutRequest, v1::SessionResponse> {
  static void want(store::Wants& wants) { want_staff(wants); }

  Result<Response> run(store::Txn& txn) const {
    txn.erase(sessions, {call.caller.principal->session_hash});
    raise_revision(txn);
    Response response;
    response.set_session("");
    return response;
  }
};

struct ChangePassword : api::Write<v1::ChangePasswordRequest, v1::OperatorResponse> {
  Operator checked;
  std::string new_hash;

  static void want(store::Wants& wants) { want_staff(wants); }

  Result<Response> run(store::Txn& txn) const {
    const Operator* stored = txn.find(operators, {checked.name});
    if (stored == nullptr || stored->password_hash != checked.password_hash) return wrong_password();
    Operator person = *stored;
    person.password_hash = new_hash;
    txn.put(operators, person);
    end_sessions(txn, person.name, call.caller.principal->session_hash);
    Response response;
    *response.mutable_operator_() = describe(person);
    return response;
  }
};

Result<v1::SessionResponse> get_session(const api::Call& call, const v1::GetSessionRequest& /*request*/,
                                        store::Reader& reader) {
  return describe_caller(reader, call);
}

Status set_up_owner(api::Registry& registry, const api::CallPtr& call, const v1::SetUpOwnerRequest& request) {
  const std::string token =
      registry.store().read([](store::Reader& reader) { return setup_token(reader, reader.keys()); });
  if (token.empty() || !same_secret(token, request.token()))
    return refuse(kForbidden, "this link is wrong, or has been used: `laisee serve` prints it until there is an owner");
  const Result<std::string> hash = hash_password(request.password());
  LAISEE_TRY(hash);
  const Operator owner{request.name(), kEveryApp, "owner", *hash, {}};
  act_as(*call, owner);
  registry.submit<StartSession<v1::SetUpOwnerRequest>>(call, owner);
  return {};
}

Status sign_in(api::Registry& registry, const api::CallPtr& call, const v1::SignInRequest& request) {
  const Result<Operator> person = check_password(registry.store(), request.name(), request.password());
  LAISEE_TRY(person);
  act_as(*call, *person);
  registry.submit<StartSession<v1::SignInRequest>>(call, *person);
  return {};
}

Status change_password(api::Registry& registry, const api::CallPtr& call, const v1::ChangePasswordRequest& request) {
  const Result<Operator> person =
      check_password(registry.store(), call->caller.principal->operator_name, request.password());
  if (!person) return refuse(kInvalidArgument, "password is not the current one of a signed-in operator");
  const Result<std::string> hash = hash_password(request.new_password());
  LAISEE_TRY(hash);
  registry.submit<ChangePassword>(call, *person, *hash);
  return {};
}

const std::string& guessed_name(const api::Call& call, const v1::ChangePasswordRequest& /*request*/) {
  return call.caller.principal->operator_name;
}
const std::string& guessed_name(const api::Call& /*call*/, const auto& request) { return request.name(); }

// `start` checks a secret, and then submits the call or refuses.
template <class Request>
void serve_guess(api::Registry& registry, const std::shared_ptr<GuessLimit>& limit,
                 Status (*start)(api::Registry&, const api::CallPtr&, const Request&)) {
  registry.handle<Request>([&registry, limit, start](const api::CallPtr& call, const Request& request) {
    const std::string name = guessed_name(*call, request);
    if (const Status allowed = limit->take(*call, name); !allowed)
      return call->answer(std::unexpected(allowed.error()));
    registry.offload_slow(call, [&registry, limit, start, call, &request, name] {
      const Status started = start(registry, call, request);
      if (!started) return call->answer(std::unexpected(started.error()));
      limit->give_back(*call, name);
    });
  });
}

}  // namespace

void serve_sessions(api::Registry& registry) {
  const auto limit = std::make_shared<GuessLimit>();
  serve_guess(registry, limit, set_up_owner);
  serve_guess(registry, limit, sign_in);
  serve_guess(registry, limit, change_password);
  registry.write<SignOut>();
  registry.read(get_session);
}

}  // namespace laisee::access
