// Requests to the playground's routes.

export const address = (route, fields) => `/playground/${route}?${new URLSearchParams(fields)}`;

export const get = (route, fields) => read(fetch(address(route, fields)));

export function post(route, fields, files = []) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  body.append("timezone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  for (const file of files) body.append("file", file);
  return read(fetch(`/playground/${route}`, { method: "POST", body }));
}

async function read(request) {
  const response = await request.catch(() => null);
  if (!response || response.status === 503) {
    throw new Error("Lucy does not answer. Is “lucy dev” still running?");
  }
  if (response.status === 204) return null;
  const body = await response.json().catch(() => ({ message: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(body.message), { status: response.status });
  return body;
}
