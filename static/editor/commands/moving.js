/** @import { Editor } from "../editor.js" */
import { byId } from "../dom.js";
import { eventAt, nextBoundary } from "../labels/intervals.js";
import { clamp } from "../numbers.js";

/** Commands that move through the clip, select and play. @param {Editor} editor */
export function addMovingCommands(editor) {
  const { clock, player, timeline } = editor;
  const { viewport } = timeline;
  const second = Math.round(clock.rate);
  const step = (/** @type {number} */ by) => () => editor.goTo(editor.frame + by);
  const zoom = (/** @type {number} */ by) => () => viewport.zoom(by, clock.middle(editor.frame));

  const move = editor.commands.group("Move", { repeats: true, looks: true });
  move("previous-frame", "Previous frame", ["ArrowLeft"], step(-1));
  move("next-frame", "Next frame", ["ArrowRight"], step(1));
  move("second-back", "One second back", ["PageUp"], step(-second));
  move("second-on", "One second on", ["PageDown"], step(second));
  move("previous-boundary", "Previous onset or offset", [",", "Ctrl+ArrowLeft"], () => toBoundary(editor, -1));
  move("next-boundary", "Next onset or offset", [".", "Ctrl+ArrowRight"], () => toBoundary(editor, 1));
  move("first-frame", "First frame", ["Home"], () => editor.goTo(0));
  move("last-frame", "Last frame", ["End"], () => editor.goTo(clock.count - 1));
  move("go-to", "Go to a frame by number", ["Ctrl+G"], () => byId("frame-number").select());
  move("lane-above", "Lane above", ["ArrowUp"], () => shiftLane(editor, -1));
  move("lane-below", "Lane below", ["ArrowDown"], () => shiftLane(editor, 1));
  move("zoom-in", "Zoom the timeline in", ["+", "=", "Ctrl+ArrowUp"], zoom(1.6));
  move("zoom-out", "Zoom the timeline out", ["-", "Ctrl+ArrowDown"], zoom(1 / 1.6));
  move("zoom-fit", "Fit the selection or the clip", ["Ctrl+F"], () =>
    viewport.centre(...(editor.selection ?? [0, clock.count - 1]), 0),
  );

  const select = editor.commands.group("Select", { repeats: true, looks: true });
  select("select-back", "Select back", ["Shift+ArrowLeft"], () => extend(editor, editor.frame - 1));
  select("select-on", "Select on", ["Shift+ArrowRight"], () => extend(editor, editor.frame + 1));
  select("select-second-back", "Select a second back", ["Shift+PageUp"], () => extend(editor, editor.frame - second));
  select("select-second-on", "Select a second on", ["Shift+PageDown"], () => extend(editor, editor.frame + second));
  select("select-to-start", "Select to the start", ["Shift+Home"], () => extend(editor, 0));
  select("select-to-end", "Select to the end", ["Shift+End"], () => extend(editor, clock.count - 1));
  select("select-event", "Select this event, or else everything", ["Ctrl+A"], () => {
    const event = !editor.selection && eventAt(editor.labels.lane(editor.au ?? ""), editor.frame);
    editor.select(event || [0, clock.count - 1]);
  });
  select("cancel", "Drop the selection or the started AUs", ["Escape"], () => {
    if (editor.selection) editor.select(null);
    else editor.marking.cancel();
  });

  const play = editor.commands.group("Play", { looks: true });
  play("play", "Play or pause", ["Space"], () => (player.direction ? player.stop() : player.play(1)));
  play("play-back", "Play backwards", ["Shift+Space"], () => (player.direction < 0 ? player.stop() : player.play(-1)));
  play("slower", "Slower", ["Shift+ArrowDown"], () => player.shiftSpeed(-1));
  play("faster", "Faster", ["Shift+ArrowUp"], () => player.shiftSpeed(1));
  play("loop", "Loop the selection", ["L"], () => {
    player.looping = !player.looping;
    editor.emit("player");
    return player.looping && !player.direction && player.play(1);
  });
  play("mute", "Mute", ["Alt+M"], () => player.setSound({ muted: !player.video.muted }));
  play("hear", "Hear the selection or this word", ["Shift+L"], () => {
    const now = clock.middle(editor.frame);
    const word = editor.speech.words.find(({ start, end }) => start <= now && now < end);
    if (editor.selection) return player.hear(clock.edges[editor.selection[0]], clock.edges[editor.selection[1] + 1]);
    return word ? player.hear(word.start, word.end) : editor.say("There is no word on this frame.");
  });
}

/** In the focused lane, or in any lane when that one is empty. @param {Editor} editor @param {number} direction */
function toBoundary(editor, direction) {
  const next = (/** @type {string} */ au) => nextBoundary(editor.labels.lane(au), editor.frame, direction) ?? NaN;
  const own = editor.labels.lane(editor.au ?? "").length > 0;
  const frames = (own && editor.au ? [editor.au] : editor.aus).map(next).filter(Number.isFinite);
  if (!frames.length)
    return editor.say(`No ${direction > 0 ? "later" : "earlier"} onset or offset${own ? " in this lane" : ""}.`);
  return editor.goTo(direction > 0 ? Math.min(...frames) : Math.max(...frames));
}

/** @param {Editor} editor @param {number} by */
function shiftLane(editor, by) {
  const ids = editor.timeline.focusable();
  editor.focusLane(ids[clamp(ids.indexOf(editor.lane) + by, 0, ids.length - 1)]);
}

/** Move the end of the selection that the playhead is on. @param {Editor} editor @param {number} to */
function extend(editor, to) {
  const { frame, selection, clock } = editor;
  const anchor = selection?.includes(frame) ? selection[0] + selection[1] - frame : frame;
  editor.select([Math.min(anchor, clock.limit(to)), Math.max(anchor, clock.limit(to))]);
  return editor.goTo(to);
}
