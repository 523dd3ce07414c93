// A stand-in for Tencent Cloud IM's send_group_msg, written from its documentation. Like the real one,
// it reports errors inside HTTP 200, drops what is over a group's rate while saying OK, and drops repeats.
import { isDeepStrictEqual } from 'node:util';
import { inflateSync } from 'node:zlib';
import tlsSig from 'tls-sig-api-v2';
import { parseJson } from './client.mjs';
import { Destination } from './destinations.mjs';
import { Receiver, reachesLength } from './receiver.mjs';

const SDK_APP_ID = 1400000001;
const PATH = '/v4/group_open_http_svc/send_group_msg';
const MESSAGE_BYTES_MAX = 8000;

const isUint32 = (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 32;

function readUserSig(userSig) {
  const base64 = userSig.replaceAll('*', '+').replaceAll('-', '/').replaceAll('_', '=');
  return JSON.parse(inflateSync(Buffer.from(base64, 'base64')));
}

/** Tencent's own library, with its clock stopped. */
function referenceUserSig(key, identifier, seconds, lifetime) {
  const { now } = Date;
  Date.now = () => seconds * 1000;
  try {
    return new tlsSig.Api(SDK_APP_ID, key).genUserSig(identifier, lifetime);
  } finally {
    Date.now = now;
  }
}

export class TencentIm {
  key = 'laisee-test-key';
  groups = ['region_86'];
  messagesPerSecond = 40;
  /** Error codes for the next calls. */
  errors = [];
  /** How many of the next calls take effect, but answer 502. */
  answersToLose = 0;
  /** What the groups' members saw: each is `{group, data}`. */
  shown = [];
  droppedCount = 0;
  #stored = [];

  static async open(t) {
    const im = new TencentIm();
    im.receiver = await Receiver.open(t, (response, request) => {
      const reply = { ErrorCode: 0, ErrorInfo: '', ...im.#sendGroupMessage(request) };
      if (im.answersToLose-- > 0) return response.writeHead(502).end();
      response.end(JSON.stringify({ ActionStatus: reply.ErrorCode ? 'FAIL' : 'OK', ...reply }));
    });
    return im;
  }

  /** Adds a destination that points here. */
  connect(app, fields) {
    const account = { sdk_app_id: SDK_APP_ID, secret: this.key, group_pattern: 'region_{region_id}' };
    return Destination.add(app, { kind: 'tencent_im', ...account, ...fields, url: this.receiver.url });
  }

  showed(count) {
    return reachesLength(this.shown, count);
  }

  #sendGroupMessage(request) {
    const { body, atMs } = request;
    const code = this.#callerError(request) || this.#messageError(request) || this.errors.shift();
    if (code) return { ErrorCode: code, ErrorInfo: 'see the table of error codes' };

    const inGroup = this.#stored.filter((earlier) => earlier.body.GroupId === body.GroupId);
    const repeats = (earlier) =>
      earlier.body.Random === body.Random && isDeepStrictEqual(earlier.body.MsgBody, body.MsgBody);
    if (!inGroup.some(repeats)) {
      if (inGroup.filter((earlier) => earlier.atMs > atMs - 1000).length >= this.messagesPerSecond) {
        this.droppedCount++;
        return { MsgDropReason: 'MsgFreqCtrl' };
      }
      this.#stored.push(request);
      this.shown.push({ group: body.GroupId, data: parseJson(body.MsgBody[0].MsgContent.Data) });
    }
    return { MsgSeq: this.#stored.length, MsgTime: Math.floor(atMs / 1000), MsgDropReason: '' };
  }

  #callerError({ method, url, atMs }) {
    const { pathname, searchParams } = new URL(url, this.receiver.url);
    const { sdkappid, identifier, usersig = '', random, contenttype } = Object.fromEntries(searchParams);
    if (method !== 'POST' || pathname !== PATH || contenttype !== 'json' || !isUint32(+random)) return 60002;
    if (+sdkappid !== SDK_APP_ID) return 60006;
    if (identifier !== 'administrator') return 60010;
    if (!/^[\w*-]+$/.test(usersig)) return 70003;
    const signed = readUserSig(usersig);
    const { 'TLS.time': time, 'TLS.expire': lifetime } = signed;
    // The compressed bytes differ between builds of zlib, so compare what is inside.
    if (!isDeepStrictEqual(signed, readUserSig(referenceUserSig(this.key, identifier, time, lifetime)))) return 70009;
    return (time + lifetime) * 1000 < atMs ? 70001 : 0;
  }

  #messageError({ text, body: { GroupId, Random, MsgBody, MsgPriority = 'Normal' } }) {
    const wellFormed =
      isUint32(Random) &&
      ['High', 'Normal', 'Low'].includes(MsgPriority) &&
      MsgBody?.length === 1 &&
      MsgBody[0].MsgType === 'TIMCustomElem' &&
      typeof MsgBody[0].MsgContent?.Data === 'string';
    if (!wellFormed) return 10004;
    if (Buffer.byteLength(text) > MESSAGE_BYTES_MAX) return 80002;
    return this.groups.includes(GroupId) ? 0 : 10010;
  }
}
