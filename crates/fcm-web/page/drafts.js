// The open document is kept in the browser's storage after each change, so that it outlives its tab.

/** @import { Origin } from "./store.js" */
/** @import { Snapshot } from "./types.js" */

/** @typedef {{ snapshot: Snapshot, origin: Origin, scenario: number | null }} Draft */

const STORE = "drafts";
/** A tab that reloads lets go of its draft well within this many milliseconds. */
const PATIENCE = 400;

/** @type {IDBDatabase | undefined} */
let database;
let ownKey = "";

/**
 * Takes over a draft of this place that no open tab has: an unsaved one first, and then the newest.
 * @param {string} place
 * @returns {Promise<Draft | undefined>}
 */
export async function adoptDraft(place) {
  const opening = indexedDB.open("fcm-editor");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "key" });
  database = await outcome(opening);
  const ofPlace = IDBKeyRange.bound(`${place}\n`, `${place}\n\uffff`);
  /** @type {(Draft & { key: string, time: number, address: string })[]} */
  const drafts = await outcome(database.transaction(STORE).objectStore(STORE).getAll(ofPlace));
  drafts.sort((a, b) => Number(hasChanges(b)) - Number(hasChanges(a)) || b.time - a.time);
  // A tab with another token is of a server that has stopped, and can do nothing more with its draft.
  for (const draft of drafts) if (await claim(draft.key, draft.address !== location.pathname)) return draft;
  await claim(`${place}\n${crypto.randomUUID()}`);
}

/** @type {(draft: Draft) => boolean} */
export const hasChanges = (draft) => draft.snapshot.text !== draft.origin.savedText;

/**
 * Replaces this tab's draft, or removes it.
 * @param {Draft | null} draft
 */
export function keepDraft(draft) {
  return new Promise((resolve, reject) => {
    if (!database || !ownKey) return reject(new Error("there is no storage"));
    const transaction = database.transaction(STORE, "readwrite");
    const store = transaction.objectStore(STORE);
    if (draft) store.put({ ...draft, key: ownKey, time: Date.now(), address: location.pathname });
    else store.delete(ownKey);
    Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) });
    transaction.commit();
  });
}

/**
 * Holds a draft's lock for as long as this tab lives, if no other has it.
 * @param {string} key
 * @param {boolean} [steal] Whether to take it even so.
 * @returns {Promise<boolean>}
 */
function claim(key, steal = false) {
  return new Promise((resolve) => {
    const hold = () => {
      ownKey = key;
      resolve(true);
      return new Promise(() => {});
    };
    navigator.locks
      .request(key, steal ? { steal } : { signal: AbortSignal.timeout(PATIENCE) }, hold)
      .catch(() => {
        if (ownKey === key) ownKey = "";
        resolve(false);
      });
  });
}

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
