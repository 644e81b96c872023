// What every script shares. Those in this folder are plain scripts, and not modules, so that they
// also work from file://.
window.book = (() => {
  // A later format must take a new number, and must go on reading this one.
  const FORMAT = 1;
  const root = new URL(document.documentElement.dataset.root, location.href);
  const assets = JSON.parse(document.getElementById("assets").textContent);

  /** Make an element. Strings among its children stay text, and are never read as HTML. */
  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function button(text, onclick, className = "") {
    return element("button", { type: "button", onclick, className }, text);
  }

  const vendor = (name, file = "") => new URL(assets.folders[name] + file, root).href;

  const scripts = new Map();

  /** Load a plain script once. After a failure, the next call tries again. */
  function script(src) {
    const load = (onload, reject) => {
      const onerror = () => {
        scripts.delete(src);
        reject(new Error(`${src.split("/").pop()} did not load`));
      };
      document.head.append(element("script", { src, onload, onerror }));
    };
    if (!scripts.has(src)) scripts.set(src, new Promise(load));
    return scripts.get(src);
  }

  /** Name some text by its content, so that saved work finds its place in a revised book. */
  function digest(text) {
    let hash = 0;
    for (const letter of text) hash = (Math.imul(hash, 31) + letter.codePointAt(0)) >>> 0;
    return hash.toString(36);
  }

  /** One piece of text. Each has its own key, so that a tab writes only what was edited in it. */
  class Saved {
    constructor(...names) {
      this.names = names;
      this.key = ["backprop-course", FORMAT, root.pathname, ...names].join(":");
    }

    read() {
      try {
        return localStorage.getItem(this.key);
      } catch {
        return null;
      }
    }

    /** Return the text as JSON, or null if there is none or it is damaged. */
    parse() {
      try {
        return JSON.parse(this.read());
      } catch {
        return null;
      }
    }

    /** Return whether the text was saved. Storage may be turned off, or full. */
    write(text) {
      try {
        if (text === null) localStorage.removeItem(this.key);
        else localStorage.setItem(this.key, text);
        this.seen = text;
        return true;
      } catch {
        return false;
      }
    }

    /** Return the entries whose names are this one's and one more. */
    children() {
      try {
        const keys = Object.keys(localStorage).filter((key) => key.startsWith(`${this.key}:`));
        const names = keys.map((key) => key.slice(this.key.length + 1));
        return names.filter((n) => !n.includes(":")).map((n) => new Saved(...this.names, n));
      } catch {
        return [];
      }
    }

    /** Follow changes made in other tabs, or while this page slept in the browser's history. */
    watch(onChange) {
      this.seen = this.read();
      const look = () => {
        const text = this.read();
        if (text !== null && text !== this.seen) onChange(text);
        this.seen = text;
      };
      addEventListener("storage", (event) => event.key === this.key && look());
      addEventListener("pageshow", look);
    }
  }

  const { page } = document.documentElement.dataset;
  return { root, page, assets, element, button, vendor, script, digest, Saved };
})();
