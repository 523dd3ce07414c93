-- Synthetic rows for the first app, over the 30 days from $start_ms. They have no valid hashes, so they would fail
-- an audit. Each view fill_TABLE gives rows for TABLE, and the columns that it leaves out get zero or nothing.
-- Ids grow with time as laisee's do, by 4,096 in a microsecond.

CREATE TEMP VIEW numbers AS
WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i + 1 < $rows)
SELECT i FROM counter;

CREATE TEMP VIEW moments AS
SELECT i, 1 AS app, $start_id + i * $row_us * 4096 AS id, $start_ms + i * $row_us / 1000 AS created_at,
  iif(i % 10 = 0, 1, 2 + i % $others) AS user_id, 1 + i % 100 AS star_id,
  $today - 29 + i * 30 / $rows AS day
FROM numbers;

-- Packets. User 1 sends a tenth, and room-0 gets another tenth. One in seven is refunded, and the rest finished.
CREATE TEMP VIEW fill_packets AS
SELECT id, app, i + 1 AS secret, iif(i % 50 = 3, 0, user_id) AS sender_user_id, i % 50 = 3 AS funding, 1 AS announced,
  'room-' || iif(i % 10 = 1, 0, 1 + i % 9973) AS room_id, 1 + i % 20 AS region_id,
  iif(i % 11 = 0, 'delayed', 'normal') AS packet_type, 'lucky' AS split, 'Good fortune' AS greeting,
  10 AS total_amount, 1 AS packet_count, created_at, created_at AS open_at, created_at + 60000 AS expires_at,
  id AS transaction_id, iif(refunded, 4, 2) AS state, 10 * refunded AS remaining_amount, refunded AS remaining_count,
  id * refunded AS refund_transaction_id, (created_at + 60000) * refunded AS refunded_at
FROM (SELECT *, i % 7 = 6 AS refunded FROM moments);

CREATE TEMP VIEW fill_claims AS
SELECT id AS packet_id, 1 AS user_id, 10 AS amount, id AS transaction_id, created_at FROM packets WHERE state = 2;

-- Entries. Every tenth is user 1's, and the other users take turns at the rest until each has nine.
-- An entry with an even number is a win. These are the places of an entry and of the two before it in its account.
CREATE TEMP VIEW places AS
WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i + 1 < 10 * $others)
SELECT i, iif(i % 10 = 0, 1, 2 + turn % $others) AS user_id, 1 + iif(i % 10 = 0, i / 10, turn / $others) AS number,
  iif(i % 10 = 0, i - 10, (turn - $others) * 10 / 9 + 1) AS one_before,
  iif(i % 10 = 0, i - 20, (turn - 2 * $others) * 10 / 9 + 1) AS two_before
FROM (SELECT i, i - i / 10 - 1 AS turn FROM counter);

CREATE TEMP VIEW fill_entries AS
SELECT $start_id + i * $entry_step AS id, 1 AS app, user_id, 'COIN' AS asset, number, 10 AS delta,
  10 * number AS balance_after, $start_id + i * $entry_step AS transaction_id,
  iif(won, 'red_packet_claim', 'credit') AS biz_type, iif(won, 'packet', 'backend') AS counterparty_kind,
  iif(won, $start_id + i * $rows / (10 * $others) * $row_us * 4096, 0) AS source_id,
  iif(won, 'rp_00000000000000000000000000000000', '') AS counterparty,
  '00000000-0000-4000-8000-00000' || i AS command_id, $start_ms + i * $entry_step / 4096000 AS created_at,
  zeroblob(12) AS tag, iif(number > 1, $start_id + one_before * $entry_step, 0) AS previous_id,
  iif(won, number / 2, 0) AS win_number,
  iif(won AND number > 2, $start_id + two_before * $entry_step, 0) AS previous_win_id
FROM (SELECT *, number % 2 = 0 AS won FROM places);

-- Everyone's last entry is in the last ninth.
CREATE TEMP VIEW fill_accounts AS
SELECT app, user_id, asset, balance_after AS balance, number AS entry_count, balance_after AS issued,
  zeroblob(12) AS chain, id AS last_entry_id, number / 2 AS win_count,
  iif(win_number > 0, id, previous_id) AS last_win_id
FROM entries WHERE id >= $start_id + 8 * $others * 10 / 9 * $entry_step AND number = iif(user_id = 1, $others, 9);

-- Only user 1 has enough entries for a mark.
CREATE TEMP VIEW fill_entry_marks AS
WITH RECURSIVE counter(number) AS (SELECT 64 UNION ALL SELECT number + 64 FROM counter WHERE number < $others),
  trails(trail, stride) AS (VALUES (0, 1), (1, 2))
SELECT 1 AS app, 1 AS user_id, 'COIN' AS asset, trail, number,
  $start_id + (number * stride - 1) * 10 * $entry_step AS entry_id
FROM trails, counter WHERE number * stride <= $others;

-- Twenty sums for each quarter of an hour, as an app with many labels has. They do not add up to the entries.
CREATE TEMP VIEW fill_ledger_sums AS
WITH RECURSIVE slots(slot) AS (
    SELECT $start_ms / 900000 * 900000 UNION ALL SELECT slot + 900000 FROM slots WHERE slot + 900000 < $now_ms),
  labels(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM labels WHERE i < 19)
SELECT 1 AS app, slot, iif(i = 0, 'GEM', 'COIN') AS asset, 'credit' AS biz_type, 'label-' || i AS label, 1000 AS low,
  100 AS entry_count, $start_id + (slot - $start_ms) * 4096000 AS first_id,
  $start_id + (slot + 900000 - $start_ms) * 4096000 - 1 AS last_id
FROM slots, labels;

-- Payouts. Of each hundred, one is pending, one failed and the rest delivered.
CREATE TEMP VIEW fill_payouts AS
SELECT id, app, user_id, 'GEM' AS asset, 10 AS amount, id AS transaction_id, 'credit' AS biz_type,
  CASE i % 100 WHEN 1 THEN 0 WHEN 2 THEN 3 ELSE 2 END AS state, 1 AS attempts, created_at AS due_at, created_at,
  1 AS ever_sent, iif(i % 100 IN (1, 2), 0, created_at + 100) AS settled_at
FROM moments;

-- Gift codes: 1,000 batches, of which the first has half the redemptions.
CREATE TEMP VIEW fill_code_batches AS
WITH RECURSIVE counter(id) AS (SELECT $first_batch UNION ALL SELECT id + 1 FROM counter LIMIT 1000)
SELECT 1 AS app, id, 'sequence' AS scheme, $description AS terms, id AS family, id % 20 = 0 AS disabled,
  $rows AS code_count, $rows AS generated_count, iif(id = $first_batch, $rows / 2, $rows / 2000) AS redeemed_count
FROM counter;

CREATE TEMP VIEW fill_redemptions AS
SELECT app, user_id, batch_id AS family, i AS nth, id, batch_id, i AS number, 10 AS amount,
  'channel-' || (i % 7) AS channel, printf('10.%d.%d.1', i / 256 % 256, i % 256) AS address,
  'device-' || user_id AS device_id, created_at
FROM (SELECT *, $first_batch + iif(i % 2, 0, 1 + i / 2 % 999) AS batch_id FROM moments) ORDER BY user_id;

-- Tasks: ten of them, under a hundred stars. Every user has progress today.
CREATE TEMP VIEW fill_task_users AS
SELECT app, i + 1 AS user_id, star_id AS first_star_id, i % 3 AS current_stage,
  CASE i % 3 WHEN 0 THEN 'pending' WHEN 1 THEN 'in_progress' ELSE 'completed' END AS status
FROM moments;

CREATE TEMP VIEW fill_task_user_stars AS SELECT app, user_id, first_star_id AS star_id FROM task_users;

CREATE TEMP VIEW fill_task_progress AS
SELECT app, i + 1 AS user_id, star_id, 'task_' || (i % 10) AS task_key, $today AS day, $now_ms + 86400000 AS ends_at,
  i % 3 > 0 AS progress, iif(i % 3 > 0, $now_ms, 0) AS completed_at, iif(i % 3 = 2, $now_ms, 0) AS claimed_at,
  1 AS streak
FROM moments;

CREATE TEMP VIEW fill_task_payments AS
SELECT id AS transaction_id, app, user_id, star_id, 'task_' || (i % 10) AS subject, day, 40 AS amount FROM moments;

-- The first two measures are counted by task, and the fifth by stage.
CREATE TEMP VIEW fill_task_counts AS
WITH RECURSIVE counter(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counter WHERE i < 99)
SELECT 1 AS app, measures.i AS measure, $today - days.i AS day, 1 + stars.i AS star_id,
  CASE WHEN measures.i < 2 THEN 'task_' || tasks.i WHEN measures.i = 4 THEN '1' ELSE '' END AS name,
  1 + $rows / 30000 AS total
FROM counter measures, counter days, counter stars, counter tasks
WHERE measures.i < 8 AND days.i < 30 AND tasks.i < iif(measures.i < 2, 10, 1);

-- Today's records are claimable. Of the others, one in a thousand failed.
CREATE TEMP VIEW fill_revenue AS
SELECT i + 1 AS id, app, user_id, star_id, i + 1 AS exhibition_id, 10 AS amount, day, created_at, state,
  iif(state = 1, created_at + 1000, 0) AS claimed_at, iif(state = 1, id, 0) AS transaction_id
FROM (SELECT *, CASE WHEN day = $today THEN 0 WHEN i % 1000 = 0 THEN 2 ELSE 1 END AS state FROM moments);

-- What operators and backends do.
CREATE TEMP VIEW fill_audit_log AS
SELECT id, app, 'operator-' || (i % 70) AS actor, 'request-' || i AS request_id,
  iif(i % 3, 'Adjust', 'UpdateBatch') AS operation, printf('{"reason":"%200d"}', i) AS request,
  printf('{"name":"%300d"}', i) AS state_before, printf('{"name":"%300d"}', i) AS state_after, created_at
FROM moments WHERE i % 10 = 0;

CREATE TEMP TABLE rare AS SELECT * FROM moments WHERE i % 100 = 0;

CREATE TEMP VIEW fill_rooms AS SELECT app, 'room-' || (i / 100) AS room_id, 1 AS region_id FROM rare;

CREATE TEMP VIEW fill_alerts AS
SELECT id, app, 'budget_low' AS kind, 'subject-' || i AS subject, 'A budget is 80% spent.' AS message, created_at
FROM rare;

CREATE TEMP VIEW fill_packet_rains AS SELECT app, id, $description AS description FROM rare;

CREATE TEMP VIEW fill_grants AS
SELECT app, id, iif(i % 1000, 'rewards', 'users') AS kind, $description AS description FROM rare;

CREATE TEMP VIEW fill_approvals AS
SELECT app, id, iif(i % 1000, 'approved', 'pending') AS status, $now_ms + 86400000 AS expires_at,
  $description AS description
FROM rare;
