// Sends presses to the server one at a time, in order, and sends each again until it is answered.
// Unanswered ones are kept in the browser's storage, and the next tab on the same link sends them.

const TIMEOUT_MS = 15000;
const RETRY_MS = 1500;
const SLOW = "The server is slow to answer.";
const SAVING = ["rate", "word", "flag", "agree", "decline", "answer"];

const randomKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

// The browser's storage. Where that is turned off, nothing outlasts the page.
const kept = {
  attempt(action) {
    try {
      return action(localStorage);
    } catch {
      return undefined;
    }
  },
  get: (name) => kept.attempt((all) => JSON.parse(all.getItem(`clozeplaus ${name}`))),
  set: (name, value) => kept.attempt((all) => all.setItem(`clozeplaus ${name}`, JSON.stringify(value))),
  remove: (name) => kept.attempt((all) => all.removeItem(`clozeplaus ${name}`)),
  names: (start) =>
    kept.attempt((all) => Object.keys(all).filter((one) => one.startsWith(`clozeplaus ${start}`)).map((one) => one.replace("clozeplaus ", ""))) ?? [],
};

const whose = (link) => JSON.stringify([link.invite ?? link.open, link.participant ?? ""]);

class Outbox {
  // `listener` has answered(press, reply), delayed(why) and refused(why).
  constructor(link, url, listener) {
    Object.assign(this, { link, url, listener, presses: [], sending: false, wake: () => {}, tab: randomKey() });
    addEventListener("online", () => this.wake());
    // A rater who closes the tab may never come back, so what is left gets one more try.
    addEventListener("pagehide", () => this.unsaved().forEach((press) => this.post(press, { keepalive: true })));
  }

  unsaved() {
    return this.presses.filter((press) => SAVING.includes(press.action));
  }

  // Take over what other tabs left unsent. If one of them is still open, both send it, which does no harm.
  adopt() {
    const names = kept.names(`outbox ${whose(this.link)} `).filter((name) => !name.endsWith(this.tab));
    this.keep([...names.flatMap((name) => kept.get(name) ?? []), ...this.presses]);
    names.forEach(kept.remove);
  }

  add(press) {
    this.keep([...this.presses, press]);
    if (this.sending) this.wake();
    else this.sendAll();
  }

  keep(presses) {
    this.presses = presses;
    const name = `outbox ${whose(this.link)} ${this.tab}`;
    if (this.unsaved().length && !this.link.preview) kept.set(name, this.unsaved());
    else kept.remove(name);
  }

  async sendAll() {
    this.sending = true;
    while (this.presses.length) {
      const press = this.presses[0];
      const { status, body } = await this.post(press);
      if (status === 200 && body.status) {
        // Presses that were made after a refused one were made on a screen that is out of date.
        this.keep(body.status.kind === "problem" ? [] : this.presses.slice(1));
        this.listener.answered(press, body);
      } else if (body.error && status < 500 && status !== 429) {
        this.keep([]);
        this.listener.refused(body.error);
      } else {
        this.listener.delayed(body.error);
        await new Promise((resolve) => {
          this.wake = resolve;
          setTimeout(resolve, RETRY_MS * (1 + Math.random()));
        });
      }
    }
    this.sending = false;
  }

  async post(press, options = {}) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ link: this.link, press }),
        signal: abort.signal,
        ...options,
      });
      return { status: response.status, body: await response.json() };
    } catch {
      return { status: 504, body: abort.signal.aborted ? { error: SLOW } : {} };
    } finally {
      clearTimeout(timer);
    }
  }
}

