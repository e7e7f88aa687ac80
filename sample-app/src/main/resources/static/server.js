/** Resolves to the answer's JSON, or to null if it has none. Rejects with a message that is fit to show. */
export async function request(method, path) {
  const response = await fetch(path, {method}).catch(() => {
    throw new Error('The application does not answer. Is it still running?');
  });
  const body = response.status === 204 ? null : await response.json();
  if (!response.ok) {
    throw new Error(body.detail ?? `The application answered with status ${response.status}.`);
  }
  return body;
}

/** Shows an error above the cards or, given null, takes it away. */
export function showProblem(error) {
  const problem = document.getElementById('problem');
  problem.hidden = !error;
  problem.textContent = error?.message ?? '';
}
