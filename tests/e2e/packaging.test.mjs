// Keeps the files that are shipped beside the program in step with it. scripts/test-package tries the package itself.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { binary, install, ok } from '../support/index.mjs';
import { findAll, help, metricNames, paste, read, root, settingKeys, subcommands } from '../support/manual.mjs';

describe('the sample config', () => {
  const sample = read('packaging/laisee.toml');

  it('has every setting', () => {
    assert.deepEqual(findAll(sample, /^#?(\w+) = /gm), settingKeys().sort());
  });

  it('shows the defaults that --help does, and starts a server with them uncommented', async (t) => {
    const uncommented = sample.replace(/(?<!An example:\n)^#(?=\w+ = )/gm, '');
    for (const [, key, value] of uncommented.matchAll(/^(?!data )(\w+) = (.*)$/gm)) {
      const shown = help().match(new RegExp(`^ {2}--${key.replaceAll('_', '-')}\\b(?: [A-Z:]+)?(?:=(\\S+))?`, 'm'));
      assert.equal(String(JSON.parse(value) || ''), shown[1] ?? '', key);
    }

    const site = await install(t, { kind: 'sqlite' });
    const config = path.join(site.folder, 'laisee.toml');
    writeFileSync(config, uncommented);
    await site.server.restart({ flags: { config } });
    await ok(site.defaultApp().player(1).get('wallet'));
  });
});

describe('the service, the image and the compose file', () => {
  it('set only variables that laisee reads', () => {
    for (const file of ['packaging/laisee.service', 'Dockerfile', 'compose.yaml']) {
      for (const name of findAll(read(file), /LAISEE_(\w+)/g)) {
        assert.ok(['config', ...settingKeys()].includes(name.toLowerCase()), `${file} has LAISEE_${name}`);
      }
    }
  });
});

describe('the alert rules', () => {
  const rules = read('packaging/alerts.yml');

  it('use only metrics that laisee has', () => {
    const names = metricNames();
    for (const name of findAll(rules, /\b(laisee_\w+?)(?:_bucket)?\b/g)) assert.ok(names.includes(name), name);
  });

  it('are all in the manual', () => {
    assert.deepEqual(findAll(read('docs/deployment.md'), /`(Laisee\w+)`/g), findAll(rules, /alert: (\w+)/g));
  });
});

describe('bash completion', () => {
  /** What Tab offers after `laisee LINE`. */
  async function complete(line) {
    const script = `source packaging/completion.bash
      COMP_WORDS=("$PROGRAM" ${line.split(' ').map((word) => `'${word}'`).join(' ')})
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      _laisee "$PROGRAM" "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"
      echo "\${COMPREPLY[@]}"`;
    const printed = await paste(script, { cwd: root, env: { ...process.env, PROGRAM: binary } });
    return printed.split(/\s+/).filter(Boolean).sort();
  }

  it('offers the subcommands', async () => {
    assert.deepEqual(await complete(''), subcommands());
    assert.deepEqual(await complete('--data books se'), ['serve']);
  });

  it("offers every setting, and a subcommand's own options", async () => {
    const flags = ['config', 'help', 'version', ...settingKeys()].map((key) => `--${key.replaceAll('_', '-')}`);
    assert.deepEqual(await complete('--'), flags.sort());
    assert.deepEqual(await complete('serve --'), flags);
    assert.deepEqual(await complete('copy --to'), ['--to-data', '--to-database']);
  });

  it('offers the log levels, and leaves other values to bash', async () => {
    assert.deepEqual(await complete('serve --log-level w'), ['warn']);
    assert.deepEqual(await complete('--config '), []);
    assert.deepEqual(await complete('backup '), []);
  });
});
