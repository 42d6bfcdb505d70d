// Calls the job's API.

/** An error that the job itself has answered with. */
export class Refusal extends Error {}

export const WHERE_THE_TOKEN_IS =
  "Paste the token into the field at the top. Unless you gave the job one, it is in ~/.strobe/console-PORT.token on the job's machine, and is new in each process.";

/** A refusal for lack of the right token. */
export class Unauthorized extends Refusal {}

export async function call(route, parameters = {}, { method = "GET", token, signal } = {}) {
  const headers = /^[!-~]+$/.test(token ?? "") ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/v1/${route}?${new URLSearchParams(parameters)}`, { method, headers, signal });
  const body = JSON.parse(await response.text(), keepLongNumbers);
  if (response.status === 401) {
    throw new Unauthorized(`${body.error} ${WHERE_THE_TOKEN_IS}`);
  }
  if (!response.ok) {
    throw new Refusal(body.error);
  }
  return body;
}

// A 64-bit key or value would otherwise be rounded.
const keepLongNumbers = (name, value, context) =>
  name !== "watermark" && Number.isInteger(value) && !Number.isSafeInteger(value)
    ? (context?.source ?? value)
    : value;
