// Keeps the pages' lists and links in step with the program.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import * as manual from '../support/manual.mjs';

const { docs, findAll, read, readmes } = manual;
const pages = [...readmes, 'CHANGELOG.md', ...docs];

const prose = (page) => read(page).replace(/^ *```.*?^ *```$/gms, '');
const anchorsOf = (page) =>
  findAll(prose(page), /^#+ (.*)$/gm).map((heading) =>
    heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-'),
  );

/** The table rows under a heading, each as the quoted names in its first cell and the text of its second. */
function rowsUnder(page, heading) {
  const section = read(page).split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  return [...section.matchAll(/^\| (`.*?) \|(.*?)\|/gm)].map(([, first, second]) => ({
    names: findAll(first, /`([^` ]+)[^`]*`/g),
    second: second.trim(),
  }));
}

const namesUnder = (page, heading) => [...new Set(rowsUnder(page, heading).flatMap(({ names }) => names))].sort();

describe('the manual', () => {
  it('says what to do with every error code, and gives its status', () => {
    const rows = rowsUnder('docs/integrating.md', 'Error codes');
    const listed = rows.flatMap(({ names, second }) => names.map((name) => `${name} ${second}`));
    assert.deepEqual(listed.sort(), manual.errorCodes().sort());
  });

  it('lists every setting, subcommand and metric', () => {
    assert.deepEqual(namesUnder('docs/settings.md', 'Settings'), manual.settingKeys().sort());
    assert.deepEqual(namesUnder('docs/settings.md', 'Subcommands'), manual.subcommands());
    const metrics = namesUnder('docs/settings.md', 'Metrics').filter((name) => name !== 'laisee_…');
    assert.deepEqual(metrics.map((name) => `laisee_${name}`), manual.metricNames());
  });

  it('lists every page in both READMEs', () => {
    for (const readme of readmes) assert.deepEqual(findAll(read(readme), /^\| \[.*?\]\((.*?)\)/gm), [...docs].sort(), readme);
  });

  it('links only to files and headings that exist', () => {
    const leadsSomewhere = (page, link) => {
      const [file, anchor] = link.split('#');
      const target = file ? path.join(path.dirname(page), file) : page;
      return existsSync(path.join(manual.root, target)) && (!anchor || anchorsOf(target).includes(anchor));
    };
    const broken = pages.flatMap((page) =>
      [...prose(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"]+)/g)]
        .filter(([, link]) => !leadsSomewhere(page, link))
        .map(([, link]) => `${page}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });

  it('has sound syntax and real flags in the commands that no test can run', () => {
    const known = [manual.help(), ...manual.subcommands().map((name) => manual.help(name))].join('');
    const flags = findAll(known, /(--[a-z-]+)/g);
    for (const { text } of pages.flatMap(manual.shellBlocks).filter(({ runs }) => !runs)) {
      execFileSync('bash', ['-n', '-c', text]);
      for (const [line] of text.matchAll(/^(?:sudo -u laisee )?laisee .*/gm)) {
        for (const [flag] of line.matchAll(/--[a-z-]+/g)) assert.ok(flags.includes(flag), `${flag} in: ${line}`);
      }
    }
  });
});
