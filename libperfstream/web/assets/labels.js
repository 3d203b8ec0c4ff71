// Filtering by label.

import {choice, h} from './dom.js';
import {byName} from './format.js';

/** @typedef {import('./api.js').Labels} Labels */

const SHOWN_FILTERS = 4;

/**
 * @param {Labels} labels
 * @param {Labels} wanted
 */
export function matches(labels, wanted) {
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

/**
 * The keys in which the sets differ, the machine's first.
 * @param {Labels[]} sets
 */
export function varyingKeys(sets) {
  const machine = (/** @type {string} */ key) => Number(key === 'host' || key === 'device');
  return [...new Set(sets.flatMap(Object.keys))]
      .filter((key) => sets.some((labels) => labels[key] !== sets[0][key]))
      .sort((a, b) => machine(b) - machine(a) || byName(a, b));
}

/**
 * A list for each label that is worth filtering by.
 * @param {Labels[]} sets
 * @param {import('./api.js').View} view
 * @param {() => void} changed
 */
export function labelFilters(sets, view, changed) {
  const chosen = view.labels;
  const lists = [...new Set([...Object.keys(chosen), ...varyingKeys(sets)])].map((key) => {
    const values = [...new Set([...sets, chosen].map((labels) => labels[key]).filter(Boolean))];
    const options = [['', 'all'], ...values.sort(byName).map((value) => [value, value])];
    return choice(key, options, chosen[key] ?? '', (value) => {
      view.setLabel(key, value);
      changed();
    });
  });
  const shown = Math.max(SHOWN_FILTERS, Object.keys(chosen).length);
  if (lists.length <= shown + 1) return lists;
  return [...lists.slice(0, shown), h('details', {class: 'more-labels'},
      h('summary', {}, 'More labels'), h('div', {class: 'controls'}, lists.slice(shown)))];
}
