import {request, showProblem} from './server.js';

const ROWS = 10;
const LINGER_MILLIS = 2000;
const STATES = {RUNNING: 'Running', DONE: 'Done', FAILED: 'Failed', CANCELLED: 'Cancelled'};

const table = document.getElementById('exports');
const template = document.getElementById('export');

/** The rows by the id of their export. A row keeps its place until its export has ended, so it can be clicked. */
const rows = new Map();

function createRow(status) {
  const element = template.content.firstElementChild.cloneNode(true);
  const row = {element, priority: status.priority, leaveAt: Infinity};
  const act = (method, path) => () => {
    showProblem(null);
    row.touched = true;
    request(method, path).then(answer => update(row, answer), showProblem);
  };
  element.dataset.id = status.id;
  element.querySelector('.id').textContent = `#${status.id}`;
  element.querySelector('.promote').onclick = act('POST', `exports/${status.id}/promote`);
  element.querySelector('.cancel').onclick = act('DELETE', `exports/${status.id}`);
  update(row, status);
  rows.set(status.id, row);
  return element;
}

function update(row, status) {
  if (row.leaveAt !== Infinity) {
    return;
  }
  const waiting = status.state === 'WAITING';
  const promoted = status.priority > row.priority;
  row.element.classList.toggle('promoted', promoted);
  row.element.querySelector('.waited').textContent = `${(status.waitedMillis / 1000).toFixed(1)} s`;
  row.element.querySelector('.actions').hidden = !waiting;
  row.element.querySelector('.promote').disabled = promoted;
  row.element.querySelector('.state').textContent = waiting ? '' : STATES[status.state] + (promoted ? ', promoted' : '');
  if (!waiting && status.state !== 'RUNNING') {
    row.leaveAt = performance.now() + (row.touched ? LINGER_MILLIS : 0);
  }
}

/** Brings the rows up to date, and fills free places from the back of the queue, where the wait is longest. */
export async function refreshExports() {
  const listing = await request('GET', `exports?watch=${[...rows.keys()]}`);
  const known = new Map(listing.watched.map(status => [status.id, status]));
  const newcomers = listing.newest.filter(status => !rows.has(status.id));

  for (const [id, row] of [...rows]) {
    if (known.has(id)) {
      update(row, known.get(id));
    }
    if (!known.has(id) || row.leaveAt <= performance.now()) {
      rows.delete(id);
      row.element.replaceWith(...newcomers.splice(0, 1).map(createRow));
    }
  }
  // A few at a time, so that they do not all reach the front together.
  table.append(...newcomers.slice(0, Math.min(2, ROWS - rows.size)).map(createRow));

  document.getElementById('waiting').textContent = listing.waiting;
  document.getElementById('empty').hidden = rows.size > 0;
}
