// The query page: SQL in, a graph and rows out.

import {apiUrl, ask, link} from './api.js';
import {button, choice, fill, h, problem, table} from './dom.js';
import {COLUMNS, examples} from './examples.js';
import {commitLink, count} from './format.js';
import {worstFirst} from './overview.js';
import {destroyCharts} from './plot.js';
import {describe, drawRows, plan} from './query_graph.js';

/** @typedef {import('./api.js').Rows} Rows */
/** @typedef {import('./api.js').View} View */

const ROWS_AT_ONCE = 200;
const TYPES = [['', 'automatic'], ['line', 'line'], ['bar', 'bar'], ['scatter', 'scatter']];

/**
 * @param {Rows} result
 * @param {string | undefined} repository
 */
function rowTable(result, repository) {
  const columns = describe(result);
  /** @type {(cell: import('./api.js').Cell, index: number) => HTMLElement} */
  const render = (cell, index) => {
    if (cell === null) return h('td', {class: `faint ${columns[index].kind}`}, 'null');
    if (typeof cell === 'number') {
      return h('td', {class: 'number'}, String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(6))));
    }
    return h('td', {}, columns[index].kind === 'commit' ? commitLink({id: cell, commit: cell, repository}) : cell);
  };
  const body = h('tbody');
  const grow = () => {
    const shown = body.children.length;
    body.append(...result.rows.slice(shown, shown + ROWS_AT_ONCE).map((row) => h('tr', {}, row.map(render))));
    more.hidden = body.children.length === result.rows.length;
  };
  const more = button('Show more', grow);
  grow();
  const headings = columns.map(({name, kind}) => h('th', {scope: 'col', class: kind === 'number' && kind}, name));
  return h('div', {id: 'rows', class: 'card list'}, table('Rows', headings, body), more);
}

/**
 * @param {HTMLElement} target
 * @param {Rows} result
 * @param {View} view
 * @param {string | undefined} repository
 */
function showResult(target, result, view, repository) {
  const chosen = plan(result);
  const canvas = h('canvas', {role: 'img'});
  const note = h('p', {class: 'faint note'});
  const draw = () => {
    const type = TYPES.find(([name]) => name === view.get('graph'))?.[0];
    if (chosen) note.textContent = drawRows(canvas, result, {...chosen, type: type || chosen.type});
  };
  fill(target,
      h('div', {class: 'heading'}, h('h2', {role: 'status'}, count(result.rows.length, 'row')),
          result.truncated ? h('span', {class: 'faint'}, 'There are more than the limit: narrow the query.') :
              h('a', {href: apiUrl('query', {sql: view.get('sql'), format: 'csv'})}, 'Download CSV'),
          chosen && choice('Graph', TYPES, view.get('graph'), (graph) => {
            view.set({graph});
            draw();
          })),
      chosen ? h('section', {class: 'card graph'}, note, h('div', {class: 'canvas'}, canvas)) :
          result.rows.length > 0 && h('p', {class: 'faint'}, 'For a graph, select a number and another column.'),
      rowTable(result, repository));
  draw();
}

/** The series that got worst lately, unless finding it would keep the user waiting. */
async function worstSeries() {
  /** @type {import('./api.js').Overview | undefined} */
  const data = await Promise.race(
      [ask('overview').catch(() => undefined), new Promise((resolve) => setTimeout(resolve, 500))]);
  const worst = data?.changes.flat().filter(({finding}) => finding === 'worse').sort(worstFirst)[0];
  return worst && data?.series[worst.series];
}

/** @param {Rows} sample */
function schema(sample) {
  return h('details', {class: 'card aside', open: innerWidth > 900},
      h('summary', {}, 'Columns of ', h('code', {}, 'results')),
      h('dl', {}, sample.columns.flatMap(
          (name) => [h('dt', {}, h('code', {}, name)), h('dd', {class: 'faint'}, COLUMNS.get(name))])),
      h('p', {class: 'faint'}, 'A row per result and metric. ', h('code', {}, 'median()'), ' and ',
          h('code', {}, 'geomean()'), ' are at hand.'));
}

/**
 * @param {View} view
 * @returns {Promise<import('./main.js').Page>}
 */
export async function queryPage(view) {
  /** @type {Rows} */
  const sample = await ask('query', {sql: 'SELECT * FROM results WHERE metric IS NOT NULL LIMIT 1'});
  const row = Object.fromEntries(sample.columns.map((name, i) => [name, sample.rows[0]?.[i]]));
  /** @type {import('./api.js').Labels} */
  const labels = JSON.parse(String(row.labels ?? '{}'));
  const subject = await worstSeries() ?? {test: String(row.test ?? 'local_laplacian'),
    metric: String(row.metric ?? 'time'), labels: labels.host ? {host: labels.host} : undefined};
  const worked = examples(subject, 'commit' in labels);

  const editor = h('textarea', {name: 'sql', 'aria-label': 'SQL', spellcheck: 'false', autocapitalize: 'off',
    wrap: innerWidth < 640 && 'off'});
  editor.value = view.get('sql') || worked[0].sql;
  const fit = () => {
    editor.rows = Math.min(Math.max(editor.value.split('\n').length + 1, 6), 24);
  };
  const output = h('div', {id: 'output'});
  let runs = 0;

  async function run() {
    const mine = ++runs;
    output.setAttribute('aria-busy', 'true');
    const answer = await ask('query', {sql: view.get('sql')}).catch((error) => error);
    if (mine !== runs || !output.isConnected) return;
    destroyCharts();
    if (answer instanceof Error) fill(output, problem(answer));
    else showResult(output, answer, view, labels.repository);
    output.setAttribute('aria-busy', 'false');
  }

  function submit() {
    // Each query is an entry in the history, so that Back returns to the one before.
    if (view.get('sql') && editor.value !== view.get('sql')) history.pushState(null, '', location.href);
    view.set({sql: editor.value});
    run();
  }

  editor.addEventListener('input', fit);
  editor.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit();
  });
  fit();
  return {title: 'Query', show: submit, content: [h('div', {class: 'split'},
      h('div', {},
          h('div', {class: 'heading'}, h('h1', {}, 'Query'), h('span', {class: 'faint'}, 'read-only SQL')),
          editor,
          h('div', {class: 'controls'}, h('button', {type: 'button', class: 'primary', click: submit}, 'Run'),
              h('span', {class: 'faint wide'}, 'or Ctrl+Enter. The address of this page holds the query.')),
          output),
      h('aside', {},
          h('details', {class: 'card aside', open: true}, h('summary', {}, 'Examples'),
              h('ul', {}, worked.map(({title, sql}) => h('li', {}, h('a', {href: link('query', {sql})}, title))))),
          schema(sample)))]};
}
