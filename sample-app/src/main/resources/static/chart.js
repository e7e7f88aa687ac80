const HEIGHT = 270;
const DEFAULT_SECONDS = 10;
const CONTENDERS = {virtualThreads: 'Plain virtual threads', fibers: 'Fibers'};

const style = getComputedStyle(document.body);
const colour = name => style.getPropertyValue(`--${name}`).trim();
const line = ([name, label]) => ({label, stroke: colour(name), width: 2.5, points: {show: false}});
const axis = options => ({
  stroke: colour('muted'),
  font: `12px ${style.fontFamily}`,
  grid: {stroke: colour('line'), width: 1},
  ticks: {show: false},
  ...options,
});

/** Draws a chart of one value over a round, with the lines' labels by colour. Returns a function that plots each line's list of points. */
export function createChart(container, {lines = CONTENDERS, value, label, logarithmic = false}) {
  let length = DEFAULT_SECONDS;
  const powersOfTen = (_chart, _axis, low, high) => [1, 10, 100, 1000, 10_000, 100_000].filter(split => split >= low && split <= high);
  const chart = new uPlot({
    width: container.clientWidth,
    height: HEIGHT,
    cursor: {show: false},
    legend: {live: false},
    series: [{}, ...Object.entries(lines).map(line)],
    scales: {
      x: {time: false, range: () => [0, length]},
      y: logarithmic
        ? {distr: 3, range: (_chart, _low, high) => [1, Math.max(10_000, high ?? 0)]}
        : {range: (_chart, _low, high) => [0, Math.max(10, (high ?? 0) * 1.2)]},
    },
    axes: [
      axis({size: 30, values: (_chart, splits) => splits.map(second => `${second} s`)}),
      axis({size: 56, values: (_chart, splits) => splits.map(label), ...(logarithmic && {splits: powersOfTen, filter: (_chart, splits) => splits})}),
    ],
  }, [[], ...Object.keys(lines).map(() => [])], container);
  new ResizeObserver(() => chart.setSize({width: container.clientWidth, height: HEIGHT})).observe(container);

  return (series, seconds = DEFAULT_SECONDS) => {
    length = seconds;
    chart.setData(uPlot.join(series.map(points => [points.map(point => point.second), points.map(value)])));
  };
}
