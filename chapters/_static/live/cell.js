// A block of code that can be edited, run and reset. Chapters and exercises both build on this.
import { Draft } from "./draft.js";
import { Output } from "./output.js";
import { warmUp } from "./python.js";
import { Toolbar } from "./toolbar.js";

const { element, button } = book;

export const KEYS = "Shift+Enter runs the code. Esc, then Tab, leaves the editor.";

export const codeIn = (block) => block.querySelector("pre").textContent.trimEnd();

/** Return a link to a cell, which also takes the keyboard there. */
export function linkTo(cell, text) {
  const onclick = (event) => {
    event.preventDefault();
    cell.toolbar.focus();
    cell.node.scrollIntoView();
  };
  return element("a", { href: `#${cell.node.id}`, onclick }, text);
}

export class Cell {
  output = new Output();
  editButton = button("Edit", () => this.edit());
  resetButton = button("Reset", () => this.reset());

  /** `block` is the highlighted code within `node`, and `names` say where edits are saved. */
  constructor({ node, block, names, label, action = "Run", onChange }) {
    Object.assign(this, { node, block, label });
    this.draft = new Draft(names, codeIn(block));
    const buttons = [this.editButton, this.resetButton, this.draft.undoButton];
    this.toolbar = new Toolbar(action, (python) => this.run(python), ...buttons);
    this.resetButton.hidden = !this.draft.edited;
    node.classList.add("live-cell");
    block.after(this.toolbar.node);
    node.append(this.output.node, this.draft.warning);
    this.draft.listeners.push(() => {
      this.showDraft();
      onChange();
    });
    if (this.draft.edited) this.showDraft();
  }

  showDraft() {
    this.resetButton.hidden = !this.draft.edited;
    if (this.editor) return this.editor.show(this.draft.text);
    // Even if the editor never loads, the code that is shown must be the code that runs.
    this.block.querySelector("pre").textContent = this.draft.text;
    this.open();
  }

  async open() {
    try {
      const { makeEditor } = await import("./editor.js");
      if (this.editor) return;
      this.editor = makeEditor({
        text: this.draft.text,
        label: this.label,
        onRun: () => this.toolbar.start(),
        onChange: (text) => this.draft.save(text),
      });
      this.editor.node.addEventListener("input", warmUp, { once: true });
      this.block.replaceWith(this.editor.node);
      this.editButton.hidden = true;
    } catch {
      this.toolbar.say("The editor did not load. Reload the page to try again.");
    }
  }

  async edit() {
    this.toolbar.say(KEYS);
    await this.open();
    this.editor?.focus();
  }

  reset() {
    this.draft.replace(this.draft.blank);
    this.toolbar.say("Reset. Undo brings your code back.");
    this.toolbar.focus();
  }

  /** Call Python, and show what it prints and draws in this cell. */
  async show(python, name, args) {
    this.output.clear();
    const result = await python(name, args, this.output.add);
    this.output.fail(result.error);
    return result;
  }

  get silence() {
    return this.output.node.hasChildNodes() ? "" : "Done. This cell prints nothing.";
  }
}

/** Name each block by its original code, and by its turn among any that are the same. */
export function namesFor(blocks) {
  const digests = blocks.map((block) => book.digest(codeIn(block)));
  const turn = (at) => digests.slice(0, at).filter((other) => other === digests[at]).length;
  const ids = digests.map((digest, at) => `${digest}-${turn(at)}`);
  showOrphans(ids);
  return ids.map((id) => [book.page, "cell", id]);
}

/** Show any edit to a cell that a later version of the book has changed or dropped. */
function showOrphans(ids) {
  for (const saved of new book.Saved(book.page, "cell").children()) {
    const id = saved.names.at(-1);
    if (ids.includes(id) || id.startsWith(`${book.digest(saved.read())}-`)) continue;
    const discard = () => {
      saved.write(null);
      note.remove();
    };
    const note = element(
      "details",
      { className: "orphan" },
      element("summary", {}, "You edited a cell that the book has since changed"),
      element("pre", { tabIndex: 0 }, saved.read()),
      button("Discard my edit", discard),
    );
    document.querySelector("article h1").after(note);
  }
}
