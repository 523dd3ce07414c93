#include <malloc.h>

#include "codes/operations.h"
#include "properties.h"
#include "world.h"

namespace laisee::codes {
namespace {

using namespace std::chrono_literals;

const Keyring kKeys("a master key");

TEST(CodeFormat, ADerivedCodeReadsBackAsItsPlaceInItsAppOnly) {
  test::check_property([] {
    const int length = *rc::gen::inRange(kShortest, kLongest + 1);
    const Place place{*rc::gen::inRange(1, 100'001), *rc::gen::inRange<std::int64_t>(0, kCodesMax)};
    const std::string code = Cipher(kKeys, AppId{1}).derive(length, place);
    const auto read = Cipher(kKeys, AppId{1}).read(code).place;
    RC_ASSERT(std::ssize(code) == length);
    RC_ASSERT(read && read->batch_serial == place.batch_serial && read->number == place.number);
    RC_ASSERT(!Cipher(kKeys, AppId{2}).read(code).place);
  });
}

TEST(CodeFormat, RandomCodesShowNoPatternThoughTheirKeysAreInOrder) {
  constexpr int kCodes = 6400;
  const Cipher cipher(kKeys, AppId{1});
  Random random(1);
  std::map<std::pair<int, char>, int> seen;
  ListKey previous{};
  for (int slice = 0; slice < kCodes; ++slice) {
    const std::string code = cipher.draw(16, slice, kCodesMax, random);
    const ListKey key = cipher.read(code).key.value();
    ASSERT_LT(std::exchange(previous, key), key);
    for (int place = 0; place < 16; ++place) ++seen[{place, code[place]}];
  }
  ASSERT_EQ(seen.size(), 16 * 32);
  for (const auto& [symbol, count] : seen)
    EXPECT_NEAR(count, kCodes / 32.0, 65) << symbol.second << " at " << symbol.first;
}

TEST(CodeFormat, HowACodeIsTypedDoesNotMatter) {
  for (const char* typed :
       {"abcd-2345", " ABCD 2345\n", "ａｂｃｄ－２３４５", "AB\u200BCD\u30002345", "\uFEFFABCD–2345"})
    EXPECT_EQ(normalise(typed), "ABCD2345") << typed;
  EXPECT_EQ(normalise("新年 快乐"), "新年快乐");
}

TEST(CodeFormat, TheSafeLengthKeepsAGuessToOneIn2To40) {
  EXPECT_EQ(safe_length(1 << 20), 12);
  EXPECT_EQ(safe_length((1 << 20) + 1), 13);
  EXPECT_EQ(safe_length(100'000 * kCodesMax), 16);
}

Limiter::Item guess(std::int64_t user, const std::string& device, std::uint64_t attempt) {
  Limiter::Item item;
  item.set_app(1);
  item.set_at_ms(1000);
  item.set_user_id(user);
  item.set_device(device);
  item.set_attempt(attempt);
  return item;
}

std::size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(GuessLimits, AFloodOfDevicesNeitherGrowsMemoryNorLiftsABlock) {
  Limiter limiter;
  std::uint64_t attempts = 0;
  for (int user = 1; user <= 30; ++user) limiter.report(guess(user, "known", ++attempts), Limiter::Item::WRONG);
  ASSERT_FALSE(limiter.check(guess(99, "known", 0)));
  const auto flood = [&] {
    for (int i = 0; i < 300'000; ++i) {
      ++attempts;
      limiter.report(guess(static_cast<std::int64_t>(attempts), std::to_string(attempts), attempts),
                     Limiter::Item::WRONG);
    }
    return heap_in_use();
  };
  const std::size_t when_full = flood();
  EXPECT_LT(flood(), when_full + (1 << 20));
  EXPECT_FALSE(limiter.check(guess(99, "known", 0)));
  EXPECT_TRUE(limiter.check(guess(99, "another", 0)));
}

class Codes : public test::World {
 protected:
  Batch create(std::string_view fields) {
    const auto made = admin().must<v1::BatchResponse>(
        "CreateBatch", fmt::format(R"({{"command_id":"{}","name":"n","rewards":[{{"asset":"COIN","amount":5}}],{}}})",
                                   api::new_request_id(), fields));
    return reload(made->batch().batch_id());
  }

  Batch reload(const std::string& id) {
    return node->store.read([&](store::Reader& reader) { return find_batch(reader, AppId{1}, id).value(); });
  }

  std::vector<std::string> exported(const Batch& batch) {
    std::istringstream csv(
        admin().must<v1::CsvChunk>("ExportCodes", fmt::format(R"({{"batch_id":"{}"}})", batch_text(batch.id)))->data());
    std::vector<std::string> found;
    for (std::string line; std::getline(csv, line);) found.push_back(line.substr(0, line.find(',')));
    return {found.begin() + 1, found.end()};
  }

  std::string_view redeem(std::int64_t user, const std::string& code) {
    return code_of(player(user), "RedeemCode", fmt::format(R"({{"command_id":"new","code":"{}"}})", code));
  }
};

TEST_P(Codes, OnesThatFailTheCheckCostNoRead) {
  const std::string code = exported(create(R"("scheme":"sequence","count":1)")).front();
  create(R"("scheme":"shared","code":"NEWYEAR88","max_redemptions":1)");
  const int before = tap.reads;
  std::int64_t user = 0;
  for (std::size_t place = 0; place < code.size(); ++place) {
    std::string typo = code;
    typo[place] = typo[place] == 'A' ? 'B' : 'A';
    EXPECT_EQ(redeem(++user, typo), "CODE_INVALID");
  }
  EXPECT_EQ(redeem(++user, "not a code at all"), "CODE_INVALID");
  EXPECT_EQ(tap.reads, before);
  EXPECT_EQ(redeem(++user, code), "OK");
  EXPECT_GT(tap.reads, before);
}

TEST_P(Codes, DrawsThatRepeatExistingCodesAreMadeUpFor) {
  // Batches of one size that draw the same numbers draw the same codes.
  const auto generate_from_seed = [&](const Batch& batch) {
    Random random(1);
    node->store.perform(generation_step(database.keys(), batch, random));
    const std::int64_t added = reload(batch_text(batch.id)).generated_count;
    run_job("work_on_batches");
    return added;
  };
  const Batch old = create(R"("scheme":"random","count":1000)");
  ASSERT_EQ(generate_from_seed(old), kRunSize);
  const std::vector<std::string> old_codes = exported(old);
  const Batch batch = create(R"("scheme":"random","count":1000)");
  ASSERT_EQ(generate_from_seed(batch), 0);

  EXPECT_EQ(exported(old), old_codes);
  std::set<std::string> all(old_codes.begin(), old_codes.end());
  for (const std::string& code : exported(batch)) all.insert(code);
  EXPECT_EQ(all.size(), 2000);
  EXPECT_EQ(
      admin().must<v1::CodeResponse>("LookUpCode", fmt::format(R"({{"code":"{}"}})", old_codes.front()))->batch_id(),
      batch_text(old.id));
}

TEST_P(Codes, ABatchPaysUntilTheMillisecondBeforeItsEnd) {
  const auto codes = exported(create(R"("scheme":"encoded","count":2,"end_ms":1798779600000)"));
  set_time(test::at("2026-12-31T23:59:59.999-05:00"));
  EXPECT_EQ(redeem(1, codes[0]), "OK");
  set_time(test::at("2027-01-01T00:00:00-05:00"));
  EXPECT_EQ(redeem(2, codes[1]), "CODE_EXPIRED");
}

TEST_P(Codes, ARollbackGoesOnPastManyPlayersWhoHaveNothingLeft) {
  const std::string id =
      admin()
          .must<v1::BatchResponse>(
              "CreateBatch", R"({"command_id":"b","name":"n","scheme":"shared","code":"TWO-ASSETS","max_redemptions":99,
      "rewards":[{"asset":"COIN","amount":5},{"asset":"EXP","amount":5}]})")
          ->batch()
          .batch_id();
  for (int user = 1; user <= 70; ++user) {
    ASSERT_EQ(redeem(user, "TWO-ASSETS"), "OK");
    for (const char* asset : {"COIN", "EXP"}) {
      if (user < 70)
        admin().must("Debit",
                     fmt::format(R"({{"command_id":"{0}{1}","user_id":{0},"asset":"{1}","amount":5}})", user, asset));
    }
  }
  admin().must("RollBack", fmt::format(R"({{"command_id":"r","batch_id":"{}","reason":"a leak"}})", id));
  run_job("work_on_batches");
  EXPECT_EQ(describe(reload(id)).rollback().totals(1).shortfall(), 69 * 5);
  EXPECT_EQ(balance(70, "EXP"), 0);
}

TEST_P(Codes, UnusedOnesAreArchivedLongAfterTheEndAndTheCountsStay) {
  const Instant end = node->store.now() + 1h;
  const Batch batch = create(fmt::format(R"("scheme":"random","count":1200,"end_ms":{})", epoch_ms(end)));
  run_job("work_on_batches");
  const std::string used = exported(batch)[700];
  ASSERT_EQ(redeem(1, used), "OK");
  set_time(end + std::chrono::days{90} - 1ms);
  run_job("work_on_batches");
  EXPECT_EQ(count("listed_codes"), 1200);
  set_time(end + std::chrono::days{90});
  run_job("work_on_batches");
  EXPECT_EQ(count("listed_codes"), 1);
  EXPECT_EQ(exported(batch), std::vector{used});
  const v1::Batch after = describe(reload(batch_text(batch.id)));
  EXPECT_EQ(std::tuple(after.generated(), after.redeemed(), after.archived(), after.remaining()),
            std::tuple(1200, 1, 1199, 0));
}

ON_EACH_DATABASE(Codes);

}  // namespace
}  // namespace laisee::codes
