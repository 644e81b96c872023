// A demonstration or the scratch cell: code that runs after all of an exercise page's answers.
import { Cell } from "./cell.js";

export class Trial extends Cell {
  constructor({ block, assignment, answers, title, ...options }) {
    const node = book.element("div", { className: "cell" });
    block.replaceWith(node);
    node.append(book.element("div", { className: "title" }, title), block);
    super({ node, block, label: title, ...options });
    Object.assign(this, { assignment, answers });
  }

  get code() {
    return [this.answers.map(({ name, draft }) => [name, draft.text]), this.draft.text];
  }

  refresh() {
    this.node.classList.toggle("stale", this.ran !== JSON.stringify(this.code));
  }

  async run(python) {
    this.ran = JSON.stringify(this.code);
    this.refresh();
    await this.show(python, "try_out", [this.assignment, ...this.code]);
    return this.silence;
  }
}
