#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "laisee/v1/grants.pb.h"
#include "model.h"

namespace laisee::test {
namespace {

struct Grant {
  std::multiset<std::pair<std::int64_t, Coins>> rows;
  Coins total = 0;
  std::string id{};
  bool paid = false;
};

class GrantModel {
 public:
  explicit GrantModel(Model& model) : m_(model) {}

  Move upload() {
    Grant grant;
    for (std::int64_t rows = m_.one_in(10) ? 600 : m_.between(1, 5); rows > 0; --rows)
      grant.total += grant.rows.emplace(m_.any_user(), m_.between(1, 9))->second;
    if (!grants_.empty() && m_.one_in(3)) grant = m_.recent(grants_, 5);
    std::string file = "user_id,asset,amount";
    for (const auto& [user, amount] : grant.rows) file += fmt::format("\n{},COIN,{}", user, amount);
    return {.rpc = "UploadGrant",
            .fields = file,
            .takes_id = false,
            .alone = true,
            .apply = with<v1::GrantResponse>([=, this](const auto& answer) {
              const auto earlier = std::ranges::find(grants_, grant.rows, &Grant::rows);
              EXPECT_EQ(answer.sent_before(), earlier != grants_.end());
              EXPECT_EQ(answer.grant().totals(0).amount(), grant.total);
              if (earlier == grants_.end()) grants_.emplace_back(grant).id = answer.grant().grant_id();
            })};
  }

  std::optional<Move> run() {
    if (grants_.empty()) return std::nullopt;
    Grant* grant = &m_.recent(grants_, 2);
    return Move{.rpc = "RunGrant",
                .fields = fmt::format(R"("grant_id":"{}")", grant->id),
                .alone = true,
                .object =
                    [=, this](Objections& no) {
                      if (!grant->paid) m_.can_issue(no, "grants", grant->total);
                    },
                .apply =
                    [=, this](const auto*) {
                      m_.work("pay_grants");
                      if (std::exchange(grant->paid, true)) return;
                      const Model::Charges charges = m_.issue("grants", grant->total);
                      for (const auto& [user, amount] : grant->rows)
                        m_.closed.contains(user) ? m_.give_back(charges, amount)
                                                 : void(m_.change(user, "COIN", amount));
                    }};
  }

 private:
  Model& m_;
  std::deque<Grant> grants_;
};

}  // namespace

void model_grants(Model& model) {
  const auto grants = std::make_shared<GrantModel>(model);
  model.add(1, [grants] { return grants->upload(); });
  model.add(1, [grants] { return grants->run(); });
}

}  // namespace laisee::test
