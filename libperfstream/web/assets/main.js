// Shows the page that the address names.

import {View} from './api.js';
import {fill, h, printable, problem} from './dom.js';
import {overviewPage} from './overview.js';
import {destroyCharts} from './plot.js';
import {queryPage} from './query.js';
import {seriesPage} from './series.js';
import {whyPage} from './why.js';

/**
 * `show` is called once the content is in the document, where a chart can learn its size.
 * @typedef {{title: string, content: import('./dom.js').Child[], show?: () => void}} Page
 */

/** @type {Map<string, (view: View) => Promise<Page>>} */
const PAGES = new Map([['', overviewPage], ['series', seriesPage], ['query', queryPage], ['why', whyPage]]);

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
let visits = 0;

/**
 * @param {View} view
 * @returns {Promise<Page>}
 */
async function load(view) {
  try {
    const page = PAGES.get(view.page);
    if (!page) throw new Error('There is no such page.');
    return await page(view);
  } catch (error) {
    const back = h('p', {}, h('a', {href: '#/'}, 'Go to the overview'));
    return {title: 'Error', content: [problem(error), back]};
  }
}

async function visit() {
  const mine = ++visits;
  const view = new View();
  main.setAttribute('aria-busy', 'true');
  const page = await load(view);
  if (mine !== visits) return;

  destroyCharts();
  fill(main, page.content);
  document.title = `${printable(page.title)} · perfstream`;
  for (const [id, name] of [['nav-overview', ''], ['nav-query', 'query']]) {
    document.getElementById(id)?.setAttribute('aria-current', view.page === name ? 'page' : 'false');
  }
  if (mine > 1) {
    scrollTo(0, 0);
    main.focus({preventScroll: true});
  }
  page.show?.();
  main.setAttribute('aria-busy', 'false');
}

addEventListener('hashchange', visit);
// A canvas does not follow the style sheet by itself.
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', visit);
visit();
