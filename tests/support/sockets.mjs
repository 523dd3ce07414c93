// A bare connection to a server under test, for requests that an HTTP client would not make.
import net from 'node:net';

/** Writes `text`. Returns the `socket`, and `closed`, which resolves to all that the server sent. */
export function writeRaw(server, text) {
  const { hostname, port } = new URL(server.url);
  const socket = net.connect(port, hostname);
  let received = '';
  socket.on('data', (bytes) => (received += bytes));
  // A reset is one way for a server to hang up, and `close` follows it.
  socket.on('error', () => {});
  socket.write(text);
  return { socket, closed: new Promise((resolve) => socket.on('close', () => resolve(received))) };
}

/** The head of a request that asks for the connection to be closed after the answer. */
export function requestHead(line, headers) {
  const fields = Object.entries({ host: 'localhost', connection: 'close', ...headers });
  return `${line} HTTP/1.1\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n`;
}
