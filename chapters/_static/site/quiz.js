// Marks the quizzes. An option's explanation shows once it has been given as the answer.
(() => {
  const { element, button, digest, Saved } = book;
  const quizzes = [...document.querySelectorAll(".quiz")];
  const record = () =>
    book.recordProgress(document.querySelectorAll(".quiz.solved").length, quizzes.length);

  for (const quiz of quizzes) {
    const options = [...quiz.querySelectorAll(".option")];
    const radios = options.map((option) => option.querySelector("input"));
    const saved = new Saved(book.page, "quiz", digest(quiz.textContent));
    const status = element("span", { role: "status" });
    let tried = [];

    const show = (choices) => {
      tried = Array.isArray(choices) ? choices.filter((choice) => options[choice]) : [];
      const solved = tried.some((choice) => options[choice].classList.contains("right"));
      options.forEach((option, place) => {
        option.classList.toggle("tried", tried.includes(place));
        radios[place].checked = place === tried.at(-1);
      });
      quiz.classList.toggle("solved", solved);
      again.hidden = !tried.length;
      status.textContent = solved ? "Right." : tried.length ? "Not that one. Try another." : "";
    };
    const keep = (choices) => {
      saved.write(JSON.stringify(choices));
      show(choices);
      record();
    };
    const answer = () => {
      const choice = radios.findIndex((radio) => radio.checked);
      if (choice < 0) status.textContent = "Choose an answer first.";
      else keep([...tried.filter((other) => other !== choice), choice]);
    };
    const submit = button("Answer", answer, "primary");
    const again = button("Start again", () => {
      submit.focus();
      keep([]);
    });

    quiz.firstElementChild.id ||= radios[0].name;
    quiz.role = "group";
    quiz.setAttribute("aria-labelledby", quiz.firstElementChild.id);
    quiz.classList.add("marked");
    quiz.append(element("div", { className: "bar" }, submit, again, status));
    show(saved.parse());
    saved.watch(() => show(saved.parse()));
  }
  if (quizzes.length) record();
})();
