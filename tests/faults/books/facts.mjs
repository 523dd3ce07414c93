// Facts are rows, in a form that can be made both from a client's answers and from the database.
// Each is `{key, ...fields}`. No two rows may have one key, and a client states only the fields that it was told.
import { toJson } from '../../support/index.mjs';

/** `cause` is the `command_id` of a wallet's movement, and otherwise the packet, batch, task or revenue record. */
export function entry(type, user, asset, cause, fields) {
  return { key: `${type} of ${asset} to user ${user} for ${cause}`, type, ...fields };
}

export const HOUSE = 0;

/** The house's own entries have only the first half of their packet's id. */
export const houseEntry = (type, packetId, delta) => entry(type, HOUSE, 'COIN', packetId.slice(0, 19), { delta });

export const entrant = (packetId, user) => ({ key: `user ${user} in lottery ${packetId}` });
export const fan = (user) => ({ key: `fan ${user}` });
export const progress = (user, task, count) => ({ key: `progress of user ${user} in ${task}`, count });
export const revenue = (exhibition, fields) => ({ key: `revenue of exhibition ${exhibition}`, ...fields });

const hexId = (digits) => BigInt.asUintN(64, BigInt(digits)).toString(16).padStart(16, '0');

function storedEntry([type, user, asset, delta, balance, transaction, commandId, counterparty, source]) {
  if (type.startsWith('house_')) return houseEntry(type, `rp_${hexId(source)}`, +delta);
  const cause = ['credit', 'debit', 'transfer'].includes(type) ? commandId : counterparty;
  const fields = { delta: +delta, balance: +balance, transaction: `tx_${hexId(transaction)}`, commandId };
  return entry(type, user, asset, cause, fields);
}

const READERS = {
  [`SELECT biz_type, user_id, asset, delta, balance_after, transaction_id, command_id, counterparty, source_id
    FROM entries`]: storedEntry,
  'SELECT p.id, p.secret, e.user_id FROM lottery_entrants e JOIN packets p ON p.id = e.packet_id': ([
    id,
    secret,
    user,
  ]) => entrant(`rp_${hexId(id)}${hexId(secret)}`, user),
  'SELECT user_id FROM task_user_stars': ([user]) => fan(user),
  'SELECT user_id, task_key, progress FROM task_progress': ([user, task, count]) => progress(user, task, +count),
  'SELECT exhibition_id, id, amount FROM revenue': ([exhibition, id, amount]) =>
    revenue(exhibition, { id: +id, amount: +amount }),
};

/** Reads the facts through the database's own client, so that no cache of the server's can hide a loss. */
export async function storedFacts(database) {
  const read = async ([query, toFact]) => (await database.sql(query)).map(toFact);
  return (await Promise.all(Object.entries(READERS).map(read))).flat();
}

/** Describes each way in which two lists of facts disagree. */
export function differences(expected, stored) {
  const found = [];
  const byKey = (facts, verb) => {
    const map = new Map();
    for (const fact of facts) {
      if (map.has(fact.key)) found.push(`${verb} twice: ${fact.key}`);
      map.set(fact.key, fact);
    }
    return map;
  };
  const [told, kept] = [byKey(expected, 'acknowledged'), byKey(stored, 'stored')];
  for (const [key, fact] of told) {
    const row = kept.get(key);
    if (!row) found.push(`lost: ${toJson(fact)}`);
    else if (Object.entries(fact).some(([name, value]) => row[name] !== value)) {
      found.push(`told ${toJson(fact)}, but stored ${toJson(row)}`);
    }
  }
  for (const [key, row] of kept) if (!told.has(key)) found.push(`never acknowledged: ${toJson(row)}`);
  return found;
}
