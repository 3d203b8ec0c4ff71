// The page that compares a test's profiles at two commits.

import {ask, link} from './api.js';
import {chips, h} from './dom.js';
import {FlameGraph} from './flame.js';
import {abbreviated, groupBy} from './format.js';

/** @typedef {{text: string, after?: string, diff?: boolean, place?: string, url?: string}} WhyLine */
/** @typedef {{labels: import('./api.js').Labels, lines: WhyLine[], boxes: import('./flame.js').Box[]}} Explained */

/** @param {string} text */
const exactly = (text) => text.replace(/[*?\\]/g, '\\$&');

/** @param {WhyLine[]} lines */
function sentences(lines) {
  let part = 0;
  const parts = groupBy(lines, (line) => (line.diff ? -part : ++part));
  return [...parts.values()].map((group) => {
    const [{diff, text, place, url, after}] = group;
    if (!diff) return h('p', {}, text, url ? h('a', {href: url, rel: 'noreferrer'}, place) : place, after);
    return h('pre', {class: 'diff'}, group.map((line) => h(line.text.startsWith('-') ? 'del' : 'ins', {}, line.text)));
  });
}

/**
 * @param {import('./api.js').View} view
 * @returns {Promise<import('./main.js').Page>}
 */
export async function whyPage(view) {
  const [test, from, to] = ['test', 'from', 'to'].map((key) => view.get(key));
  /** @type {{legend: string, explanations: Explained[]}} */
  const {legend, explanations} = await ask('why', [['test', exactly(test)], ['commit', to], ['commit', from],
    ...view.query.getAll('label').map((pair) => ['label', exactly(pair)])]);
  return {
    title: `Why: ${test}`,
    content: [
      h('div', {class: 'heading'}, h('h1', {}, test),
          h('span', {class: 'faint'}, `from ${abbreviated(from)} to ${abbreviated(to)}`),
          h('a', {href: link('series', {test, a: from, b: to}, view.labels)}, 'Its graph')),
      ...explanations.map(({labels, lines, boxes}) => h('section', {class: 'card why'},
          h('div', {}, chips(labels)), sentences(lines), boxes.length > 0 && new FlameGraph(boxes, legend).element)),
    ],
  };
}
