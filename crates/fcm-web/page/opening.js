// Opening: at the start, from files, and from nothing.

/** @import { NamedFile } from "./types.js" */

import { showDialog } from "./dialog.js";
import { finishEdits, replaceDocument } from "./document.js";
import { h } from "./dom.js";
import { adoptDraft, hasChanges } from "./drafts.js";
import { counted, sentence } from "./format.js";
import { Disconnected, findHost } from "./host.js";
import { Refusal } from "./lane.js";
import { saveWhole } from "./saving.js";
import { app, complain, isSavedInPart, isUnsaved, set } from "./store.js";

const UNTITLED = "Untitled map";
/** In base64 this is within the engine's limit for a message. */
const MOST_BYTES = 40e6;

/** @type {(text: string) => string[]} */
const list = (text) => text.split(";").map((item) => item.trim());

/**
 * How to ask for each thing that a file cannot say for itself, and how to pass the reply on.
 * @type {Record<string, { label: string, example?: string, options?: [string, string][], parse?: (text: string) => unknown }>}
 */
const READING = {
  weight_scale: {
    label: "The weights run from minus this number to this number",
    example: "10",
    parse: (text) => Number(text.replace(",", ".")) || 0,
  },
  weight_words: {
    label: "The weight that each word or sign stands for",
    example: "weak=0.25,medium=0.5,strong=1",
  },
  sign_words: { label: "The sign that each word stands for", example: "raises=+,lowers=-" },
  column_roles: {
    label: "What a column holds: from, to, weight, sign, direction, lag, map or skip",
    example: "Strength=weight; Remarks=skip",
    parse: list,
  },
  transpose: {
    label: "The causes are",
    options: [
      ["false", "the rows"],
      ["true", "the columns"],
    ],
    parse: JSON.parse,
  },
  range: { label: "Read only these cells", example: "B2:F6" },
  sheet: { label: "Read only the sheet or map of this name" },
  skipped_sheets: { label: "Leave out these sheets", example: "Notes; Template", parse: list },
  encoding: { label: "The text's encoding", example: "windows-1252" },
  preset: {
    label: "Run them all with the settings of",
    options: [
      ["default", "fcm"],
      ["mental-modeler", "Mental Modeler"],
    ],
  },
};

/** Opens the work that was left unsaved, or else the given file. */
export async function openAtStart() {
  const draft = await adoptDraft(app.host.place).catch(() => undefined);
  if (!draft || (app.host.isServed && app.host.given && !hasChanges(draft))) return openGiven();
  try {
    await replaceDocument({ type: "restore", snapshot: draft.snapshot }, draft.origin, draft.scenario);
  } catch (error) {
    if (error instanceof Disconnected) throw error;
    // The draft may be of a later version, and is still the user's only copy.
    saveWhole(draft.origin.name, draft.snapshot.text ?? "");
    await openGiven();
    return complain(`your unsaved work could not be opened, so it was downloaded: ${error}`);
  }
  const { given, name } = draft.origin;
  const content = app.host.given?.content;
  const hasFileChanged = given && given.checksum !== content?.checksum;
  if (hasFileChanged || (hasChanges(draft) && !isSavedInPart())) {
    const text = `Your unsaved work is back.${hasFileChanged ? ` It does not have the later changes to ${name}.` : ""}`;
    set({ notice: { text, action: ["Discard it", discardDraft] } });
  } else if (!app.host.isServed && content && content.snapshot.text !== draft.snapshot.text) {
    set({
      notice: {
        text: "This is the map as you left it.",
        action: ["Go back to the one that was sent", discardDraft],
      },
    });
  }
}

async function discardDraft() {
  if (!(await mayReplace())) return;
  set({ host: await findHost() });
  await openGiven();
}

async function openGiven() {
  const { name = UNTITLED, content, error } = app.host.given ?? {};
  const { format, checksum = "", holds_more: holdsMore = false } = content ?? {};
  const origin = { name, given: format ? { checksum, format, holdsMore } : null };
  await replaceDocument({ type: "restore", snapshot: content?.snapshot ?? {} }, origin);
  if (error) complain(error);
  else showNotes(content?.notes ?? []);
}

export async function openNothing() {
  if (!(await mayReplace())) return;
  await replaceDocument({ type: "restore", snapshot: {} }, originFor(UNTITLED)).catch(complain);
}

export function chooseFiles() {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.onchange = () => openFiles([...(chooser.files ?? [])]);
  chooser.click();
}

/** @param {File[]} files */
export async function openFiles(files) {
  if (files.length === 0) return;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > MOST_BYTES) {
    return complain(`the editor opens at most ${MOST_BYTES / 1e6} MB at a time`);
  }
  await Promise.all(files.map(read)).then(openNamed, complain);
}

/** @param {NamedFile[]} files */
export async function openNamed(files) {
  if (!(await mayReplace())) return;
  const origin = originFor(files.length === 1 ? files[0].name : counted(files.length, "map"));
  for (let reading = /** @type {object | undefined} */ ({}); reading;) {
    try {
      set({ waitingFor: "Opening…" });
      const state = await replaceDocument({ type: "open", files, reading }, origin);
      return showNotes(state.notes ?? []);
    } catch (error) {
      if (error instanceof Disconnected) return complain(error);
      set({ waitingFor: "" });
      reading = await askHowToRead(/** @type {Error} */ (error), reading);
    } finally {
      set({ waitingFor: "" });
    }
  }
}

/**
 * Another map never takes the given file's place, unless there is no such file yet.
 * @param {string} name
 */
function originFor(name) {
  const { given } = app.origin;
  return given?.checksum === "" ? { name: app.origin.name, given, savedText: "" } : { name, given: null };
}

async function mayReplace() {
  await finishEdits();
  if (!isUnsaved() || !app.state.map) return true;
  const body = h("p", {}, `${app.origin.name} has changes that are in no file.`);
  const reply = await showDialog("Keep your changes?", body, ["Download them first", "Discard them"]);
  if (reply?.choice === "Download them first") saveWhole(app.origin.name, app.state.text);
  return reply !== undefined;
}

/**
 * Shows why files cannot be read. Gives another way to read them, if the user names one.
 * @param {Error} error
 * @param {object} reading
 */
async function askHowToRead(error, reading) {
  const names = [...new Set([...(error instanceof Refusal ? error.settledBy : []), ...Object.keys(reading)])];
  const typed = new Map(Object.entries(reading).map(([name, value]) => [name, [value].flat().join("; ")]));
  const fields = names.map((name) => {
    const { label, example, options } = READING[name];
    const control = options
      ? h(
          "select",
          { name, value: typed.get(name) ?? options[0][0] },
          options.map(([value, words]) => h("option", { value }, words)),
        )
      : h("input", { name, value: typed.get(name) ?? "", placeholder: example && `such as ${example}` });
    return h("label", { class: "field" }, h("span", {}, label), control);
  });
  const body = [h("p", { class: "problem" }, sentence(error.message)), fields];
  const reply = await showDialog("This cannot be opened", body, names.length ? ["Try again"] : []);
  const given = [...(reply?.form ?? [])].filter(([, text]) => text !== "");
  return (
    reply &&
    Object.fromEntries(given.map(([name, text]) => [name, (READING[name].parse ?? String)(String(text))]))
  );
}

/** @param {string[]} notes */
function showNotes(notes) {
  if (notes.length === 0) return;
  const details = notes.map(sentence);
  set({
    notice:
      notes.length === 1
        ? { text: details[0] }
        : { text: `There are ${notes.length} notes on how this was read.`, details },
  });
}

/**
 * @param {File} file
 * @returns {Promise<NamedFile>}
 */
function read(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, bytes: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () =>
      reject(new Error(`${file.name} cannot be read; for a folder, choose the files in it`));
    reader.readAsDataURL(file);
  });
}
