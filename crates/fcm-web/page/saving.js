// Saving the map. Whatever a format cannot hold is said before it is written.

/** @import { FileFormat } from "./types.js" */

import { bullets, showDialog } from "./dialog.js";
import { finishEdits, storeDraft } from "./document.js";
import { h } from "./dom.js";
import { withoutExtension } from "./format.js";
import { fromBase64, writeGivenFile } from "./host.js";
import { ask } from "./questions.js";
import { app, complain, set } from "./store.js";

const DOWNLOAD_WHOLE = "Download everything as .json";

/** What files are named after: the map's file, or its title if it has none yet. */
export function stem() {
  const { name } = app.origin;
  return withoutExtension(name) === name ? (app.state.map?.info.name ?? name) : withoutExtension(name);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  set({ notice: { text: `${name} is in your downloads.` } });
}

/**
 * Downloads a document as fcm's JSON. That needs no engine, so it works when the server has stopped.
 * @param {string} name
 * @param {string} text
 */
export const saveWhole = (name, text) => download(`${withoutExtension(name)}.json`, text);

/** To the given file if the map came from that, and otherwise as a download. */
export async function save() {
  const { notice } = app;
  await finishEdits();
  // What was being typed has been refused, and the user must see that.
  if (app.notice?.isError && app.notice !== notice) return;
  const { given, name } = app.origin;
  if (!app.state.map) return complain("there is nothing to save, since a map needs a concept");
  if (given && !app.isDisconnected) return saveGiven(given).catch(complain);
  const isMentalModelers = /\.mmp$/i.test(name) && !app.isDisconnected;
  await saveAs({ extension: isMentalModelers ? "mmp" : "json", is_edge_list: false }).catch(complain);
}

/**
 * @param {FileFormat} format
 * @param {boolean} [knowsLosses] Whether the user has been told what it cannot hold.
 */
export async function saveAs(format, knowsLosses = false) {
  const { text } = app.state;
  const name = `${stem()}.${format.extension}`;
  const { bytes, losses } = format.extension === "json" ? { bytes: text, losses: [] } : await written(format);
  if (!knowsLosses && !(await acceptsLosses(name, losses))) return;
  download(name, bytes);
  if (losses.length === 0 && !app.origin.given) markSaved({ name, savedText: text });
}

/** @param {NonNullable<typeof app.origin.given>} given */
async function saveGiven(given) {
  const [{ name }, { text }] = [app.origin, app.state];
  const { bytes, losses } = await written(given.format);
  const areKnown = losses.every((loss) => app.origin.written?.losses.includes(loss));
  if (!(await acceptsLosses(name, areKnown ? [] : losses, given.holdsMore))) return;
  let result = await writeGivenFile(bytes, given.checksum);
  while (!result.isWritten) {
    const body = h(
      "p",
      {},
      `${name} has been changed or removed since it was opened here. Replacing it loses that change.`,
    );
    const reply = await showDialog("The file has changed", body, [DOWNLOAD_WHOLE, "Replace it"]);
    if (reply?.choice === DOWNLOAD_WHOLE) saveWhole(name, text);
    if (reply?.choice !== "Replace it") return;
    result = await writeGivenFile(bytes, result.checksum);
  }
  const isWhole = losses.length === 0;
  // After a loss no document equals the file, so the draft is kept.
  markSaved({
    given: { ...given, checksum: result.checksum, holdsMore: false },
    savedText: isWhole ? text : "",
    written: isWhole ? undefined : { text, losses },
  });
  set({
    notice: {
      text: isWhole
        ? `Saved to ${name}.`
        : `Saved to ${name}. What that cannot hold is only in this browser.`,
    },
  });
}

/**
 * @param {FileFormat} format
 * @returns {Promise<{ bytes: Uint8Array<ArrayBuffer>, losses: string[] }>}
 */
async function written(format) {
  const { bytes, losses } = await ask({ about: "file", format });
  return { bytes: fromBase64(bytes), losses };
}

/**
 * @param {string} name
 * @param {string[]} losses
 * @param {boolean} [holdsMore] Whether the file that is replaced has more in it than the map.
 */
async function acceptsLosses(name, losses, holdsMore = false) {
  if (losses.length === 0 && !holdsMore) return true;
  const [title, goOn] = holdsMore
    ? ["Replace the whole file?", "Replace the whole file"]
    : ["This format cannot hold everything", "Save without them"];
  const body = [
    holdsMore &&
      h(
        "p",
        { class: "problem" },
        `${name} will hold this map alone. Any other sheets, columns, titles and formatting in it are deleted.`,
      ),
    losses.length > 0 && [h("p", {}, `${name} would be written without:`), bullets(losses)],
  ];
  const reply = await showDialog(title, body, [DOWNLOAD_WHOLE, goOn]);
  if (reply?.choice === DOWNLOAD_WHOLE) await saveAs({ extension: "json", is_edge_list: false });
  return reply?.choice === goOn;
}

/** @param {Partial<typeof app.origin>} changes */
function markSaved(changes) {
  set({ origin: { ...app.origin, ...changes } });
  storeDraft();
}
