// What some code printed and drew, shown as it arrives.
import { chart } from "./chart.js";

const { element } = book;
const MOST_CHARTS = 40;

export class Output {
  node = element("div", { className: "live-output", ariaLive: "polite" });

  clear() {
    this.node.replaceChildren();
    this.printed = "";
    this.charts = 0;
  }

  /** Return the last block if it is of this kind, or else start one. */
  block(tag, className) {
    const last = this.node.lastChild;
    if (last?.className === className) return last;
    return this.node.appendChild(element(tag, { className }));
  }

  print(text, className = "printed") {
    if (text) Object.assign(this.block("pre", className), { tabIndex: 0 }).append(text);
  }

  /** Take one message from in_browser.send. */
  add = ({ kind, content }) => {
    if (kind === "text") {
      this.printed += content;
      this.print(content);
    } else if (kind === "chart" && this.charts++ < MOST_CHARTS) {
      this.block("div", "charts").append(chart(content));
    } else if (this.charts === MOST_CHARTS + 1) {
      this.print("… and more charts, not shown.");
    }
  };

  fail(error) {
    this.print(error, "live-error");
  }
}
