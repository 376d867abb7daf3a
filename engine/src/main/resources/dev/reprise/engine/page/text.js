// Words, colours and elements. What a history says only ever becomes a text node.

export const PHASE_COLOURS = {
  WAITING_FOR_RESOURCES: '#e0a526',
  WORKER_START: '#a9b4c4',
  RUNNING: '#3d7dd8',
  SHUFFLE: '#2aa198',
  RETRIES: '#d1453b',
  COMMIT: '#7d57c2',
  MASTER_OUTAGE: '#39404d',
};

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function legendEntry(style, label) {
  const swatch = element('span', { className: 'swatch' });
  Object.assign(swatch.style, style);
  return element('li', {}, swatch, label);
}

export const words = (constant) => constant.toLowerCase().replaceAll('_', ' ');

export const number = (value) => BigInt(value).toLocaleString('en-US');

export function duration(value) {
  const millis = Math.round(value);
  const seconds = Math.floor(millis / 1000);
  if (millis < 1000) return `${millis} ms`;
  if (seconds < 60) return `${(millis / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export const subjectOf = (attempt) => `${attempt.stage}/${attempt.task}/${attempt.number}`;

export const describe = (attempt) =>
  `${attempt.cleanup ? 'clean-up of ' : ''}${attempt.stage} ${attempt.task} attempt ${attempt.number}`;
