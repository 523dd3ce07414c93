// The repository's pages and sources, and what the program says of itself, for tests that keep them in step.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child } from './processes.mjs';
import { binary } from './server.mjs';

export const DEFAULT_URL = 'http://127.0.0.1:8080';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const read = (file) => readFileSync(path.join(root, file), 'utf8');

/** The distinct first groups of a global pattern, sorted. There must be some. */
export function findAll(text, pattern) {
  const found = new Set([...text.matchAll(pattern)].map(([, group]) => group));
  assert.ok(found.size > 0, `nothing matches ${pattern}`);
  return [...found].sort();
}

const list = (folder) => readdirSync(path.join(root, folder)).map((name) => `${folder}/${name}`);
const sources = () => list('src').flatMap(list).map(read).join('\n');

export const docs = list('docs').filter((file) => file.endsWith('.md'));
export const readmes = ['README.md', 'README.zh-CN.md'];

/** Each is like "NOT_FOUND 404". */
export const errorCodes = () =>
  findAll(sources(), /Code \w+\s*{("[A-Z_]+",\s*\d{3})}/g).map((pair) => pair.match(/\w+/g).join(' '));

export const metricNames = () => findAll(sources(), /metrics::\w+\(\s*"(laisee_\w+)"/g);

export const help = (...subcommand) => execFileSync(binary, [...subcommand, '--help']).toString();
export const subcommands = () => findAll(help().split('Subcommands:')[1].split('\n\n')[0], /^ {2}([a-z-]+)/gm);

/** The keys that a config file may have. */
export const settingKeys = () =>
  findAll(help(), /LAISEE_(\w+)/g)
    .map((name) => name.toLowerCase())
    .filter((key) => key !== 'config');

/** A page's shell blocks. Those that open with "```sh no-run" have `runs: false`. */
export const shellBlocks = (page) =>
  [...read(page).matchAll(/^ *```(?:sh|bash|shell)( no-run)?\n(.*?)^ *```$/gms)].map(([, mark, text]) => ({ runs: !mark, text }));

/** All of a page's shell blocks that can run, as one script. */
export const scriptOf = (page) =>
  shellBlocks(page)
    .filter(({ runs }) => runs)
    .map(({ text }) => text)
    .join('\n');

/** Runs a script that must not fail at any step. Resolves to what it printed. */
export async function paste(script, options) {
  const { code, stdout, stderr } = await new Child('bash', ['--norc', '-euo', 'pipefail', '-c', script], options).finish();
  assert.equal(code, 0, `${stdout.slice(-2000)}\n${stderr}`);
  return stdout;
}
