// The parts of the page that are text and tables.

import { PHASE_COLOURS, byId, describe, duration, element, legendEntry, number, subjectOf, words } from './text.js';

const MOST_JOBS = 200;

const quiet = (text) => element('p', { className: 'quiet' }, text);
const figure = (text) => element('td', { className: 'figure' }, text);
const link = (text, onclick) => element('button', { className: 'link', onclick }, text);
const sum = (items, figureOf) => items.reduce((total, item) => total + figureOf(item), 0);
const markup = (nodes) => nodes.map((node) => node.outerHTML).join('');
const shown = new Map();

// Leaves unchanged content alone, so that a live update keeps what is unfolded or selected.
function fill(id, children) {
  const content = markup(children);
  if (shown.get(id) !== content) byId(id).replaceChildren(...children);
  shown.set(id, content);
}

// Its first line, which unfolds into the rest.
function folded(lead, text) {
  const [first, ...rest] = text.trim().split('\n');
  return rest.length === 0
    ? element('p', {}, ...lead, first)
    : element('details', {}, element('summary', {}, ...lead, first), element('pre', {}, rest.join('\n')));
}

export function showJobs(jobs, selected, onPick) {
  const latest = jobs.filter((job, index) => index >= jobs.length - MOST_JOBS || job.id === selected);
  const rows = latest.reverse().map((job) => element('tr', { ariaCurrent: String(job.id === selected) },
    element('td', {}, link(job.id, () => onPick(job.id)), quiet(job.name)),
    element('td', { className: `state ${job.state}` }, job.state),
    figure(`${number(sum(job.stages, (stage) => stage.succeeded))} of ${number(sum(job.stages, (stage) => stage.tasks))}`),
    figure(number(job.attempts.running)),
    figure(number(job.attempts.failed))));
  const note = jobs.length === 0 ? 'No job yet.' : `${jobs.length - latest.length} older jobs are left out.`;
  const isWhole = jobs.length > 0 && latest.length === jobs.length;
  fill('jobs', isWhole ? rows : [...rows, element('tr', {}, element('td', { colSpan: 5 }, quiet(note)))]);
}

function counterRows(counters) {
  const groups = new Map();
  for (const { name, value } of counters) {
    const group = name.groupLabel || name.group;
    if (!groups.has(group)) groups.set(group, [element('tr', {}, element('th', { colSpan: 2 }, group))]);
    groups.get(group).push(element('tr', {}, element('td', {}, name.label || name.name), figure(number(value))));
  }
  return [...groups.values()].flat();
}

export function showCounters(counters) {
  fill('counters', counterRows(counters));
}

export function showDiagnostics(job, onPick) {
  const entries = (job?.diagnostics ?? []).map((event) => {
    const { attempt, reason } = event.attemptFailed ?? event.attemptKilled;
    const verdict = event.attemptFailed ? 'FAILED' : 'KILLED';
    return folded([
      link(describe(attempt), () => onPick(subjectOf(attempt))),
      element('span', { className: verdict }, ` ${words(verdict)} at ${duration(event.time - job.submitTime)}: `),
    ], reason);
  }).reverse();
  if (job?.summary.reason) entries.unshift(folded([element('b', {}, 'The job: ')], job.summary.reason));
  fill('diagnostics', entries.length > 0 ? entries : [quiet('No attempt has failed or been killed.')]);
}

export function showExplanation(explanation, onPick) {
  const findings = (explanation?.findings ?? []).map((finding) => element('li', {},
    element('b', {}, finding.title),
    finding.costMillis > 0 ? ` cost about ${duration(finding.costMillis)}` : '',
    ...(finding.attempt ? [' · ', link(describe(finding.attempt), () => onPick(subjectOf(finding.attempt)))] : []),
    element('p', {}, finding.detail),
    quiet(finding.advice)));
  fill('findings', findings.length > 0 ? findings : [quiet('Nothing stands out.')]);
  const phases = (explanation?.phases ?? []).filter(({ millis }) => millis > 0);
  fill('phases', phases.map(({ phase, millis }) => {
    const part = element('span', { title: words(phase) });
    Object.assign(part.style, { flex: `${millis} 0 0`, background: PHASE_COLOURS[phase] });
    return part;
  }));
  fill('phase-legend', phases.map(({ phase, millis }) =>
    legendEntry({ background: PHASE_COLOURS[phase] }, `${words(phase)} ${duration(millis)}`)));
  fill('limits', (explanation?.limits ?? []).map((limit) => element('li', {}, limit)));
}

function whereLogsAre({ worker, nodeWebAddress, user }) {
  if (/^[\w.-]+:\d+$/.test(nodeWebAddress)) {
    const href = `//${nodeWebAddress}/node/containerlogs/${encodeURIComponent(worker)}/${encodeURIComponent(user)}`;
    return element('p', {}, element('a', { href, rel: 'noreferrer' }, `The logs of ${worker}, on its node`));
  }
  return quiet(worker.startsWith('container_')
    ? `For its logs, run: yarn logs -containerId ${worker}`
    : `No log of ${worker} is within reach.`);
}

export function showStory(story, log = '', job) {
  const parts = (story?.lines ?? []).map((line) =>
    folded([element('span', { className: 'quiet' }, `${duration(line.time - job.submitTime)} `)], line.text));
  if (story?.counters.length > 0) {
    parts.push(element('details', {}, element('summary', {}, 'Its counters'), element('table', {}, ...counterRows(story.counters))));
  }
  if (story?.worker) parts.push(log ? quiet(`The end of the log of ${story.worker}:`) : whereLogsAre(story));
  fill('story', parts);
  byId('log').hidden = !log;
  if (byId('log').textContent !== log) {
    byId('log').textContent = log;
    byId('log').scrollTop = byId('log').scrollHeight;
  }
}

export function showMissingStory(reason) {
  showStory(null);
  fill('story', [quiet(reason)]);
}
