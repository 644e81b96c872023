// Chapter 6's controls. They call `learn`, as the cell above them now defines it.
import { drawChart, loadPlot } from "./chart.js";
import { Output } from "./output.js";
import { Toolbar } from "./toolbar.js";

const { element } = book;

export class Trainer {
  output = new Output();

  constructor(node, cell) {
    Object.assign(this, { node, cell });
    this.sliders = [...node.querySelectorAll("input[data-values]")];
    this.toolbar = new Toolbar("Train", (python) => this.train(python));
    this.curves = node.querySelector(".chart");
    this.curves.before(this.toolbar.node, this.output.node);
    node.addEventListener("input", () => this.refresh());
    addEventListener("pageshow", () => this.refresh());
  }

  chosen(slider) {
    return slider.dataset.values.split(" ")[slider.value];
  }

  get call() {
    return `learn(${this.sliders.map((s) => `${s.name}=${this.chosen(s)}`).join(", ")})`;
  }

  get recipe() {
    return JSON.stringify([this.call, this.cell.sources()]);
  }

  refresh() {
    for (const slider of this.sliders) {
      slider.ariaValueText = this.chosen(slider);
      slider.nextElementSibling.textContent = this.chosen(slider);
    }
    this.node.classList.toggle("stale", Boolean(this.trained) && this.trained !== this.recipe);
  }

  async train(python) {
    const { call, recipe } = this;
    const [failure] = await Promise.all([this.cell.runAll(python, false), loadPlot()]);
    if (failure) return failure;
    this.trained = recipe;
    this.output.clear();
    this.curves.replaceChildren();
    book.digitReader.use(undefined);
    this.refresh();
    const losses = { training: [[], []], validation: [[], []] };
    const onOutput = (message) => {
      if (message.kind !== "item") return this.output.add(message);
      const [thetas, ...scores] = message.content;
      Object.values(losses).forEach(([passes, values], at) => {
        values.push(scores[at]);
        passes.push(values.length);
      });
      this.draw(call, losses);
      book.digitReader.use(thetas);
    };
    this.output.fail((await python("follow", [this.cell.index, call], onOutput)).error);
  }

  draw(title, lines) {
    const description = { lines, dots: {}, x: "pass", y: "mean loss", log: "y", title };
    drawChart(this.curves, description, Math.min(this.curves.clientWidth, 620));
    const last = (name) => lines[name][1].at(-1)?.toFixed(3) ?? "not finite";
    const words = `training loss ${last("training")}, validation loss ${last("validation")}`;
    this.curves.append(element("p", {}, `After pass ${lines.training[0].length}: ${words}.`));
  }
}
