// Every time is shown and read in the zone that the operator picked, whatever the browser's own.
import { DateTime, IANAZone } from 'luxon';
import type { Int } from '../../shared/numbers';

const KEY = 'laisee.zone';
const saved = localStorage.getItem(KEY) ?? '';

export const zone = IANAZone.isValidZone(saved) ? saved : Intl.DateTimeFormat().resolvedOptions().timeZone;
export const zones = [...new Set([zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])];

export function switchZone(name: string) {
  localStorage.setItem(KEY, name);
  location.reload();
}

const at = (ms: Int, where = zone) => DateTime.fromMillis(Number(ms), { zone: where, locale: 'en' });
const read = (text: string) => DateTime.fromSQL(text, { zone });

export const timeText = (ms: Int) => at(ms).toFormat('yyyy-MM-dd HH:mm:ss');
export const dayText = (ms: Int, where?: string) => at(ms, where).toFormat('yyyy-MM-dd');
export const isoText = (ms: Int) => at(ms).toISO();
export const isMidnight = (ms: Int) => at(ms).startOf('day').toMillis() === Number(ms);

/** Reads "2026-12-31" or "2026-12-31 08:00:00". */
export const parseTime = (text: string) => read(text).toMillis();

/** Ranges leave out their end, so a day is included whole by ending at the start of the next. */
export const endOfDay = (day: string) => read(day).endOf('day').toMillis() + 1;
export const lastDayText = (endMs: Int, where?: string) => dayText(Number(endMs) - 1, where);

export const startOfToday = () => at(Date.now()).startOf('day').toMillis();
export const thisMonth = (where: string) => at(Date.now(), where).toFormat('yyyy-MM');
export const daysAgo = (days: number) => at(Date.now()).minus({ days }).toMillis();
