// What a region's viewers are told of a packet, whichever way it reaches them.
import { ok } from './client.mjs';
import { REGION, SENDER } from './packets.mjs';
import { assertFields } from './values.mjs';

export const PRIVATE_ROOM = 'backstage';

const BANNER_FIELDS = [
  ...['packet_id', 'packet_type', 'sender_user_id', 'room_id', 'region_id', 'total_amount', 'packet_count'],
  ...['open_at_ms', 'expires_at_ms', 'created_at_ms'],
];

export function assertBanner(message, packet) {
  const fields = Object.fromEntries(BANNER_FIELDS.map((field) => [field, packet[field]]));
  assertFields(message, { broadcast_type: 'red_packet_created', ...fields });
}

/** Registers PRIVATE_ROOM in REGION, for SENDER and these members only. */
export async function addPrivateRoom(app, ...members) {
  await ok(app.backend.put(`rooms/${PRIVATE_ROOM}`, { region_id: REGION, members_only: true }));
  await ok(app.backend.put(`rooms/${PRIVATE_ROOM}/members`, { add: [SENDER, ...members] }));
}
