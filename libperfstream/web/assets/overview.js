// The first page: what got worse lately, and every series.

import {ask, link} from './api.js';
import {button, chips, fill, h, snippet, svg} from './dom.js';
import {badge, byName, count, day, metricName, quantity, remarks, shellWord, toneOf, where} from './format.js';
import {labelFilters, matches} from './labels.js';

/** @typedef {import('./api.js').Change} Change */
/** @typedef {import('./api.js').Overview} Overview */
/** @typedef {import('./api.js').Summary} Summary */

const CHANGES_AT_ONCE = 5;
const SERIES_AT_ONCE = 50;
const TABS = /** @type {const} */ (['worse', 'better']);

/** @param {Change} change */
const size = (change) => Math.min(Math.abs(Number(change.change)), Number.MAX_VALUE);

/** @type {(a: Change, b: Change) => number} */
export const worstFirst = (a, b) =>
  Number(b.stands) - Number(a.stands) || Number(a.suspected) - Number(b.suspected) || size(b) - size(a);

/**
 * @param {Summary} series
 * @param {Change} [change] What follows it is drawn in its colour.
 */
function sparkline({spark}, change) {
  const points = spark.map(
      (value, i) => `${(156 - (152 * (spark.length - 1 - i)) / (spark.length - 1 || 1)).toFixed(1)},` +
          `${(32 - value * 0.28).toFixed(1)}`);
  const [cx, cy] = points[points.length - 1].split(',');
  const at = change?.at ?? points.length;
  return svg('svg', {class: `spark ${toneOf(change)}`, viewBox: '0 0 160 36', 'aria-hidden': 'true'},
      svg('polyline', {points: points.slice(0, at).join(' ')}),
      change && svg('polyline', {class: 'after', points: points.slice(Math.max(at - 1, 0)).join(' ')}),
      svg('circle', {cx, cy, r: 2.2}));
}

/**
 * @param {Summary} series
 * @param {Change} [change] To be picked on the series' page.
 */
function seriesName(series, change) {
  const {test, metric, labels} = series;
  const href = change ? link('series', {test, metric, a: change.from.id, b: change.to.id}, labels) :
                        link('series', {test, metric});
  return h('div', {class: 'name'}, h('a', {href}, test), ' ',
      h('span', {class: 'faint'}, metricName(series)), ' ', chips(labels));
}

/**
 * @param {Summary} series
 * @param {Change} change
 */
function changeRow(series, change) {
  return h('div', {class: 'change'}, badge(change),
      h('div', {class: 'about'}, seriesName(series, change), h('div', {class: 'detail'},
          `${quantity(change.before, series.unit)} → ${quantity(change.after, series.unit)} `,
          where(change), change.to.commit && day(change.to) && ` on ${day(change.to)} `,
          remarks(change))),
      sparkline(series, change));
}

/**
 * A list that grows on request, since thousands of rows would make typing slow.
 * @template T
 * @param {T[]} items
 * @param {number} atOnce
 * @param {(item: T) => HTMLElement} render
 */
function growingList(items, atOnce, render) {
  const list = h('ul', {class: 'rows'});
  const more = button('', () => grow()[0].querySelector('a')?.focus());
  const grow = () => {
    const shown = list.children.length;
    const rows = items.slice(shown, shown + Math.max(atOnce, Math.min(shown, 500))).map(render);
    list.append(...rows);
    const left = items.length - list.children.length;
    more.textContent = `Show more (${left.toLocaleString('en')} left)`;
    more.hidden = left === 0;
    return rows;
  };
  grow();
  return h('div', {class: 'card list'}, list, more);
}

/**
 * @param {Overview} data
 * @param {Change[]} group Series that moved together.
 */
function groupItem(data, [first, ...others]) {
  const row = (/** @type {Change} */ change) => changeRow(data.series[change.series], change);
  const together = h('details', {class: 'together'},
      h('summary', {}, `${others.length} more series moved with it`));
  together.addEventListener('toggle', () => {
    together.append(growingList(others, SERIES_AT_ONCE, (change) => h('li', {}, row(change))));
  }, {once: true});
  return h('li', {}, row(first), others.length > 0 && together);
}

/**
 * @param {Overview} data
 * @param {Set<number>} selected
 * @param {import('./api.js').Finding} finding
 */
function groupsOf(data, selected, finding) {
  return data.changes
      .map((group) => group.filter((c) => c.finding === finding && selected.has(c.series)))
      .filter((group) => group.length > 0)
      .map((group) => group.sort(worstFirst))
      .sort((a, b) => worstFirst(a[0], b[0]));
}

/**
 * @param {Summary} series
 * @param {Change} [change]
 */
function seriesItem(series, change) {
  return h('li', {class: 'series'}, seriesName(series), h('div', {}, change && badge(change)),
      h('div', {class: 'value'}, quantity(series.value, series.unit)), sparkline(series, change));
}

/** @returns {import('./main.js').Page} */
function welcome() {
  const address = location.href.split(/[?#]/)[0];
  const result = '{"test": "hello", "metrics": [{"name": "time", "unit": "ms", "samples": [12.1]}]}';
  return {title: 'No series yet', content: [h('section', {class: 'card welcome'},
      h('h1', {}, 'No series yet'),
      h('p', {}, 'Start the server with a secret in ', h('code', {}, 'PERFSTREAM_TOKEN'),
          '. With the same in your shell, record a benchmark, then reload this page:'),
      snippet('perfstream-run --command ./my-benchmark | perfstream-label --git --host |\n' +
          `  perfstream-record --db ${shellWord(address)}`),
      h('p', {}, 'Or send one result by hand:'),
      snippet(`curl -H "Authorization: Bearer $PERFSTREAM_TOKEN" ${shellWord(`${address}api/results`)} \\\n` +
          `  --data-binary ${shellWord(result)}`),
      h('p', {class: 'faint'}, 'Pull requests, uncommitted changes and failed measurements form no ',
          'series. If you recorded only those, find them on the ', h('a', {href: '#/query'}, 'query page'), '.'))]};
}

/**
 * Finds the series that have every word and label asked for. All that need not be done for each
 * keystroke is done once.
 * @param {Overview} data
 * @returns {(view: import('./api.js').View) => number[]} Their indices, by name.
 */
function selector({series, configurations}) {
  const order = [...series.keys()].sort((a, b) => byName(series[a].test, series[b].test));
  const texts = series.map(({test, metric, labels}) =>
    [test, metric, ...Object.entries(labels).map((pair) => pair.join('='))].join(' ').toLowerCase());
  return (view) => {
    const words = view.get('q').toLowerCase().split(/\s+/);
    const wanted = view.labels;
    const fits = configurations.map((labels) => matches(labels, wanted));
    return order.filter((i) => fits[series[i].configuration] && words.every((word) => texts[i].includes(word)));
  };
}

/**
 * @param {import('./api.js').View} view
 * @returns {Promise<import('./main.js').Page>}
 */
export async function overviewPage(view) {
  /** @type {Overview} */
  const data = await ask('overview');
  if (data.series.length === 0) return welcome();

  // Groups come newest first, and a Map keeps the last entry of a key.
  const latest = new Map(data.changes.flat().filter((change) => change.stands).reverse()
      .map((change) => [change.series, change]));
  const changes = h('div', {id: 'changes'});
  const all = h('div', {id: 'all'});
  const total = h('span', {class: 'faint', role: 'status'});
  const tabs = TABS.map((finding) => button('', () => {
    view.set({show: finding === 'worse' ? '' : finding});
    update();
  }));
  const heading = h('h1');
  const select = selector(data);

  function update() {
    const selected = select(view);
    const shown = view.get('show') === 'better' ? 'better' : 'worse';
    heading.textContent = `What got ${shown} lately`;
    TABS.forEach((finding, i) => {
      const groups = groupsOf(data, new Set(selected), finding);
      const suspected = groups.filter((group) => group.every((change) => change.suspected)).length;
      tabs[i].textContent = `${groups.length - suspected} ${finding}${suspected ? `, ${suspected} suspected` : ''}`;
      tabs[i].setAttribute('aria-pressed', String(finding === shown));
      if (finding !== shown) return;
      fill(changes, groups.length > 0 ?
          growingList(groups, CHANGES_AT_ONCE, (group) => groupItem(data, group)) :
          h('p', {class: 'card quiet'}, `Nothing here got ${shown} in the last ${data.last} commits.`));
    });
    total.textContent = (selected.length < data.series.length ?
        `${selected.length.toLocaleString('en')} of ` : '') + count(data.series.length, 'series');
    fill(all, selected.length > 0 ?
        growingList(selected, SERIES_AT_ONCE, (i) => seriesItem(data.series[i], latest.get(i))) :
        h('p', {class: 'card quiet'}, 'No series matches. ', h('a', {href: '#/'}, 'Show them all')));
  }

  const search = h('input', {type: 'search', name: 'q', value: view.get('q'), spellcheck: 'false',
    placeholder: 'Search tests, metrics and machines', 'aria-label': 'Search'});
  search.addEventListener('input', () => {
    view.set({q: search.value});
    update();
  });
  update();
  return {title: 'Overview', content: [
    h('div', {class: 'controls', role: 'search'}, search, labelFilters(data, view, update)),
    data.stale && h('p', {class: 'faint'}, 'New results are being read. Reload in a moment to see them.'),
    ...data.doubts.map((doubt) => h('p', {class: 'faint'}, doubt)),
    h('div', {class: 'heading'}, heading,
        h('span', {class: 'faint'}, `steps in the last ${data.last} commits, largest first`),
        h('div', {class: 'tabs'}, tabs)),
    changes,
    h('div', {class: 'heading'}, h('h2', {}, 'Every series'), total),
    all,
  ]};
}
