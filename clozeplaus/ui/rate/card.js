// Turns keys and taps into presses. A press names what was on screen, so it cannot land on anything
// else. Within an item the next filler is shown at once; "Saved" waits for the server's answer.

const DOUBLE_PRESS_MS = 250; // the same button again
const TWO_KEYS_MS = 40; // two keys under one finger
const SECOND_DIGIT_MS = 700; // on a scale up to 10, how long a 1 waits for a 0
const SAME_SPOT_PX = 16;
const SLOW_MS = 4000;
const REDIRECT_MS = 5000;
const KEYS = { ArrowLeft: ["back"], ArrowRight: ["resume", "practised"], Enter: ["practised"], s: ["skip"], f: ["comment"] };
const SAVING = ["rate", "word", "flag", "agree", "decline", "answer"];

const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

class Card {
  constructor(root, link) {
    this.draw = new Drawing(root);
    this.last = {};
    root.onclick = (event) => {
      const button = event.target.closest("[data-action], #scale button");
      // The second tap of a double tap can land on a rating that was not there for the first.
      const again = event.timeStamp - this.click?.timeStamp < DOUBLE_PRESS_MS && distance(event, this.click) < SAME_SPOT_PX;
      this.click = event;
      if (button && !(again && button.value)) this.press(button, event);
    };
    root.onsubmit = (event) => {
      event.preventDefault();
      const action = { flag: "flag", word: "word", questions: "answer" }[event.target.id];
      if (!this.waiting) this.send(action, event);
    };
    // What is typed into a field is not for Streamlit, to which R means "rerun".
    root.onkeydown = (event) => {
      if (event.target.matches("input, select") && event.key !== "Escape") event.stopPropagation();
    };
    this.draw.part("cancel").onclick = () => this.draw.comment(false);
    this.outbox = new Outbox(link, this);
    this.open();
  }

  open() {
    this.waiting = true;
    this.outbox.add({ action: "open" });
  }

  key(event) {
    if (event.key === "Escape") this.draw.comment(false);
    const [target] = event.composedPath();
    const typing = target.matches?.("input, textarea, select, [contenteditable]");
    const clicking = event.key === "Enter" && target.matches?.("a, summary, [data-action]");
    if (typing || clicking || event.ctrlKey || event.metaKey || event.altKey) return;
    // By position too: on a French keyboard the digits need Shift.
    const digit = /^\d$/.exec(event.key)?.[0] ?? /^Digit(\d)$/.exec(event.code)?.[1];
    const buttons = digit
      ? [this.draw.point(this.firstDigit && digit === "0" ? 10 : digit)]
      : (KEYS[event.key] ?? KEYS[event.key?.toLowerCase()] ?? []).map((action) => this.draw.button(action));
    const button = buttons.find((one) => one?.offsetParent && !one.disabled);
    if (!button) return;
    event.preventDefault();
    if (event.repeat) return;
    if (digit === "1" && this.draw.point(10)) this.awaitSecondDigit(button, event);
    else this.press(button, event);
  }

  // Any press in the meantime is on the same filler, and takes the place of the 1.
  awaitSecondDigit(one, event) {
    this.forgetFirstDigit();
    one.classList.add("pending");
    this.firstDigit = setTimeout(() => this.press(one, event), SECOND_DIGIT_MS);
  }

  forgetFirstDigit() {
    clearTimeout(this.firstDigit);
    this.firstDigit = undefined;
    this.draw.point(1)?.classList.remove("pending");
  }

  press(button, event) {
    this.forgetFirstDigit();
    const action = button.dataset.action ?? "rate";
    const slip = event.timeStamp - this.last.at < (button === this.last.button ? DOUBLE_PRESS_MS : TWO_KEYS_MS);
    this.last = { button, at: event.timeStamp };
    if (action === "comment") return this.draw.comment(true);
    // In a busy browser, a press can be delivered after a filler that it came before.
    const unseen = event.timeStamp < this.shownAt;
    if (this.waiting) return this.outbox.wake();
    if ((slip || unseen) && action !== "back") return;
    if (action !== "rate") return this.send(action === "retry" ? "open" : action, event);
    const value = Number(button.value);
    this.draw.select(value);
    if (this.screen.kind === "practice") this.draw.feedback(this.screen, value);
    else this.send("rate", event, value);
  }

  send(action, event, value) {
    const { item, edition, step, given, total, fillers: [filler, next] = [], kind, advice } = this.screen;
    const press = { action, item, edition, step, given, total, filler: filler?.id, value };
    // A comment that was typed goes with whatever is pressed next.
    press.comment = this.draw.part("comment").value;
    if (action === "rate") press.seconds = Math.max(event.timeStamp - this.shownAt, 0) / 1000;
    if (action === "word") press.text = this.draw.part("own-word").value;
    if (action === "answer") press.answers = this.draw.answers();
    if (kind === "consent") press.text = advice;
    clearTimeout(this.redirect);
    if (action === "rate" && next && !this.screen.preview) {
      press.next = next.id;
      const actions = [...new Set(["back", ...this.screen.actions])];
      this.show({ ...this.screen, fillers: this.screen.fillers.slice(1), place: this.screen.place + 1, actions });
    } else {
      this.waiting = true;
    }
    this.outbox.add(press);
    if (this.delay) return this.delayed(this.delay);
    this.draw.say("", SAVING.includes(action) ? "Saving…" : "");
    this.slow ??= setTimeout(() => this.delayed("The server is slow to answer."), SLOW_MS);
  }

  // The outbox calls the next three.

  answered(press, { status, screen }) {
    this.settled();
    if (this.outbox.presses.length) {
      if (SAVING.includes(press.action)) this.draw.say("", "Saving…");
      this.slow = setTimeout(() => this.delayed("The server is slow to answer."), SLOW_MS);
      return;
    }
    this.waiting = false;
    if (screen) this.show(screen);
    if (press.comment && !press.next && status.kind !== "problem") this.draw.comment(false);
    this.draw.say(status.kind, status.text);
    const finished = press.action === "rate" && screen?.url && !screen.preview && !screen.actions.includes("unskip");
    if (finished && !this.draw.part("onward").hidden) {
      this.draw.only({ redirect: true });
      this.redirect = setTimeout(() => location.assign(screen.url), REDIRECT_MS);
    }
  }

  delayed(why = "No connection to the server.") {
    this.delay = why;
    const unsaved = this.outbox.presses.filter((press) => SAVING.includes(press.action)).length;
    const count = unsaved > 1 ? ` (${unsaved} answers)` : "";
    this.draw.say("problem", `${unsaved ? `Not saved yet${count}. ` : ""}${why} Keep this page open: it tries again by itself.`);
  }

  refused(why) {
    this.settled();
    this.waiting = true; // what is on screen may be ahead of what is stored
    this.draw.say("problem", `Not saved. ${why}`);
  }

  settled() {
    clearTimeout(this.slow);
    this.slow = this.delay = undefined;
  }

  show(screen) {
    const place = (one) => one && [one.kind, one.step, one.item, one.edition, one.fillers?.[0].id].join();
    const moved = place(screen) !== place(this.screen);
    const sameItem = screen.item && screen.item === this.screen?.item;
    this.screen = screen;
    this.draw.screen(screen);
    if (!moved) return;
    this.shownAt = performance.now();
    this.draw.comment(false);
    const word = this.draw.part("own-word");
    word.value = "";
    if (screen.kind === "word") word.focus({ preventScroll: true });
    else word.blur();
    if (!sameItem) this.draw.scrollToTop();
    this.draw.reveal("filler");
  }
}

// When its own connection is down, Streamlit covers the page with a dialog that blocks every tap.
function closeConnectionDialog() {
  if (document.querySelector('[data-test-connection-state="CONNECTED"]')) return;
  document.querySelector('[data-testid="stDialog"] [aria-label="Close"]')?.click();
}

// What has to outlast Streamlit's reruns, which may rebuild the element and load this script again.
function startPage(root) {
  const page = { cards: new Map(), emptyCard: root.cloneNode(true) };
  const whileShown = (action) => (event) => page.shown.draw.root.isConnected && action(event);
  document.addEventListener("keydown", whileShown((event) => page.shown.key(event)));
  new MutationObserver(whileShown(closeConnectionDialog)).observe(document.body, { childList: true });
  return page;
}

export default function ({ parentElement, data: link }) {
  const root = parentElement.querySelector("#card");
  const page = (window.clozeplausRatePage ??= startPage(root));
  const name = JSON.stringify(link);
  const known = page.cards.get(name);
  page.shown = known ?? new Card(page.emptyCard.cloneNode(true), link);
  page.cards.set(name, page.shown);
  if (root === page.shown.draw.root) return;
  root.replaceWith(page.shown.draw.root);
  if (known && !known.waiting) known.open();
}
