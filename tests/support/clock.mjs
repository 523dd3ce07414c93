// A node whose clock is wrong, through libfaketime.

// The `faketime` command would stand between the test's signals and the node, and fails when an earlier node has
// left shared memory under its process id. So only its library is used. The loader fills in $LIB.
export const FAKETIME_LIBRARY = '/usr/$LIB/faketime/libfaketimeMT.so.1';

export function skewedClock(seconds) {
  const offset = `${seconds > 0 ? '+' : ''}${seconds}`;
  return { env: { LD_PRELOAD: FAKETIME_LIBRARY, FAKETIME: offset, FAKETIME_DONT_FAKE_MONOTONIC: '1' } };
}

/** Settings that start a node's clock at an ISO-8601 time. Only SQLite follows it: a database server has its own. */
export const clockAt = (time) => skewedClock(Math.ceil((Date.parse(time) - Date.now()) / 1000));
