import { isInteger, parse } from 'lossless-json';

/** A 64-bit integer: its digits, if a number would round it. The server reads either form. */
export type Int = number | string;

/** JSON.parse would change the last digits of a large id. */
export function parseJson(text: string): unknown {
  return parse(text, null, (digits) => (isInteger(digits) && !Number.isSafeInteger(+digits) ? digits : +digits));
}

export const grouped = (amount: Int | bigint) => BigInt(amount).toLocaleString('en-US');

/** A new `command_id`. `crypto.randomUUID` exists only under HTTPS and on localhost. */
export const commandId = () => crypto.getRandomValues(new BigUint64Array(2)).join('-');
