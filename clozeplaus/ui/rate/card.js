// Turns keys and taps into presses. A press names what was on screen, so it cannot land on anything
// else. Within an item the next filler is shown at once; "Saved" waits for the server's answer.

const DOUBLE_PRESS_MS = 250; // the same button again
const DOUBLE_TAP_MS = 500; // the same spot or key again, where it has come to mean something else
const TWO_KEYS_MS = 40; // two keys under one finger
const SECOND_DIGIT_MS = 700; // on a scale up to 10, how long a 1 waits for a 0
const SAME_SPOT_PX = 24;
const SLOW_MS = 4000;
const REDIRECT_MS = 5000;
const PACE = { fewest: 5, most: 40, longestSeconds: 60 }; // of the answers that the time left goes by
const KEYS = { ArrowLeft: ["back"], ArrowRight: ["resume", "practised"], Enter: ["practised"], s: ["skip"], f: ["comment"] };

const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

// It tells this browser's typed participant ids from the same ones typed elsewhere.
function browserKey() {
  const key = kept.get("key") ?? randomKey();
  kept.set("key", key);
  return key;
}

class Card {
  constructor(root, link, url) {
    this.draw = new Drawing(root);
    this.last = {};
    root.addEventListener("click", (event) => this.click(event), true);
    root.onsubmit = (event) => {
      event.preventDefault();
      this.submit(event.target.id, event);
    };
    root.onkeydown = (event) => event.target.matches("input, select") && this.keyInField(event);
    addEventListener("beforeunload", (event) => this.delay && this.outbox.unsaved().length && event.preventDefault());
    this.outbox = new Outbox(link.open ? { key: browserKey(), ...link } : link, url, this);
    this.draw.screen({ kind: "loading", advice: "Loading…", actions: [] });
    this.open();
  }

  // Ask the server where the rater is.
  open(action = "open") {
    this.waiting = true;
    if (action === "open" && !this.outbox.sending) this.outbox.adopt();
    this.outbox.add({ action, declined: Boolean(this.recall("declined")) });
    this.expectAnswer();
  }

  recall(what) {
    return kept.get(`${what} ${whose(this.outbox.link)}`);
  }

  remember(what, value) {
    if (!this.outbox.link.preview) kept.set(`${what} ${whose(this.outbox.link)}`, value);
  }

  click(event) {
    const control = event.target.closest("button, a");
    if (!control) return;
    if (this.isSecondTap(event, control)) return event.preventDefault();
    if (control.id === "cancel") this.draw.comment(false);
    else if (control.matches("#known button")) this.identify(control.name, "open");
    else if (control.matches("[data-action], [data-show], #scale button")) this.press(control, event);
  }

  // The second tap of a double tap can land on something that was not there for the first.
  isSecondTap(event, control) {
    const { first, pressed } = this.tap ?? {};
    const repeatable = control === pressed && control.matches("#scale button, [data-action=back]");
    const byPointer = event.detail > 0;
    if (byPointer && !repeatable && event.timeStamp - first?.timeStamp < DOUBLE_TAP_MS && distance(event, first) < SAME_SPOT_PX) return true;
    if (byPointer) this.tap = { first: event, pressed: control };
    return false;
  }

  submit(form, event) {
    if (form === "identify") this.identify(this.draw.part("participant").value.trim(), this.knownIds().length ? "identify" : "open");
    else if (!this.waiting) this.send(form === "questions" ? "answer" : form, event);
  }

  // "open" goes on with an id of this browser's, so it can be sent again. "identify" is refused for
  // any id in use, since the next person at a shared browser may type the same one.
  identify(participant, action) {
    if (this.waiting) return;
    this.outbox.link = { ...this.outbox.link, participant, typed: true };
    this.open(action);
  }

  knownIds(study = this.screen.study) {
    return kept.get(`ids ${study}`) ?? [];
  }

  keyInField(event) {
    if (event.key === "Escape") return;
    event.stopPropagation(); // it is not for Streamlit, to which R means "rerun"
    const field = event.target;
    const before = this.lastKey;
    const again = event.key === before?.key && event.timeStamp - before.timeStamp < DOUBLE_TAP_MS;
    // The key that led to this field, held or pressed twice, is not the start of a text.
    const echo = !field.value && event.key.length === 1 && (event.repeat || (again && field.id === "own-word"));
    this.lastKey = event;
    if (echo || (event.key === "Enter" && (event.repeat || again))) return event.preventDefault();
    const fields = this.draw.questionFields();
    if (event.key !== "Enter" || event.isComposing || !fields.includes(field)) return;
    event.preventDefault();
    const next = fields[fields.indexOf(field) + 1];
    if (next) next.focus();
    else this.submit("questions", event);
  }

  key(event) {
    if (event.key === "Escape") this.draw.comment(false);
    const [target] = event.composedPath();
    const typing = target.matches?.("input, textarea, select, [contenteditable]");
    const clicking = event.key === "Enter" && target.matches?.("a, summary, button:not(#scale *)");
    if (typing || clicking || event.ctrlKey || event.metaKey || event.altKey) return;
    this.lastKey = event;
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
    const action = button.dataset.show ? "show" : (button.dataset.action ?? "rate");
    const slip = event.timeStamp - this.last.at < (button === this.last.button ? DOUBLE_PRESS_MS : TWO_KEYS_MS);
    this.last = { button, at: event.timeStamp };
    if (action === "comment") return this.draw.comment(true);
    // In a busy browser, a press can be delivered after a filler that it came before.
    const unseen = event.timeStamp < this.shownAt;
    if (this.waiting) return this.outbox.wake();
    if ((slip || unseen) && action !== "back") return;
    if (action === "retry") return this.open();
    if (action === "show") return this.send(action, event, { next: Number(button.dataset.show) });
    if (action !== "rate") return this.send(action, event);
    const value = Number(button.value);
    this.draw.select(value);
    if (this.screen.kind === "practice") this.draw.feedback(this.screen, value);
    else this.send("rate", event, { value });
  }

  send(action, event, more = {}) {
    const { item, edition, rules, points, step, given, total, fillers: [filler, next] = [], kind, advice } = this.screen;
    const press = { action, item, edition, rules, points, step, given, total, filler: filler?.id, ...more };
    const seconds = Math.max(event.timeStamp - this.shownAt, 0) / 1000;
    // A comment that was typed goes with whatever is pressed next.
    press.comment = this.draw.part("comment").value;
    if (action === "rate") press.seconds = seconds;
    if (action === "word") press.text = this.draw.part("own-word").value;
    if (action === "answer") press.answers = this.draw.answers();
    if (kind === "consent") Object.assign(press, { text: advice, declined: Boolean(this.recall("declined")) });
    if (["rate", "word"].includes(action) && given === null) {
      this.pace = [...this.paceSoFar(), Math.min(seconds, PACE.longestSeconds)].slice(-PACE.most);
      this.remember("pace", this.pace);
    }
    clearTimeout(this.redirect);
    if (action === "rate" && next && !this.screen.preview) {
      press.next = next.id;
      this.show({
        ...this.screen,
        fillers: this.screen.fillers.slice(1),
        place: this.screen.place + 1,
        answers: [...this.screen.answers, { ...filler, value: press.value }],
        actions: [...new Set(["back", ...this.screen.actions])],
      });
    } else {
      this.waiting = true;
    }
    this.outbox.add(press);
    this.expectAnswer();
  }

  paceSoFar() {
    return this.pace ?? this.recall("pace") ?? [];
  }

  secondsLeft({ left, steps, answers }) {
    const pace = this.paceSoFar();
    if (!left || !steps || pace.length < PACE.fewest) return 0;
    return ((left * steps - answers.length) * pace.reduce((sum, one) => sum + one)) / pace.length;
  }

  expectAnswer() {
    if (this.delay) return this.delayed(this.delay);
    this.draw.say("", this.outbox.unsaved().length ? "Saving…" : "");
    this.slow ??= setTimeout(() => this.delayed(SLOW), SLOW_MS);
  }

  // The outbox calls the next three.

  answered(press, { status, screen }) {
    this.settled();
    // Only a visitor of whom the server keeps nothing needs the browser to know that they declined.
    if (screen?.declined && !screen.rater) this.remember("declined", true);
    if (screen?.rater) kept.remove(`declined ${whose(this.outbox.link)}`);
    if (this.outbox.presses.length) return this.expectAnswer();
    this.waiting = false;
    if (screen) this.noteIdentity(screen);
    if (screen) this.show(screen);
    if (press.comment && !press.next && status.kind !== "problem") this.draw.comment(false);
    this.draw.say(status.kind, status.text);
    const finished = ["rate", "word"].includes(press.action) && screen?.url && !screen.preview && !screen.actions.includes("unskip");
    if (finished && !this.draw.part("onward").hidden) {
      this.draw.only({ redirect: true });
      this.redirect = setTimeout(() => location.assign(screen.url), REDIRECT_MS);
    }
  }

  delayed(why = "No connection to the server.") {
    this.delay = why;
    const unsaved = this.outbox.unsaved().length;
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

  // A typed id goes into the page's address with its key, so that the address leads back to the work.
  noteIdentity({ kind, study, rater }) {
    const { participant, key, typed } = this.outbox.link;
    const known = this.knownIds(study);
    if (kind === "identify") {
      this.outbox.link = { ...this.outbox.link, participant: "", typed: false };
      this.draw.knownIds(known);
    } else if (typed) {
      if (rater && !known.includes(participant)) kept.set(`ids ${study}`, [...known, participant]);
      const address = new URL(location);
      for (const [name, value] of Object.entries({ participant, key })) address.searchParams.set(name, value);
      history.replaceState(history.state, "", address);
    }
  }

  show(screen) {
    const place = (one) => one && [one.kind, one.step, one.item, one.edition, one.fillers?.[0].id, one.word].join();
    const moved = place(screen) !== place(this.screen);
    const sameItem = screen.item && screen.item === this.screen?.item;
    this.screen = screen;
    this.draw.screen(screen);
    this.draw.timeLeft(this.secondsLeft(screen));
    document.dispatchEvent(new CustomEvent("clozeplaus-screen", { detail: screen }));
    if (!moved) return;
    this.shownAt = performance.now();
    this.draw.part("own-word").value = screen.word ?? "";
    this.draw.part("own-word").blur();
    this.draw.comment(false);
    if (!sameItem) this.draw.scrollToTop();
    this.draw.reveal("filler");
  }
}

// The card on a page of its own. `element` holds card.html and card.css, and presses go to `url`.
export function mount(element, link, url) {
  const card = new Card(element.querySelector("#card"), link, url);
  document.addEventListener("keydown", (event) => card.key(event));
  return card;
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

// The card as a Streamlit component.
export default function ({ parentElement, data: link }) {
  const root = parentElement.querySelector("#card");
  const page = (window.clozeplausRatePage ??= startPage(root));
  const name = JSON.stringify(link);
  const known = page.cards.get(name);
  const url = `${location.pathname.replace(/\/rate\/*$/, "")}/api/rate`;
  page.shown = known ?? new Card(page.emptyCard.cloneNode(true), link, url);
  page.cards.set(name, page.shown);
  if (root === page.shown.draw.root) return;
  root.replaceWith(page.shown.draw.root);
  if (known && !known.waiting) known.open();
}
