// The gate's false alarms and catches, on real runs of the reference service.
//   npm run bench -- gate                                  records three segments, then prints the rates
//   npm run bench -- gate --file bench/gate/series.csv --segments 0     prints those of the recorded series
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { describeRates } from './rates.ts';
import { readSeries, recordSegment } from './series.ts';

const { values } = parseArgs({
  options: {
    file: { type: 'string', default: `runs/gate-series-${Date.now()}.csv` },
    segments: { type: 'string', default: '3' },
    scenario: { type: 'string', default: 'hot-write' },
    seconds: { type: 'string', default: '190' },
    rate: { type: 'string', default: '3000' },
    'run-ms': { type: 'string', default: '700' },
    'burn-ms': { type: 'string' },
  },
});

mkdirSync(dirname(values.file), { recursive: true });
for (let segment = 0; segment < Number(values.segments); segment++) {
  await recordSegment(values.file, {
    scenario: values.scenario,
    seconds: Number(values.seconds),
    rate: Number(values.rate),
    runMs: Number(values['run-ms']),
    burnMs: values['burn-ms'] === undefined ? undefined : Number(values['burn-ms']),
  });
}
for (const [name = '', figure] of describeRates(readSeries(values.file))) console.log(`${name.padEnd(44)}${figure}`);
