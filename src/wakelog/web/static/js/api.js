// Requests to the server. A refusal becomes a Problem that carries its cause.

export class Problem extends Error {
  constructor(detail, status = 0, retryAfter = 0) {
    super(detail);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

export function signInAgain() {
  location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

export async function send(method, url, body) {
  const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf]")?.content ?? "" };
  if (body !== undefined) headers["Content-Type"] = "application/json";
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Problem("Wakelog cannot be reached. Check your connection and try again.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const wait = Number(response.headers.get("Retry-After"));
  throw new Problem(detail ?? `The server answered ${response.status}.`, response.status, wait);
}

export async function call(method, url, body) {
  const response = await send(method, url, body);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : {};
}
