/** @import { Editor } from "../editor.js" */
import { openDialog } from "../dialogs/dialog.js";
import { byId, fill, h } from "../dom.js";
import { auLabel } from "../labels/score.js";

/**
 * Coding in passes: only some AUs are shown and have keys. The study's face regions are passes from the start,
 * and a coder's own are remembered in this browser for the study.
 * @param {Editor} editor
 */
export function addPasses(editor) {
  const { opening, commands } = editor;
  const all = opening.aus.map(({ code }) => code);
  const storageKey = `facslab.passes.${opening.user}.${opening.clip.study}`;
  /** @type {{own: Record<string, string[]>, current: string}} */
  const remembered = JSON.parse(localStorage.getItem(storageKey) ?? '{"own": {}, "current": ""}');

  const passes = () => {
    const regions = [...Map.groupBy(opening.aus, ({ region }) => region)].map(([name, aus]) => [
      name,
      aus.map(({ code }) => code),
    ]);
    const own = Object.entries(remembered.own).map(([name, aus]) => [name, all.filter((au) => aus.includes(au))]);
    const listed = /** @type {[string, string[]][]} */ ([
      ["All AUs", all],
      ...(regions.length > 1 ? regions : []),
      ...own,
    ]);
    return new Map(listed.filter(([, aus]) => aus.length));
  };
  /** @param {string} name */
  const choose = (name) => {
    remembered.current = passes().has(name) ? name : "All AUs";
    localStorage.setItem(storageKey, JSON.stringify(remembered));
    const chosen = passes().get(remembered.current) ?? all;
    // An open event comes along, so that it can be ended.
    editor.aus = all.filter((au) => chosen.includes(au) || editor.marking.has(au));
    if (!editor.au) editor.focusLane(editor.aus[0]);
    editor.emit("pass");
  };
  const draw = () => {
    const rows = [...passes()].map(([name, aus]) => {
      const done = aus.filter((au) => editor.labels.coded.has(au)).length;
      const attributes = {
        type: "button",
        "aria-pressed": String(name === remembered.current),
        onclick: () => choose(name),
      };
      return h(
        "button",
        attributes,
        h("span", {}, name),
        h("progress", { max: aus.length, value: done, "aria-hidden": "true" }),
        `${done}/${aus.length}`,
      );
    });
    fill(byId("passes"), ...rows);
  };

  const add = commands.group("Passes");
  add("next-pass", "Next pass", ["Shift+G"], () => {
    const names = [...passes().keys()];
    choose(names[(names.indexOf(remembered.current) + 1) % names.length]);
  });
  add("all-aus", "Show all AUs", [], () => choose(""));
  add("pass-done", "Every lane of this pass is done", ["Alt+Shift+D"], () => {
    editor.requireEditable();
    editor.coding?.apply(
      editor.labels.changeFor([], (lane) => lane, Object.fromEntries(editor.aus.map((au) => [au, true]))),
    );
  });
  add("new-pass", "Choose the AUs of a pass", [], () => askForPass(editor, remembered, choose));
  for (const event of ["labels", "pass"]) editor.on(event, draw);
  choose(remembered.current);
}

/** @param {Editor} editor @param {{own: Record<string, string[]>, current: string}} remembered @param {(name: string) => void} choose */
function askForPass({ opening }, { own, current }, choose) {
  const boxes = opening.aus.map(({ code }) => h("input", { type: "checkbox", value: code }));
  const labels = opening.aus.map(({ code, name }, n) => h("label", {}, boxes[n], h("b", {}, code), name));
  const add = () => {
    const aus = boxes.filter((box) => box.checked).map((box) => box.value);
    if (!aus.length) throw new Error("Choose at least one AU.");
    own[auLabel(aus)] = aus;
    choose(auLabel(aus));
  };
  const remove = () => delete own[current] && choose("");
  openDialog("A pass of your own", [h("div", { class: "au-choices" }, ...labels)], {
    "Add the pass": add,
    ...(current in own ? { "Remove the present pass": remove } : {}),
  });
}
