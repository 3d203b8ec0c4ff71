// The page of one metric of one test, over commits.

import {ask, link} from './api.js';
import {button, choice, fill, h, snippet, table} from './dom.js';
import {badge, byName, commitLink, count, day, groupBy, median, metricName, number, percent, placeName,
  quantity, rangeLink, remarks, shellWord, sqlLabel, sqlText, where} from './format.js';
import {labelFilters, matches, varyingKeys} from './labels.js';
import {MAX_LINES, swatch} from './plot.js';
import {Timeline} from './timeline.js';

/** @typedef {import('./api.js').Graph} Graph */
/** @typedef {import('./api.js').Point} Point */
/** @typedef {import('./api.js').View} View */
/** @typedef {import('./timeline.js').Line} Line */
/** @typedef {import('./timeline.js').Drawing} Drawing */

const USUAL_LAST = '200';
const SCALES = [['', 'fitted'], ['zero', 'from zero'], ['log', 'logarithmic']];

/**
 * One point for those that a line has at one place.
 * @param {Point[]} points
 * @returns {Point}
 */
function pooled(points) {
  return {
    ...points[0],
    value: median(points.map((point) => point.value)),
    low: Math.min(...points.map((point) => point.low)),
    high: Math.max(...points.map((point) => point.high)),
    runs: points.reduce((runs, point) => runs + point.runs, 0),
    step: points.find((point) => point.step)?.step,
  };
}

/**
 * The lines that the view asks for, over the places at which they have points.
 * @param {Graph} graph
 * @param {View} view
 */
function arrange(graph, view) {
  const by = view.get('by');
  const wanted = view.labels;
  const mixedUnits = graph.series.some((series) => series.unit !== graph.series[0].unit);
  const commits = graph.places.some(({commit}) => commit);
  const chosen = graph.series.flatMap(({labels, unit, points}) => points
      .filter((point) => matches(graph.configurations[point.configuration], wanted))
      .map((point) => {
        const parts = by ? [`${by} ${graph.configurations[point.configuration][by] ?? 'unset'}`] :
            Object.entries(labels).map((pair) => pair.join(' '));
        if (mixedUnits) parts.push(unit);
        if (commits && !graph.places[point.place].commit) parts.push('no commit');
        return {point, unit, name: parts.join(', ') || 'all runs'};
      }));
  const used = [...new Set(chosen.map(({point}) => point.place))].sort((a, b) => a - b);
  const positions = new Map(used.map((place, position) => [place, position]));
  let pools = false;
  const lines = [...groupBy(chosen, ({name}) => name)].map(([name, entries]) => {
    const points = [...groupBy(entries.map(({point}) => point), (point) => point.place)]
        .map(([place, group]) => ({...pooled(group), place: positions.get(place) ?? 0}))
        .sort((a, b) => a.place - b.place);
    pools = pools || points.length < entries.length;
    return {name, unit: entries[0].unit, points, at: new Map(points.map((p) => [p.place, p]))};
  });
  lines.sort((a, b) => byName(a.name, b.name));
  return {places: used.map((place) => graph.places[place]), lines, pools};
}

/**
 * @param {Line} line
 * @param {number} index
 * @param {number} position
 */
function readoutRow(line, index, position) {
  const point = line.at.get(position);
  return h('tr', {}, h('th', {scope: 'row'}, swatch(index), line.name),
      h('td', {class: 'number'}, point ? h('b', {}, quantity(point.value, line.unit)) : 'not run'),
      h('td', {class: 'number wide'},
          point && point.low < point.high && `${number(point.low)} to ${number(point.high)}`),
      h('td', {class: 'number wide'}, point && String(point.runs)),
      h('td', {class: 'step'}, point?.step && badge(point.step)));
}

/**
 * @param {Drawing} drawing
 * @param {import('./api.js').SeriesName} series
 * @param {import('./api.js').Labels} labels Those that the view is filtered by.
 * @param {() => void} clear
 */
function rangeCard({places, lines, picks}, {test, metric}, labels, clear) {
  const [from, to] = picks.map((position) => places[position]);
  if (!from) return null;
  if (!to) return h('p', {class: 'card quiet'}, 'Picked ', commitLink(from), '. Pick a second point.');
  const commits = Number(to.depth) - Number(from.depth);
  const moves = lines.flatMap((line, index) => {
    const [a, b] = picks.map((position) => line.at.get(position)?.value);
    if (a === undefined || b === undefined) return [];
    return h('li', {}, h('span', {}, swatch(index), line.name), h('span', {class: 'number'},
        `${quantity(a, line.unit)} → ${quantity(b, line.unit)}`, h('b', {}, percent((100 * (b - a)) / Math.abs(a)))));
  });
  return h('section', {class: 'card range'},
      h('div', {class: 'heading'}, h('h2', {}, 'Picked range'), rangeLink(from, to),
          commits > 0 && h('span', {class: 'faint'}, count(commits, 'commit')), button('Clear', clear)),
      h('ul', {}, moves),
      from.commit && to.commit ? [
        h('p', {}, h('a', {href: link('why', {test, from: from.commit, to: to.commit}, labels)},
            'Compare the profiles of these commits')),
        h('p', {class: 'faint'}, commits === 1 ? 'These are neighbours. To confirm the change,' : 'To find the commit,',
            ' run this in a checkout on that machine, with your own suite:'),
        snippet(`perfstream-bisect --test ${shellWord(test)} --metric ${shellWord(metric)} ` +
            `${shellWord(from.commit)} ${shellWord(to.commit)} suite.toml`),
      ] : h('p', {class: 'faint'}, 'Without commits there is nothing to bisect: perfstream-label --git records them.'));
}

/**
 * @param {Line[]} lines
 * @param {(step: import('./api.js').Step) => void} pick
 */
function stepList(lines, pick) {
  const steps = lines.flatMap((line, index) => line.points.flatMap(
      ({step, place}) => (step ? [{line, index, step, place}] : [])));
  if (steps.length === 0) return h('p', {class: 'card quiet'}, 'No step stands out from the noise.');
  return h('ul', {class: 'card rows'}, steps.sort((a, b) => b.place - a.place).map(
      ({line, index, step}) => h('li', {class: 'change'}, badge(step),
          h('div', {class: 'about'}, h('div', {}, swatch(index), line.name), h('div', {class: 'detail'},
              `${quantity(step.before, line.unit)} → ${quantity(step.after, line.unit)} `, where(step),
              step.to.commit && day(step.to) && ` on ${day(step.to)} `, remarks(step))),
          button('Pick range', () => pick(step)))));
}

/**
 * SQL for the values that the view draws.
 * @param {Graph} graph
 * @param {View} view
 */
function sqlOf(graph, view) {
  const keys = view.get('by') ? [view.get('by')] :
      [...new Set(graph.series.flatMap((series) => Object.keys(series.labels)))];
  const named = keys.map((key) => (sqlLabel(key) === key ? key : `${sqlLabel(key)} AS "${key.replace(/"/g, '""')}"`));
  const place = graph.places.some(({commit}) => commit) ? 'commit_id' : 'time';
  const {statistic} = graph.series[0];
  const conditions = [
    `test = ${sqlText(view.get('test'))} AND metric = ${sqlText(graph.series[0].metric)}`,
    ...Object.entries(view.labels).map(([key, value]) => `${sqlLabel(key)} = ${sqlText(value)}`),
    'value IS NOT NULL AND pr IS NULL AND labels->>\'dirty\' IS NULL',
  ];
  return [
    ...(statistic === 'median' ? [] : [`-- The graph shows each run's ${statistic}; this view has only its median.`]),
    `SELECT ${[place, ...named, 'unit', 'median(value) AS value'].join(', ')}`,
    'FROM results',
    `WHERE ${conditions.join('\n  AND ')}`,
    `GROUP BY ${[place, ...keys.map(sqlLabel), 'unit'].join(', ')}`,
    `ORDER BY ${place === 'time' ? place : 'min(commit_depth), min(commit_time), min(time)'}`,
  ].join('\n');
}

class SeriesPage {
  /**
   * @param {Graph} graph
   * @param {View} view
   */
  constructor(graph, view) {
    this.graph = graph;
    this.view = view;
    this.timeline = new Timeline({
      point: (position) => this.read(position),
      pick: (position) => this.pick(position),
      zoom: (first, last) => this.zoom(first, last),
      reset: () => this.change({from: '', to: '', a: '', b: ''}),
    });
    this.note = h('p', {class: 'faint note'});
    this.readout = h('tbody', {'aria-live': 'polite'});
    this.readoutTitle = h('th', {scope: 'col'});
    this.range = h('div', {id: 'range', 'aria-live': 'polite'});
    this.steps = h('div', {id: 'steps'});
    this.sql = h('div', {id: 'sql'});
    this.sqlLink = h('a', {}, 'Edit on the query page');
  }

  /** @param {Record<string, string>} changes */
  change(changes) {
    this.view.set(changes);
    this.update();
  }

  /** @param {number} position */
  pick(position) {
    const {places, picks} = this.timeline.drawing;
    const {id} = places[position];
    if (picks.length !== 1) this.change({a: id, b: ''});
    else this.change(picks[0] === position ? {a: '', b: ''} : {a: places[picks[0]].id, b: id});
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  zoom(first, last) {
    const {places} = this.timeline.drawing;
    this.change({from: first > 0 ? places[first].id : '', to: last < places.length - 1 ? places[last].id : ''});
  }

  /** @param {number} position */
  read(position) {
    const {lines, places} = this.timeline.drawing;
    fill(this.readoutTitle, `At ${placeName(places[position])} `,
        h('span', {class: 'faint'}, places[position].subject));
    fill(this.readout, lines.map((line, index) => readoutRow(line, index, position)));
  }

  update() {
    const {graph, view} = this;
    const {places, lines: all, pools} = arrange(graph, view);
    const lines = all.slice(0, MAX_LINES);
    fill(this.note, all.length === 0 && 'Nothing was measured with these labels. ',
        all.length > MAX_LINES && `Only ${MAX_LINES} of ${all.length} lines are drawn: filter by a label. `,
        pools && 'Some points are the median of several machines or configurations: filter to part them.');
    const sql = sqlOf(graph, view);
    fill(this.sql, snippet(sql));
    this.sqlLink.href = link('query', {sql});
    this.timeline.element.hidden = all.length === 0;
    if (all.length === 0) {
      for (const part of [this.readout, this.range, this.steps]) fill(part);
      return;
    }

    const find = (/** @type {string} */ key) => places.findIndex(({id}) => id === view.get(key));
    const first = Math.max(find('from'), 0);
    const drawing = {
      places, lines, first,
      last: find('to') > first ? find('to') : places.length - 1,
      picks: [find('a'), find('b')].filter((position) => position >= 0).sort((a, b) => a - b),
      title: [...new Set(lines.map((line) => line.unit))].join(', '),
      scale: view.get('scale'),
    };
    this.timeline.show(drawing);
    fill(this.range, rangeCard(drawing, graph.series[0], view.labels, () => this.change({a: '', b: ''})));
    fill(this.steps, stepList(lines, (step) => {
      this.change({a: step.from.id, b: step.to.id});
      this.range.querySelector('button')?.focus();
    }));
  }

  controls() {
    const {graph, view} = this;
    /** @type {(key: string) => (value: string) => void} */
    const reload = (key) => (value) => {
      const query = new URLSearchParams(view.query);
      query.set(key, value);
      location.hash = `#/series?${query}`;
    };
    const keys = varyingKeys(graph);
    const last = view.get('last') || USUAL_LAST;
    const lasts = [...new Set(['50', USUAL_LAST, '1000', '10000', last])].sort(byName);
    return h('div', {class: 'controls'},
        graph.metrics.length > 1 &&
            choice('Metric', graph.metrics.map((name) => [name, name]), graph.series[0].metric, reload('metric')),
        keys.length > 0 && choice('Line per', [['', 'series'], ...keys.map((key) => [key, key])],
            view.get('by'), (by) => this.change({by})),
        labelFilters(graph, view, () => this.update()),
        choice('Last', lasts.map((amount) => [amount, `${amount} commits`]), last, reload('last')),
        choice('Scale', SCALES, view.get('scale'), (scale) => this.change({scale})));
  }

  content() {
    const {test, better} = this.graph.series[0];
    /** @type {(title: string, kind: string) => HTMLElement} */
    const column = (title, kind) => h('th', {scope: 'col', class: kind}, title);
    return [
      h('div', {class: 'heading'}, h('h1', {}, test),
          h('span', {class: 'faint'}, metricName(this.graph.series[0]),
              better !== 'neither' && `, ${better} is better`)),
      this.controls(),
      h('section', {class: 'card graph'}, this.note, this.timeline.element,
          h('div', {class: 'under'},
              h('p', {id: 'graph-help', class: 'faint'}, 'Drag to zoom, and click two points for their range. ',
                  h('span', {class: 'wide'}, 'Keys: ← → move, Enter picks, + and − zoom, Esc resets.')),
              h('div', {class: 'tabs'}, button('Zoom in', () => this.timeline.zoomBy(0.5)),
                  button('Zoom out', () => this.timeline.zoomBy(2)),
                  button('Show all', () => this.change({from: '', to: ''})))),
          table('Values at the cursor', [this.readoutTitle, column('Median', 'number'),
            column('Spread', 'number wide'), column('Runs', 'number wide'), column('Step', 'step')], this.readout)),
      this.range,
      h('div', {class: 'heading'}, h('h2', {}, 'Steps')),
      this.steps,
      h('div', {class: 'heading'}, h('h2', {}, 'SQL'), this.sqlLink),
      this.sql,
    ];
  }
}

/**
 * @param {View} view
 * @returns {Promise<import('./main.js').Page>}
 */
export async function seriesPage(view) {
  /** @type {Graph} */
  const graph = await ask('series',
      {test: view.get('test'), metric: view.get('metric'), last: view.get('last') || USUAL_LAST});
  const page = new SeriesPage(graph, view);
  return {title: view.get('test'), content: page.content(), show: () => page.update()};
}
