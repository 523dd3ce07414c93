#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <boost/algorithm/string.hpp>

#include "laisee/v1/codes.pb.h"
#include "model.h"

namespace laisee::test {
namespace {

constexpr int kCodes = 20;
constexpr int kEachPlayer = 2;

struct Batch {
  std::string id;
  Coins reward;
  // One for a shared batch.
  std::vector<std::string> codes;
  std::set<std::size_t> used{};
  std::multiset<std::int64_t> redeemers{};
  std::vector<std::int64_t> standing{};
  bool disabled = false;
};

class CodeModel {
 public:
  explicit CodeModel(Model& model) : m_(model) {}

  Move create() {
    const Coins reward = m_.between(1, 200);
    const std::string scheme = std::array{"shared", "sequence", "encoded", "random"}[m_.between(0, 3)];
    const std::string code = fmt::format("SHARED{}", ++drafted_);
    const std::string size = scheme == "shared" ? fmt::format(R"("code":"{}","max_redemptions":{})", code, kCodes)
                                                : fmt::format(R"("count":{})", kCodes);
    return {.rpc = "CreateBatch",
            .fields = fmt::format(
                R"("name":"n","scheme":"{}",{},"per_player_limit":{},"rewards":[{{"asset":"COIN","amount":{}}}])",
                scheme, size, kEachPlayer, reward),
            .alone = true,
            .apply = with<v1::BatchResponse>([=, this](const auto& answer) {
              m_.work("work_on_batches");
              Batch& batch = batches_.emplace_back(answer.batch().batch_id(), reward);
              std::vector<std::string> lines;
              boost::split(lines, m_.get<v1::CsvChunk>("ExportCodes", named(batch)).data(), boost::is_any_of("\n"));
              for (const std::string& line : std::span(lines).subspan(1, lines.size() - 2))
                batch.codes.push_back(line.substr(0, line.find(',')));
              ASSERT_EQ(batch.codes.size(), scheme == "shared" ? 1 : kCodes);
            })};
  }

  std::optional<Move> redeem() {
    if (batches_.empty()) return std::nullopt;
    Batch* batch = &m_.recent(batches_, 4);
    const std::int64_t user = m_.any_user();
    const std::size_t number = m_.between(0, kCodes - 1) % batch->codes.size();
    const bool mistyped = m_.one_in(20);
    return Move{
        .rpc = "RedeemCode",
        .player = user,
        .fields = fmt::format(R"("code":" {}{}")", boost::to_lower_copy(batch->codes[number]), mistyped ? "!" : ""),
        .object =
            [=, this](Objections& no) {
              if (no.when(mistyped, "CODE_INVALID").contains("CODE_INVALID")) return;
              no.when(batch->disabled, "CODE_DISABLED")
                  .when(batch->codes.size() > 1 && batch->used.contains(number), "CODE_USED");
              no.when(batch->redeemers.count(user) >= kEachPlayer, "CODE_LIMIT_REACHED")
                  .when(batch->redeemers.size() >= kCodes, "CODE_SOLD_OUT");
              m_.can_act(no, user);
              m_.can_issue(no, "codes", batch->reward);
            },
        .apply = with<v1::RedeemCodeResponse>([=, this](const auto& answer) {
          EXPECT_EQ(answer.rewards(0).amount(), batch->reward);
          batch->used.insert(number);
          batch->redeemers.insert(batch->standing.emplace_back(user));
          m_.issue("codes", batch->reward);
          m_.change(user, "COIN", batch->reward);
        })};
  }

  std::optional<Move> switch_batch() {
    if (batches_.empty()) return std::nullopt;
    Batch* batch = &m_.recent(batches_, 4);
    const bool disables = m_.one_in(3);
    return Move{.rpc = disables ? "DisableBatch" : "EnableBatch", .fields = named(*batch), .apply = [=](const auto*) {
                  batch->disabled = disables;
                }};
  }

  std::optional<Move> roll_back() {
    if (batches_.empty()) return std::nullopt;
    Batch* batch = &m_.recent(batches_, 6);
    return Move{.rpc = "RollBack",
                .fields = named(*batch) + R"(,"reason":"r")",
                .alone = true,
                .apply = [=, this](const auto*) {
                  m_.work("work_on_batches");
                  for (const std::int64_t user : std::exchange(batch->standing, {}))
                    m_.change(user, "COIN", -std::min(batch->reward, m_.balances[{user, "COIN"}]));
                }};
  }

 private:
  static std::string named(const Batch& batch) { return fmt::format(R"("batch_id":"{}")", batch.id); }

  Model& m_;
  std::deque<Batch> batches_;
  int drafted_ = 0;
};

}  // namespace

void model_codes(Model& model) {
  model.ask("UpdateCodeConfig", R"("wrong_per_account":0,"attempts_per_account":0)");
  const auto codes = std::make_shared<CodeModel>(model);
  model.add(2, [codes] { return codes->create(); });
  model.add(90, [codes] { return codes->redeem(); });
  model.add(3, [codes] { return codes->switch_batch(); });
  model.add(1, [codes] { return codes->roll_back(); });
}

}  // namespace laisee::test
