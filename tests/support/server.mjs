// The real binary, as a subcommand or as a running node.
import http from 'node:http';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from './client.mjs';
import { Child } from './processes.mjs';

const built = fileURLToPath(new URL('../../build/release/laisee', import.meta.url));
export const binary = path.resolve(process.env.TEST_BINARY || built);

/**
 * Starts `laisee ARGS`. `flags` is like `{'log-level': 'debug', 'allow-private-destinations': true}`.
 * A flag or variable that is `undefined` is left out, and no LAISEE_* variable is inherited.
 */
export function spawnLaisee(args, { flags = {}, env, cwd } = {}) {
  const words = Object.entries(flags)
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, String(value)]));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('LAISEE_'));
  return new Child(binary, [...args, ...words], { cwd, env: { ...Object.fromEntries(inherited), ...env } });
}

/** Lays the `flags` and `env` of `changes` over those of `settings`. */
export function mergeSettings(settings, changes = {}) {
  const flags = { ...settings.flags, ...changes.flags };
  return { ...settings, ...changes, flags, env: { ...settings.env, ...changes.env } };
}

export class Server {
  /** Calls with no credentials. */
  anonymous = new Client(this);

  /** `settings` is `{flags, env, cwd, command}`. The command is `serve` unless given. */
  constructor(settings) {
    this.settings = mergeSettings({ command: 'serve', flags: { listen: '127.0.0.1:0' } }, settings);
  }

  /** Resolves once it listens. `changes` to the settings hold for this run only. */
  async start(changes) {
    const settings = mergeSettings(this.settings, changes);
    this.child = spawnLaisee([settings.command], settings);
    [, this.url] = await this.child.printed(/laisee is listening on (https?:\/\/\S+)\s/);
    if (settings.flags['grpc-listen']) [, this.grpcAddress] = await this.child.printed(/gRPC is listening on (\S+)\s/);
    // The timeout retires idle connections before the server does, so that no call races with that.
    this.agent = new http.Agent({ keepAlive: true, maxSockets: 256, timeout: 5000 });
    return this;
  }

  /** Signals the server. Resolves to `{code, signal, stdout, stderr}` when it has ended. */
  async stop(signal = 'SIGTERM') {
    this.child.process.kill(signal);
    const result = await this.child.finish();
    this.agent?.destroy();
    return result;
  }

  kill() {
    return this.stop('SIGKILL');
  }

  async restart(changes) {
    await this.stop();
    return this.start(changes);
  }

  get running() {
    return this.child.process.exitCode === null && this.child.process.signalCode === null;
  }

  /** What this run has logged so far, a parsed object for each line. */
  get logs() {
    return this.child.stderr
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }
}
