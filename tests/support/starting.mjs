// Starting programs: ports for them, and a node's refusal to start.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { mergeSettings, spawnLaisee } from './server.mjs';

/** Asserts that a node with these `changes` exits with an error instead of serving. Returns what it said. */
export async function refusesToStart(site, changes) {
  const settings = mergeSettings(mergeSettings(site.serveSettings, { flags: { listen: '127.0.0.1:0' } }), changes);
  const child = spawnLaisee(['serve'], settings);
  child.printed(/is listening/).then(
    () => child.process.kill('SIGKILL'),
    () => {},
  );
  const { code, stdout, stderr } = await child.finish();
  assert.equal(code, 2, `expected a refusal to start, but got: ${stdout}${stderr}`);
  return stderr;
}

/** Loopback ports for programs that cannot choose their own, below those that the kernel hands to clients. */
export async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) {
    const port = randomInt(10_000, 16_000);
    const listener = net.createServer().listen(port, '127.0.0.1');
    const [taken] = await once(listener, 'listening').catch((error) => [error]);
    if (taken) continue;
    await once(listener.close(), 'close');
    ports.add(port);
  }
  return [...ports];
}
