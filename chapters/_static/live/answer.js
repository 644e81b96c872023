// One function of an exercise page: its editor, its check and its latest score.
import { Cell } from "./cell.js";
import { feedback } from "./feedback.js";

const { element, Saved } = book;

export class Answer extends Cell {
  /** `all` is the list of the page's answers, which this one joins. */
  constructor(wrapper, assignment, all, onChange) {
    const { name, points } = wrapper.dataset;
    const block = wrapper.querySelector(".highlight-python");
    const node = element(
      "div",
      { className: "cell" },
      element("div", { className: "title" }, name),
    );
    block.replaceWith(node);
    node.append(block);
    super({
      node,
      block,
      names: [assignment.name, name],
      label: name,
      action: `Check ${name}`,
      onChange,
    });
    Object.assign(this, {
      name,
      assignment,
      all,
      onChange,
      id: wrapper.id,
      maximum: Number(points),
    });
    this.savedScore = new Saved(assignment.name, name, "score");
    this.restoreScore();
    this.savedScore.watch(() => {
      this.restoreScore();
      onChange();
    });
  }

  restoreScore() {
    this.output.clear();
    try {
      // Points alone cannot say whether an answer for practice has passed. Early scores have no more.
      const { points, code, passed = points >= this.maximum, ...shown } = this.savedScore.parse();
      this.score = Number.isFinite(points) && code.length ? { points, code, passed } : undefined;
      this.output.print(shown.printed);
      this.output.fail(shown.error);
      this.output.node.append(...feedback(shown.report));
    } catch {
      this.score = undefined; // the next check makes a new one
    }
  }

  /** Say whether the code may do more than define its function, and so affect other answers. */
  get reachesOut() {
    const other = new RegExp(`^(?![\\s#)]|$|def ${this.name}\\()|\\bglobal\\b`, "m");
    return other.test(this.draft.text);
  }

  /**
   * Return the name and text of each answer that a check runs. A notebook has one namespace,
   * so a later answer counts too, if it is called or if it may redefine something.
   */
  code() {
    const used = new Set(this.all.slice(0, this.all.indexOf(this) + 1));
    for (const later of this.all) if (later.reachesOut) used.add(later);
    for (const { draft } of used) {
      const code = draft.text.replace(/"""[\s\S]*?"""/g, "");
      for (const other of this.all) if (RegExp(`\\b${other.name}\\b`).test(code)) used.add(other);
    }
    return this.all.filter((answer) => used.has(answer)).map((a) => [a.name, a.draft.text]);
  }

  /** The latest score, unless the code has changed since. */
  get current() {
    return JSON.stringify(this.score?.code) === JSON.stringify(this.code())
      ? this.score
      : undefined;
  }

  refresh() {
    this.node.classList.toggle("stale", !this.current && !this.checking);
    this.node.classList.toggle("blank", !this.current && !this.checking && !this.draft.edited);
    this.node.classList.toggle("passed", Boolean(this.current?.passed));
  }

  async check(python) {
    const code = this.code();
    this.checking = true;
    this.refresh();
    try {
      const { report, error } = await this.show(python, "check", [
        this.assignment,
        code,
        this.name,
      ]);
      this.output.node.append(...feedback(report));
      this.score = { points: report?.points ?? 0, code, passed: Boolean(report?.passed) };
      const { printed } = this.output;
      this.savedScore.write(JSON.stringify({ ...this.score, printed, error, report }));
    } finally {
      this.checking = false;
      this.onChange();
    }
  }

  /** Check this answer, then any earlier one whose score only other answers have put in doubt. */
  async run(python) {
    await this.check(python);
    for (const other of this.all.slice(0, this.all.indexOf(this))) {
      const checked = other.score?.code.find(([name]) => name === other.name)?.[1];
      if (!other.current && checked === other.draft.text) await other.check(python);
    }
  }
}
