// Light or dark: the reader's choice, or else their system's. This runs before the first paint.
(() => {
  const saved = new book.Saved("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const page = document.documentElement.dataset;

  function apply(theme = saved.read()) {
    page.theme = theme ?? (system.matches ? "dark" : "light");
    document.getElementById("theme")?.setAttribute("aria-pressed", page.theme === "dark");
  }

  apply();
  saved.watch(apply);
  system.addEventListener("change", () => apply());
  addEventListener("DOMContentLoaded", () => {
    apply();
    document.getElementById("theme").onclick = () => {
      apply(page.theme === "dark" ? "light" : "dark");
      saved.write(page.theme);
    };
  });
})();
