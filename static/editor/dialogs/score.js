/** @import { Editor } from "../editor.js" */
import { h } from "../dom.js";
import { PRESENT, overlapping } from "../labels/intervals.js";
import { auLabel, parseScore, scoreText, scored } from "../labels/score.js";
import { openDialog } from "./dialog.js";

/** Type the whole score of the frame or the selection. A leading + adds to what is there. @param {Editor} editor */
export function typeScore(editor) {
  editor.requireEditable();
  editor.player.stop();
  const { labels, opening } = editor;
  const [first, last] = editor.selection ?? [editor.frame, editor.frame];
  const present = editor.aus.flatMap(
    (au) => overlapping(labels.lane(au), first, last).find((i) => i.state === PRESENT) ?? [],
  );
  const value = first === last ? present.map(scoreText).join("+") : "";
  const input = h("input", {
    type: "text",
    value,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "1C+2C+L12B",
  });
  const effect = h("p", { class: "muted", "aria-live": "polite" });

  const read = () => {
    const scores = parseScore(
      input.value,
      opening.aus.map(({ code }) => code),
    );
    for (const { au, side } of scores) editor.checkSide(au, side);
    const named = scores.map(({ au }) => au);
    const replaces = /^[^+]/.test(input.value.trim());
    return { scores, named, cleared: replaces ? present.map(({ au }) => au).filter((au) => !named.includes(au)) : [] };
  };
  const explain = () => {
    try {
      const { cleared } = read();
      effect.textContent = cleared.length
        ? `This removes ${auLabel(cleared)} here. Start with + to keep what is there.`
        : "Side, number and intensity, joined by +. 0 is a neutral face.";
    } catch (error) {
      effect.textContent = /** @type {Error} */ (error).message;
    }
  };
  const Score = () => {
    const { scores, named, cleared } = read();
    editor.edit([...named, ...cleared], (lane, au) => {
      const score = scores[named.indexOf(au)];
      return scored(lane, first, score ? editor.spanFor(au, first, last)[1] : last, score);
    });
  };
  input.addEventListener("input", explain);
  explain();
  openDialog(
    first === last ? `Frame ${first}` : `Frames ${first} to ${last}`,
    [h("label", {}, "Score", input), effect],
    { Score },
    { kind: "aside" },
  );
  input.select();
}
