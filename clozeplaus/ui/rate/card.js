// Draws the view that card.py sends, and sends back one press at a time. A press names the filler
// that was on screen, and no other is taken until the server has answered it.

const DOUBLE_PRESS_MS = 250;
const PATIENCE_MS = 6000;
const KEYS = { ArrowLeft: "back", ArrowRight: "resume", s: "skip", f: "comment" };
const TEXTS = ["title", "section", "previous", "before", "filler", "after", "following", "question", "place"];

class Card {
  constructor(root, view) {
    this.root = root;
    this.last = {};
    this.part("comment").maxLength = view.longest_comment;
    view.scale.forEach((label, index) => {
      const button = document.createElement("button");
      Object.assign(button.dataset, { action: "rate", value: index + 1 });
      button.append(Object.assign(document.createElement("b"), { textContent: index + 1 }), " ", label);
      this.part("scale").append(button);
    });
    for (const button of root.querySelectorAll("[data-action]")) {
      button.onclick = (event) => this.press(button, event);
    }
    this.part("cancel").onclick = () => this.comment(false);
    this.part("flag").onsubmit = (event) => {
      event.preventDefault();
      if (!this.waiting) this.send({ action: "flag", comment: this.part("comment").value });
    };
  }

  part(id) {
    return this.root.getElementById(id);
  }

  button(action) {
    return this.root.querySelector(`[data-action="${action}"]`);
  }

  show(view) {
    const { turn, ending } = view;
    const moved = turn?.id !== this.view?.turn?.id;
    const answered = this.waiting && view.answers === this.waiting.id;
    // Streamlit may draw the same view again, and its "Saved" is not about the press under way.
    if (this.view && !moved && !answered && this.waiting) return;
    const flagged = answered && this.waiting.action === "flag" && view.status.kind === "saved";
    this.view = view;
    this.stopWaiting();

    for (const id of TEXTS) this.part(id).textContent = turn?.[id] ?? "";
    for (const id of ["headline", "advice"]) this.part(id).textContent = ending?.[id] ?? "";
    for (const id of ["count", "guidelines"]) this.part(id).textContent = view[id];
    Object.assign(this.part("bar"), { max: 1, value: view.share });
    this.part("guide").hidden = this.part("asking").hidden = !turn;
    this.part("ending").hidden = Boolean(turn);
    this.part("help").hidden = !turn || !view.guidelines;
    for (const action of ["resume", "skip", "unskip", "comment"]) {
      this.button(action).hidden = !view.actions.includes(action);
    }
    this.button("back").disabled = !view.actions.includes("back");
    this.select(turn?.given);
    this.say(view.status.kind, view.status.text);
    if (moved || flagged) this.comment(false);
    if (moved) {
      this.shownAt = performance.now();
      if (turn) this.part("sentence").scrollIntoView({ block: "nearest" });
    }
  }

  key(event) {
    if (event.key === "Escape") this.comment(false);
    const typing = event.composedPath()[0].matches?.("input, textarea, [contenteditable]");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    // By position too: on a French keyboard the digits need Shift.
    const digit = /^[1-5]$/.exec(event.key) ?? /(?<=^Digit)[1-5]$/.exec(event.code);
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const button = digit ? this.part("scale").children[digit[0] - 1] : this.button(action);
    if (!button || button.disabled || !button.offsetParent) return;
    event.preventDefault();
    if (!event.repeat) this.press(button, event);
  }

  press(button, event) {
    const { action, value } = button.dataset;
    const double = button === this.last.button && event.timeStamp - this.last.at < DOUBLE_PRESS_MS;
    this.last = { button, at: event.timeStamp };
    if (action === "comment") return this.comment(true);
    // In a busy browser, a press can be delivered after a filler that it came before.
    const unseen = event.timeStamp < this.shownAt;
    if (this.waiting || ((double || unseen) && action !== "back")) return;
    if (action === "rate") this.select(Number(value));
    this.send({ action, value: Number(value ?? 0), seconds: (event.timeStamp - this.shownAt) / 1000 });
  }

  send(press) {
    this.waiting = { id: `${Date.now()}-${Math.random()}`, filler: this.view.turn?.id ?? null, ...press };
    this.say("", ["rate", "flag"].includes(press.action) ? "Saving…" : "");
    this.timer = setTimeout(() => {
      this.stopWaiting();
      this.select(this.view.turn?.given);
      this.say("problem", "No answer from the server yet. Check your connection, then press again.");
    }, PATIENCE_MS);
    this.trigger("press", this.waiting);
  }

  stopWaiting() {
    clearTimeout(this.timer);
    this.waiting = null;
  }

  select(value) {
    [...this.part("scale").children].forEach((button, index) => {
      button.setAttribute("aria-pressed", index + 1 === value);
    });
  }

  say(kind, text) {
    Object.assign(this.part("status"), { className: kind, textContent: text });
  }

  comment(open) {
    this.part("flag").hidden = !open;
    if (open) return this.part("comment").focus();
    this.part("comment").value = "";
    this.part("comment").blur();
  }
}

export default function ({ parentElement: root, data: view, setTriggerValue }) {
  const scale = root.getElementById("scale");
  const card = (scale.card ??= new Card(root, view));
  card.trigger = setTriggerValue;
  card.show(view);
  card.listener ??= (event) => scale.isConnected && card.key(event);
  document.addEventListener("keydown", card.listener);
  return () => document.removeEventListener("keydown", card.listener);
}
