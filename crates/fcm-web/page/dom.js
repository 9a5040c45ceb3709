// Views describe elements, and `patch` changes only what differs, so focus and dragging survive a redraw.
// Text only ever becomes text nodes.

/** @typedef {Record<string, any>} Props Attributes, `on..` handlers, a `key` among siblings, and `mounted`. */
/** @typedef {{ tag: string, props: Props, children: (View | string)[] }} View */
/** @typedef {View | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {HTMLInputElement & { isTyping?: boolean }} Field */

const SVG_TAGS = new Set(["svg", "g", "path", "text"]);
/** @type {WeakMap<Node, View | string>} */
const shown = new WeakMap();
/** @type {(() => void)[]} */
const mounting = [];

/** @type {(children: Child[], into?: (View | string)[]) => (View | string)[]} */
function flatten(children, into = []) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, into);
    else if (child) into.push(child);
  }
  return into;
}

/** @type {(tag: string, props?: Props, ...children: Child[]) => View} */
export const h = (tag, props = {}, ...children) => ({ tag, props, children: flatten(children) });

/**
 * Makes an element's children what is described.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  patchChildren(parent, flatten(children));
  for (const mounted of mounting.splice(0)) mounted();
}

/**
 * Shows a field's described value again, as after a refused edit, unless the user is typing in it.
 * @param {Field} field
 */
export function restoreValue(field) {
  const { props } = /** @type {View} */ (shown.get(field));
  if ("checked" in props) field.checked = props.checked;
  else if (!field.isTyping) field.value = props.value;
}

/**
 * Wraps a function so that it runs again only when an argument is another.
 * @template {unknown[]} Arguments, Result
 * @param {(...inputs: Arguments) => Result} make
 * @returns {(...inputs: Arguments) => Result}
 */
export function remembered(make) {
  /** @type {{ inputs: Arguments, result: Result } | undefined} */
  let last;
  return (...inputs) => {
    if (!last || inputs.some((input, at) => input !== last?.inputs[at]))
      last = { inputs, result: make(...inputs) };
    return last.result;
  };
}

/**
 * @param {Element} parent
 * @param {(View | string)[]} views
 */
function patchChildren(parent, views) {
  let [next, at] = [parent.firstChild, 0];
  // Mostly the children are the same ones.
  for (; next && at < views.length && isSame(shown.get(next), views[at]); next = next.nextSibling) {
    update(next, views[at++]);
  }
  if (!next && at === views.length) return;

  /** @type {Map<string, ChildNode[]>} Those without a key are matched by their tag, in order. */
  const spare = new Map();
  for (let node = next; node; node = node.nextSibling) {
    const name = identity(shown.get(node));
    if (!spare.get(name)?.push(node)) spare.set(name, [node]);
  }
  const [last, rest] = [next ? next.previousSibling : parent.lastChild, views.slice(at)];
  const nodes = rest.map((view) => spare.get(identity(view))?.shift() ?? create(view));
  for (const unused of spare.values()) for (const node of unused) node.remove();
  next = last ? last.nextSibling : parent.firstChild;
  nodes.forEach((node, index) => {
    update(node, rest[index]);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** @type {(view: View | string | undefined) => string} */
const identity = (view) => (typeof view === "object" ? `${view.tag} ${view.props.key ?? ""}` : typeof view);

/** @type {(old: View | string | undefined, view: View | string) => boolean} */
const isSame = (old, view) =>
  typeof old === "object" && typeof view === "object"
    ? old.tag === view.tag && old.props.key === view.props.key
    : typeof old === typeof view;

/** @param {View | string} view */
function create(view) {
  if (typeof view === "string") return document.createTextNode(view);
  const element = SVG_TAGS.has(view.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", view.tag)
    : document.createElement(view.tag);
  if (view.props.mounted) mounting.push(() => view.props.mounted(element));
  return element;
}

/**
 * @param {Node} node
 * @param {View | string} view
 */
function update(node, view) {
  const before = shown.get(node);
  if (before === view) return;
  shown.set(node, view);
  if (typeof view === "string") return void (node.nodeValue = view);
  const element = /** @type {Field} */ (node);
  const [old, props] = [typeof before === "object" ? before.props : {}, view.props];
  for (const name in old) if (!(name in props)) setProperty(element, name, undefined);
  for (const name in props) if (props[name] !== old[name]) setProperty(element, name, props[name]);
  patchChildren(element, view.children);
  // A list's value needs its options, and a slider's its ends.
  if (props.value !== old.value || props.checked !== old.checked || view.tag === "select")
    restoreValue(element);
}

/**
 * @param {Field} element
 * @param {string} name
 * @param {any} value
 */
function setProperty(element, name, value) {
  if (["key", "mounted", "value", "checked"].includes(name)) return;
  if (name.startsWith("on")) Object.assign(element, { [name]: value ?? null });
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value === undefined || (value === false && !name.startsWith("aria-")))
    element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}
