import type { ConfigInput } from '../../core/config/file.ts';
import type { Reply } from './answer.ts';

/** Runs the simulator off the main thread. A new question ends the work on the last one. */
export class Simulator {
  private readonly url: string;
  private worker: Worker;
  private isBusy = false;

  constructor(script: string) {
    this.url = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
    this.worker = new Worker(this.url);
  }

  stop(): void {
    if (!this.isBusy) return;
    this.worker.onmessage = null;
    this.worker.terminate();
    this.worker = new Worker(this.url);
    this.isBusy = false;
  }

  ask(file: ConfigInput, onReply: (reply: Reply) => void): void {
    this.stop();
    this.isBusy = true;
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      this.isBusy = data.simulated !== undefined;
      onReply(data);
    };
    this.worker.onerror = ({ message }) => onReply({ error: `The simulator stopped: ${message}` });
    this.worker.postMessage(file);
  }
}
