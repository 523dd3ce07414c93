// Throwaway certificates, made by the openssl command.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';

function newCertificate(folder, options) {
  const name = randomUUID();
  const [cert, key] = ['cert', 'key'].map((part) => path.join(folder, `${name}.${part}.pem`));
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${name}`.split(' ');
  execFileSync('openssl', [...request, '-out', cert, '-keyout', key, ...options], { stdio: 'pipe' });
  return { cert, key };
}

/** An authority's `cert` file, and `issue`, which takes names such as "DNS:localhost,IP:127.0.0.1" and returns `{cert, key}`. */
export function newAuthority(folder) {
  const { cert, key } = newCertificate(folder, []);
  const signed = ['-CA', cert, '-CAkey', key, '-addext', 'basicConstraints=critical,CA:FALSE'];
  return { cert, issue: (names) => newCertificate(folder, [...signed, '-addext', `subjectAltName=${names}`]) };
}
