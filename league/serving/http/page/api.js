// Calls to the service. Paths are relative, so the page also works under a proxy's prefix.

const TRIES = 3;
const SILENT = "The service does not answer. Is it still running?";

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export async function call(path, body, signal) {
  return (await send(path, body, signal)).json();
}

/** Server-sent events, by POST. `onProgress` gets each early answer, and the last is returned. */
export async function stream(path, body, signal, onProgress) {
  const response = await send(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; ; ) {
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

async function send(path, body, signal) {
  const headers = { "Content-Type": "application/json", "League-Page": "1" };
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem("token")}`;
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  for (let tries = 1; ; tries += 1) {
    const response = await fetch(path, request).catch(() => {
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
