// What the server answers, and the page's address, which holds all of a view's state.

/** @typedef {Record<string, string>} Labels */

/**
 * A commit, or a time where there is none.
 * @typedef {{id: string, commit?: string, time?: string, depth?: string, repository?: string,
 *     tag?: string, subject?: string}} CommitOrTime
 */

/** @typedef {'worse' | 'better' | 'moved'} Finding */

/**
 * @typedef {object} Step
 * @property {number | string} change In percent, or "Infinity" from zero.
 * @property {number} before
 * @property {number} after
 * @property {Finding} finding
 * @property {boolean} provisional
 * @property {boolean} suspected Too recent and too weak to count as found. It is provisional too.
 * @property {boolean} drift It came about gradually, between `from` and `to`.
 * @property {boolean} stands
 * @property {{key: string, before: string, after: string}[]} suspects Labels that changed with it.
 * @property {CommitOrTime} from
 * @property {CommitOrTime} to
 * @property {number | null} commits
 */

/**
 * @typedef {object} SeriesName
 * @property {string} test
 * @property {string} metric
 * @property {string} statistic What makes a run's samples into its value, such as "median" or "p99".
 * @property {string} unit
 * @property {'lower' | 'higher' | 'neither'} better
 * @property {Labels} labels Those of its machine, and whatever else tells it from other series.
 */

/**
 * `spark` has the values scaled from 0 to 99, and `configuration` indexes the overview's.
 * @typedef {SeriesName & {value: number, spark: number[], configuration: number}} Summary
 */

/** @typedef {Step & {series: number, at: number}} Change `at` is where it begins in the spark. */

/**
 * @typedef {object} Overview
 * @property {number} last
 * @property {Summary[]} series
 * @property {Labels[]} configurations
 * @property {Change[][]} changes
 * @property {string[]} doubts
 * @property {boolean} stale
 */

/**
 * @typedef {object} Point
 * @property {number} place
 * @property {number} configuration
 * @property {number} value
 * @property {number} low
 * @property {number} high
 * @property {number} runs
 * @property {Step} [step]
 */

/**
 * @typedef {object} Graph
 * @property {CommitOrTime[]} places
 * @property {Labels[]} configurations
 * @property {(SeriesName & {points: Point[]})[]} series
 * @property {string[]} metrics
 */

/** @typedef {string | number | null} Cell */
/** @typedef {{columns: string[], rows: Cell[][], truncated: boolean}} Rows */

/**
 * @param {string} route
 * @param {Record<string, string> | string[][]} parameters
 */
export function apiUrl(route, parameters) {
  return `api/${route}?${new URLSearchParams(parameters)}`;
}

/**
 * @param {string} route
 * @param {Record<string, string> | string[][]} parameters
 * @returns {Promise<any>}
 */
export async function ask(route, parameters = {}) {
  const response = await fetch(apiUrl(route, parameters)).catch(() => {
    throw new Error('The server does not answer. Is perfstream-serve still running?');
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered with status ${response.status}.`);
}

/** @param {Labels} labels */
const pairs = (labels) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/**
 * @param {string} page
 * @param {Record<string, string>} parameters
 * @param {Labels} labels
 */
export function link(page, parameters, labels = {}) {
  const query = new URLSearchParams(parameters);
  for (const pair of pairs(labels)) query.append('label', pair);
  return `#/${page}?${query}`;
}

/** The part of the address after the `#`. */
export class View {
  constructor() {
    const [path, ...query] = location.hash.replace(/^#\/?/, '').split('?');
    this.page = path;
    this.query = new URLSearchParams(query.join('?'));
  }

  /** @param {string} key */
  get(key) {
    return this.query.get(key) ?? '';
  }

  /** @param {Record<string, string>} changes An empty value removes its key. */
  set(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.query.set(key, value);
      else this.query.delete(key);
    }
    history.replaceState(null, '', `#/${this.page}?${this.query}`);
  }

  /** @returns {Labels} */
  get labels() {
    return Object.fromEntries(this.query.getAll('label').map((pair) => {
      const [key, ...value] = pair.split('=');
      return [key, value.join('=')];
    }));
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  setLabel(key, value) {
    const labels = {...this.labels, [key]: value};
    if (!value) delete labels[key];
    this.query.delete('label');
    for (const pair of pairs(labels)) this.query.append('label', pair);
    this.set({});
  }
}
