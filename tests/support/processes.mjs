// Leaves no process, folder or database behind, even when a test run throws or is interrupted.
import { spawn } from 'node:child_process';

const pending = new Set();

process.on('exit', () => [...pending].reverse().forEach((cleanUp) => cleanUp()));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

/** Runs the synchronous `action` once: when the returned function is called, or else at exit. */
export function atExit(action) {
  const cleanUp = () => {
    if (pending.delete(cleanUp)) action();
  };
  pending.add(cleanUp);
  return cleanUp;
}

/** A child process that cannot outlive the tests. `stdout` and `stderr` grow as it writes. */
export class Child {
  stdout = '';
  stderr = '';

  constructor(command, args, options) {
    this.process = spawn(command, args, options);
    const kill = atExit(() => this.process.kill('SIGKILL'));
    for (const stream of ['stdout', 'stderr']) {
      this.process[stream].setEncoding('utf8').on('data', (text) => (this[stream] += text));
    }
    /** Resolves to `{code, signal, stdout, stderr}`. */
    this.exited = new Promise((resolve) => {
      this.process.on('error', (error) => (this.stderr += error.message));
      this.process.on('close', (code, signal) => {
        kill();
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  /** Waits for the exit, and kills a process that takes too long. */
  async finish(timeoutMs = 60_000) {
    const timer = setTimeout(() => this.process.kill('SIGKILL'), timeoutMs);
    return this.exited.finally(() => clearTimeout(timer));
  }

  /** Resolves to the match once stdout has one. Rejects if the process ends first. */
  printed(pattern, timeoutMs = 60_000) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.process.kill('SIGKILL'), timeoutMs);
      const look = () => {
        const match = this.stdout.match(pattern);
        if (!match) return;
        clearTimeout(timer);
        resolve(match);
      };
      this.process.stdout.on('data', look);
      look();
      this.exited.then(({ code, signal }) => {
        clearTimeout(timer);
        reject(new Error(`${this.process.spawnfile} ended (${signal ?? code}) before ${pattern}:\n${this.stderr}`));
      });
    });
  }
}
