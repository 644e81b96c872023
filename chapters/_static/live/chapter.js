// Makes a chapter's cells live, and keeps all that was computed from them honest after an edit.
import { Cell, linkTo, namesFor } from "./cell.js";
import { Trainer } from "./trainer.js";

const { element } = book;
const NOTES = {
  "tag_needs-scipy": "This cell needs SciPy itself. It runs in this chapter’s notebook.",
  "tag_stand-in":
    "The page has no SciPy, so Run uses this chapter’s L-BFGS as minimize. The output shown " +
    "before you press Run is SciPy’s own.",
};

const cells = [];
const same = (one, other) => one.every((source, index) => source === other[index]);

class ChapterCell extends Cell {
  quotes = []; // the computed numbers in the prose, as far as the next live cell
  fixed = []; // the figures and outputs there, which the page cannot make again
  followers = [];

  constructor(node, block, names) {
    const index = cells.length;
    super({ node, block, names, label: `Code of cell ${index + 1}`, onChange: refresh });
    this.index = index;
    node.id ||= `cell-${index + 1}`;
  }

  /** Return this cell's code, after that of the cells above, on which it may depend. */
  sources(version = "text") {
    return cells.slice(0, this.index + 1).map((cell) => cell.draft[version]);
  }

  /** Run this cell, after any above it that need it. Return the words for a failure. */
  async runAll(python, again) {
    const sources = this.sources();
    const first = await python("first_to_run", [again ? sources : [...sources, ""]]);
    for (const cell of cells.slice(first, this.index + 1)) {
      if (await cell.runAlone(python, sources.slice(0, cell.index + 1))) continue;
      const link = linkTo(cell, `Cell ${cell.index + 1}, above,`);
      return cell === this && again ? [] : [link, " must run first, and it failed."];
    }
  }

  async run(python) {
    return (await this.runAll(python, true)) ?? this.silence;
  }

  async runAlone(python, sources) {
    const live = this.quotes.filter(({ node }) => node.dataset.expression);
    const expressions = live.map(({ node }) => node.dataset.expression);
    this.ran = sources;
    refresh();
    const { values } = await this.show(python, "run_cell", [
      this.index,
      sources.at(-1),
      expressions,
    ]);
    live.forEach((quote, at) => {
      if (typeof values?.[at] === "string") quote.latest = { text: values[at], sources };
    });
    refresh();
    return Boolean(values);
  }

  refresh() {
    const [now, original] = [this.sources(), this.sources("blank")];
    const untouched = same(now, original);
    if (untouched && this.ran && !same(now, this.ran)) {
      this.ran = undefined; // the built output is right again
      this.output.clear();
    }
    this.node.classList.toggle("live-ran", Boolean(this.ran));
    this.node.classList.toggle("stale", !same(now, this.ran ?? original));
    for (const node of this.fixed) node.classList.toggle("original", !untouched);
    for (const { node, built, latest } of this.quotes) {
      const current = !untouched && latest && same(now, latest.sources);
      node.textContent = current ? latest.text : built;
      node.classList.toggle("updated", Boolean(current) && latest.text !== built);
      node.classList.toggle("original", !untouched && !current);
    }
    for (const follower of this.followers) follower.refresh();
  }
}

function refresh() {
  for (const cell of cells) cell.refresh();
}

const blocks = [...document.querySelectorAll(".cell:not(.tag_needs-scipy) > .cell_input > div")];
const names = namesFor(blocks);
for (const node of document.querySelectorAll("article :is(.cell, .quoted)")) {
  const [above, block] = [cells.at(-1), blocks[cells.length]];
  const trainer = node.querySelector(".trainer");
  if (node.contains(block ?? null)) cells.push(new ChapterCell(node, block, names[cells.length]));
  else if (trainer) above.followers.push(new Trainer(trainer, above));
  else if (node.matches(".quoted")) above?.quotes.push({ node, built: node.textContent });
  else above?.fixed.push(node);
  const note = Object.keys(NOTES).find((tag) => node.classList.contains(tag));
  if (note)
    node.querySelector(".cell_input").append(element("div", { className: "bar" }, NOTES[note]));
}
refresh();
