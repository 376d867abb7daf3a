// The graph of stages. Each is a box that fills as its tasks succeed.

import { number } from './text.js';

const ROW_PIXELS = 64;
const BOX = [134, 44];

// Setup comes before all work and commit after it, which no edge needs to say.
function inputsOf(stage, stages) {
  const names = (test) => stages.filter(test).map((other) => other.summary.name);
  const work = stages.filter((other) => other.role === 'WORK');
  if (stage.role === 'SETUP') return [];
  if (stage.role !== 'WORK') {
    return names((other) => work.includes(other) && !work.some((later) => later.inputs.includes(other.summary.name)));
  }
  return stage.inputs.length > 0 ? stage.inputs : names((other) => other.role === 'SETUP');
}

function boxOf({ summary, attempts, open, progress }) {
  const done = summary.failed > 0 ? '#f4c7c3' : '#c4e5d1';
  const stops = [[0, done], [progress, done], [progress, '#fff'], [1, '#fff']];
  return {
    name: summary.name,
    label: { formatter: () => `${summary.name}\n${number(summary.succeeded)} of ${number(summary.tasks)}` },
    itemStyle: {
      color: { type: 'linear', x: 0, y: 0, x2: 1, y2: 0, colorStops: stops.map(([offset, color]) => ({ offset, color })) },
      borderColor: summary.failed > 0 ? '#d1453b' : attempts.running > 0 ? '#1f5fbf' : '#8793a5',
      borderWidth: attempts.running > 0 ? 2 : 1,
      borderType: open ? 'solid' : 'dashed',
    },
  };
}

export function drawStages(container, all) {
  const stages = all.filter((stage) => stage.role !== 'ABORT' || stage.open);
  const columnOf = new Map();
  const columns = [];
  const links = [];
  for (const role of ['SETUP', 'WORK', 'COMMIT', 'ABORT']) {
    for (const stage of stages.filter((other) => other.role === role)) {
      const inputs = inputsOf(stage, stages);
      const column = Math.max(0, ...inputs.map((input) => columnOf.get(input) + 1));
      columnOf.set(stage.summary.name, column);
      (columns[column] ??= []).push(stage);
      links.push(...inputs.map((source) => ({ source, target: stage.summary.name })));
    }
  }
  const rows = Math.max(1, ...columns.map((column) => column.length));
  container.style.height = `${Math.min(12, rows) * ROW_PIXELS}px`;
  const chart = echarts.getInstanceByDom(container) ?? echarts.init(container);
  chart.resize();
  const axis = (max) => ({ show: false, min: 0, max });
  chart.setOption({
    animation: false,
    grid: { left: 0, right: 0, top: 0, bottom: 0 },
    xAxis: axis(Math.max(1, columns.length)),
    yAxis: { ...axis(rows), inverse: true },
    series: {
      type: 'graph',
      coordinateSystem: 'cartesian2d',
      silent: true,
      symbol: 'rect',
      symbolSize: [Math.min(BOX[0], (0.75 * container.clientWidth) / Math.max(1, columns.length)), BOX[1]],
      lineStyle: { color: '#8793a5', width: 1.5, opacity: 1 },
      label: { show: true, color: '#1c2430', fontSize: 12, lineHeight: 16 },
      data: columns.flatMap((column, x) => column.map((stage, y) =>
        ({ ...boxOf(stage), value: [x + 0.5, y + 0.5 + (rows - column.length) / 2] }))),
      links,
    },
  }, { notMerge: true });
}
