/**
 * @import { Editor } from "../editor.js"
 * @import { Lane, Span } from "../labels/intervals.js"
 */
import { accept, eventAt, isSuggested, overlapping, reject } from "../labels/intervals.js";
import { editFocused } from "./coding.js";

/** Accepting and rejecting take one key each: for the event here, the selection, or the lane. @param {Editor} editor */
export function addSuggestionCommands(editor) {
  const lane = () => editor.labels.lane(editor.au ?? "");
  const here = () => editor.selection ?? eventAt(lane(), editor.frame);
  const suggestedHere = () => overlapping(lane(), ...(here() ?? [-1, -1])).some(isSuggested);
  /** @param {typeof accept} verdict @param {() => Span | null} span */
  const judge = (verdict, span) => () => {
    const [first, last] = span() ?? [-1, -1];
    editFocused(editor, (before) => verdict(before, first, last));
  };
  /** @returns {Span} */
  const everywhere = () => [0, editor.clock.count - 1];

  const add = editor.commands.group("Suggestions");
  add("accept", "Accept, or go to the next suggestion", ["Enter"], () =>
    suggestedHere() ? judge(accept, here)() : toNext(editor),
  );
  add("accept-lane", "Accept the whole lane", ["Shift+Enter"], judge(accept, everywhere));
  add("reject-lane", "Reject the whole lane", ["Shift+Delete", "Shift+Backspace"], judge(reject, everywhere));
  const onSuggestion = editor.commands.group("Suggestions", { when: suggestedHere });
  onSuggestion("reject", "Reject", ["Delete", "Backspace"], judge(reject, here));
}

/** Down this lane, then the lanes below it, and round again. @param {Editor} editor */
function toNext(editor) {
  const { aus, labels, frame } = editor;
  const start = Math.max(0, aus.indexOf(editor.au ?? ""));
  const later = labels.lane(aus[start]).filter((i) => i.onset > frame);
  const others = [...aus.slice(start + 1), ...aus.slice(0, start + 1)].map((au) => labels.lane(au));
  const next = [later, ...others].flat().find(isSuggested);
  if (!next) return editor.say("No suggestion is left to review.");
  editor.select(null);
  editor.focusLane(next.au);
  return editor.goTo(next.onset);
}
