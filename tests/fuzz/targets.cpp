#include <boost/json.hpp>
#include <cstdlib>
#include <map>

#include "access/tokens.h"
#include "api/http_parser.h"
#include "api/json_writer.h"
#include "api/request_reader.h"
#include "api/routes.h"
#include "api/session_cookie.h"
#include "api/validate.h"
#include "codes/code_file.h"
#include "codes/format.h"
#include "core/address.h"
#include "core/ensure.h"
#include "grants/grant_file.h"
#include "laisee/v1/delivery.pb.h"
#include "laisee/v1/stored.pb.h"

namespace laisee {
namespace {

const std::vector<api::Operation>& operations() {
  static const std::vector<api::Operation> all = [] {
    std::vector<api::Operation> made = api::contract_operations();
    for (api::Operation& operation : made) operation.handler = [](const api::CallPtr&) {};
    return made;
  }();
  return all;
}

void ensure_text(const Status& outcome) {
  ensure(outcome || count_characters(outcome.error().message), "a refusal is UTF-8");
}

// What is accepted must write as JSON that parses.
void read_message(api::pb::Message& message, api::Sender sender, std::string_view json) {
  Status read = api::RequestReader(message, sender).read_json(json);
  if (read) read = api::validate(message);
  ensure_text(read);
  if (read) boost::json::parse(api::to_json(message));
}

// The first byte picks the RPC.
void json_body(std::string_view input) {
  if (input.empty()) return;
  const api::Operation& operation = operations()[static_cast<unsigned char>(input[0]) % operations().size()];
  for (const api::Sender sender : {api::Sender::player, api::Sender::trusted})
    read_message(*api::MessagePtr(operation.request_prototype->New()), sender, input.substr(1));
}

void stream_command(std::string_view input) {
  v1::StreamCommand command;
  read_message(command, api::Sender::player, input);
}

void http_request(std::string_view input) {
  static const api::Router router(operations());
  api::HttpRequest request;
  api::HttpParser parser(request);
  for (boost::system::error_code error; !error && !parser.is_done() && !input.empty();)
    input.remove_prefix(parser.put(boost::asio::buffer(input), error));
  std::ignore = request.bearer();
  api::session_of(request);
  if (const auto address = Address::parse(request.forwarded_for))
    ensure(Address::parse(address->subscriber().text()).has_value(), "an address reads back");
  const auto target = router.resolve(request.method, request.target);
  if (!target) return ensure_text(std::unexpected(target.error()));
  const api::MessagePtr message(target->route->operation->request_prototype->New());
  Status read = api::read_request(*message, api::Sender::trusted, *target, request.body);
  ensure_text(read ? api::validate(*message) : read);
}

// As it stands, which must never verify, and as the claims of a token that is rightly signed.
void token(std::string_view input) {
  static const std::vector<access::VerifyingKey> keys{{"HS256", "a secret that only the fuzzer has"}};
  const Instant now = from_epoch_ms(1'800'000'000'000);
  ensure(!access::verify_token(input, {}, keys, now), "a token cannot be guessed");
  const std::string head = to_base64(R"({"alg":"HS256"})", Base64::url) + "." + to_base64(input, Base64::url);
  const auto read =
      access::verify_token(head + "." + to_base64(hmac_sha256(keys[0].key, head), Base64::url), {}, keys, now);
  ensure(!read || (read->player.user > UserId{} && read->expires_at > now),
         "a token names a player, and has not expired");
}

void typed_code(std::string_view input) {
  static const Keyring keys("a master key that only the fuzzer has");
  if (!count_characters(input)) return;
  const std::string code = normalise(input);
  ensure(count_characters(code).has_value(), "a normalised code is UTF-8");
  const codes::Cipher cipher(keys, AppId{1});
  if (const auto place = cipher.read(code).place)
    ensure(cipher.derive(static_cast<int>(code.size()), *place) == code, "a place has one code");
}

void code_file(std::string_view input) {
  ensure_text(codes::read_code_file(input, [](const std::string& code, std::int64_t) {
    ensure(codes::check_chosen(normalise(code)).has_value() && !code.contains('\n'), "an imported code is valid");
  }));
}

void grant_file(std::string_view input) {
  v1::UploadGrantRequest request;
  request.set_file(std::string(input));
  for (const char* kind : {"rewards", "users"}) {
    request.set_kind(kind);
    const auto file = grants::read_grant_file(request, {{{"COIN", false}, {"EXP", true}}, {1, 2}});
    if (!file) {
      ensure_text(std::unexpected(file.error()));
      continue;
    }
    boost::json::parse(api::to_json(file->preview));
    Coins unpaid = 0;
    for (const v1::Reward& total : file->preview.totals()) unpaid += file->runs.empty() ? 0 : total.amount();
    for (v1::GrantRun run; const Bytes& packed : file->runs) {
      run.ParseFromString(packed);
      for (int i = 0; i < run.assets_size(); ++i) unpaid -= run.values(i);
    }
    ensure(unpaid == 0 && file->runs.empty() == (file->preview.error_count() > 0),
           "a file pays its preview's totals, or has errors");
  }
}

}  // namespace

// FUZZ_TARGET names one, and tests/fuzz/seeds has a folder for each.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"json_body", json_body},  {"stream_command", stream_command}, {"http_request", http_request},
          {"token", token},          {"typed_code", typed_code},         {"code_file", code_file},
          {"grant_file", grant_file}}
          .at(std::getenv("FUZZ_TARGET"));
  target({data, size});
  return 0;
}

}  // namespace laisee
