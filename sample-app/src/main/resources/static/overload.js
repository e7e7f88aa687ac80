import {createChart} from './chart.js';

const sum = numbers => numbers.reduce((total, number) => total + number, 0);

const plot = createChart(document.getElementById('goodput'), {
  lines: {muted: 'Requests sent', virtualThreads: "Answered in time by Tomcat's threads", fibers: 'Answered in time by fibers'},
  value: point => point.count,
  label: String,
});

export function describeOverload(overload) {
  if (overload?.stopping) {
    return 'Stopping…';
  }
  switch (overload?.phase) {
    case 'THREADS': return "Overload, step 1 of 2: Tomcat's threads";
    case 'BACKLOG': return "Tomcat's threads still work for clients that have left…";
    case 'FIBERS': return 'Overload, step 2 of 2: fibers';
    case 'FINISHED': return `Of ${sum(overload.sent)} requests, Tomcat's threads answered ${sum(overload.threads)} in time, and fibers ${sum(overload.fibers)}.`;
    case 'STOPPED': return 'Stopped, so the lines are partial.';
    case 'FAILED': return "Failed. The application's log says why.";
    default: return 'It takes about half a minute.';
  }
}

export function overloadProgress({sent, threads, fibers}) {
  return (threads.length + fibers.length) / (2 * sent.length);
}

export function plotOverload(overload) {
  const points = counts => (counts ?? []).map((count, index) => ({second: index + 1, count}));
  plot([overload?.sent, overload?.threads, overload?.fibers].map(points), overload?.sent.length);
}
