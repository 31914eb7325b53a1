/** The page in Chromium, with the network off: `npm run test:browser`. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { notready } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { INCIDENT, Journal, logs } from './support.ts';

let browser: Browser;
beforeAll(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'])
    .toString()
    .trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});
afterAll(() => browser?.close());

/** `trouble` gathers every request but the page's own, every error and every dialog. */
async function open(inputs) {
  const path = join(scratch(), 'replay.html');
  notready(['replay', '--html', path, ...inputs]);
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 1400 } });
  onTestFinished(() => page.close());
  const trouble: string[] = [];
  page.on('request', (request) => request.url() === url || trouble.push(request.url()));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  return { page, trouble, text: (selector) => page.locator(selector).innerText() };
}

test('by mouse: zoom, an episode and its evidence, a moment and its verdict', async () => {
  const { page, trouble, text } = await open(INCIDENT);
  const bar = page.locator('#chart .episode rect').first();
  await page.getByRole('button', { name: 'Whole log' }).click();
  const { x, y, width } = (await bar.boundingBox())!;
  await page.mouse.click(x - 30, y + 100);
  expect(await text('#verdict')).toContain('healthy');
  await page.mouse.move(x - 10, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + width + 10, y + 100);
  await page.mouse.up();
  expect((await bar.boundingBox())!.width).toBeGreaterThan(3 * width);
  await bar.click();
  expect(await text('#verdict')).toContain('root cause: kubelet-flag-unknown');
  expect(await text('#lines')).toContain('unknown flag: --container-runtime');
  expect(await page.locator('#lines li').count()).toBe(8);
  expect(trouble).toEqual([]);
});

test('by keyboard: an episode, a step, zoom and search', async () => {
  const { page, trouble, text } = await open(INCIDENT);
  await page.locator('#chart').focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await text('#lines-title')).toBe('Evidence of kubelet-flag-unknown');
  const [moment, view] = [await text('#verdict h2'), await text('#view')];
  for (const key of ['ArrowRight', 'ArrowRight', '+', '/']) await page.keyboard.press(key);
  expect(await text('#verdict h2')).not.toBe(moment);
  expect(await text('#view')).not.toBe(view);
  await page.keyboard.type('unknown flag');
  expect(await text('#lines-title')).toBe('Lines that match: 8');
  expect(trouble).toEqual([]);
});

test('markup in a log line is shown, not run', async () => {
  const markup = '</script><script>alert(1)</script><img src=x onerror=alert(2)><!--';
  const { lines } = new Journal('2027-01-02T10:00:00Z')
    .works()
    .loop(`E run.go:72] "command failed" err="${markup}"`, 3);
  const { page, trouble, text } = await open(logs({ journal: lines }));
  expect(await text('#lines')).toContain(markup);
  expect(await text('article')).toContain(markup);
  expect(await page.locator('img').count()).toBe(0);
  expect(trouble).toEqual([]);
});

test('it is dark on a dark screen, and light on paper', async () => {
  const { page } = await open(INCIDENT);
  const ink = () => page.evaluate('getComputedStyle(document.body).color');
  const light = await ink();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await ink()).not.toBe(light);
  await page.emulateMedia({ media: 'print' });
  expect(await ink()).toBe(light);
  expect(await page.getByRole('button', { name: 'Zoom in' }).count()).toBe(0);
});
