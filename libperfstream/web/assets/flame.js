// A differential flame graph that zooms and searches. Its boxes are buttons, so keys work too.

import {button, fill, h, printable} from './dom.js';

/**
 * They come each before those that it calls, and the first stands for the whole.
 * @typedef {object} Box
 * @property {string} name
 * @property {number} depth
 * @property {number} start
 * @property {number} before
 * @property {number} after
 * @property {string} colour
 * @property {string} description
 */

const ROW_PIXELS = 22;

/**
 * @param {Box} outer
 * @param {Box} inner
 */
function holds(outer, inner) {
  const middle = inner.start + inner.after / 2;
  return outer.depth <= inner.depth && middle > outer.start && middle < outer.start + outer.after;
}

export class FlameGraph {
  /**
   * @param {Box[]} boxes
   * @param {string} legend
   */
  constructor(boxes, legend) {
    this.boxes = boxes;
    this.status = h('p', {class: 'flame-status', 'aria-live': 'polite'});
    this.buttons = boxes.map((box) => {
      const describe = () => fill(this.status, box.description);
      const element = h('button', {type: 'button', title: printable(box.description),
        click: () => this.zoom(box), focus: describe, mouseenter: describe}, box.name);
      element.style.top = `${ROW_PIXELS * box.depth}px`;
      element.style.background = box.colour;
      return element;
    });
    const graph = h('div', {class: 'flame'}, this.buttons);
    graph.style.height = `${ROW_PIXELS * (1 + Math.max(...boxes.map(({depth}) => depth)))}px`;
    const search = h('input', {type: 'search', placeholder: 'Find a function', 'aria-label': 'Find a function'});
    search.addEventListener('input', () => this.search(search.value.toLowerCase()));
    this.element = h('div', {}, h('p', {class: 'faint'}, legend, ' Click a box to zoom.'),
        h('div', {class: 'controls'}, search, button('Show all', () => this.zoom(boxes[0]))), this.status, graph);
    this.zoom(boxes[0]);
  }

  /** @param {Box} chosen */
  zoom(chosen) {
    this.boxes.forEach((box, index) => {
      const element = this.buttons[index];
      const inside = holds(chosen, box);
      element.hidden = !inside && !holds(box, chosen);
      element.style.left = `${inside ? (100 * (box.start - chosen.start)) / chosen.after : 0}%`;
      element.style.width = `${inside ? (100 * box.after) / chosen.after : 100}%`;
    });
    fill(this.status, chosen.description);
  }

  /** @param {string} text */
  search(text) {
    /** @type {Box[]} */
    const outermost = [];
    this.boxes.forEach((box, index) => {
      const found = box.name.toLowerCase().includes(text);
      this.buttons[index].classList.toggle('dimmed', !found);
      if (found && !outermost.some((outer) => holds(outer, box))) outermost.push(box);
    });
    const share = outermost.reduce((sum, box) => sum + box.after, 0) / this.boxes[0].after;
    const found = `The matches hold ${(100 * share).toFixed(1)}% of the cost now.`;
    if (!text) fill(this.status, this.boxes[0].description);
    else fill(this.status, share > 0 ? found : 'No function matches.');
  }
}
