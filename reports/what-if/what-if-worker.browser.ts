import type { ConfigInput } from '../../core/config/file.ts';
import { replies } from './answer.ts';

onmessage = ({ data }: MessageEvent<ConfigInput>): void => {
  for (const reply of replies(data)) postMessage(reply);
};
