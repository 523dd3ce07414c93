// A node whose clock is wrong, through libfaketime.
import { execFileSync } from 'node:child_process';

// The `faketime` command would stand between the test's signals and the node, so only its library is used.
export function skewedClock(seconds) {
  const library = execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' });
  const offset = `${seconds > 0 ? '+' : ''}${seconds}`;
  return { env: { LD_PRELOAD: library.trim(), FAKETIME: offset, FAKETIME_DONT_FAKE_MONOTONIC: '1' } };
}

/** Settings that start a node's clock at an ISO-8601 time. Only SQLite follows it: a database server has its own. */
export const clockAt = (time) => skewedClock(Math.ceil((Date.parse(time) - Date.now()) / 1000));
