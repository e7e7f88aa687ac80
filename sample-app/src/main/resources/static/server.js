/** A suspended server accepts a connection and never answers, so only a time limit can notice it. */
const PATIENCE_MILLIS = 3000;

/**
 * Resolves to the answer's JSON, or to null if it has none. Rejects with an error whose message is fit to show, and
 * which has a status if the application answered.
 */
export async function request(method, path) {
  let response, text;
  try {
    response = await fetch(path, {method, signal: AbortSignal.timeout(PATIENCE_MILLIS)});
    text = await response.text();
  } catch {
    throw new Error('The application does not answer. Is it still running?');
  }
  const body = text && response.headers.get('Content-Type')?.includes('json') ? JSON.parse(text) : null;
  if (!response.ok) {
    const {status} = response;
    throw Object.assign(new Error(body?.detail ?? `The application answered with status ${status}.`), {status});
  }
  return body;
}
