// Calls to the service. Paths are relative, so the page also works under a proxy's prefix.

const TRIES = 3;
const SILENT = "The service does not answer. Is it still running?";

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export class Api {
  constructor(base, storage) {
    Object.assign(this, { base, storage });
  }

  get token() {
    return this.storage.getItem("token");
  }

  set token(token) {
    this.storage.setItem("token", token);
  }

  async call(path, body, signal) {
    return (await this.#send(path, body, signal)).json();
  }

  /** Server-sent events, by POST. `onProgress` gets each early answer, and the last is returned. */
  async stream(path, body, signal, onProgress) {
    const response = await this.#send(path, body, signal);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ""; ;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) throw new Refusal(0, SILENT);
      const events = (text + value).split("\n\n");
      text = events.pop();
      for (const event of events) {
        const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s);
        const content = JSON.parse(data);
        if (name === "error") throw new Refusal(content.status, content.detail);
        if (name === "advice") return content;
        onProgress(content);
      }
    }
  }

  async #send(path, body, signal) {
    // No other origin may send the second header, so it tells the service whose page this is.
    const headers = { "Content-Type": "application/json", "League-Page": "1" };
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
    for (let tries = 1; ; tries += 1) {
      const response = await fetch(new URL(`v1/${path}`, this.base), request).catch(() => {
        throw new Refusal(0, SILENT);
      });
      if (response.ok) return response;
      const { detail } = await response.json().catch(() => ({}));
      const wait = Number(response.headers.get("Retry-After"));
      if (!wait || tries === TRIES) {
        throw new Refusal(response.status, detail ?? `The service answered ${response.status}.`);
      }
      await new Promise((resume) => setTimeout(resume, 1000 * wait));
    }
  }
}
