import {request} from './server.js';
import {showRefusal} from './banner.js';

const PLACES = 10;
const LINGER_MILLIS = 2000;
const ENDINGS = {DONE: 'Done', FAILED: 'Failed', CANCELLED: 'Cancelled'};

const table = document.getElementById('exports');
const template = document.getElementById('export');

/**
 * A line of the table. A click must reach the export that it was aimed at, or none. So places never move, and one
 * changes hands only when its export ended a while ago and the pointer is elsewhere.
 */
const places = Array.from({length: PLACES}, () => ({element: table.insertRow(), row: null}));
places.forEach(place => assign(place));

function isFree({element, row}) {
  return !row || (row.endedAt + LINGER_MILLIS <= performance.now() && !element.matches(':hover'));
}

/** Gives a place to an export, or to none. The cells are new, so a late answer about the former export cannot show. */
function assign(place, status) {
  place.element.replaceChildren(template.content.cloneNode(true));
  place.element.className = status ? '' : 'vacant';
  place.element.dataset.id = status?.id ?? '';
  place.row = status ? createRow(place.element, status) : null;
}

function createRow(element, status) {
  const [name, age, state, actions, promote, cancel] =
    ['.id', '.age', '.state', '.actions', '.promote', '.cancel'].map(selector => element.querySelector(selector));
  const row = {id: status.id, endedAt: Infinity, promoted: false, age, state, actions, promote};
  name.textContent = `#${row.id}`;
  promote.onclick = () => act(row, 'POST', `exports/${row.id}/promote`);
  cancel.onclick = () => act(row, 'DELETE', `exports/${row.id}`);
  update(row, status);
  return row;
}

async function act(row, method, path) {
  showRefusal(null);
  row.actions.inert = true;
  try {
    update(row, await request(method, path));
  } catch (error) {
    // The application forgets an export some time after its end.
    if (error.status === 409 || error.status === 404) {
      end(row, 'has finished already');
    } else {
      showRefusal(error);
    }
  } finally {
    row.actions.inert = false;
  }
}

const isLive = row => row?.endedAt === Infinity;

function update(row, status) {
  if (!isLive(row)) {
    return;
  }
  row.promoted ||= status.priority >= 0;
  row.age.textContent = `${(status.ageMillis / 1000).toFixed(1)} s`;
  row.state.classList.toggle('promoted', row.promoted);
  row.promote.disabled = row.promoted;
  if (status.state !== 'IN_FLIGHT') {
    end(row, ENDINGS[status.state] + (row.promoted ? ', promoted' : ''));
  }
}

function end(row, text) {
  row.endedAt = performance.now();
  row.actions.hidden = true;
  row.state.textContent = text;
}

const liveRows = () => places.map(place => place.row).filter(isLive);
const showCount = count => document.querySelectorAll('.count').forEach(element => element.textContent = count);

/** Brings the rows up to date, and fills free places from the back of the queue, where the wait is longest. */
export async function refreshExports() {
  const listing = await request('GET', `exports?watch=${liveRows().map(row => row.id)}`);
  for (const row of liveRows()) {
    const status = listing.watched.find(({id}) => id === row.id);
    if (status) {
      update(row, status);
    } else {
      end(row, 'Ended');
    }
  }
  // A few at a time, so that they do not all reach the front together.
  const newcomers = listing.newest.filter(({id}) => !places.some(place => place.row?.id === id)).slice(0, 2);
  for (const place of places.filter(isFree)) {
    if (place.row || newcomers.length > 0) {
      assign(place, newcomers.shift());
    }
  }
  showCount(listing.inFlight);
  document.getElementById('empty').hidden = places.some(place => place.row);
}

/** Takes the buttons away when contact is lost. After a restart the same ids would name other exports. */
export function forgetExports() {
  liveRows().forEach(row => end(row, 'Unknown'));
  showCount('–');
}
