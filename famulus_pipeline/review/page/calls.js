// Requests to the server.

// A reload keeps the tab's name, and with it what the tab can undo. A copy of the tab gets its own.
const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
const random = () => crypto.randomUUID().slice(0, 8);
const tab = (sessionStorage.tab = (reloaded && sessionStorage.tab) || random());

let unanswered = null;

export async function call(path, body = {}) {
  const headers = { "X-Token": location.hash.slice(1), "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body), keepalive: path === "/note" };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server is gone. Start famulus-logic review again, then repeat the key.");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return path === "/scan" ? response.blob() : response.json();
}

// A request that got no answer may have been carried out. Repeated, it has the same name.
export async function callOnce(path, body = {}) {
  const content = JSON.stringify([path, body]);
  if (unanswered?.content !== content) unanswered = { content, name: `${tab}/${random()}` };
  const answer = await call(path, { ...body, call: unanswered.name });
  unanswered = null;
  return answer;
}
