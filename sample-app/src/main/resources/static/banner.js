const REFUSAL_MILLIS = 6000;

const banner = document.getElementById('problem');
let outage = null;
let refusal = null;
let expiry;

/** Shows why the page cannot be brought up to date or, given null, that it can be again. */
export function showOutage(error) {
  outage = error;
  render();
}

/** Shows for a few seconds why the application refused a click or, given null, takes that away. */
export function showRefusal(error) {
  // A click that got no answer is an outage, whose start and end the polling finds.
  refusal = error?.status ? error : null;
  clearTimeout(expiry);
  if (refusal) {
    expiry = setTimeout(showRefusal, REFUSAL_MILLIS, null);
  }
  render();
}

function render() {
  const message = (outage ?? refusal)?.message ?? '';
  banner.hidden = !message;
  // A screen reader announces each change.
  if (banner.textContent !== message) {
    banner.textContent = message;
  }
}
