import type { Snapshot } from '../snapshot.js';

export type Child = Node | string;

/** A part of the page. It keeps its element, so that what is open or scrolled stays so. */
export interface View<Figures = Snapshot> {
  readonly element: Element;
  update(figures: Figures): void;
}

/** Strings become text nodes, never markup. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: Child[]
): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function titled<Target extends HTMLElement>(title: string, element: Target): Target {
  element.title = title;
  return element;
}

export function card(title: string, aside: Child, ...body: Child[]): HTMLElement {
  const head = html('header', '', html('h2', '', title), html('div', 'aside', aside));
  return html('section', 'card', head, ...body);
}

export function row(tag: 'td' | 'th', cells: Child[], className = ''): HTMLTableRowElement {
  return html('tr', className, ...cells.map((cell) => html(tag, '', cell)));
}
