// A step whose words, and the gaps between them, can be chosen by mouse, touch or keyboard.
// `data.pieces` are in reading order; the choice is the first and last index of those chosen.

class Picker {
  constructor(box) {
    this.box = box;
    this.anchor = null;
    box.className = "cp-step";
    box.setAttribute("role", "toolbar");
    box.setAttribute("aria-label", "The step. Choose a word or a gap to make it the blank.");
    box.onkeydown = (event) => this.key(event);
    box.onpointerleave = (event) => event.buttons && this.select(null);
  }

  show(pieces) {
    const drawn = JSON.stringify(pieces);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const focused = this.buttons?.indexOf(document.activeElement) ?? -1;
    this.buttons = [];
    this.box.replaceChildren(...pieces.map((piece, index) => this.element(piece, index)));
    this.keepPunctuationWithWords();
    if (this.buttons.length) this.buttons[Math.max(focused, 0)].tabIndex = 0;
    this.buttons[focused]?.focus();
  }

  // A line may break beside any button, which would leave a full stop on a line of its own.
  keepPunctuationWithWords() {
    for (const gap of this.box.querySelectorAll(".cp-word + .cp-gap:empty")) {
      const [word, punctuation] = [gap.previousSibling, gap.nextSibling];
      if (punctuation?.nodeType !== Node.TEXT_NODE) continue;
      punctuation.splitText(punctuation.data.match(/^[.,;:!?)\]"”’]{0,4}/)[0].length);
      const unbroken = Object.assign(document.createElement("span"), { className: "cp-unbroken" });
      word.before(unbroken);
      unbroken.append(word, gap, punctuation);
    }
  }

  element({ kind, text, label, mark, number }, index) {
    if (kind === "text") return text;
    const button = Object.assign(document.createElement("button"), { textContent: text, tabIndex: -1 });
    const at = this.buttons.push(button) - 1;
    button.className = `cp-${kind}${mark ? " cp-marked" : ""}`;
    button.dataset.index = index;
    if (number) button.dataset.number = number;
    if (label) button.setAttribute("aria-label", label);
    button.onpointerdown = (event) => {
      this.opensSpan = event.shiftKey && this.anchor === null;
      if (this.anchor === null) this.select(at, at);
    };
    button.onpointerenter = () => this.anchor !== null && this.select(this.anchor, at);
    button.onpointercancel = () => this.select(null);
    button.onpointerup = (event) => event.button ? this.select(null) : !this.opensSpan && this.anchor !== null && this.choose(at);
    // Keyboards and screen readers click with no pointer.
    button.onclick = (event) => event.detail === 0 && this.choose(at);
    return button;
  }

  key(event) {
    if (event.key === "Escape") return this.select(null);
    const at = this.buttons.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: this.buttons.length - 1 }[event.key];
    if (!this.buttons[to]) return;
    event.preventDefault();
    this.select(event.shiftKey ? (this.anchor ?? at) : null, to);
    for (const button of this.buttons) button.tabIndex = button === this.buttons[to] ? 0 : -1;
    this.buttons[to].focus();
  }

  select(anchor, end) {
    this.anchor = anchor;
    this.buttons.forEach((button, at) => {
      const inside = anchor !== null && Math.min(anchor, end) <= at && at <= Math.max(anchor, end);
      button.classList.toggle("cp-chosen", inside);
    });
  }

  choose(at) {
    const ends = [this.anchor ?? at, at].map((end) => Number(this.buttons[end].dataset.index));
    this.select(null);
    this.trigger("choice", [Math.min(...ends), Math.max(...ends)]);
  }
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  const box = root.querySelector(".cp-step") ?? root.appendChild(document.createElement("div"));
  const picker = (box.picker ??= new Picker(box));
  picker.trigger = setTriggerValue;
  picker.show(data.pieces);
}
