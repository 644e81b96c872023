// One piece of the reader's text, saved as it is typed. Whatever replaces it can be undone.
const { element, button, Saved } = book;

export const NOT_SAVED =
  "This browser is not saving your work, because its storage is turned off or full. " +
  "Copy or download it before you leave.";

export function storageWorks() {
  const probe = new Saved("probe");
  return probe.write("probe") && probe.write(null);
}

export class Draft {
  warning = element("p", { className: "note warning", role: "alert", hidden: true });
  undoButton = button("Undo", () => this.undo());
  listeners = [];

  constructor(names, blank) {
    this.blank = blank;
    this.saved = new Saved(...names);
    this.text = this.saved.read() ?? blank;
    this.saved.watch((text) => this.show(text));
    this.savedEarlier = new Saved(...names, "earlier");
    this.savedEarlier.watch(() => this.readEarlier());
    this.readEarlier();
    this.undoButton.title = "Bring back what was here before";
    addEventListener("beforeunload", (event) => this.warning.hidden || event.preventDefault());
  }

  get edited() {
    return this.text !== this.blank;
  }

  show(text) {
    this.text = text;
    for (const listener of this.listeners) listener(text);
  }

  save(text) {
    if (text === this.text) return;
    this.warn(!this.saved.write(text));
    this.show(text);
  }

  warn(unsaved) {
    Object.assign(this.warning, { hidden: !unsaved, textContent: unsaved ? NOT_SAVED : "" });
  }

  readEarlier() {
    const texts = this.savedEarlier.parse();
    this.earlier = Array.isArray(texts) ? texts.filter((text) => typeof text === "string") : [];
    this.undoButton.hidden = !this.earlier.length;
  }

  /** Show `text`, and keep the others that are worth keeping, with the next to undo last. */
  swap(text, others) {
    this.earlier = [...new Set(others)].filter((t) => t.trim() && t !== text && t !== this.blank);
    const kept = this.savedEarlier.write(JSON.stringify(this.earlier));
    this.undoButton.hidden = !this.earlier.length;
    this.save(text);
    if (!kept) this.warn(true);
  }

  replace(text) {
    this.swap(text, [...this.earlier.filter((other) => other !== this.text), this.text]);
  }

  /** The present text goes to the back of the queue, so that Undo itself loses nothing. */
  undo() {
    this.undoButton.parentNode.querySelector("textarea, button").focus();
    this.swap(this.earlier.at(-1), [this.text, ...this.earlier]);
  }
}
