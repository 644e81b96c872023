// Explorable figures. Python draws every frame while the book builds (figures/explore.py), and
// this only chooses one.
for (const figure of document.querySelectorAll(".flip-book")) {
  const { slots, pieces, frames } = JSON.parse(figure.querySelector("script").textContent);
  const slider = figure.querySelector("input[type=range]");
  const track = figure.querySelector("[data-track]");

  const draw = () => {
    const choices = [...figure.querySelectorAll("input:checked")].map((input) => input.value);
    const frame = frames[choices.join()][slider.value];
    for (const slot of figure.querySelectorAll("[data-slot]")) {
      slot.innerHTML = pieces[frame[slots.indexOf(slot.dataset.slot)]];
    }
    slider.ariaValueText = figure.querySelector("[data-slot=position]").textContent;
  };

  const moveTo = (position) => {
    slider.value = position; // the slider keeps it in range
    draw();
  };

  figure.addEventListener("input", draw);
  for (const button of figure.querySelectorAll("[data-step]")) {
    button.onclick = () => moveTo(slider.valueAsNumber + Number(button.dataset.step));
  }
  if (track) {
    const follow = (event) => {
      const { left, width } = track.getBoundingClientRect();
      if (event.buttons) moveTo(Math.round(((event.clientX - left) / width) * slider.max));
    };
    track.addEventListener("pointerdown", follow);
    track.addEventListener("pointermove", follow);
  }
  addEventListener("pageshow", draw); // the browser may have restored the controls
}
