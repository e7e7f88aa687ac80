import {request, showProblem} from './server.js';
import {refreshExports} from './exports.js';
import {createChart} from './chart.js';

const POLL_MILLIS = 300;
const CONTENDERS = ['virtualThreads', 'fibers'];

const element = id => document.getElementById(id);
const duration = millis => millis >= 1000 ? `${(millis / 1000).toFixed(1)} s` : `${Number(millis.toFixed(millis < 10 ? 1 : 0))} ms`;

const plotLatency = createChart(element('latency'), {
  value: point => point.slowestQuoteMillis,
  label: millis => millis >= 1000 ? `${millis / 1000} s` : `${millis} ms`,
  logarithmic: true,
});
const plotThroughput = createChart(element('throughput'), {value: point => point.exportsPerSecond, label: String});

function describe(race) {
  if (race?.leftOver > 0) {
    return `Waiting for the last ${race.leftOver} calls of this round…`;
  }
  switch (race?.phase) {
    case 'WARM_UP': return 'Step 1 of 3: warming up, and sizing the flood';
    case 'VIRTUAL_THREADS': return `Step 2 of 3: virtual threads, ${race.exportsInFlight} exports in flight`;
    case 'FIBERS': return `Step 3 of 3: fibers, ${race.exportsInFlight} exports in flight`;
    case 'FINISHED': return `Finished. Each had ${race.exportsInFlight} exports in flight.`;
    case 'STOPPED': return 'Stopped.';
    case 'FAILED': return "Failed. The application's log says why.";
    default: return 'It takes about half a minute.';
  }
}

function showScore(card, summary) {
  const measured = summary?.quotes > 0;
  card.querySelector('.median').textContent = measured ? duration(summary.medianMillis) : '–';
  card.querySelector('.p99').textContent = measured ? duration(summary.p99Millis) : '–';
  card.querySelector('.rate').textContent = measured ? summary.exportsPerSecond.toFixed(0) : '–';
  const failures = card.querySelector('.failures');
  failures.hidden = !summary?.failures;
  failures.textContent = `Calls that failed: ${summary?.failures}`;
}

function showRace(race) {
  element('start').disabled = Boolean(race?.running);
  element('stop').disabled = !race?.running;
  element('progress').value = race?.progress ?? 0;
  element('status').textContent = describe(race);
  CONTENDERS.forEach(name => showScore(element(name), race?.[name]));
  const series = CONTENDERS.map(name => race?.[name]?.points ?? []);
  plotLatency(series, race?.seconds);
  plotThroughput(series, race?.seconds);
}

async function poll(wasUnreachable) {
  let unreachable = false;
  try {
    showRace(await request('GET', 'race'));
    await refreshExports();
    if (wasUnreachable) {
      showProblem(null);
    }
  } catch (error) {
    unreachable = true;
    showProblem(error);
  }
  setTimeout(poll, POLL_MILLIS, unreachable);
}

element('start').onclick = () => {
  showProblem(null);
  element('start').disabled = true;
  // So ?seconds=3 in the page's address makes the rounds shorter.
  request('POST', `race${location.search}`).then(showRace, showProblem);
};
element('stop').onclick = () => request('DELETE', 'race').catch(showProblem);

poll(false);
