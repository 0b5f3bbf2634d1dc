import { closeSync, openSync, writeFileSync } from 'node:fs';
import { draw } from '../../core/random.ts';

const LABELS = ['home', 'product', 'sale status', 'add to cart', 'place order', 'search', 'login', '支付'];
const HEADER =
  'timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect\n';

function rowAt(index: number): string {
  const pick = (stream: number, count: number): number => Math.floor(draw(1, index, stream) * count);
  const elapsed = Math.round(5 - 80 * Math.log(draw(1, index, 0)));
  const [answer, result] =
    pick(1, 100) === 0 ? ['503,Service Unavailable', 'false,"Expected 200, got 503"'] : ['200,OK', 'true,'];
  const start = `${1_700_000_000_000 + (index >> 1) - elapsed},${elapsed},${LABELS[pick(2, LABELS.length)]}`;
  return `${start},${answer},Buyers 1-${pick(3, 500) + 1},text,${result},${pick(4, 9000)},212,500,500,http://shop.test/items,${elapsed - 1},0,0\n`;
}

/** JMeter 5's default columns: 8 labels, 500 threads and 1% errors. */
export function writeJtl(path: string, rows: number): void {
  const file = openSync(path, 'wx');
  writeFileSync(file, HEADER);
  for (let done = 0; done < rows; done += 10_000)
    writeFileSync(
      file,
      Array.from({ length: Math.min(10_000, rows - done) }, (_, index) => rowAt(done + index)).join(''),
    );
  closeSync(file);
}
