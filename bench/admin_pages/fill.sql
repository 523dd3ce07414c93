-- Synthetic rows for the first app, from :start_ms on. They have no valid hashes, so they would fail an audit.
-- Ids grow with time as laisee's do, by 4,096 in a microsecond. Statements end with a semicolon and a blank line.

-- User 1 sends a tenth of the packets, and room-0 gets another tenth. One in seven is refunded, and the rest finished.
WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i + 1 < :packets),
  made(i, id, at, refunded) AS (
    SELECT i, :start_id + i * :packet_us * 4096, :start_ms + i * :packet_us / 1000, i % 7 = 6 FROM counter)
INSERT INTO packets (id, app, secret, sender_user_id, room_id, region_id, packet_type, split, greeting, total_amount,
  packet_count, forbid_self_claim, created_at, open_at, expires_at, draw_at, transaction_id, state, due_at,
  remaining_amount, remaining_count, refund_transaction_id, refunded_at, entrant_count, last_ticket, waiting_count,
  version)
SELECT id, 1, i + 1, iif(i % 10 = 0, 1, 2 + i % :others), 'room-' || iif(i % 10 = 1, 0, 1 + i % 9973), 1 + i % 20,
  iif(i % 11 = 0, 'delayed', 'normal'), 'lucky', 'Good fortune', 10,
  1, 0, at, at, at + 60000, 0, id, iif(refunded, 4, 2), 0,
  10 * refunded, refunded, id * refunded, (at + 60000) * refunded, 0, x'', 0, 1
FROM made;

INSERT INTO claims (packet_id, user_id, share, amount, transaction_id, created_at, version)
SELECT id, 2, 0, 10, id, created_at, 1 FROM packets WHERE state = 2;

-- User 1 has a tenth of the entries. The others take turns, so every account's numbers have no gaps.
WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i + 1 < :entries),
  made(i, id, user_id, number) AS (
    SELECT i, :start_id + i * :entry_us * 4096 + 1, iif(i % 10 = 0, 1, 2 + (i - i / 10 - 1) % :others),
      1 + iif(i % 10 = 0, i / 10, (i - i / 10 - 1) / :others)
    FROM counter)
INSERT INTO entries (id, app, user_id, asset, scope, number, delta, balance_after, transaction_id, biz_type,
  counterparty_kind, source_id, counterparty, command_id, label, reason, created_at, tag, version)
SELECT id, 1, user_id, 'COIN', 0, number, 10, 10 * number, id, 'red_packet_claim',
  'packet', :start_id + i * :packets / :entries * :packet_us * 4096, printf('rp_%032x', i), printf('%036d', i), '', '',
  :start_ms + i * :entry_us / 1000, zeroblob(16), 1
FROM made;

INSERT INTO accounts (app, user_id, asset, scope, balance, entry_count, issued, retired, chain, version)
SELECT app, user_id, asset, scope, 10 * count(*), count(*), 10 * count(*), 0, zeroblob(16), 1
FROM entries GROUP BY app, user_id, asset, scope;
