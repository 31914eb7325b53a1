/** The page's behaviour. Text from the node enters the document only as text nodes. */

/** @type {import('../page-data.ts').PageData} */
const data = JSON.parse(byId('data').textContent);
const chart = byId('chart');
const search = byId('search');

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 30, 91, 365, 3650].map((count) => count * DAY),
];
const [GUTTER, ROW, LANE, BIN] = [104, 24, 36, 5];
const [LINES_AROUND, MATCHES_LISTED] = [12, 200];
const whole = { from: data.start, to: Math.max(data.end, data.start + 10 * SECOND) };
/** The moments that the arrow keys step through. */
const stops = [...new Set([...data.changes, ...data.verdicts, ...data.lines].map(({ at }) => at))].sort(
  (a, b) => a - b,
);

const state = { ...whole, at: data.end, matches: [], width: 0 };

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return document.getElementById(id);
}

/** @param {Element} element @param {object} attributes @param {(Node|string)[]} children @returns {Element} */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(chart.namespaceURI, tag), attributes, children);

/** What to add to a place on the axis to get the time that is shown. @param {number} at @returns {number} */
function offsetAt(at) {
  const era = data.eras.findLast(({ from, shift }) => from + shift <= at) ?? data.eras[0];
  return data.calendar.zone * MINUTE - era.shift;
}

/** @param {number} at @returns {{day: string, time: string}} */
function clockAt(at) {
  const date = new Date(at + offsetAt(at));
  const iso = date.toISOString();
  const days = { year: iso.slice(0, 10), date: iso.slice(5, 10), uptime: `day ${Math.floor(date / DAY)}` };
  return { day: days[data.calendar.knows], time: iso.slice(11, 19) };
}

const dayAndTime = (at) => Object.values(clockAt(at)).join(' ');
const xOf = (at) => GUTTER + ((at - state.from) / (state.to - state.from)) * (state.width - GUTTER);
const atOf = (x) => state.from + ((x - GUTTER) / (state.width - GUTTER)) * (state.to - state.from);
const within = (value, low, high) => Math.min(high, Math.max(low, value));
const inView = ({ at }) => at >= state.from && at <= state.to;

/** The part of a span that is in view. @param {number} from @param {number} to @returns {{x: number, width: number}} */
function extent(from, to) {
  const [left, right] = [from, to].map((at) => within(xOf(at), GUTTER, state.width));
  return { x: left, width: to < state.from || from > state.to ? 0 : Math.max(2, right - left) };
}

// The chart

/** @returns {void} */
function draw() {
  state.width = Math.max(320, chart.clientWidth);
  const parts = [];
  let y = 24;
  const lane = (name, height, content) => {
    parts.push(
      svg('line', { class: 'grid', x1: 0, x2: state.width, y1: y, y2: y }),
      svg('text', { class: 'name', x: 0, y: y + 16 }, name),
      svg('g', { transform: `translate(0 ${y})` }, ...content),
    );
    y += height;
  };
  lane('verdict', ROW, verdictBand());
  const { bars, rows } = episodeBars();
  lane('faults', rows * ROW + 6, bars);
  lane('changes', 46, changeMarks());
  for (const { name, logs } of data.lanes) lane(name, LANE, errorBars(logs));
  const matches = new Set(state.matches.filter(inView).map(({ at }) => Math.round(xOf(at))));
  if (search.value)
    lane(
      'search',
      ROW,
      [...matches].map((x) => svg('rect', { class: 'match', x, y: 5, width: 2, height: 14 })),
    );
  const shades = data.episodes.map(({ start, end }) =>
    svg('rect', { class: 'shade', ...extent(start, end ?? data.end), y: 24, height: y - 24 }),
  );
  const cursor = inView(state)
    ? [svg('line', { class: 'cursor', x1: xOf(state.at), x2: xOf(state.at), y1: 20, y2: y })]
    : [];
  const focused = chart.contains(document.activeElement) && document.activeElement.dataset.episode;
  chart.setAttribute('viewBox', `0 0 ${state.width} ${y}`);
  chart.replaceChildren(
    ...ticks(y),
    ...shades,
    ...parts,
    ...cursor,
    svg('rect', { class: 'brush', y: 24, height: y - 24 }),
  );
  if (focused) (chart.querySelector(`[data-episode="${focused}"]`) ?? chart).focus({ preventScroll: true });
  byId('view').textContent = `${dayAndTime(state.from)} to ${dayAndTime(state.to)}`;
}

/** @param {number} height @returns {Element[]} */
function ticks(height) {
  const step = STEPS.find((size) => xOf(state.from + size) - GUTTER >= 90) ?? STEPS.at(-1);
  const after = (at) => at + step - ((((at + offsetAt(at)) % step) + step) % step);
  const drawn = [];
  for (let at = after(state.from); xOf(at) < state.width - 30; at = after(at)) {
    const { day, time } = clockAt(at);
    const label = time === '00:00:00' ? day : time.slice(0, step < MINUTE ? 8 : 5);
    drawn.push(
      svg('line', { class: 'grid', x1: xOf(at), x2: xOf(at), y1: 18, y2: height }),
      svg('text', { x: xOf(at), y: 12, 'text-anchor': 'middle' }, label),
    );
  }
  return drawn;
}

/** @returns {Element[]} */
function verdictBand() {
  return data.verdicts.map(({ at, status }, index) => {
    const height = { broken: 12, healthy: 6, inconclusive: 2 }[status];
    const place = { ...extent(at, data.verdicts[index + 1]?.at ?? data.end), y: (ROW - height) / 2, height };
    return svg('rect', { class: `status ${status}`, ...place }, svg('title', {}, status));
  });
}

/** @returns {{bars: Element[], rows: number}} */
function episodeBars() {
  const ends = [0];
  const bars = data.episodes.flatMap(({ id, start, end }, index) => {
    const { x, width } = extent(start, end ?? data.end);
    if (!width) return [];
    const room = id.length * 7 + 12;
    const side = width >= room ? 'inside' : x + width + room <= state.width ? 'after' : 'before';
    const [left, right] = [side === 'before' ? x - room : x, x + width + (side === 'after' ? room : 0)];
    const free = ends.findIndex((taken) => taken <= left);
    const row = free < 0 ? Math.min(ends.length, 7) : free;
    ends[row] = right + 2;
    const y = 5 + row * ROW;
    const label = { class: side, x: (side === 'after' ? x + width : left) + 6, y: y + 14 };
    return svg(
      'g',
      {
        class: 'episode',
        'data-episode': index,
        tabindex: 0,
        role: 'button',
        'aria-label': `${id}, from ${dayAndTime(start)}`,
      },
      svg('rect', { x, y, width, height: ROW - 4, rx: 3 }),
      svg('text', label, id),
    );
  });
  return { bars, rows: ends.length };
}

/** Each is named where one of two rows has room. @returns {Element[]} */
function changeMarks() {
  const ends = [0, 0];
  return data.changes.filter(inView).map(({ at, kind, text }) => {
    const x = xOf(at);
    const name = kind === 'file' ? (/[^/ ]+(?= was written$|$)/.exec(text)?.[0] ?? kind).slice(0, 20) : kind;
    const row = ends.findIndex((taken) => taken <= x);
    if (row >= 0) ends[row] = x + name.length * 6 + 6;
    return svg(
      'g',
      { class: 'change', 'data-at': at },
      svg('path', { d: `M${x} 4l5 5l-5 5l-5 -5z` }),
      ...(row < 0 ? [] : [svg('text', { x: x - 4, y: 27 + row * 13 }, name)]),
      svg('title', {}, `${clockAt(at).time} ${text}`),
    );
  });
}

/** Two logs may hold the same entries, so the fuller one counts. @param {number[][][]} logs @returns {Element[]} */
function errorBars(logs) {
  const binOf = (at) => Math.floor((xOf(at) - GUTTER) / BIN);
  const size = binOf(state.to) + 1;
  const counts = new Float64Array(size);
  for (const cells of logs) {
    const own = new Float64Array(size);
    for (const [from, to, count] of cells) {
      const [first, last] = [binOf(from), binOf(to)];
      for (let bin = Math.max(0, first); bin <= Math.min(size - 1, last); bin++) own[bin] += count / (last - first + 1);
    }
    own.forEach((count, bin) => (counts[bin] = Math.max(counts[bin], count)));
  }
  const peak = Math.max(4, ...counts);
  const bars = [...counts].map((count, bin) => {
    const height = Math.sqrt(count / peak) * (LANE - 6);
    return count ? `M${GUTTER + bin * BIN} ${LANE}v${-height}h${BIN - 1}v${height}z` : '';
  });
  const total = Math.round(counts.reduce((sum, count) => sum + count, 0));
  const label = total === 1 ? '1 error' : `${total.toLocaleString('en')} errors`;
  return [svg('path', { class: 'errors', d: bars.join('') }), svg('text', { x: 0, y: 29 }, label)];
}

// The chosen moment

/** @param {number} at @param {{id: string, start: number, end: number|null}} [episode] @returns {void} */
function select(at, episode) {
  state.at = within(at, data.start, data.end);
  if (!inView(state)) zoom(1);
  const { status, findings, note } = data.verdicts.findLast((verdict) => verdict.at <= state.at) ?? {
    status: 'inconclusive',
    findings: [],
  };
  byId('verdict').replaceChildren(
    html('h2', {}, `At ${dayAndTime(state.at)} `, html('span', { class: `badge ${status}` }, status)),
    ...findings.flatMap(({ id, role, confidence, summary, cited }) => [
      html('p', {}, html('b', {}, `${role.replace('-', ' ')}: ${id}`), ` (${confidence} confidence). ${summary}`),
      ...cited.map((text) => html('pre', { class: 'quiet' }, text)),
    ]),
    ...(note ? [html('p', {}, note)] : []),
  );
  if (episode) listEvidence(episode);
  else if (!search.value) listAround(findings[0]?.id);
  draw();
}

/** @param {{id: string, start: number, end: number|null}} episode @returns {void} */
function listEvidence({ id, start, end }) {
  const lines = data.lines.filter(({ at, causes }) => causes.includes(id) && at >= start && at <= (end ?? data.end));
  list(lines.length ? `Evidence of ${id}` : `No log line names ${id}`, lines);
}

/** The line behind the verdict, then the last lines up to the moment. @param {string} [cause] @returns {void} */
function listAround(cause) {
  const before = data.lines.filter(({ at }) => at <= state.at);
  const behind = before.filter(({ causes }) => causes.includes(cause)).slice(-1);
  list('Log lines up to this moment, newest first', [
    ...new Set([...behind, ...before.slice(-LINES_AROUND).reverse()]),
  ]);
}

/** @param {string} title @param {typeof data.lines} lines @returns {void} */
function list(title, lines) {
  byId('lines-title').textContent = title + (lines.length > MATCHES_LISTED ? `, the first ${MATCHES_LISTED}` : '');
  const items = lines
    .slice(0, MATCHES_LISTED)
    .map(({ at, place, text, isError }) =>
      html(
        'li',
        { class: isError ? 'error' : '' },
        html('button', { 'data-at': at }, clockAt(at).time),
        html('span', {}, text),
        html('small', {}, place),
      ),
    );
  byId('lines').replaceChildren(...items);
  byId('lines').scrollTop = 0;
}

/** @param {number} index @returns {void} */
function selectEpisode(index) {
  search.value = '';
  select(data.episodes[index].focus, data.episodes[index]);
}

// Moving about

/** @param {number} from @param {number} to @returns {void} */
function show(from, to) {
  const span = within(to - from, 5 * SECOND, whole.to - whole.from);
  state.from = within(from, whole.from, whole.to - span);
  state.to = state.from + span;
  draw();
}

/** @param {number} factor @param {number} [around] @returns {void} */
function zoom(factor, around = state.at) {
  const span = state.to - state.from;
  const share = inView({ at: around }) ? (around - state.from) / span : 0.5;
  show(around - share * span * factor, around + (1 - share) * span * factor);
}

/** @returns {void} */
function showIncident() {
  if (!data.episodes.length) return show(whole.from, whole.to);
  const [from, to] = [data.episodes[0].start, Math.max(...data.episodes.map(({ end }) => end ?? data.end))];
  const margin = Math.max((to - from) / 6, 30 * SECOND);
  show(from - margin, Math.min(whole.to, to + margin));
}

/** Acts on an episode, or on something with a time. @param {Event} event @returns {boolean} */
function activate({ target }) {
  const { episode, at } = target.closest('[data-episode], [data-at]')?.dataset ?? {};
  if (episode) selectEpisode(Number(episode));
  else if (at) select(Number(at));
  if (episode && !chart.contains(target)) byId('moment').scrollIntoView({ block: 'nearest' });
  return Boolean(episode || at);
}

const pointerX = (event) => within(event.clientX - chart.getBoundingClientRect().left, GUTTER, state.width);
const KEYS = {
  ArrowLeft: () => select(stops.findLast((at) => at < state.at - SECOND / 2) ?? data.start),
  ArrowRight: () => select(stops.find((at) => at > state.at + SECOND / 2) ?? data.end),
  '+': () => zoom(1 / 2),
  '=': () => zoom(1 / 2),
  '-': () => zoom(2),
  0: () => show(whole.from, whole.to),
  '/': () => search.focus(),
};

chart.addEventListener('pointerdown', (down) => {
  if (down.button) return;
  const drag = new AbortController();
  const range = (event) => [pointerX(down), pointerX(event)].sort((a, b) => a - b);
  const move = (event) => {
    const [left, right] = range(event);
    filled(chart.querySelector('.brush'), { x: left, width: right - left }, []);
  };
  const release = (event) => {
    drag.abort();
    const [left, right] = range(event);
    if (right - left > 8) show(atOf(left), atOf(right));
    else if (!activate(down)) select(atOf(left));
  };
  addEventListener('pointermove', move, { signal: drag.signal });
  addEventListener('pointerup', release, { signal: drag.signal });
  addEventListener('pointercancel', () => drag.abort(), { signal: drag.signal });
});
chart.addEventListener('wheel', (event) => {
  if (!event.ctrlKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
  event.preventDefault();
  const shift = atOf(GUTTER + event.deltaX) - state.from;
  if (event.ctrlKey) zoom(Math.exp(event.deltaY / 200), atOf(pointerX(event)));
  else show(state.from + shift, state.to + shift);
});
addEventListener('click', (event) => event.target.closest('button') && activate(event));
addEventListener('keydown', (event) => {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  const presses = chart.contains(event.target) && (event.key === 'Enter' || event.key === ' ');
  const action = presses ? () => activate(event) : KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
search.addEventListener('input', () => {
  const words = search.value.toLowerCase();
  state.matches = words ? data.lines.filter(({ text }) => text.toLowerCase().includes(words)) : [];
  list(`Lines that match: ${state.matches.length}`, state.matches);
  select(state.at);
});
for (const [id, key] of Object.entries({ 'zoom-in': '+', 'zoom-out': '-', whole: 0 }))
  byId(id).addEventListener('click', KEYS[key]);
byId('fit').addEventListener('click', showIncident);
addEventListener('resize', draw);

const firstFault = document.querySelector('.rows .fault');
if (firstFault)
  firstFault.parentElement.scrollTop = firstFault.offsetTop - 2 * firstFault.previousElementSibling.offsetHeight - 1;
showIncident();
if (data.episodes.length) selectEpisode(data.episodes.length - 1);
else select(data.end);
