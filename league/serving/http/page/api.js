// Calls to the service. Paths are relative, so the page also works under a proxy's prefix.

const TRIES = 3;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem("token")}`;
  const request = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) };
  for (let tries = 1; ; tries += 1) {
    const response = await fetch(path, request).catch(() => {
      throw new Refusal(0, "The service does not answer. Is it still running?");
    });
    const reply = await response.json().catch(() => ({ detail: response.statusText }));
    if (response.ok) return reply;
    const wait = Number(response.headers.get("Retry-After"));
    if (!wait || tries === TRIES) throw new Refusal(response.status, reply.detail);
    await new Promise((resume) => setTimeout(resume, 1000 * wait));
  }
}
