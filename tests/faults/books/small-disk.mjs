// A disk that really fills up: a tmpfs, in a mount namespace that needs no root and ends with the tests.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const folder = process.env.TEST_SMALL_DISK;

/** Runs this test file again with the disk as its temporary folder, and calls `define` only there. */
export function onSmallDisk(define) {
  if (folder) {
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=256m', 'tmpfs', folder]);
    process.env.TMPDIR = folder;
    return define();
  }
  const mountPoint = mkdtempSync(path.join(tmpdir(), 'laisee-disk-'));
  // The user stays who they are, because PostgreSQL does not run as root.
  const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const again = ['--mount', ...asUser, process.execPath, ...process.execArgv, process.argv[1]];
  const { status } = spawnSync('unshare', again, {
    stdio: 'inherit',
    env: { ...process.env, TEST_SMALL_DISK: mountPoint },
  });
  rmSync(mountPoint, { recursive: true });
  process.exit(status ?? 1);
}

/** Fills the disk while `action` runs. */
export async function whileFull(action) {
  const ballast = path.join(folder, 'ballast');
  const megabyte = Buffer.alloc(1 << 20);
  const fill = () => {
    for (;;) appendFileSync(ballast, megabyte);
  };
  assert.throws(fill, { code: 'ENOSPC' });
  await action().finally(() => rmSync(ballast));
}
