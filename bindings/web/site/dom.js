/**
 * The element that a page's own HTML has for a selector.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(parent, selector, kind) {
  const element = parent.querySelector(selector);
  if (!(element instanceof kind)) {
    throw new Error(`the page lacks ${selector}`);
  }
  return element;
}
