// Filtering by label.

import {choice, h} from './dom.js';
import {byName} from './format.js';

/** @typedef {import('./api.js').Labels} Labels */
/** @typedef {{configurations: Labels[], series: {labels: Labels}[]}} Labelled */

const SHOWN_FILTERS = 4;

/**
 * @param {Labels} labels
 * @param {Labels} wanted
 */
export function matches(labels, wanted) {
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

/**
 * The keys in which the configurations differ. Those that tell series apart come first.
 * @param {Labelled} data
 */
export function varyingKeys({configurations, series}) {
  const naming = new Set(series.flatMap(({labels}) => Object.keys(labels)));
  return [...new Set(configurations.flatMap(Object.keys))]
      .filter((key) => configurations.some((labels) => labels[key] !== configurations[0][key]))
      .sort((a, b) => Number(naming.has(b)) - Number(naming.has(a)) || byName(a, b));
}

/**
 * A list for each label that is worth filtering by.
 * @param {Labelled} data
 * @param {import('./api.js').View} view
 * @param {() => void} changed
 */
export function labelFilters(data, view, changed) {
  const chosen = view.labels;
  const lists = [...new Set([...Object.keys(chosen), ...varyingKeys(data)])].map((key) => {
    const values = [...new Set([...data.configurations, chosen].map((labels) => labels[key]).filter(Boolean))];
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
