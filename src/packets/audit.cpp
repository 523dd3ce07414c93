#include "packets/funding.h"
#include "packets/packet.h"
#include "packets/packets.h"

namespace laisee::packets {
namespace {

void audit_totals(wallet::Books& books) {
  const store::Sql sql("SELECT " + packets.column_list("p.") +
                       ", c.claim_count, c.claimed, c.waiting_count, c.waiting FROM packets p LEFT JOIN ("
                       "SELECT packet_id, COUNT(*) AS claim_count, SUM(amount) AS claimed, "
                       "SUM(CASE WHEN transaction_id = 0 THEN 1 ELSE 0 END) AS waiting_count, "
                       "SUM(CASE WHEN transaction_id = 0 THEN amount ELSE 0 END) AS waiting FROM claims GROUP BY "
                       "packet_id) c ON c.packet_id = p.id");
  books.reader.each(sql, [&](store::Values row) {
    const Packet packet = packets.read(row);
    const store::Values sums = row.subspan(packets.columns.size());
    const bool refunded = packet.state == State::refunded;
    books.held_in_packets[{packet.app, std::string(wallet::kCoin)}] +=
        wallet::Total{refunded ? 0 : packet.remaining_amount} + sums[3].number;

    if (wallet::Total{sums[1].number} + packet.remaining_amount != packet.total_amount ||
        sums[0].number != packet.claimed_count()) {
      books.findings.add("packet {}: it was {} in {} shares, but has {} in {} claims and {} in {} shares left",
                         packet_text(packet), packet.total_amount, packet.packet_count, sums[1].number, sums[0].number,
                         packet.remaining_amount, packet.remaining_count);
    }
    const bool settled = (refunded || packet.state == State::finished) && sums[2].number == 0;
    if (refunded != (packet.refund_transaction_id != Id{}) ||
        (packet.state == State::finished && packet.remaining_amount != 0) || sums[2].number != packet.waiting_count ||
        (!settled && packet.due_at == Instant{})) {
      books.findings.add("packet {}: its state does not fit what it still holds", packet_text(packet));
    }
  });
}

// A share that was edited would be paid as it stands, so live packets' shares are checked too.
void audit_shares(wallet::Books& books) {
  Packet packet{};
  std::int64_t index = 0;
  wallet::Total unclaimed = 0;
  const auto check = [&] {
    if (packet.id == Id{} || (unclaimed == packet.remaining_amount && index == packet.packet_count)) return;
    books.findings.add("packet {}: its unclaimed shares sum to {}, not {}", packet_text(packet), unclaimed,
                       packet.remaining_amount);
  };
  books.reader.each({"SELECT " + packets.column_list("p.") +
                         ", s.amounts FROM packets p LEFT JOIN packet_shares s ON s.packet_id = p.id "
                         "WHERE p.state <= ? ORDER BY p.id, s.run",
                     {State::drawing}},
                    [&](store::Values row) {
                      if (row[0].as<Id>() != packet.id) {
                        check();
                        packet = packets.read(row);
                        unclaimed = index = 0;
                      }
                      for (const Coins share : decode_shares({.amounts = row.back().as<Bytes>()})) {
                        if (index++ >= packet.claimed_count()) unclaimed += share;
                      }
                    });
  check();
}

}  // namespace

void audit(wallet::Books& books) {
  audit_totals(books);
  audit_shares(books);
  wallet::audit_caused(books, {"sending of packet", kCreateType,
                               "SELECT app, id AS source_id, CASE WHEN funding = 0 THEN sender_user_id ELSE 0 END AS "
                               "user_id, transaction_id, -total_amount AS amount FROM packets",
                               "rp_"});
  for (const auto& [funding, biz_type] :
       {std::pair{Funding::house, kHouseFundingType}, {Funding::prepaid, kPrepaidFundingType}}) {
    wallet::audit_caused(books, {"funding of packet", biz_type,
                                 fmt::format("SELECT app, id AS source_id, 0 AS user_id, transaction_id, total_amount "
                                             "AS amount FROM packets WHERE funding = {}",
                                             raw(funding)),
                                 "rp_"});
  }
  wallet::audit_caused(
      books, {"return of house packet", kHouseReturnType,
              fmt::format("SELECT app, id AS source_id, 0 AS user_id, refund_transaction_id AS transaction_id, "
                          "-remaining_amount AS amount FROM packets WHERE funding = {} AND refund_transaction_id <> 0",
                          raw(Funding::house)),
              "rp_"});
  books.reader.each({"SELECT " + packets.column_list("p.") +
                     ", c.user_id FROM packets p JOIN claims c ON c.packet_id = p.id LEFT JOIN packet_recipients r ON "
                     "r.packet_id = c.packet_id AND r.user_id = c.user_id "
                     "WHERE p.for_recipients = 1 AND r.user_id IS NULL"},
                    [&](store::Values row) {
                      books.findings.add("packet {}: user {} has a share, but is not among its recipients",
                                         packet_text(packets.read(row)), row.back().number);
                    });
  wallet::audit_caused(
      books, {"refund of packet", kRefundType,
              "SELECT app, id AS source_id, sender_user_id AS user_id, refund_transaction_id AS transaction_id, "
              "remaining_amount AS amount FROM packets WHERE refund_transaction_id <> 0",
              "rp_"});
  wallet::audit_caused(books,
                       {"claim on packet", kClaimType,
                        "SELECT p.app, c.packet_id AS source_id, c.user_id, c.transaction_id, c.amount FROM claims c "
                        "LEFT JOIN packets p ON p.id = c.packet_id WHERE c.transaction_id <> 0",
                        "rp_"});
}

}  // namespace laisee::packets
