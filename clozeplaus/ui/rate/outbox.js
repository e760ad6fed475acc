// Sends presses to the server one at a time, in order, and sends each again until it is answered.
// Unanswered presses are kept in the tab's storage, so they outlast a reload too.

const TIMEOUT_MS = 15000;
const RETRY_MS = 1500;

class Outbox {
  // `listener` has answered(press, reply), delayed(why) and refused(why).
  constructor(link, listener) {
    Object.assign(this, { link, listener, presses: [], sending: false, wake: () => {} });
    this.url = `${location.pathname.replace(/\/rate\/*$/, "")}/api/rate`;
    this.storageKey = `clozeplaus-outbox ${JSON.stringify(link)}`;
    try {
      this.presses = JSON.parse(sessionStorage.getItem(this.storageKey)) ?? [];
    } catch {
      // Storage may be turned off. The presses then last as long as the page.
    }
    addEventListener("online", () => this.wake());
  }

  add(press) {
    this.keep([...this.presses, press]);
    if (this.sending) this.wake();
    else this.sendAll();
  }

  keep(presses) {
    this.presses = presses;
    try {
      sessionStorage.setItem(this.storageKey, JSON.stringify(presses.filter((one) => one.action !== "open")));
    } catch {
      // As in the constructor.
    }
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

  async post(press) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ link: this.link, press }),
        signal: abort.signal,
      });
      return { status: response.status, body: await response.json() };
    } catch {
      return { status: 0, body: {} };
    } finally {
      clearTimeout(timer);
    }
  }
}

