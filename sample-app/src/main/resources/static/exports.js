import {request} from './server.js';
import {showRefusal} from './banner.js';
import {onPress, setEnabled} from './buttons.js';

const PLACES = 10;
const LINGER_MILLIS = 2000;
/** An export that ends sooner is gone before anybody could press its buttons. */
const MIN_AGE_MILLIS = 500;
const ENDINGS = {DONE: 'Done', FAILED: 'Failed', CANCELLED: 'Cancelled'};

const table = document.getElementById('exports');
const empty = document.getElementById('empty');
const template = document.getElementById('export');

/**
 * A line of the table. A click must reach the export that it was aimed at, or none. So places never move, and one
 * changes hands only when its export ended a while ago and the pointer is elsewhere.
 */
const places = Array.from({length: PLACES}, () => ({element: table.insertRow(), row: null, pointedAt: false}));
for (const place of places) {
  // Not :hover, which on a touch screen stays where the last tap was.
  place.element.onpointerenter = () => place.pointedAt = true;
  place.element.onpointerleave = () => place.pointedAt = false;
  place.element.tabIndex = -1;
  assign(place);
}

function isFree({row, pointedAt}) {
  return !row || (row.endedAt + LINGER_MILLIS <= performance.now() && !pointedAt);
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
  const row = {id: status.id, endedAt: Infinity, promoted: false, pending: false, element, age, state, actions, promote};
  name.textContent = `#${row.id}`;
  onPress(promote, () => act(row, 'POST', `exports/${row.id}/promote`));
  onPress(cancel, () => act(row, 'DELETE', `exports/${row.id}`));
  update(row, status);
  return row;
}

async function act(row, method, path) {
  if (row.pending) {
    return;
  }
  row.pending = true;
  showRefusal(null);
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
    row.pending = false;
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
  setEnabled(row.promote, !row.promoted);
  if (status.state !== 'IN_FLIGHT') {
    end(row, ENDINGS[status.state] + (row.promoted ? ', promoted' : ''));
  }
}

function end(row, text) {
  row.endedAt = performance.now();
  if (row.actions.contains(document.activeElement)) {
    row.element.focus({preventScroll: true});
  }
  row.actions.hidden = true;
  row.state.textContent = text;
}

const liveRows = () => places.map(place => place.row).filter(isLive);
const showCount = count => document.querySelectorAll('.count').forEach(element => element.textContent = count);

function explainAbsence(phase, inFlight) {
  if (phase === 'VIRTUAL_THREADS') {
    return 'None yet. These exports are on virtual threads, which cannot be promoted. The fibers come in step 3.';
  }
  return inFlight > 0 && phase !== 'WARM_UP'
    ? 'Only those that last for half a second are listed. Quicker ones leave no time to promote or cancel them.'
    : "They appear here in step 3, when it is the fibers' turn.";
}

/** Brings the rows up to date, and fills free places from the back of the queue, where the wait is longest. */
export async function refreshExports(phase) {
  const listing = await request('GET', `exports?minAgeMillis=${MIN_AGE_MILLIS}&watch=${liveRows().map(row => row.id)}`);
  for (const row of liveRows()) {
    const status = listing.watched.find(({id}) => id === row.id);
    if (status) {
      update(row, status);
    } else {
      end(row, 'Ended');
    }
  }
  // A few at a time, so that they do not all reach the front together. The warm-up's queue is too short to list.
  const newcomers = listing.newest.filter(({id}) => !places.some(place => place.row?.id === id)).slice(0, phase === 'WARM_UP' ? 0 : 2);
  for (const place of places.filter(isFree)) {
    if (place.row || newcomers.length > 0) {
      assign(place, newcomers.shift());
    }
  }
  showCount(listing.inFlight);
  empty.hidden = places.some(place => place.row);
  empty.textContent = explainAbsence(phase, listing.inFlight);
}

/** Takes the buttons away when contact is lost. After a restart the same ids would name other exports. */
export function forgetExports() {
  liveRows().forEach(row => end(row, 'Unknown'));
  showCount('–');
}
