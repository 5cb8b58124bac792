/** @import { Editor } from "../editor.js" */
import { leaveFor } from "../address.js";
import { send } from "../api.js";
import { ask } from "../dialogs/dialog.js";
import { showHistory } from "../dialogs/history.js";
import { showKeys } from "../dialogs/keys.js";
import { submit } from "../dialogs/submit.js";

/** Commands for the coding as a whole. @param {Editor} editor */
export function addSessionCommands(editor) {
  const { coding, opening } = editor;
  const always = editor.commands.group("This coding");
  const looking = editor.commands.group("This coding", { looks: true });
  looking("keys", "All keys", ["?", "F1"], () => showKeys(editor));
  for (const [way, key] of Object.entries({ before: "Alt+PageUp", after: "Alt+PageDown" })) {
    const url = document.querySelector(`[data-command="clip-${way}"]`)?.getAttribute("data-url");
    looking(`clip-${way}`, `Open the clip ${way} this one`, [key], () => url && leaveFor(editor, url));
  }
  if (opening.may_code_blind) {
    always("code-blind", "Code this clip blind", [], async () => {
      await send("POST", `${editor.footage.api}blind/`);
      location.reload();
    });
  }
  if (!coding) return;
  always("note", "Note on this frame", ["N"], () => writeNote(editor));
  looking("history", "History", ["H"], () => showHistory(editor, coding));
  always("submit", "Submit", ["Ctrl+Shift+Enter"], () => submit(editor, coding, false));
  always("submit-next", "Submit and open the next clip", ["Ctrl+Enter"], () => submit(editor, coding, true));
  always("reopen", "Reopen a submitted coding", [], () => coding.request("reopen"));
}

/** @param {Editor} editor */
function writeNote(editor) {
  editor.player.stop();
  const { frame, notes, opening } = editor;
  const note = notes.all.find((other) => other.frame === frame && other.author === opening.user);
  return ask(`Note on frame ${frame}`, {
    label: note ? "Note (clear it to remove it)" : "Note",
    value: note?.text,
    use: (text) => notes.write(note, frame, text),
  });
}
