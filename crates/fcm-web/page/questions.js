// Views say which answers they want as they are drawn, and are drawn again when those come.

/** @import { Convergence, Intervals, Level, Loops, Measures, Question, Simulation, Solution, Walk } from "./types.js" */

import { sentence } from "./format.js";
import { Disconnected } from "./host.js";
import { Lane } from "./lane.js";
import { app, set, stillThere } from "./store.js";

/**
 * The latest answer. It is stale while it is for an earlier map or question, or has not come yet.
 * @template Value
 * @typedef {{ value?: Value, error?: string, isStale: boolean }} Answer
 */

/** @typedef {{ lane: Lane, isBusy?: boolean, key?: string, value?: any, error?: string }} Topic */

const ON_PEOPLE = ["intervals", "drawing", "report"];
/** @type {Map<string, Topic>} */
const topics = new Map();

/** Drops all answers, and stops the work on those to come. */
export function forgetAnswers() {
  for (const topic of topics.values()) topic.lane.close();
  topics.clear();
}

/**
 * Asks once.
 * @param {Question} question
 * @param {{ scenario?: number | null, held?: Level | null }} [under]
 */
export function ask(question, under = { scenario: app.scenario }) {
  const { text, person } = app.state;
  const people = person !== null || ON_PEOPLE.includes(question.about) ? app.people : [];
  return topicOf(question).lane.sendAbout(
    { type: "ask", ...under, question },
    { snapshot: { text, people }, person },
  );
}

/** @param {Question} question */
function topicOf({ about }) {
  const topic = topics.get(about) ?? { lane: new Lane(app.host.connect()) };
  topics.set(about, topic);
  return topic;
}

/**
 * One question of a kind is under way at a time. Those that arise meanwhile are skipped, but for the last.
 * @param {Question} question
 * @param {{ scenario?: number | null, held?: Level | null }} under
 * @returns {Answer<any>}
 */
function latest(question, under) {
  const topic = topicOf(question);
  const key = JSON.stringify([app.model, question, under]);
  if (topic.key !== key && !topic.isBusy && !app.isDisconnected) {
    topic.isBusy = true;
    /** @param {{ value?: unknown, error?: string, isDisconnected?: boolean }} outcome */
    const keep = ({ value, error, isDisconnected = false }) => {
      Object.assign(topic, { key, value, error, isBusy: false });
      if (topics.get(question.about) === topic) set(isDisconnected ? { isDisconnected } : {});
    };
    ask(question, under).then(
      (value) => keep({ value }),
      (error) => keep({ error: sentence(error.message), isDisconnected: error instanceof Disconnected }),
    );
  }
  const isStale = topic.key !== key;
  return { value: topic.value, error: isStale ? undefined : topic.error, isStale };
}

/**
 * For slow questions, which wait until a slider is let go.
 * @param {Question} question
 */
function atRest(question) {
  const answer = latest(question, { scenario: app.scenario });
  return { ...answer, isStale: answer.isStale || app.held !== null };
}

/** @type {() => Answer<Simulation>} */
export const simulation = () => latest({ about: "run" }, { scenario: app.scenario, held: app.held });

/** @type {(id: string) => Answer<{ id: string, paths: Walk[] }>} */
export const reasons = (id) => atRest({ about: "why", id });

/** @type {() => Answer<Intervals>} */
export const intervals = () => atRest({ about: "intervals" });

/** @type {() => Answer<Convergence>} */
export const convergence = () => atRest({ about: "convergence" });

/** @type {() => Answer<Solution>} */
export const solution = () =>
  atRest({ about: "goal", goals: stillThere(app.goals), levers: stillThere(app.levers) });

/** @type {() => Answer<Simulation[]>} */
export const comparison = () => latest({ about: "comparison" }, {});

/** @type {() => Answer<Measures>} */
export const measures = () => latest({ about: "structure" }, {});

/** @type {(id: string) => Answer<Loops>} */
export const loopsThrough = (id) => latest({ about: "loops", id }, {});
