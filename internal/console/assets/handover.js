import { handle, save } from "./actions.js";
import { choice, field, h } from "./dom.js";

const COMMANDS = {
  "users reset": "Reset, and undo changes", "users block": "Block", "sessions revoke": "Revoke every session", "users hold": "Place a legal hold",
};

// handover saves accounts as the CSV that the commands take. The console itself changes nothing.
// rows gives objects of ids, times and numbers only, so no cell needs quoting or can be a formula.
export function handover(rows) {
  const command = h("code", { id: "command" }), action = choice("action", COMMANDS), button = h("button", { id: "save", onclick: handle(saveRows) }, "Save as CSV");
  const newName = () => `accounts-${Date.now().toString(36)}.csv`;
  let file = newName(), saved = false;
  function update() {
    command.textContent = `identity ${action.value} --users-file ${file} --reason "WHY"`;
  }
  async function saveRows() {
    const all = await rows();
    if (!all.length) throw new Error("No account is chosen.");
    if (saved) file = newName(); // the browser would rename a second file, and the command would take the first
    saved = true;
    update();
    save(file, new Blob([[Object.keys(all[0]), ...all.map(Object.values)].map((cells) => cells + "\n").join("")], { type: "text/csv" }));
  }
  action.addEventListener("change", update);
  update();
  return h("div", { class: "handover" }, button, field("then", action), command);
}
