// Chooses a graph for any rows, and draws it.

import {printable} from './dom.js';
import {abbreviated, groupBy, number} from './format.js';
import {MAX_LINES, barPaint, drawChart, lineStyle, valueAxis} from './plot.js';

/** @typedef {import('./api.js').Cell} Cell */
/** @typedef {import('./api.js').Rows} Rows */
/** @typedef {'number' | 'time' | 'commit' | 'text'} Kind */
/** @typedef {{name: string, index: number, kind: Kind, distinct: number}} Column */

/**
 * @typedef {object} Plan
 * @property {string} type "line", "bar" or "scatter".
 * @property {Column} x
 * @property {Column[]} ys
 * @property {Column[]} groups Their values name the lines.
 * @property {Column[]} notes The rest, for the tooltip.
 */

const MAX_BARS = 200;
const DAY = 86400e3;

/** @param {Cell} cell Without a zone it is UTC. */
function milliseconds(cell) {
  const text = String(cell).replace(' ', 'T').replace(/(:\d\d(\.\d+)?[+-]\d\d)$/, '$1:00');
  return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}

/**
 * @param {string} name
 * @param {Cell[]} cells Not null.
 * @returns {Kind}
 */
function kindOf(name, cells) {
  if (cells.length === 0) return 'text';
  if (cells.every((cell) => typeof cell === 'number')) return 'number';
  if (cells.every((cell) => /^\d{4}-\d\d(-|$)/.test(String(cell)) && !isNaN(milliseconds(cell)))) return 'time';
  return /^commit(_id)?$/.test(name) || cells.every((cell) => /^[0-9a-f]{40}$/.test(String(cell))) ?
      'commit' : 'text';
}

/**
 * @param {Rows} result
 * @returns {Column[]}
 */
export function describe({columns, rows}) {
  return columns.map((name, index) => {
    const cells = rows.map((row) => row[index]);
    const kind = kindOf(name, cells.filter((cell) => cell !== null));
    return {name, index, kind, distinct: new Set(cells).size};
  });
}

/** @type {(row: Cell[], columns: Column[]) => string} */
const keyOf = (row, columns) => columns.map(({index}) => row[index] ?? 'null').join(', ');

/**
 * The columns that name lines: the first with few values, and those that part rows which would
 * otherwise fall on one another. One that leaves most lines a single point is only an id.
 * @param {Cell[][]} rows
 * @param {Column} x
 * @param {Column[]} texts
 */
function groupsOf(rows, x, texts) {
  const distinct = (/** @type {Column[]} */ by) => new Set(rows.map((row) => keyOf(row, by))).size;
  /** @type {Column[]} */
  const groups = [];
  for (const column of texts.filter(({name}) => name !== 'labels')) {
    const few = column.distinct <= MAX_LINES && column.distinct < rows.length;
    const first = few && groups.length === 0 && x.kind !== 'text' && column.name !== 'unit';
    const id = distinct([...groups, column]) > Math.max(rows.length / 2, MAX_LINES);
    if (first || (!id && distinct([x, ...groups, column]) > distinct([x, ...groups]))) groups.push(column);
  }
  return groups;
}

/**
 * @param {Rows} result
 * @returns {Plan | undefined} Nothing unless there is a number to draw against something else.
 */
export function plan(result) {
  const columns = describe(result);
  const value = columns.find(({name, kind}) => name === 'value' && kind === 'number');
  const numbers = columns.filter(({kind}) => kind === 'number');
  const candidates = columns.filter((column) => column !== (value ?? numbers[numbers.length - 1]));
  const varying = candidates.filter(({distinct}) => distinct > 1);
  const x = varying.find(({kind}) => kind === 'time' || kind === 'commit') ?? varying[0] ??
      candidates.find(({kind}) => kind !== 'number') ?? candidates[0];
  if (!x || numbers.length === 0) return undefined;

  const ys = value ? [value] : numbers.filter((column) => column !== x);
  const groups = groupsOf(result.rows, x, varying.filter((other) => other !== x && other.kind === 'text'));
  const notes = columns.filter((column) => ![x, ...ys, ...groups].includes(column));
  const rising = [...groupBy(result.rows, (row) => keyOf(row, groups)).values()].every(
      (rows) => rows.every((row, i) => i === 0 || Number(row[x.index]) > Number(rows[i - 1][x.index])));
  const type = {time: 'line', commit: 'line', text: 'bar', number: rising ? 'line' : 'scatter'}[x.kind];
  return {type, x, ys, groups, notes};
}

/**
 * @param {Column} x
 * @param {number[]} positions
 */
function continuousAxis(x, positions) {
  if (x.kind !== 'time') return {...valueAxis(x.name), type: 'linear'};
  const span = positions.reduce((a, b) => Math.max(a, b)) - positions.reduce((a, b) => Math.min(a, b));
  const days = span > 4 * DAY;
  return {
    type: 'linear', bounds: 'data', grid: {drawOnChartArea: false}, title: {display: true, text: `${x.name} (UTC)`},
    ticks: {maxRotation: 0, autoSkipPadding: 24, includeBounds: false,
      stepSize: days ? Math.ceil(span / DAY / 8) * DAY : Math.ceil(span / 60e3 / 8 || 1) * 60e3,
      callback: (/** @type {number} */ at) =>
        new Date(at).toISOString().slice(days ? 0 : 5, days ? 10 : 16).replace('T', ' ')},
  };
}

/**
 * @param {string} title
 * @param {string[]} names
 * @param {boolean} every Whether each name must show.
 */
function categoryAxis(title, names, every) {
  return {
    type: 'category', labels: names, grid: {drawOnChartArea: false}, title: {display: !every, text: title},
    ticks: {maxRotation: 0, autoSkip: !every, autoSkipPadding: 24, callback: (/** @type {number} */ index) => {
      const name = abbreviated(names[index]);
      const room = innerWidth < 640 ? 18 : 44;
      return name.length > room ? `${name.slice(0, room / 2)}…${name.slice(1 - room / 2)}` : name;
    }},
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Rows} result
 * @param {Plan} chosen
 * @returns {string} What had to be left out.
 */
export function drawRows(canvas, {rows: given}, {type, x, ys, groups, notes}) {
  const bars = type === 'bar';
  const named = bars || x.kind === 'text' || x.kind === 'commit';
  const allNames = [...new Set(given.map((row) => keyOf(row, [x])))];
  const names = bars ? allNames.slice(0, MAX_BARS) : allNames;
  const order = new Map(names.map((name, index) => [name, index]));
  const rows = given.filter((row) => (named ? order.has(keyOf(row, [x])) : row[x.index] !== null));
  /** @type {(row: Cell[]) => number} */
  const position = (row) => (named ? order.get(keyOf(row, [x])) ?? 0 :
      x.kind === 'time' ? milliseconds(row[x.index]) : Number(row[x.index]));

  const lines = [...groupBy(rows, (row) => keyOf(row, groups))].flatMap(([name, members]) => ys.map((y) => ({
    label: printable([groups.length === 1 && /^[\d.]+$/.test(name) ? `${groups[0].name} ${name}` : name,
      (ys.length > 1 || !name) && y.name].filter(Boolean).join(', ')),
    data: members.filter((row) => row[y.index] !== null).sort((a, b) => position(a) - position(b))
        .map((row) => (bars ? {y: position(row), x: row[y.index], row} : {x: position(row), y: row[y.index], row})),
  })));
  const datasets = lines.slice(0, MAX_LINES).map((line, index) => ({
    ...line,
    ...(bars ? {backgroundColor: barPaint(index), maxBarThickness: 26, borderRadius: 2} : lineStyle(index)),
    showLine: type === 'line',
    pointRadius: type === 'line' && line.data.length > 60 ? 0 : 4.5,
    pointBorderWidth: 0,
  }));

  const unit = notes.find(({name, distinct}) => name === 'unit' && distinct === 1);
  const measure = valueAxis(`${ys.length === 1 ? ys[0].name : ''} ${unit ? `(${given[0][unit.index]})` : ''}`.trim());
  const across = named ? categoryAxis(x.name, names, bars) : continuousAxis(x, rows.map(position));
  const height = Math.min(names.length * (12 + 14 * datasets.length) + 110, 6000);
  canvas.parentElement?.style.setProperty('height', bars ? `${height}px` : '');
  canvas.setAttribute('aria-label', `A ${type} graph of ${ys.map(({name}) => name).join(', ')} by ${x.name}`);
  drawChart(canvas, {
    type: bars ? 'bar' : 'line',
    data: {datasets},
    options: {
      parsing: false,
      indexAxis: bars ? 'y' : 'x',
      interaction: {mode: 'nearest', intersect: bars},
      scales: bars ? {x: measure, y: across} : {x: across, y: measure},
      plugins: {
        legend: {display: datasets.length > 1, position: 'bottom',
          labels: type === 'scatter' ? {usePointStyle: true, boxHeight: 7} : {boxWidth: 28, boxHeight: bars ? 12 : 0}},
        tooltip: {displayColors: false, callbacks: {
          title: (/** @type {any[]} */ [item]) => printable(keyOf(item.raw.row, [x])),
          label: (/** @type {any} */ {dataset, raw}) => `${dataset.label}: ${number(bars ? raw.x : raw.y)}`,
          footer: (/** @type {any[]} */ [item]) => notes.slice(0, 6).map(
              (note) => `${note.name}: ${abbreviated(keyOf(item.raw.row, [note])).slice(0, 60)}`),
        }},
      },
    },
  });
  return (names.length < allNames.length ? `Only the first ${MAX_BARS} bars are drawn. ` : '') +
      (lines.length > MAX_LINES ? `Only ${MAX_LINES} of ${lines.length} groups are drawn.` : '');
}
