/**
 * What the server hands over when a clip is opened.
 *
 * @import { Interval } from "./labels/intervals.js"
 * @import { Mask } from "./labels/rules.js"
 * @import { Media } from "./picture/footage.js"
 * @import { Note } from "./saving/notes.js"
 *
 * @typedef {object} Au a code of the study's codebook
 * @property {string} code
 * @property {string} name
 * @property {string} region
 * @property {string} view the one that shows it best
 * @property {string} key the study's choice, if it has made one
 * @property {string} definition
 * @property {boolean} point whether it is marked on one frame
 * @property {boolean} takes_side
 * @property {boolean} needs_intensity
 *
 * @typedef {object} StoredCoding
 * @property {number} id
 * @property {string} coder
 * @property {string} kind
 * @property {string} origin
 * @property {string} status
 * @property {string} assisted_by
 * @property {number} revision
 * @property {boolean} editable
 * @property {string[]} coded
 * @property {Interval[]} intervals
 * @property {Interval[] | null} submitted_intervals as they are exported
 *
 * @typedef {object} Opening
 * @property {string} user
 * @property {{id: number, key: string, name: string, study: string}} clip
 * @property {Media} media
 * @property {Au[]} aus
 * @property {{masks: Mask[], exclusions: [string, string][]}} rules
 * @property {StoredCoding | null} coding
 * @property {{id: number, coder: string, kind: string, status: string}[]} codings all that the user may see
 * @property {boolean} may_code
 * @property {boolean} may_code_blind
 * @property {boolean} may_reopen
 * @property {Note[]} notes
 * @property {Record<string, string>} keys
 * @property {{id: number, url: string} | null} next
 * @property {Record<string, unknown>} extensions
 */
import { placeIn } from "./address.js";
import { request, send } from "./api.js";
import { Clock } from "./clock.js";
import { clamp } from "./numbers.js";
import { Stills } from "./picture/stills.js";

/** @returns {Promise<[Opening, Clock, Stills]>} */
function openClip() {
  const { clip, frames } = document.documentElement.dataset;
  const api = `/api/clips/${clip}/`;
  const opening = send("POST", `${api}editor/${location.search}`);
  const stills = new Stills(api, Number(frames));
  // A failure is reported when the editor asks for the frame itself.
  stills.load(clamp(placeIn(location.href).frame || 0, 0, stills.count - 1)).catch(() => {});
  const clock = request(`${api}clock/`).then(
    async (response) => new Clock(new Float64Array(await response.arrayBuffer())),
  );
  return Promise.all([opening, clock, stills]);
}

/** In a browser that is too old, the clip is never opened. @type {ReturnType<typeof openClip>} */
export const opened = "unsupported" in document.documentElement.dataset ? new Promise(() => {}) : openClip();
