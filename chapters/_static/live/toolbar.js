// The buttons under an editor, and the status of what they started.
import { call, Stopped, stop } from "./python.js";

const { element, button } = book;
const page = document.body.classList;
const BUSY = "python-busy"; // shows every Stop button, so that one is always near

export class Toolbar {
  status = element("span", { role: "status" });
  progress = element("progress", { hidden: true, ariaLabel: "Loading Python" });

  /** The first button starts `job`, which is given a function that calls Python. */
  constructor(label, job, ...otherButtons) {
    this.job = job;
    const first = button(label, () => this.start(), "primary");
    const halt = () => {
      stop();
      this.focus();
    };
    const buttons = [first, ...otherButtons, button("Stop", halt, "live-stop")];
    const className = "bar live-bar";
    this.node = element("div", { className }, ...buttons, this.progress, this.status);
  }

  focus() {
    this.node.firstChild.focus();
  }

  say(...parts) {
    this.status.replaceChildren(...parts);
  }

  showLoading(share) {
    Object.assign(this.progress, { value: share, hidden: share === 1 });
    const words = share === 1 ? "Running…" : "Loading Python…";
    if (this.status.textContent !== words) this.say(words);
  }

  async start() {
    if (page.contains(BUSY)) return this.say("Python is busy. Wait, or press Stop.");
    page.add(BUSY);
    for (const status of document.querySelectorAll(".live-bar [role=status]")) {
      status.textContent = "";
    }
    try {
      const python = (name, args, onOutput) =>
        call(name, args, (share) => this.showLoading(share), onOutput);
      this.say(...[(await this.job(python)) ?? ""].flat());
    } catch (error) {
      if (error instanceof Stopped) this.say("Stopped. Your code is as you left it.");
      else this.say(`Python failed: ${error.message}. Try again to restart it.`);
    } finally {
      this.progress.hidden = true;
      page.remove(BUSY);
    }
  }
}
