// Talking to the server. Addresses are relative, and so carry the token.

export const LOST = "The workbench has stopped. All that it showed is saved. Start it again to go on.";

export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const get = (path, query = {}) => request(address(path, query));

export const post = (path, body) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

async function request(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(LOST);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
