// Dumps a database on a thread of its own, so that the load goes on meanwhile.
import { parentPort, workerData } from 'node:worker_threads';
import { dump } from '../../support/dump.mjs';

parentPort.postMessage(dump(workerData));
