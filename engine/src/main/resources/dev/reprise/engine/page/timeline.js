// The timeline: the critical path on top, and below it the attempts of each worker slot.

import { PHASE_COLOURS, byId, describe, duration, element, legendEntry, number, subjectOf, words } from './text.js';

const STAGE_COLOURS = ['#6fa3e8', '#5cbfae', '#a3c76d', '#d99ac5', '#c9b27c'];
const OTHER_STAGES = '#b9a3e3';
const VERDICT_COLOURS = { FAILED: '#d1453b', KILLED: '#b4bbc6' };
const TWIN = '#f08c1a';
const INK = '#11161f';
const OUTAGE = 'rgba(57, 64, 77, 0.18)';
const MARGINS = { left: 170, right: 44 };
const ZOOM_REST_MILLIS = 150;
const TICKS = [[1, [10, 20, 50, 100, 200, 500]], [1000, [1, 2, 5, 10, 30]], [60_000, [1, 2, 5, 10, 30]], [3_600_000, [1, 2, 6, 12, 24]]]
  .flatMap(([unit, counts]) => counts.map((count) => unit * count));

const tip = (...lines) => element('div', { className: 'tip' }, lines.filter(Boolean).join('\n'));

// A rectangle for each item, whose value is its left, right, top and bottom.
function rectangles(items, axes, styleOf, tipOf) {
  return {
    type: 'custom',
    xAxisIndex: axes,
    yAxisIndex: axes,
    encode: { x: [0, 1], y: [2, 3] },
    progressive: 0,
    data: items,
    tooltip: { formatter: ({ data }) => tipOf(data.item) },
    renderItem({ dataIndex, coordSys }, api) {
      const { value: [left, right, top, bottom], item } = items[dataIndex];
      const [x, y] = api.coord([left, top]);
      const [farX, farY] = api.coord([right, bottom]);
      const whole = { x, y, width: Math.max(2, farX - x - 1), height: Math.max(2, farY - y) };
      const shape = echarts.graphic.clipRectByRect(whole, coordSys);
      return shape && { type: 'rect', shape, style: styleOf(item) };
    },
  };
}

export class Timeline {
  #container;
  #chart;
  #job = '';
  // The parts of the two axes that are shown, in percent.
  #zoom;
  #slots = 0;

  constructor(container, { onZoom, onPick }) {
    this.#container = container;
    this.#chart = echarts.init(container);
    let rest = 0;
    this.#chart.on('datazoom', () => {
      const [time, slots] = this.#chart.getOption().dataZoom;
      this.#zoom = { time: { start: time.start, end: time.end }, slots: { start: slots.start, end: slots.end } };
      clearTimeout(rest);
      rest = setTimeout(onZoom, ZOOM_REST_MILLIS);
    });
    this.#chart.on('click', ({ data }) => data?.item?.attempt && onPick(subjectOf(data.item.attempt)));
    new ResizeObserver(() => this.#chart.resize()).observe(container);
  }

  // What to ask for. Another job is shown whole.
  window(job) {
    if (job.summary.id !== this.#job) {
      this.#job = job.summary.id;
      this.#zoom = { time: { start: 0, end: 100 }, slots: { start: 0, end: 100 } };
    }
    const { time, slots } = this.#zoom;
    const timeAt = (percent) => Number(job.submitTime) + ((job.lastTime - job.submitTime) * percent) / 100;
    return {
      from: Math.floor(timeAt(time.start)),
      to: Math.ceil(timeAt(time.end)),
      firstSlot: Math.floor((this.#slots * slots.start) / 100),
      lastSlot: slots.end === 100 ? '' : Math.ceil((this.#slots * slots.end) / 100),
    };
  }

  clear() {
    this.#chart.clear();
    byId('timeline-note').textContent = '';
  }

  draw(timeline, job, now) {
    const work = job.stages.filter((stage) => stage.role === 'WORK').map((stage) => stage.summary.name);
    const colourOf = (stage) => STAGE_COLOURS[work.indexOf(stage) % STAGE_COLOURS.length] ?? OTHER_STAGES;
    const since = (time) => time - job.submitTime;
    const span = Math.max(1, since(job.lastTime));
    this.#slots = timeline.slots.length;
    this.#container.style.height = `${110 + Math.min(420, Math.max(60, 26 * this.#slots))}px`;
    this.#chart.resize();
    this.#chart.setOption({
      animation: false,
      tooltip: { confine: true, transitionDuration: 0 },
      ...this.#axes(timeline, span),
      series: [
        outages(timeline, since, this.#slots),
        attempts(timeline, since, colourOf, Math.min(span, since(now))),
        path(timeline, since),
      ],
    }, { replaceMerge: 'series' });
    showLegend(work.slice(0, STAGE_COLOURS.length), colourOf);
    showNote(timeline);
  }

  #axes({ slots }, span) {
    const name = (slot) => slots[slot] ? `${slots[slot].node} · ${slots[slot].number}` : '';
    const plain = { axisLine: { show: false }, axisTick: { show: false }, splitLine: { show: false } };
    const shown = (span * (this.#zoom.time.end - this.#zoom.time.start)) / 100;
    const tick = TICKS.find((millis) => shown / millis <= 10);
    const zoom = { filterMode: 'none', showDetail: false, showDataShadow: false, brushSelect: false };
    return {
      grid: [{ ...MARGINS, top: 38, bottom: 52 }, { ...MARGINS, top: 8, height: 20 }],
      xAxis: [
        {
          min: 0, max: span, minInterval: tick ?? 0, maxInterval: tick ?? null, ...plain,
          splitLine: { lineStyle: { color: '#edf0f4' } },
          axisLabel: { formatter: duration, showMaxLabel: false, hideOverlap: true },
        },
        { min: 0, max: span, gridIndex: 1, show: false },
      ],
      yAxis: [
        {
          min: -0.5, max: Math.max(1, slots.length) - 0.5, inverse: true, minInterval: 1, splitNumber: 16, ...plain,
          axisLabel: { formatter: name, width: MARGINS.left - 12, overflow: 'truncate' },
        },
        {
          min: -1, max: 1, interval: 1, inverse: true, gridIndex: 1, ...plain,
          axisLabel: { formatter: (value) => (value === 0 ? 'critical path' : ''), color: INK, fontWeight: 'bold' },
        },
      ],
      dataZoom: [
        { ...zoom, ...this.#zoom.time, type: 'slider', xAxisIndex: [0, 1], height: 14, bottom: 8 },
        { ...zoom, ...this.#zoom.slots, type: 'slider', yAxisIndex: 0, width: 14, right: 12, show: slots.length > 16 },
      ],
    };
  }
}

function attempts({ bars, slots, slotsPerRow }, since, colourOf, now) {
  // What is unusual is drawn last, so that it shows where bars overlap.
  const rank = (bar) => (bar.kind === 'FAILED' ? 4 : bar.twin ? 3 : bar.kind === 'KILLED' ? 2 : bar.critical ? 1 : 0);
  const items = bars.slice().sort((left, right) => rank(left) - rank(right)).map((bar) => ({
    item: bar,
    value: [since(bar.from), since(bar.to), bar.slot - 0.5 + 0.14 * slotsPerRow, bar.slot - 0.5 + 0.86 * slotsPerRow],
  }));
  const styleOf = (bar) => ({
    fill: VERDICT_COLOURS[bar.kind] ?? (bar.twin ? TWIN : colourOf(bar.attempt.stage)),
    opacity: bar.kind === 'RUNNING' ? 0.6 : 1,
    stroke: bar.critical ? INK : bar.twin ? TWIN : undefined,
    lineWidth: slots.length > 50 ? 0.8 : 1.5,
  });
  const tipOf = (bar) => tip(
    bar.attempts > 1 ? `${number(bar.attempts)} attempts, the first ${describe(bar.attempt)}` : describe(bar.attempt),
    `${words(bar.kind)}, ${duration(bar.to - bar.from)}`,
    bar.twin && 'a twin',
    bar.critical && 'on the critical path',
    bar.attempts === 1 && bar.worker);
  return {
    ...rectangles(items, 0, styleOf, tipOf),
    id: 'attempts',
    markLine: { silent: true, symbol: 'none', label: { show: false }, lineStyle: { color: '#1f5fbf', type: 'solid' }, data: [{ xAxis: now }] },
  };
}

function outages(timeline, since, slots) {
  const items = timeline.outages.map((item) => ({ item, value: [since(item.from), since(item.to), -0.5, Math.max(1, slots)] }));
  const tipOf = (outage) => tip(outage.restart ? 'no master, then a restart' : 'the master stood still', duration(outage.to - outage.from));
  return { ...rectangles(items, 0, () => ({ fill: OUTAGE }), tipOf), id: 'outages' };
}

function path(timeline, since) {
  const items = timeline.path.map((item) => ({ item, value: [since(item.from), since(item.to), -1, 1] }));
  const tipOf = (step) => tip(`${words(step.phase)}, ${duration(step.to - step.from)}`, step.attempt && describe(step.attempt));
  return { ...rectangles(items, 1, (step) => ({ fill: PHASE_COLOURS[step.phase] }), tipOf), id: 'path' };
}

function showLegend(stages, colourOf) {
  byId('timeline-legend').replaceChildren(
    ...stages.map((stage) => legendEntry({ background: colourOf(stage) }, stage)),
    legendEntry({ background: OTHER_STAGES }, 'setup, commit'),
    legendEntry({ background: TWIN }, 'twin'),
    ...Object.entries(VERDICT_COLOURS).map(([verdict, background]) => legendEntry({ background }, words(verdict))),
    legendEntry({ border: `1.5px solid ${INK}` }, 'critical'),
    legendEntry({ background: OUTAGE }, 'master outage'));
}

function showNote({ bars, slots, slotsPerRow }) {
  const shown = bars.reduce((total, bar) => total + bar.attempts, 0);
  const merged = ` They are drawn as ${number(bars.length)} bars, and a row is ${slotsPerRow} of the slots. Zoom in to see each.`;
  byId('timeline-note').textContent =
    `Attempts in view: ${number(shown)}. Slots: ${number(slots.length)}.${shown > bars.length ? merged : ''}`;
}
