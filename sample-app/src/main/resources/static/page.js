import {request} from './server.js';
import {showOutage, showRefusal} from './banner.js';
import {forgetExports, refreshExports} from './exports.js';
import {onPress, setEnabled} from './buttons.js';
import {createChart} from './chart.js';
import {describeOverload, overloadProgress, plotOverload} from './overload.js';

const POLL_MILLIS = 300;
const CONTENDERS = ['virtualThreads', 'fibers'];
const STARTS = ['start', 'startOverload'];
const STOPS = ['stop', 'stopOverload'];

const element = id => document.getElementById(id);
const duration = millis => millis >= 1000 ? `${(millis / 1000).toFixed(1)} s` : `${Number(millis.toFixed(millis < 10 ? 1 : 0))} ms`;

const choice = () => document.querySelector('[name=workload]:checked');

/** Counts the commands that have ended. A report that was asked for before the latest of them is stale. */
let epoch = 0;
let commandPending = false;
let shownRace;

const plotLatency = createChart(element('latency'), {
  value: point => point.slowestQuoteMillis,
  label: millis => millis >= 1000 ? `${millis / 1000} s` : `${millis} ms`,
  logarithmic: true,
});
const plotThroughput = createChart(element('throughput'), {value: point => point.exportsPerSecond, label: String});

function describe(race) {
  if (race?.leftOver > 0) {
    const calls = race.leftOver === 1 ? 'the last call' : `the last ${race.leftOver} calls`;
    return race.stopping ? `Stopping: waiting for ${calls}…` : `Waiting for ${calls} of this round…`;
  }
  if (race?.stopping) {
    return 'Stopping…';
  }
  switch (race?.phase) {
    case 'WARM_UP': return 'Step 1 of 3: warming up, and sizing the flood';
    case 'VIRTUAL_THREADS': return `Step 2 of 3: ${race.exportsInFlight} exports at a time, on virtual threads`;
    case 'FIBERS': return `Step 3 of 3: ${race.exportsInFlight} exports at a time, on fibers`;
    case 'FINISHED': return `Finished. Each had ${race.exportsInFlight} exports at a time.`;
    case 'STOPPED': return 'Stopped.';
    case 'FAILED': return "Failed. The application's log says why.";
    default: return 'It takes about half a minute.';
  }
}

/** Says what the figures belong to, as the visitor may stop a round, or choose another workload after it. */
function showScope(scope, race, summary) {
  const cutShort = summary && !race.running && summary.seconds < race.seconds;
  const time = cutShort ? `Partial: ${summary.seconds.toFixed(1)} of ${race.seconds} s` : `${Math.floor(summary?.seconds)} s`;
  scope.textContent = summary ? `${time} with “${race.workload.toLowerCase()}”` : 'Not measured yet';
  scope.classList.toggle('partial', Boolean(cutShort));
}

function showScore(card, race) {
  const summary = race?.[card.id];
  const measured = summary?.quotes > 0;
  showScope(card.querySelector('.scope'), race, summary);
  card.querySelector('.median').textContent = measured ? duration(summary.medianMillis) : '–';
  card.querySelector('.p99').textContent = measured ? duration(summary.p99Millis) : '–';
  card.querySelector('.rate').textContent = measured ? summary.exportsPerSecond.toFixed(0) : '–';
  const failures = card.querySelector('.failures');
  failures.textContent = summary?.failures ? `${summary.failures} failed` : '';
}

function showControls(status, {start = false, stop = false} = {}) {
  element('workloads').disabled = !start;
  STARTS.forEach(id => setEnabled(element(id), start));
  STOPS.forEach(id => setEnabled(element(id), stop));
  announce('status', status);
}

/** A screen reader announces each change. */
function announce(id, text) {
  if (element(id).textContent !== text) {
    element(id).textContent = text;
  }
}

function showWorkload() {
  document.querySelectorAll('[data-workload]').forEach(note => note.classList.toggle('chosen', note.dataset.workload === choice().value));
}

function showRace(race) {
  if (race?.running !== shownRace?.running) {
    showRefusal(null);
  }
  if (race && (race.running || !shownRace)) {
    document.querySelector(`[name=workload][value=${race.workload}]`).checked = true;
    showWorkload();
  }
  shownRace = race;
  CONTENDERS.forEach(name => showScore(element(name), race));
  const series = CONTENDERS.map(name => race?.[name]?.points ?? []);
  plotLatency(series, race?.seconds);
  plotThroughput(series, race?.seconds);
}

/** The application runs one at a time, and the controls follow that one. */
function show(race, overload) {
  const running = [race, overload].find(report => report?.running);
  showControls(overload?.running ? describeOverload(overload) : describe(race), {start: !running, stop: running && !running.stopping});
  element('progress').value = overload?.running ? overloadProgress(overload) : race?.progress ?? 0;
  announce('overloadStatus', race?.running ? 'It can start when the flood is over.' : describeOverload(overload));
  showRace(race);
  plotOverload(overload);
}

async function poll() {
  try {
    const askedIn = epoch;
    const [race, overload] = await Promise.all([request('GET', 'race'), request('GET', 'overload')]);
    await refreshExports(race?.phase);
    if (askedIn === epoch && !commandPending) {
      show(race, overload);
    }
    showOutage(null);
  } catch (error) {
    showOutage(error);
    showControls('No contact with the application.');
    forgetExports();
  }
  setTimeout(poll, POLL_MILLIS);
}

/** Shows at once that a click was heard. The next report shows what came of it. */
async function command(status, method, path) {
  commandPending = true;
  showRefusal(null);
  showControls(status);
  await request(method, path).catch(showRefusal);
  commandPending = false;
  epoch++;
}

onPress(element('start'), () => {
  // So ?seconds=3 in the page's address makes the rounds shorter.
  const parameters = new URLSearchParams(location.search);
  parameters.set('workload', choice().value);
  command('Starting…', 'POST', `race?${parameters}`);
});
onPress(element('startOverload'), () => command('Starting…', 'POST', `overload${location.search}`));
STOPS.forEach(id => onPress(element(id), () => command('Stopping…', 'DELETE', 'race')));
element('workloads').onchange = showWorkload;

showWorkload();
poll();
