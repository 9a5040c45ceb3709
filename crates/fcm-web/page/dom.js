// Views describe elements, and `patch` changes only what differs, so focus and dragging survive a redraw.
// Text only ever becomes text nodes.

/** @typedef {Record<string, any>} Props Attributes, `on..` handlers, a `key` among siblings, and `mounted`. */
/** @typedef {{ tag: string, props: Props, children: (View | string)[] }} View */
/** @typedef {View | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {HTMLInputElement & { isTyping?: boolean }} Field */

const SVG_TAGS = new Set(["svg", "g", "path", "text"]);
/** @type {WeakMap<Node, View>} */
const shown = new WeakMap();
/** @type {(() => void)[]} */
const mounting = [];

/** @type {(children: Child[]) => (View | string)[]} */
const flatten = (children) =>
  /** @type {(View | string)[]} */ (/** @type {unknown[]} */ (children).flat(Infinity).filter(Boolean));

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
  const props = shown.get(field)?.props ?? {};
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
  // Children without a key are matched by their tag, in order.
  /** @type {(view: View | string | undefined) => string} */
  const identity = (view) => (typeof view === "object" ? `${view.tag} ${view.props.key ?? ""}` : "");
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let node = parent.lastChild; node; node = node.previousSibling) {
    const name = identity(shown.get(node));
    if (node instanceof Element && !shown.has(node)) spare.set(`foreign ${spare.size}`, [node]);
    else if (!spare.get(name)?.push(node)) spare.set(name, [node]);
  }
  const nodes = views.map((view) => spare.get(identity(view))?.pop() ?? create(view));
  for (const unused of spare.values()) for (const node of unused) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, at) => {
    const view = views[at];
    if (typeof view !== "string") update(/** @type {Field} */ (node), view);
    else if (node.nodeValue !== view) node.nodeValue = view;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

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
 * @param {Field} element
 * @param {View} view
 */
function update(element, view) {
  const before = shown.get(element);
  if (before === view) return;
  shown.set(element, view);
  const [old, props] = [before?.props ?? {}, view.props];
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
