// One function of an exercise page: its editor, its check and its latest score.
import { button, element, printout } from "./dom.js";
import { Draft } from "./draft.js";
import { replaceWithEditor } from "./editor.js";
import { feedback } from "./feedback.js";
import { Saved } from "./storage.js";
import { Toolbar } from "./toolbar.js";

const NEEDS_SCIPY =
  "This function needs SciPy, which the page’s Python does not have. Write it here, then " +
  "download your notebook and check it there.";

export class Answer {
  output = element("div", { className: "live-output", ariaLive: "polite" });

  constructor(node, assignment, earlier, onChange) {
    Object.assign(this, { node, assignment, earlier, onChange });
    this.name = node.dataset.name;
    this.maximum = Number(node.dataset.points);
    this.checkable = !("needsScipy" in node.dataset);
    this.block = node.querySelector(".highlight-python");
    this.stub = this.block.querySelector("pre").textContent.trimEnd();
    this.draft = new Draft(assignment.name, this.name, this.stub, (text) => {
      this.editor?.setValue(text);
    });
    this.savedScore = new Saved(assignment.name, this.name, "score");
    this.restoreScore(this.savedScore.read());
    this.savedScore.watch((text) => {
      this.restoreScore(text);
      onChange();
    });
  }

  restoreScore(text) {
    try {
      // Points alone cannot say whether an answer for practice has passed. Format 1 has no others.
      const { points, code, passed = points >= this.maximum } = JSON.parse(text);
      this.score = Number.isFinite(points) ? { points, code, passed } : undefined;
    } catch {
      this.score = undefined; // the next check makes a new one
    }
  }

  /** Return the name and text of each answer that a check runs: the earlier ones, then this. */
  code() {
    return [...this.earlier, this].map(({ name, draft }) => [name, draft.text]);
  }

  get editedSinceCheck() {
    return JSON.stringify(this.score.code) !== JSON.stringify(this.code());
  }

  async open() {
    const reset = button("Reset", () => this.reset());
    const toolbar = new Toolbar(`Check ${this.name}`, this.check.bind(this), reset);
    if (!this.checkable) toolbar.insteadSay(NEEDS_SCIPY);
    this.editor = await replaceWithEditor(this.block, {
      value: this.draft.text,
      label: this.name,
      toolbar,
      onChange: (text) => {
        if (text !== this.draft.text) this.draft.save(text);
        this.output.classList.add("live-stale");
        this.onChange();
      },
    });
    const editor = this.editor.getWrapperElement();
    const frame = element("div", { className: "live-frame" });
    editor.replaceWith(frame);
    frame.append(element("div", { className: "live-title" }, this.name), editor, toolbar.node);
    frame.after(this.draft.warning, this.output);
    this.editor.refresh();
  }

  async check(python) {
    const code = this.code();
    const result = await python("check", this.assignment, code);
    this.output.replaceChildren(...printout(result), ...feedback(result.report));
    this.score = { points: result.report?.points ?? 0, code, passed: !!result.report?.passed };
    this.savedScore.write(JSON.stringify(this.score));
    this.output.classList.toggle("live-stale", this.editedSinceCheck);
    this.onChange();
  }

  reset() {
    if (confirm(`Replace your ${this.name} with the empty one?`)) {
      this.editor.setValue(this.stub);
      this.output.replaceChildren();
      this.onChange();
    }
  }
}
