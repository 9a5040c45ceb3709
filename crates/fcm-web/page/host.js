// What carries the engine: the server of `fcm edit`, or WebAssembly inside the page.

/** @import { Given, NamedFile } from "./types.js" */

/** @typedef {{ send(message: string): Promise<string>, close(): void }} Channel To one editor, one message at a time. */

/**
 * @typedef {object} Host
 * @property {{ title: string, about: string, file: NamedFile }[]} examples
 * @property {string} place What tells this page's unsaved work from another's.
 * @property {Given | null} given
 * @property {boolean} isServed
 * @property {() => Channel} connect
 */

/** The server does not answer, or is another than the one that served this page. */
export class Disconnected extends Error {
  message = "fcm edit has stopped";
}

/** @returns {Promise<Host>} */
export async function findHost() {
  const builtIn = document.getElementById("built-in");
  if (!builtIn) return { ...(await (await request("host")).json()), isServed: true, connect: serverChannel };

  const { examples, worker, wasm } = JSON.parse(builtIn.textContent);
  const unpacked = new Blob([fromBase64(wasm)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
  const script = URL.createObjectURL(new Blob([fromBase64(worker)], { type: "text/javascript" }));
  const carried = JSON.parse(document.getElementById("carried")?.textContent ?? "null");
  const place = `${location.pathname} ${carried?.id ?? ""}`;
  return { examples, place, given: carried, isServed: false, connect: () => workerChannel(script, module) };
}

/**
 * Replaces the given file, unless its checksum is no longer the expected one. Gives the checksum that it has now.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} expected
 */
export async function writeGivenFile(bytes, expected) {
  const response = await request("file", { method: "PUT", body: bytes, headers: { "If-Match": expected } });
  return { isWritten: response.ok, checksum: await response.text() };
}

/**
 * The offline page with a map inside.
 * @param {Given} carried
 */
export function copyOfPage(carried) {
  const page = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  page.querySelector("#carried")?.remove();
  for (const part of page.querySelectorAll("#app, #dialog")) {
    part.replaceChildren();
    part.removeAttribute("open");
  }
  const script = Object.assign(document.createElement("script"), { id: "carried", type: "application/json" });
  script.textContent = JSON.stringify({ ...carried, id: crypto.randomUUID() }).replaceAll("<", "\\u003c");
  page.querySelector("head")?.append(script);
  // eslint-disable-next-line no-restricted-properties -- It is only read.
  return `<!doctype html>\n${page.outerHTML}`;
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) throw new Disconnected();
  if (!response.ok && response.status !== 412) throw new Error(await response.text());
  return response;
}

/** @returns {Channel} */
function serverChannel() {
  const path = `editors/${crypto.randomUUID()}`;
  // A browser makes only a few requests to one server at a time, so an abandoned one must end.
  const closing = new AbortController();
  return {
    send: async (body) => (await request(path, { method: "POST", body, signal: closing.signal })).text(),
    close: () => closing.abort(),
  };
}

/**
 * @param {string} script
 * @param {WebAssembly.Module} module
 * @returns {Channel}
 */
function workerChannel(script, module) {
  /** @type {Worker | null} */
  let worker = null;
  const close = () => {
    worker?.terminate();
    worker = null;
  };
  /** @type {Channel["send"]} */
  const send = (message) =>
    new Promise((resolve, reject) => {
      if (!worker) (worker = new Worker(script)).postMessage(module);
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        // After a panic its memory cannot be trusted, so the next message gets a new one.
        event.preventDefault();
        close();
        reject(new Error(`the engine could not finish this, perhaps for a damaged file (${event.message})`));
      };
      worker.postMessage(message);
    });
  return { send, close };
}
