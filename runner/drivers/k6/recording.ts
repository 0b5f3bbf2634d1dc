import { CountingSink } from '../../../core/play/counts.ts';
import { type LaneBatch, replayBatch } from '../../../core/play/lane-log.ts';
import { SampleWriter } from '../../sample-file.ts';

/** Turns the batches that one k6 process logged into a sample file. */
export class Recording {
  readonly sink: CountingSink;
  readonly endedLanes = new Set<number>();
  crash: string | undefined;
  private readonly writer: SampleWriter;

  constructor(samplePath: string) {
    this.writer = new SampleWriter(samplePath);
    this.sink = new CountingSink(this.writer);
  }

  add(batch: LaneBatch): void {
    replayBatch(batch, this.sink);
    this.writer.flush();
    if (batch.end) this.endedLanes.add(batch.lane);
    this.crash ??= batch.end?.crash;
  }

  close(): void {
    this.writer.close();
  }
}
