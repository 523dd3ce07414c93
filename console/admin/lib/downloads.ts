import Papa from 'papaparse';
import { shallowRef } from 'vue';
import { t } from '../../shared/language';
import { grouped } from '../../shared/numbers';
import { send } from '../api/client';
import type { Path, Values } from '../api/types';
import { valueOf } from '../fields';
import { cellOf } from '../fields/format';
import type { List } from './list';

const MAX_ROWS = 100_000;
const PAGE_SIZE = 100;
/** Tells a spreadsheet that the file is UTF-8. */
const BYTE_ORDER_MARK = '\uFEFF';
/** A spreadsheet would run such text. It gets an apostrophe in front. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;

interface Piece {
  data: BlobPart;
  rows: number;
  total: number;
}

/** The export in progress. Clearing it cancels the export. */
export const download = shallowRef<{ rows: number; total: number; error?: unknown }>();

async function save(name: string, pieces: AsyncIterable<Piece>) {
  let progress = (download.value = { rows: 0, total: 0 });
  const parts: BlobPart[] = [];
  try {
    for await (const { data, rows, total } of pieces) {
      if (download.value !== progress) return;
      parts.push(data);
      progress = download.value = { rows: progress.rows + rows, total };
    }
  } catch (error) {
    if (download.value === progress) download.value = { ...progress, error };
    return;
  }
  const href = URL.createObjectURL(new Blob(parts, { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
  download.value = undefined;
}

const line = (cells: unknown[]) => `${Papa.unparse([cells], { escapeFormulae: FORMULA })}\r\n`;

async function* listPieces(list: List, query: Values) {
  yield { data: BYTE_ORDER_MARK + line(list.columns.map((column) => column.label)), rows: 0, total: 0 };
  const earlier = new Set<string>();
  for (let page = 1; ; page++) {
    const { rows, total } = await list.fetchPage({ ...query, page, page_size: PAGE_SIZE });
    if (total > MAX_ROWS) {
      const most = grouped(MAX_ROWS);
      throw new Error(t(`An export takes at most ${most} rows. Narrow the filters.`, `一次最多导出 ${most} 行，请缩小筛选范围。`));
    }
    // Rows that arrive meanwhile push ones that are already written onto the next page.
    const lines = rows
      .map((row) => line(list.columns.map((column) => cellOf(column, valueOf(column, row)))))
      .filter((text) => !earlier.has(text));
    lines.forEach((text) => earlier.add(text));
    yield { data: lines.join(''), rows: lines.length, total };
    if (page * PAGE_SIZE >= total) return;
  }
}

async function* filePieces(path: Path<'get'>, query: Values, total: number) {
  const NEWLINE = 10;
  const response = await send('get', path, query);
  const reader = response.body!.getReader();
  try {
    for (let chunk; (chunk = (await reader.read()).value);) {
      // The browser can keep a Blob on disk, and a month's entries may not fit in memory.
      yield { data: new Blob([chunk]), rows: chunk.filter((byte) => byte === NEWLINE).length, total };
    }
  } finally {
    await reader.cancel();
  }
}

export const exportList = (list: List, query: Values) => save(list.name, listPieces(list, query));

/** Saves a CSV file that the server writes, of about `total` rows. */
export const exportFile = (name: string, ...source: Parameters<typeof filePieces>) => save(name, filePieces(...source));
