// A MariaDB Galera cluster on loopback.
import assert from 'node:assert/strict';
import { DatabaseServer } from '../support/database-server.mjs';
import { eventually, newSecret } from '../support/index.mjs';
import { freePorts } from '../support/starting.mjs';

export class GaleraCluster {
  members = [0, 1, 2].map(() => new DatabaseServer('mysql'));
  // A joining member gets the others' accounts with their data.
  #env = { DATABASE_PASSWORD: newSecret() };
  #ports;

  async start() {
    const ports = await freePorts(3 * this.members.length);
    this.#ports = this.members.map(() => ports.splice(0, 3));
    const [first, ...others] = this.members;
    await this.join(first, ['--wsrep-new-cluster']);
    for (const member of others) await this.join(member);
  }

  /** Starts a member, and waits until it has caught up. */
  async join(member, options = []) {
    const index = this.members.indexOf(member);
    const [group, increments, snapshots] = this.#ports[index].map((port) => `127.0.0.1:${port}`);
    const provider = [`gmcast.listen_addr=tcp://${group}`, `ist.recv_addr=${increments}`, 'gcache.size=32M'];
    const galera = [
      '--wsrep-on=ON',
      '--wsrep-provider=/usr/lib/galera/libgalera_smm.so',
      `--wsrep-provider-options=${provider.join(';')}`,
      `--wsrep-cluster-address=gcomm://${this.#ports.map(([port]) => `127.0.0.1:${port}`)}`,
      `--wsrep-node-name=member${index}`,
      `--wsrep-node-address=${group}`,
      '--wsrep-sst-method=rsync',
      `--wsrep-sst-receive-address=${snapshots}`,
      '--binlog-format=ROW',
      '--innodb-autoinc-lock-mode=2',
    ];
    await member.start([...galera, ...options], this.#env);
    await eventually(async () => assert.equal(await status(member, 'wsrep_local_state_comment'), 'Synced'));
  }

  remove() {
    for (const member of this.members) member.remove();
  }
}

export async function status(member, name) {
  const [[, value]] = await member.sql(`SHOW GLOBAL STATUS LIKE '${name}'`);
  return value;
}
