import type { Values } from '../api/types';
import { type Field, applicable, isBlank } from '../fields';

/** The filters that are set in a URL's query, or in the filter bar. */
export function filtersIn(source: Values, fields: Field[]): Record<string, string> {
  const set = applicable(fields, source).filter(({ key }) => !isBlank(source[key]));
  return Object.fromEntries(set.map(({ key }) => [key, String(source[key])]));
}
