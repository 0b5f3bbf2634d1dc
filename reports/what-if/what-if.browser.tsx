import { type JSX, render } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors.ts';
import { BlockView } from '../page/blocks.tsx';
import { drawCharts } from '../page/draw.ts';
import { Answers, VerdictBadge } from '../page/layout.tsx';
import { timeRangeOf } from '../page/plot.ts';
import type { Reply } from './answer.ts';
import { changesOf, type WhatIf, withChanges } from './controls.ts';
import { ControlView } from './inputs.tsx';
import { editedFile, savedFile } from './save.ts';
import { Simulator } from './simulator.ts';

const SETTLE_MS = 80;

const simulator = new Simulator(document.querySelector('#worker')?.textContent ?? '');

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
}

function Simulated({ simulated }: Required<Pick<Reply, 'simulated'>>): JSX.Element {
  const { charts } = simulated;
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => void (frame.current && drawCharts(frame.current)), [simulated]);
  const timeRange = timeRangeOf([{ title: '', blocks: charts }]);
  return (
    <div class="charts" ref={frame}>
      {charts.map((block) => (
        <BlockView block={block} timeRange={timeRange} />
      ))}
    </div>
  );
}

function Result({ simulated, planned, error, isStale }: Reply & { isStale: boolean }): JSX.Element {
  const state = error ? 'error' : isStale ? 'simulating' : planned ? 'planned' : 'simulated';
  return (
    <div class="result" data-state={state}>
      <div class={`outcome ${error ? 'fail' : (simulated?.verdict ?? '')}`} role="status">
        {simulated && <VerdictBadge verdict={simulated.verdict} />}
        <p class="answer">{simulated?.headline ?? error ?? 'Simulating…'}</p>
        {simulated && (
          <p class="needs">
            <b>The plan for these settings: </b>
            {planned ?? error ?? 'searching for the counts needed…'}
          </p>
        )}
      </div>
      {simulated && <Answers answers={simulated.answers} />}
      {simulated && <Simulated simulated={simulated} />}
    </div>
  );
}

function WhatIfView({ file, controls }: WhatIf): JSX.Element {
  const [values, setValues] = useState<Record<string, number>>({});
  const [reply, setReply] = useState<Reply & { isStale: boolean }>({ isStale: true });
  const [saveError, setSaveError] = useState('');
  const picker = useRef<HTMLInputElement>(null);
  const changes = changesOf(controls, values);

  useLayoutEffect(() => {
    simulator.stop();
    setReply((last) => ({ ...last, isStale: true }));
    let answer: Reply = {};
    const onReply = (part: Reply): void => setReply({ ...(answer = { ...answer, ...part }), isStale: false });
    const timer = setTimeout(() => simulator.ask(withChanges(file, changes), onReply), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [values]);

  async function editOwnFile(input: HTMLInputElement): Promise<void> {
    const own = input.files?.[0];
    try {
      if (own) download(own.name, editedFile(await own.text(), changes, file));
      setSaveError('');
    } catch (error) {
      setSaveError(messageOf(error));
    }
    input.value = '';
  }

  return (
    <>
      <div class="controls">
        {[...new Set(controls.map(({ group }) => group))].map((name) => (
          <fieldset>
            <legend>{name}</legend>
            {controls
              .filter(({ group }) => group === name)
              .map((control) => (
                <ControlView
                  control={control}
                  value={values[control.key]}
                  onChange={(value) => setValues((last) => ({ ...last, [control.key]: value }))}
                />
              ))}
          </fieldset>
        ))}
      </div>
      <Result {...reply} />
      <div class="actions">
        <button class="primary" onClick={() => download('stampede.yaml', savedFile(withChanges(file, changes)))}>
          Save stampede.yaml
        </button>
        <button onClick={() => picker.current?.click()}>Apply to my own file…</button>
        <button onClick={() => setValues({})}>Reset</button>
        <input ref={picker} type="file" hidden onChange={({ currentTarget }) => editOwnFile(currentTarget)} />
        <p class="note" role="alert">
          {saveError}
        </p>
        <p class="note">
          This page holds no URLs, headers or bodies, so the saved file is for planning. Applying the changes to your
          own file keeps those, and the file never leaves this browser.
        </p>
      </div>
    </>
  );
}

for (const root of document.querySelectorAll<HTMLElement>('.what-if'))
  render(<WhatIfView {...(JSON.parse(root.dataset.whatIf ?? '') as WhatIf)} />, root);
