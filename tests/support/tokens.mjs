// Player tokens, as an app's own login would make them. Nothing is checked, so that tests can make bad ones.
import { createHmac, randomBytes, sign } from 'node:crypto';
import { toJson } from './client.mjs';

const signers = {
  HS256: (text, key) => createHmac('sha256', key).update(text).digest(),
  RS256: (text, key) => sign('sha256', Buffer.from(text), key),
  ES256: (text, key) => sign('sha256', Buffer.from(text), { key, dsaEncoding: 'ieee-p1363' }),
  none: () => Buffer.alloc(0),
};

export const newSecret = () => randomBytes(24).toString('hex');

export const secondsFromNow = (seconds) => Math.floor(Date.now() / 1000) + seconds;

/** The token lasts an hour, unless `claims` has its own `exp`; `exp: undefined` leaves it out. */
export function signToken(claims, key, alg = 'HS256') {
  const parts = [
    { alg, typ: 'JWT' },
    { exp: secondsFromNow(3600), ...claims },
  ];
  const text = parts.map((part) => Buffer.from(toJson(part)).toString('base64url')).join('.');
  return `${text}.${signers[alg](text, key).toString('base64url')}`;
}
