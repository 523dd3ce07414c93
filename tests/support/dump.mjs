// A database as its own backup tool writes it.
import { execFileSync } from 'node:child_process';

const tools = {
  sqlite: (file) => ['sqlite3', ['-cmd', '.timeout 10000', file, '.dump']],
  postgres: (url) => ['pg_dump', [url]],
  mysql(url) {
    const { hostname, port, username, password, pathname } = new URL(url);
    const options = { protocol: 'tcp', host: hostname, port: port || 3306, user: username, password };
    const words = Object.entries(options).map(([name, value]) => `--${name}=${decodeURIComponent(value)}`);
    return ['mariadb-dump', ['--no-defaults', '--single-transaction', '--hex-blob', ...words, pathname.slice(1)]];
  },
};

/** Returns SQL text, with binary values in hexadecimal. */
export const dump = ({ kind, url }) => execFileSync(...tools[kind](url), { encoding: 'utf8', maxBuffer: Infinity });
