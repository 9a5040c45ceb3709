// A lane is one editor, which gets its messages in order. Edits have one, and each kind of question another
// with a copy of the document. So no slow question holds up anything else, and answers cannot overtake.

/** @import { Channel } from "./host.js" */
/** @import { Snapshot } from "./types.js" */

/** @typedef {{ snapshot: Snapshot, person: number | null }} Copy */

/** The engine's reason for refusing a message. */
export class Refusal extends Error {
  /** @param {{ message: string, is_closed: boolean, settled_by: string[] }} error */
  constructor(error) {
    super(error.message);
    this.isClosed = error.is_closed;
    this.settledBy = error.settled_by;
  }
}

export class Lane {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  /** @type {Copy | undefined} */
  #loaded;
  #channel;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  /**
   * Sends a message about the editor's own document. If it has lost that, it first gets the `spare`.
   * @param {object} message
   * @param {() => Copy} spare
   * @returns {Promise<any>}
   */
  send(message, spare) {
    return this.#inTurn(() => this.#exchangeOrRestore(message, spare));
  }

  /**
   * Sends a message about this copy of the document.
   * @param {object} message
   * @param {Copy} copy
   * @returns {Promise<any>}
   */
  sendAbout(message, copy) {
    return this.#inTurn(async () => {
      const loaded = this.#loaded;
      if (!loaded || loaded.snapshot.text !== copy.snapshot.text || loaded.person !== copy.person) {
        await this.#restore(copy);
      }
      return this.#exchangeOrRestore(message, () => copy);
    });
  }

  close() {
    this.#channel.close();
  }

  /** @param {() => Promise<any>} work */
  #inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /**
   * @param {object} message
   * @param {() => Copy} spare
   */
  async #exchangeOrRestore(message, spare) {
    try {
      return await this.#exchange(message);
    } catch (error) {
      if (!(error instanceof Refusal && error.isClosed)) throw error;
      await this.#restore(spare());
      return this.#exchange(message);
    }
  }

  /** @param {Copy} copy */
  async #restore(copy) {
    await this.#exchange({ type: "restore", ...copy });
    this.#loaded = copy;
  }

  /** @param {object} message */
  async #exchange(message) {
    // Half of a surrogate pair, as a cut emoji leaves, is no text to the engine.
    const whole = JSON.stringify(message, (_, value) =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
    );
    const answer = JSON.parse(await this.#channel.send(whole));
    if (answer.error) throw new Refusal(answer.error);
    return answer.ok;
  }
}
