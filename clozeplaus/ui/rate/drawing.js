// Puts a screen from the server into card.html. Users' text is only ever set as text.

const TEXTS = ["title", "section", "previous", "before", "after", "following", "headline", "advice", "count", "guidelines", "code"];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Drawing {
  constructor(root) {
    this.root = root;
  }

  part(id) {
    return this.root.querySelector(`#${id}`);
  }

  button(action) {
    return this.root.querySelector(`[data-action="${action}"]`);
  }

  point(value) {
    return this.root.querySelector(`#scale [value="${value}"]`);
  }

  screen(screen) {
    const { kind, fillers: [filler] = [] } = screen;
    const hasItem = ["rate", "practice", "word"].includes(kind);
    this.root.dataset.kind = kind;
    for (const id of TEXTS) this.part(id).textContent = screen[id] ?? "";
    const who = screen.preview ? "preview, nothing is stored" : screen.rater && `rating as ${screen.rater}`;
    this.part("study").textContent = screen.study ?? "";
    this.part("who").textContent = who ? ` · ${who}` : "";
    this.part("filler").textContent = kind === "word" ? "______" : (filler?.text ?? "");
    this.part("question").textContent = filler?.question ?? screen.question ?? "";
    this.part("place").textContent = screen.size > 1 ? `Filler ${screen.place} of ${screen.size}` : "";
    const begun = kind === "rate" && screen.given === null ? (screen.place - 1) / screen.size : 0;
    this.part("bar").value = screen.total ? (screen.done + begun) / screen.total : 0;
    this.part("bar").style.visibility = screen.total ? "visible" : "hidden";

    const url = /^https?:\/\//i.test(screen.url ?? "") ? screen.url : "";
    this.part("onward").href = url;
    this.only({
      guide: hasItem,
      message: !hasItem,
      asking: hasItem,
      scale: screen.scale,
      word: kind === "word",
      questions: screen.questions,
      identify: kind === "identify",
      completion: screen.code,
      onward: url,
      redirect: false,
      feedback: false,
      help: screen.guidelines,
    });
    for (const button of this.root.querySelectorAll("[data-action]")) {
      button.hidden = !screen.actions.includes(button.dataset.action);
    }
    // Back keeps its place, so that the buttons beside it do not move.
    this.button("back").disabled = this.button("back").hidden;
    if (kind === "rate" || kind === "word") this.button("back").hidden = false;
    for (const id of ["participant", "own-word"]) this.part(id).maxLength = screen.longest_text ?? 0;
    this.part("comment").maxLength = screen.longest_comment ?? 0;
    this.itemAnswers(screen.answers ?? [], screen.given == null ? null : (filler?.id ?? 0));
    if (screen.scale) this.scale(screen.scale);
    if (screen.questions) this.questions(screen);
    this.select(screen.given);
  }

  only(shown) {
    for (const [id, visible] of Object.entries(shown)) this.part(id).hidden = !visible;
  }

  scale(points) {
    const scale = this.part("scale");
    if (scale.dataset.points === JSON.stringify(points)) return;
    scale.dataset.points = JSON.stringify(points);
    scale.classList.toggle("long", points.length > 5);
    scale.classList.toggle("crowded", points.length > 7);
    scale.replaceChildren(
      ...points.map(([value, label]) =>
        element("button", { value, title: label }, element("b", {}, `${value}`), " ", element("span", {}, label)),
      ),
    );
    // Narrow buttons have no room for labels, so there these stand in a line below.
    const labelled = points.filter(([, label]) => label);
    const legend = labelled.map(([value, label]) => element("span", {}, element("b", {}, `${value}`), ` ${label}`));
    this.part("legend").replaceChildren(...legend);
    this.part("legend").classList.toggle("ends", labelled.length === 2);
  }

  // The rater's own word, whose id is 0, and their ratings of the item so far.
  itemAnswers(answers, shown) {
    const buttons = answers.map(({ id, text, value }) => {
      const parts = [element("span", {}, id ? text : "Your word"), " ", element("b", {}, id ? `${value}` : text)];
      const button = element("button", { title: "Change it" }, ...parts);
      button.dataset.show = id;
      button.setAttribute("aria-current", id === shown);
      return button;
    });
    this.part("answers").replaceChildren(...buttons);
  }

  knownIds(ids) {
    const buttons = ids.map((id) => element("button", { type: "button", name: id }, `Continue as ${id}`));
    this.part("known").replaceChildren(...buttons);
  }

  timeLeft(seconds) {
    const minutes = Math.round(seconds / 60);
    const long = minutes < 100 ? `${minutes} min` : `${Math.round(minutes / 60)} hours`;
    this.part("time").textContent = !seconds ? "" : seconds < 60 ? "under a minute left" : `about ${long} left`;
  }

  questions({ questions, longest_text: maxLength }) {
    const form = this.part("questions");
    if (form.dataset.asked === JSON.stringify(questions)) return; // what was typed stays
    form.dataset.asked = JSON.stringify(questions);
    const fields = questions.map(({ name, text, options }) => {
      const choices = [new Option("No answer", ""), ...options.map((option) => new Option(option, option))];
      const field = options.length ? element("select", {}, ...choices) : element("input", { maxLength, autocomplete: "off" });
      field.dataset.name = name;
      field.setAttribute("aria-label", text);
      return element("label", {}, text, field);
    });
    form.replaceChildren(...fields);
  }

  answers() {
    return Object.fromEntries(this.questionFields().map((field) => [field.dataset.name, field.value]));
  }

  questionFields() {
    return [...this.part("questions").querySelectorAll("[data-name]")];
  }

  feedback({ expected, explanation }, value) {
    const verdict = value === expected ? `Yes, we expect ${expected}.` : `You gave ${value}. We expect ${expected}.`;
    this.part("feedback").replaceChildren(element("b", {}, verdict), " ", explanation);
    this.part("feedback").hidden = this.button("practised").hidden = false;
    this.reveal("filler");
    this.reveal("feedback");
  }

  scrollToTop() {
    this.part("passage").scrollTop = 0;
    this.reveal("names");
  }

  reveal(id) {
    this.part(id).scrollIntoView({ block: "nearest" });
  }

  select(value) {
    for (const button of this.part("scale").children) {
      button.setAttribute("aria-pressed", Number(button.value) === value);
    }
  }

  say(kind, text) {
    Object.assign(this.part("status"), { className: kind, textContent: text });
  }

  comment(open) {
    this.part("flag").hidden = !open;
    if (open) return this.part("comment").focus();
    this.part("comment").value = "";
    this.part("comment").blur();
    if (this.root.dataset.kind === "word") this.part("own-word").focus({ preventScroll: true });
  }
}

