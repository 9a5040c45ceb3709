// The answers of the engine, as its Rust types serialise them. Only the type checker reads this file.

/** @typedef {[number, number]} Point */
/** @typedef {[id: string, level: number]} Level */
/** @typedef {{ name: string, bytes: string }} NamedFile */
/** @typedef {{ extension: string, is_edge_list: boolean }} FileFormat */
/** @typedef {{ text?: string, people?: [string, string][] }} Snapshot */
/** @typedef {{ op: string } & Record<string, unknown>} Edit */
/** @typedef {{ about: string } & Record<string, unknown>} Question */

/**
 * @typedef {object} Concept
 * @property {string} id
 * @property {string} label
 * @property {Point} position
 * @property {number} group
 * @property {number} preferred
 * @property {string} units
 * @property {string} notes
 * @property {number} bias
 * @property {[number, number]} range
 * @property {number} decimals
 */

/** @typedef {{ from: string, to: string, lag: number }} EdgeName */
/** @typedef {EdgeName & { weight: number, parts?: number[], confidence?: number, notes?: string }} Edge */
/** @typedef {{ name: string, clamps: Level[], starts: Level[], hidden: string[], settings: string | null }} Scenario */
/** @typedef {{ name: string, parameters?: Record<string, number> }} Named */

/**
 * @typedef {object} Conventions
 * @property {number | null} start
 * @property {number} tolerance
 * @property {number} max_steps
 * @property {boolean} clamp_at_start
 * @property {boolean} hold_sources
 * @property {number} weight_threshold
 */

/**
 * @typedef {object} MapView
 * @property {Concept[]} concepts
 * @property {Edge[]} edges
 * @property {number} lags
 * @property {Scenario[]} scenarios
 * @property {Record<string, string>} groups
 * @property {Record<string, string>} info
 * @property {{ rule: Named, activation: Named, conventions: Conventions }} settings
 * @property {string | null} preset
 */

/**
 * @typedef {object} Vocabulary
 * @property {Point} box
 * @property {[string, number][]} weight_words
 * @property {string[]} presets
 * @property {string[]} rules
 * @property {string[]} activations
 */

/**
 * @typedef {object} State
 * @property {MapView | null} map
 * @property {string} text
 * @property {boolean} [keeps_results]
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {string[]} people
 * @property {number | null} person
 * @property {boolean} is_combined
 * @property {Vocabulary} [vocabulary]
 * @property {[string, string][]} [people_texts]
 * @property {string[]} [created]
 * @property {string[]} [notes]
 */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {number[]} state
 * @property {number[]} change
 * @property {number[]} [low] The least state in a cycle.
 * @property {number[]} [high]
 * @property {Point[]} [change_bounds] If the weights are ranges.
 * @property {{ score: number | null, better: number, worse: number }} [preferred]
 */

/**
 * @typedef {object} Simulation
 * @property {string[]} ids
 * @property {number[]} baseline
 * @property {Run} run
 * @property {boolean} is_baseline
 * @property {string} outcome
 * @property {string} baseline_outcome
 * @property {boolean} is_steady
 * @property {string[]} notes
 */

/**
 * @typedef {object} Intervals
 * @property {(string | null)[]} ids
 * @property {(number | null)[]} low
 * @property {(number | null)[]} high
 * @property {string} method
 * @property {number} cycles
 * @property {number} undecided
 */

/** @typedef {{ verdict: string, is_of_baseline: boolean, paragraphs: [string, string][], advice: string | null, safe_lambda: number | null }} Convergence */
/** @typedef {{ ids: string[], gain: number, raises?: boolean }} Walk */
/** @typedef {{ summary: string, strongest: Walk[] }} Loops */
/** @typedef {{ is_reached: boolean, verdict: string, levers: [string, number, Point][], goals: Level[] }} Solution */
/** @typedef {{ role: string } & Record<"in_degree" | "out_degree" | "centrality" | "betweenness" | "closeness", number>} Indices */

/**
 * @typedef {object} Measures
 * @property {string[]} ids
 * @property {number} edges_per_concept
 * @property {{ concepts: Indices[], edges: number, density: number, complexity: number | null, hierarchy: number }} structure
 * @property {Loops} loops
 */

/**
 * The file that `fcm edit` was given, or the map inside a copy of the offline page.
 * @typedef {object} Given
 * @property {string} name
 * @property {string} [error]
 * @property {{ snapshot: Snapshot, notes?: string[], checksum?: string, format?: FileFormat | null, holds_more?: boolean }} [content]
 */

export {};
