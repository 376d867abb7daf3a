// What is being looked at, and the questions that follow from it.

import * as panels from './panels.js';
import { drawStages } from './stages.js';
import { byId, duration, number } from './text.js';
import { Timeline } from './timeline.js';

const POLL_MILLIS = 1000;

// An empty `at` follows the end, and an empty `job` the latest one.
const wanted = { at: '', steps: 0, job: new URLSearchParams(location.hash.slice(1)).get('job') ?? '', subject: '' };
const slider = byId('slider');
const timeline = new Timeline(byId('timeline'), { onZoom: refresh, onPick: showSubject });
let moment = null;
let isBusy = false;
let isStale = false;
let poll = 0;
let drawn = '';

async function ask(question, parameters) {
  const response = await fetch(`api/v1/page/${question}?${new URLSearchParams(parameters)}`);
  const isJson = response.headers.get('Content-Type')?.includes('json');
  const answer = isJson ? await response.json() : {};
  if (!response.ok) throw new Error(answer.reason ?? `HTTP status ${response.status}`);
  return answer;
}

// One round of questions at a time, so that a quick drag costs only its last position.
async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  clearTimeout(poll);
  document.body.ariaBusy = 'true';
  let hasFailed = false;
  const start = performance.now();
  while (isStale) {
    isStale = false;
    try {
      await load();
      byId('problem').textContent = '';
    } catch (error) {
      hasFailed = true;
      byId('problem').textContent =
        error instanceof TypeError ? 'No answer. The master may have ended or moved.' : error.message;
    }
  }
  isBusy = false;
  document.body.ariaBusy = 'false';
  if (hasFailed || (moment.live && !wanted.at)) {
    poll = setTimeout(refresh, Math.max(POLL_MILLIS, 2 * (performance.now() - start)));
  }
}

async function load() {
  const { at, steps } = wanted;
  wanted.steps = 0;
  const point = steps ? { at: steps > 0 ? `+${steps}` : steps, position: moment.summary.position } : { at };
  moment = await ask('moment', { ...point, job: wanted.job });
  if (steps && wanted.at === at) wanted.at = moment.summary.position;
  showClock(steps !== 0 || !wanted.at);
  const job = moment.job;
  panels.showJobs(moment.summary.jobs, job?.summary.id, showJob);
  panels.showCounters(job?.counters ?? []);
  panels.showDiagnostics(job, showSubject);
  drawStages(byId('stages'), job?.stages ?? []);
  if (!job) {
    panels.showExplanation(null);
    panels.showStory(null);
    timeline.clear();
    drawn = '';
    return;
  }
  const place = { job: job.summary.id, position: moment.summary.position };
  const part = { ...place, ...timeline.window(job) };
  // A job that has ended stays as it is, however its session goes on.
  const view = JSON.stringify([{ ...part, position: Number(moment.summary.time) > job.lastTime || place.position }, wanted.subject]);
  if (view === drawn) return;
  drawn = '';
  timeline.draw(await ask('timeline', part), job, Number(moment.summary.time));
  if (isStale) return;
  panels.showExplanation(await ask('explanation', place), showSubject);
  await loadStory({ ...place, subject: wanted.subject }, job);
  drawn = isStale ? '' : view;
}

async function loadStory(parameters, job) {
  try {
    const story = parameters.subject ? await ask('story', parameters) : null;
    const log = story?.worker ? await ask('log', parameters).catch(() => null) : null;
    panels.showStory(story, log?.text, job);
  } catch (error) {
    panels.showMissingStory(error.message);
  }
}

function showClock(movesSlider) {
  const first = Number(moment.job?.submitTime ?? moment.firstTime);
  const last = Number(moment.job?.lastTime ?? moment.lastTime);
  const time = Number(moment.summary.time);
  Object.assign(slider, { min: first, max: last });
  if (movesSlider) slider.value = time;
  byId('clock').textContent = time === 0 ? 'no events'
    : `${duration(Math.max(0, Math.min(time, last) - first))} · event ${number(moment.summary.position)} · ${new Date(time).toISOString()}`;
  byId('history').textContent = moment.history;
  byId('follow').textContent = moment.live ? 'Live' : 'End';
  byId('follow').ariaPressed = String(!wanted.at);
  document.title = moment.job ? `${moment.job.summary.id} · Reprise` : 'Reprise';
}

function travel(at, steps) {
  if (!moment) return;
  // Going back in time must not change the job.
  wanted.job ||= moment.job?.summary.id ?? '';
  wanted.at = at;
  wanted.steps = steps && wanted.steps + steps;
  refresh();
}

function showJob(id) {
  Object.assign(wanted, { job: id, subject: '' });
  byId('subject').value = '';
  history.replaceState(null, '', `#${new URLSearchParams({ job: id })}`);
  refresh();
}

function showSubject(subject) {
  wanted.subject = byId('subject').value = subject;
  byId('story').scrollIntoView({ block: 'nearest' });
  refresh();
}

slider.addEventListener('input', () => travel(new Date(Number(slider.value)).toISOString(), 0));
byId('back').addEventListener('click', () => travel(wanted.at || moment?.summary.position, -1));
byId('forward').addEventListener('click', () => travel(wanted.at || moment?.summary.position, 1));
byId('follow').addEventListener('click', () => travel('', 0));
byId('search').addEventListener('submit', (event) => {
  event.preventDefault();
  showSubject(byId('subject').value.trim());
});
refresh();
